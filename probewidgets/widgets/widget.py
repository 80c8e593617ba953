"""The anywidgets that carry a channel's messages."""

import time

import anywidget
import pandas as pd
import traitlets
from IPython.core.getipython import get_ipython

from probewidgets.core.records import Json
from probewidgets.widgets.channel import Channel
from probewidgets.widgets.markup import bundle

BLOCKED_AFTER = 0.5
"""Seconds without a turn of the kernel's event loop, after which a cell counts as blocking."""


class _KernelCheck:
    """Tells whether the kernel can answer, by whether its event loop gets to run a callback."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._loop = getattr(getattr(get_ipython(), "kernel", None), "io_loop", None)
        self._asked_at: float | None = None
        self._busy = False
        self._beating = False
        self.is_busy()

    def is_busy(self) -> bool:
        if self._loop is None:
            return False
        asked_at = self._asked_at
        if asked_at is None:
            self._asked_at = time.monotonic()
            self._loop.add_callback(self._beat)
        else:
            # Until the first beat, the cell that made the view has not let the loop run.
            self._busy = not self._beating or time.monotonic() - asked_at > BLOCKED_AFTER
        return self._busy

    def _beat(self) -> None:
        self._asked_at, self._beating = None, True
        if self._busy:
            self._busy = False
            self._channel.touch()


class ChannelWidget(anywidget.AnyWidget):
    """A widget whose comm carries one channel."""

    def __init__(self, channel: Channel, **traits: object) -> None:
        super().__init__(**traits)
        self._channel = channel
        channel.send = self.send
        channel.is_busy = _KernelCheck(channel).is_busy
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

    _first = traitlets.Bytes().tag(sync=True)
    selection = traitlets.Any(help="The rows selected in the view, as a frame.")

    def __init__(self, channel: Channel) -> None:
        self._esm = f"{bundle(channel.view.name)}\nexport default probewidgetsView.default;"
        super().__init__(channel, _first=channel.snapshot.packed)
        self.set_trait("selection", pd.DataFrame())
        channel.on_select = lambda frame: self.set_trait("selection", frame)
