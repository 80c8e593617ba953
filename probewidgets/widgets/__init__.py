"""Views in a notebook: live outputs that survive saving, and plain widgets."""

from typing import TYPE_CHECKING

from probewidgets.core.results import Result

if TYPE_CHECKING:
    import anywidget


def view(result: Result) -> "anywidget.AnyWidget":
    """A result's view as a plain widget.

    Use it in `ipywidgets` layouts, and in front ends that isolate each output. Unlike a result
    shown as a cell's last line, it needs a running kernel to be seen.

    Parameters
    ----------
    result
        What a study's verb returned.

    Returns
    -------
    anywidget.AnyWidget
        Its `selection` trait holds the rows selected in the view, and can be observed.
    """
    from probewidgets.widgets.channel import Channel
    from probewidgets.widgets.widget import ViewWidget

    return ViewWidget(Channel(result))
