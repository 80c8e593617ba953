"""The cases that one run picked, and how the model did on them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from threading import Lock
from typing import Protocol

import pandas as pd

from probewidgets.core import frames
from probewidgets.core.edits import EditLog
from probewidgets.core.records import Attempt
from probewidgets.methods.estimation.pool import Scores


@dataclass(slots=True)
class State:
    """How far a run is."""

    budget: int | None = None
    running: bool = False
    stopped: str | None = None
    """Why it ended early."""


class Picks(Protocol):
    def scores(self) -> Scores:
        """Each pick's score as it stands now."""

    def to_frame(self) -> pd.DataFrame:
        """A row per attempt, in the order of picking."""


@dataclass(frozen=True, slots=True)
class ReportedScores:
    """Scores that a user reported."""

    told: Scores

    def scores(self) -> Scores:
        return self.told

    def to_frame(self) -> pd.DataFrame:
        scores = pd.Series(list(self.told.values()), dtype=float)
        return pd.DataFrame({"id": list(self.told), "score": scores})


class StudyScores:
    """A study's attempts at the picks. They are read again after each edit, as of a verdict."""

    def __init__(self, stored: Callable[[], pd.DataFrame], log: EditLog) -> None:
        self._stored, self._log = stored, log
        self._attempts: dict[str, list[Attempt]] = {}
        self._edits = log.revision()
        self._lock = Lock()

    def add(self, ids: Iterable[str], attempts: Iterable[Attempt]) -> None:
        """Add the attempts at some picks. The result does not depend on their order of arrival."""
        arrived = _by_case(attempts)
        with self._lock:
            self._attempts = self._attempts | {id: arrived[id] for id in ids if id in arrived}

    def restore(self, ids: list[str]) -> None:
        """Take in what the study holds for these picks."""
        self.add(ids, self._read(ids))

    def attempts(self) -> dict[str, list[Attempt]]:
        with self._lock:
            if self._edits != (edits := self._log.revision()):
                self._edits = edits
                self._attempts = self._attempts | _by_case(self._read(list(self._attempts)))
            return self._attempts

    def scores(self) -> Scores:
        return {id: _mean_score(repeats) for id, repeats in self.attempts().items()}

    def to_frame(self) -> pd.DataFrame:
        return frames.from_attempts(a for repeats in self.attempts().values() for a in repeats)

    def _read(self, ids: list[str]) -> list[Attempt]:
        stored = self._stored()
        return frames.to_attempts(stored[stored["id"].isin(ids)])


def _by_case(attempts: Iterable[Attempt]) -> dict[str, list[Attempt]]:
    grouped: dict[str, list[Attempt]] = {}
    for attempt in sorted(attempts, key=lambda attempt: attempt.repeat):
        grouped.setdefault(attempt.case.id, []).append(attempt)
    return grouped


def _mean_score(repeats: list[Attempt]) -> float | None:
    scores = [a.verdict.score for a in repeats if a.verdict.score is not None]
    return sum(scores) / len(scores) if scores else None
