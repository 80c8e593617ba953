"""Results and progress in a notebook's cells."""

import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import copy_context

from IPython.core.interactiveshell import ExecutionInfo, InteractiveShell
from markupsafe import Markup

from probewidgets.core.results import Progress, Result
from probewidgets.widgets.channel import INTERVAL, Channel, acting
from probewidgets.widgets.widget import Link

MAX_LIVE = 40
"""Older outputs stay readable, but let go of their results and no longer reach Python."""

_BAR = Markup('<progress value="{1}" max="{2}" aria-label="{0}"></progress> {0}: {1:,} of {2:,}')


class Output:
    """One result in one cell: HTML for every reader, and a hidden widget that makes it live."""

    def __init__(self, shell: InteractiveShell, result: Result, *, growing: bool) -> None:
        self.channel = Channel(result, growing=growing)
        self.link = Link(self.channel)
        self.awaits_return = growing
        """It was shown for watching, so showing the result again in this cell would double it."""
        self.cell: str | None = None
        self._shell = shell
        if host := acting.get():
            host.send({"type": "beneath", "html": self._html()}, [])
        else:
            self._publish(update=False)
            self.channel.save = lambda: self._publish(update=True)

    def _html(self) -> str:
        return str(self.channel.snapshot.html(self.channel.key, self.channel.version))

    def _publish(self, *, update: bool) -> None:
        bundle = {"text/html": self._html(), "text/plain": repr(self.channel.result)}
        transient = {"display_id": self.channel.key}
        self._shell.display_pub.publish(bundle, transient=transient, update=update)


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

    @contextmanager
    def watch(self, result: Result) -> Iterator[Progress]:
        host = acting.get()
        if host and host.result is result:
            yield lambda done: None
            return
        channel = self._watched(result).channel
        channel.growing = True
        try:
            yield lambda done: None
        finally:
            channel.growing = False
            channel.touch()
            channel.flush()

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
                if time.monotonic() >= due and not cell.get(acting):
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
        output = Output(self._shell, result, growing=growing)
        output.cell = None if acting.get() else self._cell
        self._outputs.append(output)
        while len(self._outputs) > MAX_LIVE:
            self._outputs.pop(0).link.close()
        return output

    def _cell_starts(self, run: ExecutionInfo) -> None:
        """Running a cell again clears its outputs, so their results can be let go."""
        self._cell = run.cell_id
        for output in tuple(self._outputs):
            if output.cell and output.cell == self._cell:
                self._outputs.remove(output)
                output.link.close()

    def _cell_ended(self, _outcome: object) -> None:
        self._cell = None
        # A program that executes notebooks only hears of updates made before the cell ends.
        for output in tuple(self._outputs):
            output.awaits_return = False
            output.channel.flush()
