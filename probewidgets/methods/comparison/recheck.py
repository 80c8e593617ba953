"""Did a fix work? Each mode's failures, and fresh probes like them, put to another model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from probewidgets.core import frames
from probewidgets.core.records import Attempt
from probewidgets.core.results import Result
from probewidgets.core.statistics import Rate

FIXED_AT = 0.1
"""A mode is fixed when at most this share still fails, of its own cases and of fresh ones."""
SHRUNK_AT = 0.6
"""It has shrunk when at most this share of the earlier failure rate is left."""


@dataclass(frozen=True)
class ModeAttempts:
    """One mode's attempts."""

    mode: str
    name: str
    replayed: Sequence[Attempt]
    replayed_before: Sequence[Attempt]
    """The first model's attempts at the same cases. With repeats, some of them passed."""
    fresh: Sequence[Attempt]
    fresh_before: Sequence[Attempt]
    """The first model's attempts at the fresh probes, if it could be called."""
    pass_mark: float

    def failing(self, attempts: Sequence[Attempt]) -> Rate:
        """The share of scored cases that fail. A case counts by the share of its repeats."""
        scored = frames.from_attempts(attempts).dropna(subset="score")
        return Rate.of(frames.case_scores(scored.assign(score=scored["score"] < self.pass_mark)))

    @property
    def outcome(self) -> Literal["fixed", "shrunk", "persisting", "untested"]:
        """The worse of what the old cases and the fresh ones say, so that memorising is no fix."""
        replayed, fresh, before = map(self.failing, (self.replayed, self.fresh, self.fresh_before))
        if not replayed.size:
            return "untested"
        earlier = self.failing(self.replayed_before).value
        left = replayed.value / earlier if earlier > 0 else replayed.value
        if left <= FIXED_AT and not fresh.value > FIXED_AT:
            return "fixed"
        fresh_persists = fresh.value > max(
            FIXED_AT, SHRUNK_AT * (before.value if before.size else 1)
        )
        return "persisting" if left > SHRUNK_AT or fresh_persists else "shrunk"


class Recheck(Result):
    """What became of each failure mode under another model or prompt.

    Attributes
    ----------
    stopped : str or None
        Why it ended early.
    """

    def __init__(
        self, models: tuple[str, str], retrials: Sequence[ModeAttempts], stopped: str | None
    ) -> None:
        self._models, self._retrials, self.stopped = models, retrials, stopped

    def to_frame(self) -> pd.DataFrame:
        """A row per attempt of the new model, with its `mode`, and whether it is `fresh`."""
        rows = [
            (attempt, mode_attempts.mode, fresh)
            for mode_attempts in self._retrials
            for fresh, attempts in ((False, mode_attempts.replayed), (True, mode_attempts.fresh))
            for attempt in attempts
        ]
        table = frames.from_attempts(attempt for attempt, _, _ in rows)
        return table.assign(mode=[row[1] for row in rows], fresh=[row[2] for row in rows])

    def summary(self) -> pd.DataFrame:
        """A row per mode: its outcome, and the failing share of its cases and of fresh probes."""
        parts = ("replayed", "fresh", "fresh_before")
        columns = [part + end for part in parts for end in ("", "_interval", "_size")]
        rows = []
        for mode_attempts in self._retrials:
            rates = [mode_attempts.failing(getattr(mode_attempts, part)) for part in parts]
            figures = [cell for r in rates for cell in (r.value, (r.low, r.high), r.size)]
            rows.append([mode_attempts.mode, mode_attempts.name, mode_attempts.outcome, *figures])
        return pd.DataFrame(rows, columns=["mode", "name", "outcome", *columns])

    def __repr__(self) -> str:
        outcomes = self.summary()["outcome"].value_counts()
        counts = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.items())
        told = f"Modes of {self._models[0]} on {self._models[1]}: {counts or 'none to recheck'}"
        return f"{told}\n{self.stopped}" if self.stopped else told
