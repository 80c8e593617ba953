"""The display layer, as the layers below it see it."""

import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from probewidgets.core.results import Progress, Result

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

    from probewidgets.methods.evaluation import Overview
    from probewidgets.widgets.channel import Channel
    from probewidgets.widgets.notebook import Notebook

QUIET_SECONDS = 1.0
"""Work that ends sooner shows no progress bar."""


@cache
def _bar_type() -> Any:
    """tqdm without the lock that forks share: one that is killed could hold it for good."""
    from tqdm import tqdm

    return type("Bar", (tqdm,), {"_lock": threading.RLock(), "monitor_interval": 0})


@contextmanager
def _terminal_bar(label: str, total: int) -> Iterator[Progress]:
    lock = threading.Lock()
    with _bar_type()(desc=label, total=total, delay=QUIET_SECONDS, file=sys.stderr) as bar:

        def progress(done: int) -> None:
            with lock:
                bar.total = max(total, done)
                bar.update(done - bar.n)

        yield progress


@cache
def _notebook_of(shell: "InteractiveShell") -> "Notebook":
    from probewidgets.widgets.notebook import Notebook

    return Notebook(shell)


def _notebook() -> "Notebook | None":
    """The notebook that this code runs in. A script does not pay for importing IPython."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return _notebook_of(shell) if hasattr(shell, "kernel") else None


def _acting() -> "Channel | None":
    """The view whose button is running this code."""
    channels = sys.modules.get("probewidgets.widgets.channel")
    return channels.acting.get() if channels else None


def _in_marimo() -> bool:
    return "marimo" in sys.modules and bool(sys.modules["marimo"].running_in_notebook())


def _has_view(result: Result | None) -> bool:
    from probewidgets.views.view import view_of

    return view_of(result) is not None


def _growing(
    result: Result, notebook: "Notebook | None", host: "Channel | None"
) -> AbstractContextManager[Progress]:
    if host and host.result is result:
        return nullcontext(lambda done: None)
    if host:
        return host.show_beneath(result, growing=True).watched()
    if notebook:
        return notebook.watch(result)
    from probewidgets.widgets import marimo_cells

    return marimo_cells.watch(result)


class Display:
    """Rich output in a notebook, and plain text anywhere else."""

    def show(self, result: Result) -> None:
        from IPython.display import display

        if (host := _acting()) and _has_view(result):
            if result is not host.result:
                host.show_beneath(result, growing=False)
        elif (notebook := _notebook()) and _has_view(result):
            notebook.show(result)
        else:
            display({"text/plain": repr(result)}, raw=True)  # type: ignore[no-untyped-call]

    def for_marimo(self, results: Sequence[Result]) -> object:
        from probewidgets.widgets import marimo_cells

        return marimo_cells.stack(results)

    def watch(
        self, label: str, total: int, result: Result | None
    ) -> AbstractContextManager[Progress]:
        notebook, host = _notebook(), _acting()
        if (notebook or host or _in_marimo()) and result is not None and _has_view(result):
            return _growing(result, notebook, host)
        if host:
            return nullcontext(lambda done: None)
        return (
            notebook.bar(label, total, QUIET_SECONDS) if notebook else _terminal_bar(label, total)
        )

    def edited(self) -> None:
        # Until something has been shown there is no view to refresh, and nothing to import.
        if channels := sys.modules.get("probewidgets.widgets.channel"):
            channels.touch_all()

    def report(self, study: Result, path: Path, *, texts: bool) -> None:
        from probewidgets.report import write_report

        write_report(cast("Overview", study), path, texts=texts)


DISPLAY = Display()
