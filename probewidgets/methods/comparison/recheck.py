"""Did a fix work? Each mode's failures, and fresh probes like them, put to another model."""

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

import pandas as pd

from probewidgets.core import frames
from probewidgets.core.results import Result
from probewidgets.core.statistics import Rate
from probewidgets.core.structured.objects import wrong_fields

Outcome: TypeAlias = Literal["fixed", "shrunk", "persisting", "untested"]
FIXED_AT = 0.1
"""A mode is fixed when at most this share still fails, of its own cases and of fresh ones."""
SHRUNK_AT = 0.6
"""It has shrunk when at most this share of the earlier failure rate is left."""


@dataclass(frozen=True)
class Plan:
    """What was to be asked for one mode."""

    mode: str
    name: str
    old: Sequence[str]
    fresh: Sequence[str]
    unwritten: int = 0
    """Fresh probes that were wanted, and that a cap left no room to write."""
    fields: Set[str] = frozenset()
    """The JSON fields that the mode is about. A failure in other fields alone is not its own."""


@dataclass(frozen=True)
class Tally:
    """A model's attempts at some of a mode's cases."""

    attempts: pd.DataFrame
    planned: int
    pass_mark: float
    fields: Set[str] = frozenset()

    @cached_property
    def failing(self) -> Rate:
        """The share of scored cases that fail. A case counts by the share of its repeats."""
        return Rate.of(self._failed.groupby(self.attempts["id"]).mean())

    @property
    def missing(self) -> dict[str, int]:
        """The attempts without a score by their status, and the cases that were `not asked`."""
        statuses = self.attempts.loc[self._failed.isna(), "status"].value_counts()
        counts = {str(status): int(count) for status, count in statuses.items()}
        return counts | ({"not asked": self._unasked} if self._unasked else {})

    def failing_if(self, missing: float) -> float:
        """The share that fails, if all that is missing had failed (1) or passed (0)."""
        shares = self._failed.fillna(missing).groupby(self.attempts["id"]).mean()
        return float(shares.sum() + missing * self._unasked) / max(1, self.planned)

    @cached_property
    def _failed(self) -> "pd.Series[float]":
        scores = self.attempts["score"]
        failed = scores < self.pass_mark
        if self.fields:  # A failure in other fields alone does not count against this mode.
            wrong = map(wrong_fields, frames.to_attempts(self.attempts))
            own = [not names or not self.fields.isdisjoint(names) for names in wrong]
            failed = failed & pd.Series(own, failed.index, bool)
        return failed.astype(float).where(scores.notna())

    @property
    def _unasked(self) -> int:
        return self.planned - self.attempts["id"].nunique()


@dataclass(frozen=True)
class Retrial:
    """One mode under both models."""

    plan: Plan
    replayed: Tally
    replayed_before: Tally
    """The first model's attempts at the same cases. With repeats, some of them passed."""
    fresh: Tally
    fresh_before: Tally
    """The first model's attempts at the fresh probes, if it could be called."""

    @classmethod
    def of(cls, plan: Plan, before: pd.DataFrame, after: pd.DataFrame, mark: float) -> "Retrial":
        """A case whose failure a person has since overruled is no longer one of the mode's."""
        failed = before.loc[(before["score"] < mark) & before["id"].isin(plan.old), "id"].unique()
        wanted = len(plan.fresh) + plan.unwritten
        old = (
            Tally(rows[rows["id"].isin(failed)], len(failed), mark, plan.fields)
            for rows in (after, before)
        )
        fresh = (
            Tally(rows[rows["id"].isin(plan.fresh)], wanted, mark, plan.fields)
            for rows in (after, before)
        )
        return cls(plan, *old, *fresh)

    @cached_property
    def outcome(self) -> Outcome:
        """What the scores say, or `untested` if what is missing could reverse that."""
        if not self.replayed.failing.size:
            return "untested"
        seen = self._outcome(self.replayed.failing.value, self.fresh.failing.value)
        against = 0.0 if seen == "persisting" else 1.0
        otherwise = self._outcome(self.replayed.failing_if(against), self.fresh.failing_if(against))
        return seen if otherwise == seen else "untested"

    def _outcome(self, replayed: float, fresh: float) -> Outcome:
        """The worse of the outcomes on the mode's own failures and on fresh probes.

        So a model that has only memorised the old failures does not count as fixed.
        """
        left, before = replayed / self.replayed_before.failing.value, self.fresh_before.failing
        if left <= FIXED_AT and not fresh > FIXED_AT:
            return "fixed"
        fresh_persists = fresh > max(FIXED_AT, SHRUNK_AT * (before.value if before.size else 1))
        return "persisting" if left > SHRUNK_AT or fresh_persists else "shrunk"


@dataclass(frozen=True)
class Sources:
    """What a recheck reads from its study."""

    models: tuple[str, str]
    pass_mark: float
    attempts: Callable[[], tuple[pd.DataFrame, pd.DataFrame]]
    """Those of the first model and of the new one, with overruled verdicts applied."""
    edits: Callable[[], int]
    """Grows with every edit. The attempts are then read again."""


class Recheck(Result):
    """What became of each failure mode under another model or prompt. It follows overrules.

    Attributes
    ----------
    stopped : str or None
        Why it ended early.
    """

    def __init__(self, plans: Sequence[Plan], sources: Sources, stopped: str | None) -> None:
        self._plans, self._sources, self.stopped = plans, sources, stopped
        self._read = self._reading()

    def to_frame(self) -> pd.DataFrame:
        """A row per attempt of the new model, with its `mode`, and whether it is `fresh`."""
        parts = [
            tally.attempts.assign(mode=retrial.plan.mode, fresh=tally is retrial.fresh)
            for retrial in self._retrials
            for tally in (retrial.replayed, retrial.fresh)
        ]
        empty = frames.from_attempts([]).assign(mode="", fresh=False)
        return pd.concat(parts or [empty], ignore_index=True)

    def summary(self) -> pd.DataFrame:
        """A row per mode: its outcome, and the failing share of its cases and of fresh probes.

        `unscored` counts the new model's failed calls and unsure verdicts, and cases not asked.
        """
        parts = ("replayed", "fresh", "fresh_before")
        columns = [part + end for part in parts for end in ("", "_interval", "_size")]
        rows = []
        for each in self._retrials:
            rates = [getattr(each, part).failing for part in parts]
            figures = [cell for r in rates for cell in (r.value, (r.low, r.high), r.size)]
            unscored = sum([*each.replayed.missing.values(), *each.fresh.missing.values()])
            rows.append([each.plan.mode, each.plan.name, each.outcome, *figures, unscored])
        return pd.DataFrame(rows, columns=["mode", "name", "outcome", *columns, "unscored"])

    def __repr__(self) -> str:
        summary, (before, after) = self.summary(), self._sources.models
        outcomes = summary["outcome"].value_counts()
        counts = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.items())
        lines = [f"Modes of {before} on {after}: {counts or 'none to recheck'}", self.stopped]
        if unscored := summary["unscored"].sum():
            lines.append(f"Without a score: {unscored:,} (failed calls, unsure, or not asked)")
        return "\n".join(filter(None, lines))

    @property
    def _retrials(self) -> list[Retrial]:
        if self._read[0] != self._sources.edits():
            self._read = self._reading()
        return self._read[1]

    def _reading(self) -> tuple[int, list[Retrial]]:
        edits, attempts = self._sources.edits(), self._sources.attempts()
        return edits, [Retrial.of(plan, *attempts, self._sources.pass_mark) for plan in self._plans]
