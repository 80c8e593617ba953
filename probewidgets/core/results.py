"""What all results share, and the one hook through which they are displayed."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeAlias

if TYPE_CHECKING:
    import pandas as pd

Progress: TypeAlias = Callable[[int], None]
"""Takes the number of steps done so far. Cheap, and safe to call from any thread."""


class Result(ABC):
    """Has a frame and a short `repr`, and shows itself richly as the last line of a cell."""

    @abstractmethod
    def to_frame(self) -> "pd.DataFrame":
        """The result as a table."""

    @cached_property
    def _listeners(self) -> list[Callable[[], None]]:
        """Views add themselves here, to be called after each change, from any thread."""
        return []

    def _changed(self) -> None:
        for listener in tuple(self._listeners):
            listener()

    def _catch_up(self) -> None:  # noqa: B027
        """Called while on show, when other work has ended. Calls `_changed` if that matters."""

    def _ipython_display_(self) -> None:
        display().show(self)

    def _display_(self) -> object:
        return display().for_marimo([self])


class Display(Protocol):
    """What the display layer offers to the layers below it."""

    def show(self, result: Result) -> None:
        """Put the result in the running cell's output."""

    def for_marimo(self, results: Sequence[Result]) -> object:
        """What marimo should show for these results. It asks by calling `_display_`."""

    def watch(
        self, label: str, total: int, result: Result | None
    ) -> AbstractContextManager[Progress]:
        """Show work under way: the growing result or a bar in a notebook, a bar elsewhere."""

    def edited(self) -> None:
        """Refresh all that is on show, since an edit may change any name or figure."""

    def report(self, study: Result, path: Path, *, texts: bool) -> None:
        """Write a study as one HTML file."""


_providers: list[Callable[[], Display]] = []


def set_display(provider: Callable[[], Display]) -> None:
    """Fill the hook. The provider is first called when something is displayed."""
    _providers[:] = [provider]


def display() -> Display:
    """The display layer."""
    return _providers[0]()


@contextmanager
def watch(label: str, total: int, result: Result | None = None) -> Iterator[Progress]:
    """Show work under way. Each report of progress also tells the result's views to refresh."""
    with display().watch(label, total, result) as show_progress:

        def progress(done: int) -> None:
            show_progress(done)
            if result is not None:
                result._changed()

        yield progress
