"""All that a condition can be about, for a table of cases."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from probewidgets.core import frames
from probewidgets.core.conditions.condition import QUESTION, TOOLS, Condition, Mask
from probewidgets.core.conditions.measures import MEASURES, questions_of, tokens, tool_names

_OUTCOMES = re.compile(
    r"(?i)score|correct|grade[dr]|verdict|judge|reward|metric|error|predict|respons|output|latency"
    r"|finish.?reason|completion|(?<![a-z])(?:pass|fail)(?:ed|ure)?(?![a-z])"
)
"""Columns with such names tell what came of a case, which is no cause of it."""


class Features:
    """The user's columns, counts of the input, and its words. Each is computed when first used."""

    def __init__(self, cases: pd.DataFrame) -> None:
        self.cases = cases.reset_index(drop=True)
        self._counts: dict[str, pd.Series[Any]] = {}
        self._words: dict[str, tuple[dict[str, int], Any]] = {}

    def __len__(self) -> int:
        return len(self.cases)

    @cached_property
    def own(self) -> pd.DataFrame:
        """The user's columns and the tasks' parameters, less those that record an outcome."""
        names = [name for name in frames.extra_columns(self.cases) if not _OUTCOMES.search(name)]
        table = self.cases[[*self.cases.columns.intersection(["task", "capability"]), *names]]
        if "parameters" not in self.cases:
            return table
        arguments = pd.DataFrame([p or {} for p in frames.values_of(self.cases["parameters"])])
        return table.join(arguments.drop(columns=["seed", *table.columns], errors="ignore"))

    def column(self, name: str) -> "pd.Series[Any]":
        """One of `MEASURES` or of `own`. All is missing in a column that the table lacks."""
        if name not in MEASURES:
            return self.own[name] if name in self.own else pd.Series(np.nan, self.cases.index)
        if name not in self._counts:
            self._counts[name] = pd.Series(MEASURES[name].count(self.cases), dtype=float)
        return self._counts[name]

    def words(self, column: str) -> tuple[dict[str, int], Any]:
        """For `QUESTION` or `TOOLS`: each word's place, and a sparse matrix of cases by words."""
        if column not in self._words:
            sets = map(tokens, questions_of(self.cases))
            self._words[column] = _incidence(sets if column == QUESTION else tool_names(self.cases))
        return self._words[column]

    def mask(self, *conditions: Condition) -> Mask:
        """Which cases meet all of the conditions."""
        inside = np.ones(len(self), bool)
        for condition in conditions:
            inside &= self._meets(condition)
        return inside

    def _meets(self, condition: Condition) -> Mask:
        if condition.word is None:
            column = self.column(condition.column)
            if condition.values is None:
                column = pd.to_numeric(column, errors="coerce").astype(float)
            return condition.mask(column.to_frame(condition.column))
        places, matrix = self.words(TOOLS if condition.column == TOOLS else QUESTION)
        inside = np.zeros(len(self), bool)
        if (at := places.get(condition.word)) is not None:
            inside[matrix.indices[matrix.indptr[at] : matrix.indptr[at + 1]]] = True
        return inside


def _incidence(sets: Iterable[set[str]]) -> tuple[dict[str, int], Any]:
    from scipy.sparse import csr_array

    places: dict[str, int] = {}
    indices, starts = [], [0]
    for words in sets:
        indices += [places.setdefault(word, len(places)) for word in words]
        starts.append(len(indices))
    cells = (np.ones(len(indices), np.float32), np.array(indices, np.int32), starts)
    return places, csr_array(cells, shape=(len(starts) - 1, len(places))).tocsc()
