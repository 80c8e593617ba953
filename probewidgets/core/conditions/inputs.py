"""Cases of one task as columns, on which conditions about parameters and text are checked."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from probewidgets.core.conditions.condition import Condition, Mask
from probewidgets.core.conditions.features import Features
from probewidgets.core.conditions.measures import MEASURES
from probewidgets.core.conditions.terms import Term, terms_of
from probewidgets.core.records import Case, Json

INSTANCE = "seed"
"""A parameter of this name only picks an instance, and says nothing of where a task fails."""
_LARGEST = 2**62
"""Below this, the sum of two integers fits in 64 bits."""


def is_about_text(condition: Condition) -> bool:
    """Whether checking it needs the question, and not only the parameters."""
    return condition.word is not None or condition.column in MEASURES


class Inputs:
    """The values of each parameter, and the questions if conditions on the text are wanted."""

    def __init__(
        self, parameters: Mapping[str, Sequence[Json]], questions: Sequence[str] = ()
    ) -> None:
        self.size = max(map(len, [questions, *parameters.values()]))
        self.parameters = {
            name: _column(parameters[name]) for name in sorted(parameters) if name != INSTANCE
        }
        self.terms = terms_of(frozenset(self.parameters))
        self._questions = questions

    @classmethod
    def of(cls, cases: Sequence[Case]) -> "Inputs":
        names = {name for case in cases for name in case.parameters}
        columns = {name: [case.parameters.get(name) for case in cases] for name in names}
        return cls(columns, [case.question for case in cases])

    @cached_property
    def text(self) -> Features:
        return Features(pd.DataFrame({"question": self._questions}, dtype=object))

    def can_compute(self, term: Term) -> bool:
        kinds = "i" if term.needs_integers else "if"
        return all(self.parameters[name].dtype.kind in kinds for name in term.parameters)

    def numbers(self, name: str) -> np.ndarray:
        """A parameter, a term or a measure of the text. NaN where these cases have no such one."""
        if name in self.parameters:
            if (column := self.parameters[name]).dtype.kind in "if":
                return column.astype(float)
        elif name in MEASURES:
            return self.text.column(name).to_numpy()
        elif (term := self.terms.get(name)) and self.can_compute(term):
            return term.compute(*(self.parameters[each] for each in term.parameters)).astype(float)
        return np.full(self.size, np.nan)

    def mask(self, *conditions: Condition) -> Mask:
        """Which cases meet all of the conditions."""
        inside = np.ones(self.size, bool)
        for each in conditions:
            if each.word is not None:
                inside &= self.text.mask(each)
            elif each.values is not None:
                column = self.parameters.get(each.column, np.zeros(0)).tolist()
                inside &= np.array([each.allows(value) for value in column] or False)
            else:
                numbers = self.numbers(each.column)
                inside &= numbers >= (-np.inf if each.low is None else float(each.low))
                inside &= numbers <= (np.inf if each.high is None else float(each.high))
        return inside


def _column(values: Sequence[Json]) -> np.ndarray:
    """Integers, other numbers or text."""
    kinds = set(map(type, values))
    if kinds <= {int} and max(map(abs, values), default=0) < _LARGEST:
        return np.array(values, np.int64)
    if kinds <= {int, float} and max(map(abs, values)) < 1e150:
        return np.array(values, float)
    return np.array(list(map(str, values)), object)
