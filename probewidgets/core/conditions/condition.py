"""One condition, and the words for it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from probewidgets.core.conditions.measures import MEASURES
from probewidgets.core.frames import TEXT
from probewidgets.core.records import Json

Mask: TypeAlias = NDArray[np.bool_]

QUESTION, TOOLS = "the question", "the tools"
"""The columns of conditions that name a `word`."""


@dataclass(frozen=True)
class Condition:
    """A column is one of `values`, has a `word`, or lies between `low` and `high` inclusive."""

    column: str
    low: float | None = None
    high: float | None = None
    values: Sequence[str] | None = None
    word: str | None = None

    def allows(self, value: Json) -> bool:
        """Whether one value meets it. For a `word`, see `Features.mask`."""
        if self.values is not None:
            return str(value) in self.values
        if not isinstance(value, int | float):
            return False
        above = self.low is None or value >= self.low
        return bool(above and (self.high is None or value <= self.high))

    def mask(self, table: pd.DataFrame) -> Mask:
        """`allows`, for each row of a table that has the column."""
        column = table[self.column]
        if self.values is not None:
            return column.astype(TEXT).isin(self.values).to_numpy(dtype=bool)
        low, high = (-np.inf if self.low is None else self.low), self.high
        return column.between(low, np.inf if high is None else high).to_numpy(dtype=bool)

    def __str__(self) -> str:
        if self.word is not None:
            verb = "include" if self.column == TOOLS else "has"
            return f"{self.column} {verb} {_quoted(self.word)}"
        if self.column in MEASURES:
            return MEASURES[self.column].between(self.low, self.high)
        if self.values is not None:
            return f"{self.column} is {' or '.join(map(_quoted, self.values))}"
        if self.low is None or self.high is None:
            sign, bound = ("≤", self.high) if self.low is None else ("≥", self.low)
            return f"{self.column} {sign} {bound:.10g}"
        if self.low == self.high:
            return f"{self.column} = {self.low:.10g}"
        return f"{self.low:.10g} ≤ {self.column} ≤ {self.high:.10g}"


def described(conditions: Iterable[Condition]) -> str:
    """Conditions that hold together, such as `the question has “each” and “$”`."""
    first, *others = map(str, conditions)
    lead = f"{QUESTION} has "
    if first.startswith(lead):
        others = [text.removeprefix(lead) for text in others]
    return " and ".join([first, *others])


def _quoted(text: str, limit: int = 60) -> str:
    return f"“{text}”" if len(text) <= limit else f"“{text[: limit - 1].rstrip()}…”"
