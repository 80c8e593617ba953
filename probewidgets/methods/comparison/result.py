"""The result of `compare`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from probewidgets.core import frames
from probewidgets.core.results import Result
from probewidgets.core.statistics import Rate
from probewidgets.methods.comparison.movement import Mode, Movement, movements
from probewidgets.methods.comparison.paired import Difference, Node, moved_nodes


@dataclass(frozen=True)
class Side:
    """One of the models that are compared."""

    name: str
    sample: pd.DataFrame
    """The attempts that may enter a rate."""
    attempts: pd.DataFrame
    pass_mark: float
    modes: Callable[[], Sequence[Mode]]


class Comparison(Result):
    """Two or more models on the cases that they share. A difference is the last less the first.

    Attributes
    ----------
    difference : float
        The change in accuracy. NaN if no cases are shared.
    interval : (float, float)
        Its 95% interval.
    size : int
        The number of cases that all the models have a score for, outside any search.
    """

    def __init__(self, sides: Sequence[Side], nodes: Callable[[], Sequence[Node]]) -> None:
        self._sides, self._nodes = sides, nodes
        self._same, self._unlike = _same_cases(sides)
        scores = {side.name: frames.case_scores(side.sample) for side in sides}
        shared = pd.concat(scores, axis=1, join="inner")
        self._scores = shared[shared.index.isin(self._same)]
        self._change = self._scores.iloc[:, -1] - self._scores.iloc[:, 0]
        self._overall = Difference.of(self._change)
        self.difference, self.size = self._overall.value, self._overall.size
        self.interval = (self._overall.low, self._overall.high)

    def to_frame(self) -> pd.DataFrame:
        """A row per shared case: a `score:<model>` column for each model, and `change`.

        `change` is `fixed` or `broken` for a case that flipped between the first and last model.
        """
        first, last = self._sides[0], self._sides[-1]
        before = self._scores[first.name] >= first.pass_mark
        after = self._scores[last.name] >= last.pass_mark
        change = pd.Series("same", before.index).mask(after & ~before, "fixed")
        cases = first.sample.drop_duplicates("id").set_index("id")[["question", "reference"]]
        table = cases.loc[self._scores.index].join(self._scores.add_prefix("score:"))
        return table.assign(change=change.mask(before & ~after, "broken")).reset_index()

    def nodes(self) -> pd.DataFrame:
        """The capability nodes that got better or worse beyond chance, worst first."""
        rows = [(n.id, n.name, d.size, d.value, d.low, d.high) for n, d in self._moved]
        return pd.DataFrame(rows, columns=["node", "name", "size", "difference", "low", "high"])

    def modes(self) -> pd.DataFrame:
        """Failure modes matched across the models, with each model's number of failures.

        `change` is `fixed`, `shrunk`, `persisting` or `new`; or `untested` for a mode whose cases
        were not put to every model. `still_failing` counts the first model's cases of the mode
        that the last fails in any way.
        """
        rows = [(m.name, m.fate, *map(len, m.cases), m.still_failing) for m in self._movements]
        counts = [f"failures:{side.name}" for side in self._sides]
        return pd.DataFrame(rows, columns=["name", "change", *counts, "still_failing"])

    def __repr__(self) -> str:
        if not self.size:
            return self._advice()
        low, high = self.interval
        rates = ", ".join(f"{name} {Rate.of(s).value:.2f}" for name, s in self._scores.items())
        change = f"{self.difference:+.2f} [{low:+.2f}, {high:+.2f}]"
        return f"{rates}: {change} on {self.size:,} shared cases"

    def _advice(self) -> str:
        if idle := [side.name for side in self._sides if side.sample["score"].isna().all()]:
            return (
                f"No cases are shared: {' and '.join(idle)} has no scored sample, and probes never "
                "enter an accuracy. Run evaluate(budget=...) on each study, then compare again."
            )
        return (
            "No cases are shared. Make the second study with study.with_model(...), so that it has "
            "the same data and seed, run evaluate(budget=...) on both, then compare again."
        )

    @cached_property
    def _moved(self) -> list[tuple[Node, Difference]]:
        return moved_nodes(self._nodes(), self._change) if self._overall.changed else []

    @cached_property
    def _movements(self) -> list[Movement]:
        scored = [side.attempts.dropna(subset="score") for side in self._sides]
        failed = [
            set(rows.loc[rows["score"] < side.pass_mark, "id"])
            for side, rows in zip(self._sides, scored, strict=True)
        ]
        shared = self._same.intersection(*(rows["id"] for rows in scored))
        return movements([side.modes() for side in self._sides], failed, shared)


def _same_cases(sides: Sequence[Side]) -> tuple[set[str], int]:
    """The ids that name one question for every model, and how many name different ones."""
    questions = [side.attempts.drop_duplicates("id").set_index("id")["question"] for side in sides]
    table = pd.concat(questions, axis=1, join="inner", ignore_index=True)
    texts = table.replace("", None).bfill(axis=1).ffill(axis=1).fillna("")
    same = texts.eq(texts[0], axis=0).all(axis=1)
    return set(same.index[same]), int((~same).sum())
