"""All that is known about one model, as one result."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from probewidgets.core.records import Json, Spending
from probewidgets.core.results import Result, display


@dataclass(frozen=True)
class Contents:
    """What a study holds at one moment."""

    parts: Sequence[Result]
    facts: Mapping[str, Json]
    next_step: tuple[str, str]
    """A line of code, and what it would tell."""


class Overview(Result):
    """A study's stored results in reading order, with how they were made."""

    def __init__(
        self,
        read: Callable[[], Contents],
        *,
        revision: Callable[[], object],
        attempts: Callable[[], pd.DataFrame],
        spending: Callable[[], list[Spending]],
    ) -> None:
        self._read, self._revision, self._attempts = read, revision, attempts
        self.spending = spending
        self.contents = read()
        self.parts = self.contents.parts
        """The results whose views follow the overview's. Later ones are only in `contents`."""
        self._read_at = revision()
        self._outdated = False

    def current(self) -> Contents:
        """`contents`, read again if other work has written to the study."""
        if self._outdated:
            self._outdated = False
            self.contents = self._read()
        return self.contents

    def _catch_up(self) -> None:
        # Reading is left to whoever draws the view, so that a job does not wait for it.
        if (revision := self._revision()) != self._read_at:
            self._read_at, self._outdated = revision, True
            self._changed()

    def to_frame(self) -> pd.DataFrame:
        """A row per attempt, of any origin."""
        return self._attempts()

    def __repr__(self) -> str:
        facts = self.contents.facts
        return f"Study of {facts['model'] or 'no model'} on {facts['size']:,} cases"

    def _ipython_display_(self) -> None:
        super()._ipython_display_()
        for part in self.parts:
            part._ipython_display_()
        self._read_at = self._revision()  # Views store what they work out, which is no news.

    def _display_(self) -> object:
        return display().for_marimo([self, *self.parts])
