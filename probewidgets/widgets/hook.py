"""The display layer, as the layers below it see it."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from probewidgets.results import Progress, Result

QUIET_SECONDS = 1.0
"""Work that ends sooner shows no progress bar."""


@contextmanager
def _terminal_bar(label: str, total: int) -> Iterator[Progress]:
    from tqdm import tqdm

    lock = threading.Lock()
    with tqdm(desc=label, total=total, delay=QUIET_SECONDS, file=sys.stderr) as bar:

        def progress(done: int) -> None:
            with lock:
                bar.total = max(total, done)
                bar.update(done - bar.n)

        yield progress


class Display:
    """Rich output in a notebook, and plain text anywhere else."""

    def show(self, result: Result) -> None:
        from IPython.display import display

        display({"text/plain": repr(result)}, raw=True)

    @contextmanager
    def watch(self, label: str, total: int, result: Result | None) -> Iterator[Progress]:
        with _terminal_bar(label, total) as progress:
            yield progress

    def report(self, study: Result, path: Path, *, texts: bool) -> None:
        raise NotImplementedError


DISPLAY = Display()
