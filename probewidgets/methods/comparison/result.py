"""The result of `compare`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

import pandas as pd

from probewidgets.core.results import Result
from probewidgets.core.wording import counted
from probewidgets.methods.comparison.movement import (
    Findings,
    Movement,
    counted_alike,
    movements,
)
from probewidgets.methods.comparison.paired import Difference, Node, moved_nodes
from probewidgets.methods.comparison.pairing import Changes, Outcome, Pairing, same_cases, typical
from probewidgets.methods.comparison.slices import moved_slices

Part: TypeAlias = Literal["nodes", "modes"]
QUICK_FAILURES = 6_000
"""With more failures than this, the view groups them only when asked to."""


@dataclass(frozen=True)
class Side:
    """One of the models that are compared. Its callables read the study as it stands."""

    name: str
    pass_mark: float
    sample: Callable[[], pd.DataFrame]
    """The attempts that may enter a rate."""
    attempts: Callable[[], pd.DataFrame]
    edits: Callable[[], int]
    """Grows with every edit. Everything is then read again."""


@dataclass(frozen=True)
class Groupings:
    """The parts of a comparison that can take minutes on large data."""

    nodes: Callable[[], Sequence[Node]]
    modes: Callable[[], Sequence[Findings]]
    """For each model."""
    tree_is_quick: Callable[[], bool]


class Reading:
    """The models as they stood at one moment. Each costly part is worked out when first needed."""

    def __init__(self, sides: Sequence[Side], groupings: Groupings) -> None:
        self._sides, self._groupings = sides, groupings
        self.edits = [side.edits() for side in sides]
        self.pairing = Pairing([s.sample() for s in sides], [s.pass_mark for s in sides])

    @cached_property
    def attempts(self) -> list[pd.DataFrame]:
        """Each model's attempts of any origin."""
        return [side.attempts() for side in self._sides]

    @cached_property
    def typical(self) -> list[pd.DataFrame]:
        """Each model's attempt to show for a case, by id."""
        return [typical(rows) for rows in self.attempts]

    def is_quick(self, part: Part) -> bool:
        if part == "nodes":
            return not self.pairing.changes.difference.changed or self._groupings.tree_is_quick()
        marks = zip(self.pairing.samples, self._sides, strict=True)
        return sum(int((rows["score"] < s.pass_mark).sum()) for rows, s in marks) <= QUICK_FAILURES

    @cached_property
    def moved(self) -> list[tuple[Node, Changes]]:
        changes = self.pairing.changes
        if not changes.difference.changed:
            return []
        moved = moved_nodes(self._groupings.nodes(), changes.table["seen"])
        return [(node, changes.among(node.cases)) for node, _ in moved]

    @cached_property
    def slices(self) -> list[tuple[Node, Changes]]:
        changes = self.pairing.changes
        found = moved_slices(self.pairing.attempts[-1], changes.table["seen"])
        sliced = ((node, changes.among(node.cases)) for node in found)
        return sorted(sliced, key=lambda pair: pair[1].difference.value)

    @cached_property
    def movements(self) -> list[Movement]:
        findings = self._groupings.modes()
        asked = set(same_cases(self.attempts)[0])
        scored, failed = [], []
        for side, rows in zip(self._sides, self.attempts, strict=True):
            scored.append(set(rows.loc[rows["score"].notna(), "id"].tolist()))
            failed.append(set(rows.loc[rows["score"] < side.pass_mark, "id"].tolist()))
        unchecked = [each.unchecked() for each in findings]
        unscored = (asked - scored[0], asked - scored[-1])
        return movements(
            counted_alike(findings), failed, asked.intersection(*scored), unscored, unchecked
        )


