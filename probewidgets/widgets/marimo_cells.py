"""Results in marimo, which has no IPython but shows plain widgets."""

from collections import deque
from collections.abc import Sequence
from contextlib import AbstractContextManager

import marimo

from probewidgets.core.results import Progress, Result
from probewidgets.views.view import view_of
from probewidgets.widgets.channel import Channel
from probewidgets.widgets.widget import MAX_LIVE, ViewWidget

_live: deque[ViewWidget] = deque()


def stack(results: Sequence[Result]) -> object:
    """The results' widgets, one below another."""
    return marimo.vstack(
        [_widget(Channel(r)) if view_of(r) else marimo.plain_text(repr(r)) for r in results]
    )


def watch(result: Result) -> AbstractContextManager[Progress]:
    """Show a result as it grows. marimo replaces it with the cell's last value, if that has one."""
    channel = Channel(result, growing=True)
    marimo.output.append(_widget(channel))
    return channel.watched()


def _widget(channel: Channel) -> ViewWidget:
    _live.append(widget := ViewWidget(channel))
    while len(_live) > MAX_LIVE:
        _live.popleft().close()
    return widget
