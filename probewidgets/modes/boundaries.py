"""Short rules, over a task's parameters or the data's columns, that say where a mode holds."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from probewidgets.modes.evidence import Evidence, Failure, key_of
from probewidgets.modes.regions import is_numeric, parameters_of
from probewidgets.records import Attempt, Case, Json
from probewidgets.statistics import Rate

Mask = NDArray[np.bool_]
LENGTH = "words in the question"
_MOST_CONDITIONS = 3
_MOST_CUTS = 120
_MOST_CATEGORIES = 60


@dataclass(frozen=True)
class Condition:
    """A column is one of `values`, or else lies between `low` and `high`, both included."""

    column: str
    low: float | None = None
    high: float | None = None
    values: Sequence[str] | None = None

    def allows(self, value: Json) -> bool:
        if self.values is not None:
            return str(value) in self.values
        if not isinstance(value, int | float):
            return False
        above = self.low is None or value >= self.low
        return bool(above and (self.high is None or value <= self.high))

    def mask(self, table: pd.DataFrame) -> Mask:
        column = table[self.column]
        if self.values is not None:
            return column.astype(str).isin(self.values).to_numpy()
        low, high = (-np.inf if self.low is None else self.low), self.high
        return column.between(low, np.inf if high is None else high).to_numpy(dtype=bool)

    def __str__(self) -> str:
        if self.values is not None:
            return f"{self.column} is {' or '.join(f'“{value:.40}”' for value in self.values)}"
        if self.low is None or self.high is None:
            sign, bound = ("≤", self.high) if self.low is None else ("≥", self.low)
            return f"{self.column} {sign} {bound:.10g}"
        if self.low == self.high:
            return f"{self.column} = {self.low:.10g}"
        return f"{self.low:.10g} ≤ {self.column} ≤ {self.high:.10g}"


@dataclass(frozen=True)
class Rule:
    """A region of a task, or of the data. With no conditions it is the whole task."""

    task: str | None
    conditions: tuple[Condition, ...] = ()

    def covers(self, parameters: Mapping[str, Json]) -> bool:
        return all(
            c.column in parameters and c.allows(parameters[c.column]) for c in self.conditions
        )

    def to_json(self) -> Json:
        return {"task": self.task, "conditions": [asdict(each) for each in self.conditions]}

    @classmethod
    def from_json(cls, fields: Json) -> "Rule":
        return cls(fields["task"], tuple(Condition(**each) for each in fields["conditions"]))

    def __str__(self) -> str:
        conditions = " and ".join(map(str, self.conditions))
        if self.task is None:
            return conditions
        return f"{self.task}, where {conditions}" if conditions else f"any {self.task} question"


@dataclass(frozen=True)
class Boundary:
    """A rule, with the failure rates on each side among the cases that it was fitted to."""

    rule: Rule
    inside: Rate
    outside: Rate
    is_yield: bool
    """Probes are among those cases. They were chosen to be hard, so these are not rates."""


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
        evidence = self._evidence
        attempts = evidence.by_task[task]
        table = parameters_of(attempts)
        ours, passed = self._sides(attempts, members)
        rule = Rule(task, _fit(table, ours, passed, penalty=5, cover=0.7))
        if not rule.conditions:
            attempts = evidence.attempts
        inside = np.array(
            [a.case.task == task and rule.covers(a.case.parameters) for a in attempts]
        )
        failed = np.array([key_of(attempt) in evidence.failures for attempt in attempts])
        probed = any(attempt.case.id not in evidence.sampled for attempt in attempts)
        return Boundary(rule, *_rates(attempts, failed, inside), probed)

    def _in_data(self, members: Sequence[Failure]) -> Boundary | None:
        attempts, table = self._data
        ours, passed = self._sides(attempts, members)
        conditions = _fit(table, ours, passed, penalty=16, cover=0.5) if ours.sum() >= 5 else ()
        if not conditions:
            return None
        within = np.logical_and.reduce([condition.mask(table) for condition in conditions])
        inside, outside = _rates(attempts, ours, within)
        telling = inside.low > outside.high and inside.value >= 1.5 * outside.value
        return Boundary(Rule(None, conditions), inside, outside, False) if telling else None

    def _sides(self, attempts: Sequence[Attempt], members: Sequence[Failure]) -> tuple[Mask, Mask]:
        ours, keys = {failure.key for failure in members}, [key_of(a) for a in attempts]
        passed = [key not in self._evidence.failures for key in keys]
        return np.array([key in ours for key in keys], bool), np.array(passed, bool)

    @cached_property
    def _data(self) -> tuple[list[Attempt], pd.DataFrame]:
        evidence = self._evidence
        attempts = [a for a in evidence.by_task.get(None, ()) if a.case.id in evidence.sampled]
        table = pd.DataFrame([_columns(attempt.case) for attempt in attempts])
        # A column that only failures have, such as a note on the error, is no cause of them.
        return attempts, table.loc[:, table.notna().mean() > 0.95]


def _columns(case: Case) -> dict[str, Json]:
    plain = {n: v for n, v in case.extra.items() if isinstance(v, str | int | float)}
    return plain | {"capability": case.capability, LENGTH: len(case.question.split())}


def _rates(attempts: Sequence[Attempt], failed: Mask, inside: Mask) -> tuple[Rate, Rate]:
    rows = pd.DataFrame({"id": [a.case.id for a in attempts], "failed": failed, "inside": inside})
    cases = rows.groupby("id").agg(failed=("failed", "mean"), inside=("inside", "first"))
    return Rate.of(cases["failed"][cases["inside"]]), Rate.of(cases["failed"][~cases["inside"]])


def _fit(
    table: pd.DataFrame, ours: Mask, passed: Mask, *, penalty: float, cover: float
) -> tuple[Condition, ...]:
    """Add or refit one column's condition at a time, while the G statistic gains `penalty`."""
    table, ours = table[ours | passed], ours[ours | passed]
    if ours.all() or not ours.any():
        return ()
    chosen: dict[str, Condition] = {}
    reached = 0.0
    for _ in range(2 * _MOST_CONDITIONS):
        options = []
        for name in table if len(chosen) < _MOST_CONDITIONS else list(chosen):
            others = [condition.mask(table) for key, condition in chosen.items() if key != name]
            allowed = np.logical_and.reduce([np.ones(len(table), bool), *others])
            if best := _best_condition(table[name], ours, allowed, penalty, cover):
                options.append((best[0] - reached - (1e-6 if name in chosen else penalty), *best))
        if not options or max(gain for gain, *_ in options) <= 0:
            break
        _, reached, condition = max(options, key=lambda option: option[0])
        chosen[condition.column] = condition
    return tuple(chosen.values())


