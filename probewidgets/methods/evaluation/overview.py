"""All that is known about one model, as one result."""

from collections.abc import Callable, Mapping, Sequence

import pandas as pd

from probewidgets.core.records import Json, Spending
from probewidgets.core.results import Result, display


class Overview(Result):
    """A study's stored results in reading order, with how they were made."""

    def __init__(
        self,
        parts: Sequence[Result],
        *,
        facts: Mapping[str, Json],
        attempts: Callable[[], pd.DataFrame],
        spending: Callable[[], list[Spending]],
        next_step: tuple[str, str],
    ) -> None:
        self.parts, self.facts, self.spending = parts, facts, spending
        self.next_step = next_step
        """A line of code, and what it would tell."""
        self._attempts = attempts

    def to_frame(self) -> pd.DataFrame:
        """A row per attempt, of any origin."""
        return self._attempts()

    def __repr__(self) -> str:
        return f"Study of {self.facts['model'] or 'no model'} on {self.facts['size']:,} cases"

    def _ipython_display_(self) -> None:
        super()._ipython_display_()
        for part in self.parts:
            part._ipython_display_()

    def _display_(self) -> object:
        return display().for_marimo([self, *self.parts])