class Comparison(Result):
    """Two or more models on the cases that they share. A difference is the last less the first.

    It follows later edits to the studies, such as overruled verdicts and renamed modes.
    """

    def __init__(self, sides: Sequence[Side], groupings: Groupings) -> None:
        self._sides, self._groupings = sides, groupings
        self._names = [side.name for side in sides]
        self._reading = Reading(sides, groupings)
        self._asked_for: set[Part] = set()

    @property
    def difference(self) -> float:
        """The change in accuracy. NaN if no cases are shared."""
        return self._overall.value

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of the difference."""
        overall = self._overall
        return overall.low, overall.high

    @property
    def size(self) -> int:
        """The number of cases that all the models have a score for, outside any search."""
        return self._overall.size

    @property
    def outcome(self) -> Outcome:
        """`better`, `worse` or `no clear change`; `untested` if missing scores could reverse it."""
        return self._now().pairing.changes.outcome

    def to_frame(self) -> pd.DataFrame:
        """A row per shared case, with `score:<model>`, `response:<model>` and `change`.

        `change` is `fixed` or `broken` for a case that flipped between the first and last model.
        Of several repeats, the response is that of the one nearest to their mean score.
        """
        pairing = self._now().pairing
        shown = [typical(rows).loc[pairing.scores.index] for rows in pairing.attempts]
        table = shown[0][["id", "question", "reference"]].assign(
            **{f"score:{name}": pairing.scores[at] for at, name in enumerate(self._names)},
            change=pairing.flips,
            **{f"response:{name}": shown[at]["response"] for at, name in enumerate(self._names)},
        )
        return table.reset_index(drop=True)

    def unscored(self) -> pd.DataFrame:
        """The attempts at cases that all were asked which have no score, such as failed calls."""
        parts = zip(self._names, self._now().pairing.unscored, strict=True)
        return pd.concat([rows.assign(model=name) for name, rows in parts], ignore_index=True)

    def metrics(self) -> pd.DataFrame:
        """A row per metric that every model has: `rate:<model>`, and the paired difference."""
        rows = [
            (name, *scores.mean(), *_figures(changes))
            for name, (scores, changes) in self._now().pairing.metrics.items()
        ]
        rates = [f"rate:{name}" for name in self._names]
        return pd.DataFrame(rows, columns=["metric", *rates, *_FIGURES])

    def nodes(self) -> pd.DataFrame:
        """The capability nodes that got better or worse beyond chance, worst first."""
        rows = [(node.id, node.name, *_figures(changes)) for node, changes in self._now().moved]
        self._show("nodes")
        return pd.DataFrame(rows, columns=["node", "name", *_FIGURES])

    def slices(self) -> pd.DataFrame:
        """Conditions on the input under which broken or fixed cases gather, worst first."""
        rows = [(node.id, node.name, *_figures(changes)) for node, changes in self._now().slices]
        return pd.DataFrame(rows, columns=["slice", "name", *_FIGURES])

    def modes(self) -> pd.DataFrame:
        """Failure modes matched across the models, with each model's number of failures.

        `change` is `new`, `grown`, `persisting`, `moved` (to other cases), `shrunk` or `fixed`. It
        is `untested` when the mode's cases were not put to every model, or when cases that are
        `unscored`, or failures `unchecked` against its definition, could reverse the result.
        `still_failing` counts the first model's cases of the mode that the last fails in any way.
        """
        rows = [
            (m.name, m.fate, *map(len, m.cases), m.still_failing, len(m.unscored), m.unchecked)
            for m in self._now().movements
        ]
        counts = [f"failures:{name}" for name in self._names]
        self._show("modes")
        ends = ["still_failing", "unscored", "unchecked"]
        return pd.DataFrame(rows, columns=["name", "change", *counts, *ends])

    def __repr__(self) -> str:
        pairing = self._now().pairing
        if not self.size:
            return "\n".join(filter(None, [self._advice(), self._caveat()]))
        rates = ", ".join(
            f"{n} {pairing.scores[at].mean():.2f}" for at, n in enumerate(self._names)
        )
        lines = [
            f"{rates}: {_with_interval(pairing.changes)} on {counted(self.size, 'shared case')}"
        ]
        lines += [
            f"{name}: {_with_interval(changes)}" for name, (_, changes) in pairing.metrics.items()
        ]
        if caveat := self._caveat():
            lines.insert(0 if self.outcome == "untested" else 1, caveat)
        return "\n".join(lines)

    def _show(self, part: Part) -> None:
        if part not in self._asked_for:
            self._asked_for.add(part)
            self._changed()

    def _now(self) -> Reading:
        if self._reading.edits != [side.edits() for side in self._sides]:
            self._reading = Reading(self._sides, self._groupings)
        return self._reading

    @property
    def _overall(self) -> Difference:
        return self._now().pairing.changes.difference

    def _caveat(self) -> str | None:
        """What the difference leaves out, and how far that could move it."""
        pairing = self._now().pairing
        told = [
            f"{name} has no score for {len(rows):,} of {counted(len(asked), 'attempt')} "
            f"({_by_status(rows)})"
            for name, rows, asked in zip(
                self._names, pairing.unscored, pairing.attempts, strict=True
            )
            if len(rows)
        ]
        if not told:
            return None
        caveat = f"{'Untested: ' * (self.outcome == 'untested')}{'; '.join(told)}."
        if pairing.changes.open:
            lowest, highest = (100 * bound for bound in pairing.changes.bounds)
            caveat += f" With those, the change could be {lowest:+.1f} to {highest:+.1f} points."
        return caveat

    def _advice(self) -> str:
        samples = zip(self._names, self._now().pairing.samples, strict=True)
        if idle := [name for name, rows in samples if rows["score"].isna().all()]:
            return (
                f"No cases are shared: {' and '.join(idle)} has no scored sample, and probes never "
                "enter an accuracy. Run evaluate(budget=...) on each study, then compare again."
            )
        return (
            "No cases are shared. Make the second study with study.with_model(...), so that it has "
            "the same data and seed, run evaluate(budget=...) on both, then compare again."
        )


_FIGURES = ("size", "difference", "low", "high", "outcome")


def _figures(changes: Changes) -> tuple[int, float, float, float, Outcome]:
    seen = changes.difference
    return seen.size, seen.value, seen.low, seen.high, changes.outcome


def _with_interval(changes: Changes) -> str:
    seen = changes.difference
    return f"{seen.value:+.2f} [{seen.low:+.2f}, {seen.high:+.2f}]"


def _by_status(attempts: pd.DataFrame) -> str:
    return ", ".join(f"{n:,} {status}" for status, n in attempts["status"].value_counts().items())
