"""Models' attempts lined up case by case, with what the missing scores could change."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

import pandas as pd

from probewidgets.core import frames
from probewidgets.methods.comparison.paired import Difference

Outcome: TypeAlias = Literal["better", "worse", "no clear change", "untested"]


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


class Pairing:
    """The random samples of two or more models, on the cases that all of them were asked."""

    def __init__(self, samples: Sequence[pd.DataFrame], pass_marks: Sequence[float]) -> None:
        self.samples, self._pass_marks = samples, pass_marks
        self.asked, self.unlike = same_cases(samples)
        self.attempts = [rows[rows["id"].isin(self.asked)] for rows in samples]
        self.scores = self._means("score").dropna()
        """A row per case that every model has a score for, and a column per model."""
        self.changes = self._changes("score")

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
        return {
            column.removeprefix(frames.METRIC): (
                self._means(column).dropna(),
                self._changes(column),
            )
            for column in shared
        }

    def share_with(self, *statuses: str) -> Changes:
        """The changes in the share of a case's attempts that have one of these statuses."""
        marked = [rows.assign(share=rows["status"].isin(statuses) * 1.0) for rows in self.attempts]
        first, last = (self._by_case(marked[at], "share")["mean"] for at in (0, -1))
        return Changes(pd.DataFrame(dict.fromkeys(("seen", "lowest", "highest"), last - first)))

    def _by_case(self, rows: pd.DataFrame, column: str) -> pd.DataFrame:
        grouped = rows[column].groupby(rows["id"].astype(object), sort=False)
        return grouped.agg(["mean", "sum", "count", "size"]).reindex(self.asked)

    def _means(self, column: str) -> pd.DataFrame:
        means = [self._by_case(rows, column)["mean"] for rows in self.attempts]
        return pd.concat(means, axis=1, ignore_index=True)

    def _changes(self, column: str) -> Changes:
        first, last = (self._by_case(self.attempts[at], column) for at in (0, -1))
        seen = (last["mean"] - first["mean"]).where(self._means(column).notna().all(axis=1))
        lowest = last["sum"] / last["size"] - 1 + (first["count"] - first["sum"]) / first["size"]
        highest = 1 - (last["count"] - last["sum"]) / last["size"] - first["sum"] / first["size"]
        table = pd.DataFrame({"seen": seen, "lowest": lowest, "highest": highest}).round(9)
        neither = self.asked[(first["count"] + last["count"] == 0).to_numpy()]
        table.loc[self._unchanged(neither), ["lowest", "highest"]] = 0.0
        return Changes(table)

    def _unchanged(self, ids: pd.Index) -> list[str]:
        """Of cases that neither model has a score for, those that no verdict could tell apart.

        Either both gave the same responses, or there is nothing to grade them by.
        """
        said: list[dict[str, set[object]]] = [{}, {}]
        for seen, rows in zip(said, (self.attempts[0], self.attempts[-1]), strict=True):
            for row in frames.rows_of(rows[rows["id"].isin(ids)]):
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
