"""Results and progress in a notebook's cells."""

import sys
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import copy_context
from dataclasses import dataclass

from IPython.core.interactiveshell import ExecutionInfo, InteractiveShell
from IPython.display import display
from markupsafe import Markup

from probewidgets.core.results import Progress, Result
from probewidgets.widgets.channel import INTERVAL, Channel, catch_up_all
from probewidgets.widgets.widget import MAX_LIVE, ChannelWidget, Link, ViewWidget

_BAR = Markup('<progress value="{1}" max="{2}" aria-label="{0}"></progress> {0}: {1:,} of {2:,}')


@dataclass
class Output:
    """One result in one cell."""

    channel: Channel
    widget: ChannelWidget
    cell: str | None
    awaits_return: bool
    """It was shown for watching, so showing the result again in this cell would double it."""


def _is_isolated() -> bool:
    """Colab gives each output a frame of its own, where HTML cannot find a hidden widget."""
    return "google.colab" in sys.modules


class Notebook:
    """The live outputs of one kernel."""

    def __init__(self, shell: InteractiveShell) -> None:
        self._shell = shell
        self._outputs: list[Output] = []
        self._cell: str | None = None
        shell.events.register("pre_run_cell", self._cell_starts)
        shell.events.register("post_run_cell", self._cell_ended)

    def show(self, result: Result) -> None:
        for output in self._outputs:
            if output.awaits_return and output.channel.result is result:
                output.awaits_return = False
                return
        self._add(result, growing=False)

    def watch(self, result: Result) -> AbstractContextManager[Progress]:
        return self._watched(result).channel.watched()

    @contextmanager
    def bar(self, label: str, total: int, delay: float) -> Iterator[Progress]:
        """A progress bar that appears after `delay` seconds, and goes when the work is done."""
        transient = {"display_id": uuid.uuid4().hex}
        # The cell that an output goes to is a context variable, which workers don't inherit.
        cell, lock = copy_context(), threading.Lock()
        due, shown = time.monotonic() + delay, False

        def publish(html: str) -> None:
            bundle = {"text/html": html, "text/plain": ""}
            cell.run(self._shell.display_pub.publish, bundle, transient=transient, update=shown)

        def progress(done: int) -> None:
            nonlocal due, shown
            with lock:
                if time.monotonic() >= due:
                    publish(str(_BAR.format(label, done, max(done, total))))
                    due, shown = time.monotonic() + INTERVAL, True

        try:
            yield progress
        finally:
            with lock:
                due = float("inf")
                if shown:
                    publish("")

    def _watched(self, result: Result) -> Output:
        for output in reversed(self._outputs):
            channel = output.channel
            if channel.result is result and (output.awaits_return or channel.growing):
                return output
        return self._add(result, growing=True)

    def _add(self, result: Result, *, growing: bool) -> Output:
        channel = Channel(result, growing=growing)
        widget = self._as_widget(channel) if _is_isolated() else self._as_html(channel)
        output = Output(channel, widget, self._cell, awaits_return=growing)
        self._outputs.append(output)
        while len(self._outputs) > MAX_LIVE:
            self._outputs.pop(0).widget.close()
        return output

    def _as_widget(self, channel: Channel) -> ChannelWidget:
        widget = ViewWidget(channel)
        display(widget)  # type: ignore[no-untyped-call]
        return widget

    def _as_html(self, channel: Channel) -> ChannelWidget:
        """HTML for every reader, and a hidden widget that makes it live."""
        # The saves of a view and of those beneath it come from several threads.
        lock = threading.Lock()

        def publish(*, update: bool) -> None:
            text = "\n".join(repr(shown.result) for shown in channel.family())
            with lock:
                bundle = {"text/html": channel.html(), "text/plain": text}
                transient = {"display_id": channel.key}
                self._shell.display_pub.publish(bundle, transient=transient, update=update)

        link = Link(channel)
        publish(update=False)
        channel.save = lambda: publish(update=True)
        return link

    def _cell_starts(self, run: ExecutionInfo) -> None:
        """Running a cell again clears its outputs, so their results can be let go."""
        self._cell = run.cell_id
        for output in tuple(self._outputs):
            if output.cell and output.cell == self._cell:
                self._outputs.remove(output)
                output.widget.close()

    def _cell_ended(self, _outcome: object) -> None:
        self._cell = None
        catch_up_all()
        # A program that executes notebooks only hears of updates made before the cell ends.
        for output in tuple(self._outputs):
            output.awaits_return = False
            for channel in output.channel.family():
                channel.flush()
