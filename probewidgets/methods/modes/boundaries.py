"""Where a mode holds: in which region of a task's parameters, or of the data's columns."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from probewidgets.core import frames
from probewidgets.core.conditions import Features, Finder, Mask
from probewidgets.core.records import Attempt, Json
from probewidgets.core.statistics import Rate
from probewidgets.methods.modes.evidence import Evidence, Failure, key_of
from probewidgets.methods.modes.rules import Rule, fit

_MIN_MEMBERS = 5


@dataclass(frozen=True)
class Boundary:
    """A rule, with the failure rates on each side among the cases that it was fitted to."""

    rule: Rule
    inside: Rate
    outside: Rate
    is_yield: bool
    """Probes are among those cases. They were chosen to be hard, so these are not rates."""

    def to_json(self) -> Json:
        return [self.rule.to_json(), astuple(self.inside), astuple(self.outside), self.is_yield]

    @classmethod
    def from_json(cls, row: Json) -> "Boundary":
        rule, inside, outside, is_yield = row
        return cls(Rule.from_json(rule), Rate(*inside), Rate(*outside), is_yield)


class _Rows:
    """Attempts as arrays, made once for all modes."""

    def __init__(self, attempts: Sequence[Attempt], evidence: Evidence) -> None:
        self.attempts = attempts
        self._row_of = {key_of(attempt): row for row, attempt in enumerate(attempts)}
        self.failed = np.array([key in evidence.failures for key in self._row_of], bool)
        self.cases = pd.factorize(np.array([id for id, _ in self._row_of], object))[0]
        self.probed = any(id not in evidence.sampled for id, _ in self._row_of)

    def among(self, members: Sequence[Failure]) -> Mask:
        mask = np.zeros(len(self.attempts), bool)
        mask[[row for f in members if (row := self._row_of.get(f.key)) is not None]] = True
        return mask

    def share_by_case(self, counted: Mask, among: Mask) -> np.ndarray:
        """NaN for a case that has no attempt `among` these."""
        sizes = np.bincount(self.cases, among)
        return np.asarray(np.bincount(self.cases, counted) / np.where(sizes, sizes, np.nan))

    def rates(self, counted: Mask, inside: Mask) -> tuple[Rate, Rate]:
        """Inside and outside, with a case's repeats as one unit."""
        shares = np.bincount(self.cases, counted) / np.bincount(self.cases)
        within = np.bincount(self.cases, inside) > 0
        return Rate.of(shares[within]), Rate.of(shares[~within])

    def boundary(self, rule: Rule) -> Boundary:
        """A task's rule, with how often any failure occurs on each side of it."""
        inside = rule.covers([attempt.case for attempt in self.attempts])
        return Boundary(rule, *self.rates(self.failed, inside), self.probed)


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
        cases = [attempt.case for attempt in rows.attempts]
        rule = Rule(task, fit(cases, rows.among(members), ~rows.failed, cover=0.7))
        # Other modes' failures played no part in the fit, and may be as dense outside.
        if rule.conditions and (found := rows.boundary(rule)).inside.value > found.outside.value:
            return found
        return self._all.boundary(Rule(task))

    def _in_data(self, members: Sequence[Failure]) -> Boundary | None:
        if len(members) < _MIN_MEMBERS:
            return None
        rows, finder = self._data
        ours = rows.among(members)
        found = finder.find(rows.share_by_case(ours, ours | ~rows.failed), most=1)
        if not found:
            return None
        within = finder.features.mask(*found[0].conditions)[rows.cases]
        inside, outside = rows.rates(ours, within)
        most = 2 * (ours & within).sum() >= ours.sum()
        telling = most and inside.low > outside.high and inside.value >= 1.5 * outside.value
        return (
            Boundary(Rule(None, found[0].conditions), inside, outside, False) if telling else None
        )

    @cached_property
    def _all(self) -> _Rows:
        return _Rows(self._evidence.attempts, self._evidence)

    @cached_property
    def _data(self) -> tuple[_Rows, Finder]:
        evidence = self._evidence
        attempts = [a for a in evidence.by_task.get(None, ()) if a.case.id in evidence.sampled]
        cases = {attempt.case.id: attempt.case for attempt in attempts}
        return _Rows(attempts, evidence), Finder(Features(frames.from_cases(cases.values())))
