"""The anywidgets that carry a channel's messages."""

import anywidget
import pandas as pd
import traitlets

from probewidgets.core.records import Json
from probewidgets.widgets.channel import Channel
from probewidgets.widgets.kernel import KernelCheck
from probewidgets.widgets.markup import bundle

MAX_LIVE = 40
"""Older outputs let go of their results, and no longer reach Python."""


class ChannelWidget(anywidget.AnyWidget):
    """A widget whose comm carries one channel."""

    def __init__(self, channel: Channel, **traits: object) -> None:
        super().__init__(**traits)
        self._channel = channel
        channel.send = self.send
        channel.kernel_state = KernelCheck(channel).state
        self.on_msg(self._receive)

    def _receive(self, _widget: object, message: Json, _buffers: object) -> None:
        self._channel.receive(message)

    def close(self) -> None:
        if channel := getattr(self, "_channel", None):
            channel.close()
        super().close()


class Link(ChannelWidget):
    """Never displayed. It registers itself in the page, where the HTML output finds it."""

    _esm = """
    export default {
      initialize({ model }) {
        const key = model.get("_key");
        (globalThis.probewidgetsModels ??= new Map()).set(key, model);
        dispatchEvent(new Event("probewidgets:" + key));
      },
    };
    """
    _key = traitlets.Unicode().tag(sync=True)

    def __init__(self, channel: Channel) -> None:
        super().__init__(channel, _key=channel.key)


class ViewWidget(ChannelWidget):
    """A view as an ordinary widget."""

    # Named for its use: a view starts from it, also when restored from a notebook's widget state.
    _first = traitlets.Bytes().tag(sync=True)
    _first_version = traitlets.Int().tag(sync=True)
    selection = traitlets.Any(help="The rows selected in the view, as a frame.")

    def __init__(self, channel: Channel) -> None:
        self._esm = f"{bundle(channel.view.name)}\nexport default probewidgetsView.default;"
        super().__init__(channel, _first=channel.snapshot.packed)
        self.set_trait("selection", pd.DataFrame())
        channel.on_select = lambda frame: self.set_trait("selection", frame)
        channel.on_settled = self._keep_state

    def __repr__(self) -> str:
        return repr(self._channel.result)

    def _keep_state(self) -> None:
        with self.hold_sync():
            self._first, self._first_version = self._channel.snapshot.packed, self._channel.version
