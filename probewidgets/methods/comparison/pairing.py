"""Models' attempts lined up case by case, with what the missing scores could change."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from probewidgets.core import frames
from probewidgets.methods.comparison.paired import Difference

Outcome: TypeAlias = Literal["better", "worse", "no clear change", "untested"]
_COMPARED_COLUMNS = ("id", "status", "response", "trace")


@dataclass(frozen=True)
class Changes:
    """The change in score, from the first model to the last, of each case that all were asked."""

    table: pd.DataFrame
    """By id. `seen` is missing where a model has no score. `lowest` and `highest` are the changes
    if every attempt without a score had gone against the last model, or for it."""

    @cached_property
    def difference(self) -> Difference:
        return Difference.of(self.table["seen"].dropna())

    @property
    def open(self) -> int:
        """The number of cases whose change depends on an attempt without a score."""
        return int((self.table["lowest"] < self.table["highest"]).sum())

    @property
    def bounds(self) -> tuple[float, float]:
        """How low and how high the missing scores could take the difference."""
        return float(self.table["lowest"].mean()), float(self.table["highest"].mean())

    @cached_property
    def outcome(self) -> Outcome:
        """What the interval says, unless the missing scores could reverse it."""
        seen, (lowest, highest) = self.difference, self.bounds
        if not seen.size:
            return "untested"
        if seen.low > 0:
            return "better" if lowest > 0 else "untested"
        if seen.high < 0:
            return "worse" if highest < 0 else "untested"
        worst, best = Difference.of(self.table["lowest"]), Difference.of(self.table["highest"])
        return "untested" if self.open and (worst.high < 0 or best.low > 0) else "no clear change"

    def among(self, ids: Sequence[str]) -> "Changes":
        places = self.table.index.get_indexer(pd.Index(ids, dtype=object))
        return Changes(self.table.iloc[places[places >= 0]])


class _Totals(NamedTuple):
    """For each case: the sum of one model's scores, how many it has, and its number of attempts."""

    total: np.ndarray
    scored: np.ndarray
    attempts: np.ndarray

    @property
    def mean(self) -> np.ndarray:
        return np.asarray(self.total / np.where(self.scored, self.scored, np.nan))

    @property
    def lowest(self) -> np.ndarray:
        """The mean if every missing score were 0."""
        return np.asarray(self.total / self.attempts)

    @property
    def highest(self) -> np.ndarray:
        """The mean if every missing score were 1."""
        return np.asarray((self.total + self.attempts - self.scored) / self.attempts)


class Pairing:
    """The random samples of two or more models, on the cases that all of them were asked."""

    def __init__(self, samples: Sequence[pd.DataFrame], pass_marks: Sequence[float]) -> None:
        self.samples, self._pass_marks = samples, pass_marks
        self.asked, self.unlike = same_cases(samples)
        places = [self.asked.get_indexer(pd.Index(rows["id"], dtype=object)) for rows in samples]
        self.attempts = [rows[at >= 0] for rows, at in zip(samples, places, strict=True)]
        self._places = [at[at >= 0] for at in places]
        # `scores` has a row per case that every model has a score for, and a column per model.
        self.scores, self.changes = self._compared("score")

    @cached_property
    def flips(self) -> "pd.Series[str]":
        """By id: `fixed`, `broken` or `same`."""
        before, after = (self.scores.iloc[:, at] >= self._pass_marks[at] for at in (0, -1))
        flips = pd.Series("same", self.scores.index, dtype=object)
        return flips.mask(after & ~before, "fixed").mask(before & ~after, "broken")

    @cached_property
    def unscored(self) -> list[pd.DataFrame]:
        """Each model's attempts that have no score."""
        return [rows[rows["score"].isna()] for rows in self.attempts]

    @cached_property
    def metrics(self) -> dict[str, tuple[pd.DataFrame, Changes]]:
        """For each metric that every model has, its `scores` and its `changes`."""
        shared = [
            c for c in frames.metric_columns(self.samples[0]) if all(c in s for s in self.samples)
        ]
        return {column.removeprefix(frames.METRIC): self._compared(column) for column in shared}

    def share_with(self, *statuses: str) -> Changes:
        """The changes in the share of a case's attempts that have one of these statuses."""
        first, last = (
            self._totals(at, self.attempts[at]["status"].isin(statuses)) for at in (0, -1)
        )
        change = last.mean - first.mean
        return Changes(
            pd.DataFrame(dict.fromkeys(("seen", "lowest", "highest"), change), self.asked)
        )

    def _totals(self, model: int, values: "pd.Series[Any]") -> _Totals:
        scores, places = values.to_numpy(float), self._places[model]
        weights = (np.nan_to_num(scores), ~np.isnan(scores), None)
        return _Totals(*(np.bincount(places, each, len(self.asked)) for each in weights))

    def _compared(self, column: str) -> tuple[pd.DataFrame, Changes]:
        """Each model's score on the cases that all have one for, and the changes."""
        totals = [self._totals(at, rows[column]) for at, rows in enumerate(self.attempts)]
        means = np.column_stack([each.mean for each in totals])
        scored, first, last = ~np.isnan(means).any(axis=1), totals[0], totals[-1]
        matters = ~self.asked.isin(self._unchanged(self.asked[first.scored + last.scored == 0]))
        table = {
            "seen": np.where(scored, means[:, -1] - means[:, 0], np.nan),
            "lowest": matters * (last.lowest - first.highest),
            "highest": matters * (last.highest - first.lowest),
        }
        changes = Changes(pd.DataFrame(table, self.asked).round(9))
        return pd.DataFrame(means[scored], self.asked[scored]), changes

    def _unchanged(self, ids: pd.Index) -> list[str]:
        """Of cases that neither model has a score for, those that no verdict could tell apart.

        Either both gave the same responses, or there is nothing to grade them by.
        """
        if ids.empty:
            return []
        said: list[dict[str, set[object]]] = [{}, {}]
        for seen, rows in zip(said, (self.attempts[0], self.attempts[-1]), strict=True):
            for row in frames.rows_of(rows[rows["id"].isin(ids)].filter(_COMPARED_COLUMNS)):
                gradable = row["status"] != "unscored"
                response = (row.get("response", object()), str(row.get("trace")))
                seen.setdefault(row["id"], set()).add(response if gradable else None)
        return [id for id in ids if said[0][id] == said[1][id]]


def same_cases(attempts: Sequence[pd.DataFrame]) -> tuple[pd.Index, int]:
    """The ids that name one question for every model, and how many name different ones."""
    first, *others = (
        dict(zip(rows["id"].tolist(), frames.values_of(rows["question"]), strict=True))
        for rows in attempts
    )
    common = [id for id in first if all(id in other for other in others)]
    same = [id for id in common if len({each[id] for each in (first, *others)} - {None, ""}) <= 1]
    return pd.Index(same, dtype=object, name="id"), len(common) - len(same)


def typical(attempts: pd.DataFrame) -> pd.DataFrame:
    """By id, the repeat nearest to the case's mean score, by which the case flipped."""
    scores = attempts["score"]
    distance = (scores - scores.groupby(attempts["id"]).transform("mean")).abs()
    nearest_first = attempts.iloc[distance.to_numpy().argsort(kind="stable")].drop_duplicates("id")
    return nearest_first.set_axis(pd.Index(nearest_first["id"].tolist(), dtype=object))