def _best_condition(
    column: "pd.Series[Json]", ours: Mask, allowed: Mask, penalty: float, cover: float
) -> tuple[float, Condition] | None:
    name, numeric = str(column.name), is_numeric(column)
    values = column[allowed] if numeric else column[allowed].astype(str)
    counts = pd.Series(ours[allowed], values.index).groupby(values).agg(["sum", "size"])
    if len(counts) < 2 or (not numeric and len(counts) > _MOST_CATEGORIES):
        return None
    if not numeric:
        counts = counts.iloc[
            np.argsort(-(counts["sum"] / counts["size"]).to_numpy(), kind="stable")
        ]
    hits, sizes = (np.append(0, counts[each].cumsum()) for each in ("sum", "size"))
    cuts = np.unique(np.linspace(0, len(counts), _MOST_CUTS + 1).round().astype(int))
    first, last = (cuts[each] for each in np.triu_indices(len(cuts), 1))
    inside = hits[last] - hits[first]
    scores = _g_statistic(inside, sizes[last] - sizes[first], ours.sum(), len(ours))
    # Each further bound or category has to earn its place.
    scores -= penalty * ((first > 0) & (last < len(counts)) if numeric else 0.2 * (last - 1))
    usable = (inside >= cover * ours.sum()) & (last - first < len(counts))
    usable &= numeric | ((first == 0) & (last <= 4))
    if not usable.any():
        return None
    best = int(np.argmax(np.where(usable, scores, -np.inf)))
    kept = counts.index[first[best] : last[best]].tolist()
    if not numeric:
        return float(scores[best]), Condition(name, values=sorted(kept))
    low, high = kept[0] if first[best] else None, kept[-1] if last[best] < len(counts) else None
    return float(scores[best]), Condition(name, low, high)


def _g_statistic(hits: np.ndarray, sizes: np.ndarray, all_hits: int, total: int) -> np.ndarray:
    """Twice the log-likelihood that a region gains, or 0 where it holds fewer than its share."""
    from scipy.special import xlogy

    def likelihood(k: Json, n: Json) -> Json:
        return xlogy(k, k) + xlogy(n - k, n - k) - xlogy(n, n)

    split = likelihood(hits, sizes) + likelihood(all_hits - hits, total - sizes)
    return np.where(hits * total > all_hits * sizes, 2 * (split - likelihood(all_hits, total)), 0.0)
