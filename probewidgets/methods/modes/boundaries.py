"""Where a mode holds: in which region of a task's parameters, or of the data's columns."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from probewidgets.core.records import Attempt, Case, Json
from probewidgets.core.statistics import Rate
from probewidgets.methods.modes.evidence import Evidence, Failure, key_of
from probewidgets.methods.modes.regions import parameters_of
from probewidgets.methods.modes.rules import Mask, Rule, fit

LENGTH = "words in the question"


@dataclass(frozen=True)
class Boundary:
    """A rule, with the failure rates on each side among the cases that it was fitted to."""

    rule: Rule
    inside: Rate
    outside: Rate
    is_yield: bool
    """Probes are among those cases. They were chosen to be hard, so these are not rates."""


class _Rows:
    """Attempts as arrays, made once for all modes."""

    def __init__(self, attempts: Sequence[Attempt], evidence: Evidence) -> None:
        self.attempts = attempts
        self._row_of = {key_of(attempt): row for row, attempt in enumerate(attempts)}
        self.failed = np.array([key in evidence.failures for key in self._row_of], bool)
        self._cases = pd.factorize(np.array([id for id, _ in self._row_of], object))[0]
        self.probed = any(id not in evidence.sampled for id, _ in self._row_of)

    def among(self, members: Sequence[Failure]) -> Mask:
        mask = np.zeros(len(self.attempts), bool)
        mask[[row for f in members if (row := self._row_of.get(f.key)) is not None]] = True
        return mask

    def rates(self, counted: Mask, inside: Mask) -> tuple[Rate, Rate]:
        """Inside and outside, with a case's repeats as one unit."""
        shares = np.bincount(self._cases, counted) / np.bincount(self._cases)
        within = np.bincount(self._cases, inside) > 0
        return Rate.of(shares[within]), Rate.of(shares[~within])

    def boundary(self, rule: Rule) -> Boundary:
        """A task's rule, with how often any failure occurs on each side of it."""
        cases = (attempt.case for attempt in self.attempts)
        inside = [case.task == rule.task and rule.covers(case.parameters) for case in cases]
        return Boundary(rule, *self.rates(self.failed, np.array(inside)), self.probed)


class Boundaries:
    """Finds the rules that separate a mode's failures from passes."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence

    def of(self, members: Sequence[Failure]) -> Iterator[Boundary]:
        """One for each of the mode's main tasks, and for its other cases if a column tells."""
        tasks = Counter(failure.attempt.case.task for failure in members)
        for task, count in tasks.most_common(3):
            if len(tasks) == 1 or count >= 3:
                found = self._in_task(task, members) if task else self._in_data(members)
                if found:
                    yield found

    def _in_task(self, task: str, members: Sequence[Failure]) -> Boundary:
        rows = _Rows(self._evidence.by_task[task], self._evidence)
        table = parameters_of(rows.attempts)
        rule = Rule(task, fit(table, rows.among(members), ~rows.failed, penalty=5, cover=0.7))
        # Other modes' failures played no part in the fit, and may be as dense outside.
        if rule.conditions and (found := rows.boundary(rule)).inside.value > found.outside.value:
            return found
        return self._all.boundary(Rule(task))

    def _in_data(self, members: Sequence[Failure]) -> Boundary | None:
        rows, table = self._data
        ours = rows.among(members)
        conditions = (
            fit(table, ours, ~rows.failed, penalty=16, cover=0.5) if ours.sum() >= 5 else ()
        )
        if not conditions:
            return None
        within = np.logical_and.reduce([condition.mask(table) for condition in conditions])
        inside, outside = rows.rates(ours, within)
        telling = inside.low > outside.high and inside.value >= 1.5 * outside.value
        return Boundary(Rule(None, conditions), inside, outside, False) if telling else None

    @cached_property
    def _all(self) -> _Rows:
        return _Rows(self._evidence.attempts, self._evidence)

    @cached_property
    def _data(self) -> tuple[_Rows, pd.DataFrame]:
        evidence = self._evidence
        attempts = [a for a in evidence.by_task.get(None, ()) if a.case.id in evidence.sampled]
        table = pd.DataFrame([_columns(attempt.case) for attempt in attempts])
        # A column that only failures have, such as a note on the error, is no cause of them.
        return _Rows(attempts, evidence), table.loc[:, table.notna().mean() > 0.95]


def _columns(case: Case) -> dict[str, Json]:
    plain = {n: v for n, v in case.extra.items() if isinstance(v, str | int | float)}
    return plain | {"capability": case.capability, LENGTH: len(case.question.split())}
