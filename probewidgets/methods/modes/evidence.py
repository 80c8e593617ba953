"""What the method is given: each failure with its clues, and the passes to contrast them with."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import TypeAlias

from probewidgets.core.records import Attempt, Verdict, digest

Key: TypeAlias = tuple[str, int]
"""An attempt of the study's model: its case's id, and its repeat."""


def key_of(attempt: Attempt) -> Key:
    return attempt.case.id, attempt.repeat


@dataclass(frozen=True, slots=True)
class Clue:
    """Something that a rule has shown of a failure. Its names hold nothing of the topic."""

    name: str
    feedback: str = ""
    span: tuple[int, int] | None = None
    finer: str | None = None
    vague: bool = False


@dataclass(frozen=True, slots=True)
class Failure:
    """A failed attempt, with what is known of how it failed."""

    attempt: Attempt
    clues: tuple[Clue, ...] = ()
    """The most telling first."""
    labels: tuple[str, ...] = ()
    written: str | None = None
    """An account of the error by a person or a model. A rule's fixed sentence is not one."""
    relation: str | None = None
    numbers: tuple[Fraction, Fraction] | None = None
    """The answer and the reference."""

    @property
    def key(self) -> Key:
        return key_of(self.attempt)

    @property
    def mark(self) -> str:
        """Changes when the failure has to be clustered again."""
        return digest(self.attempt.response, self.written, self.labels)[:8]

    def clue(self, name: str | None) -> Clue | None:
        """The clue of that name, broad or fine, if it has one."""
        return next((clue for clue in self.clues if name in (clue.name, clue.finer or "")), None)


@dataclass(frozen=True)
class Evidence:
    """One model's scored attempts."""

    failures: Mapping[Key, Failure]
    passes: Sequence[Attempt]
    sampled: Set[str]
    """The cases that were recorded in the data or drawn at random. Only they make a rate."""
    lapsed_overrules: Set[int] = frozenset()
    """The numbers of the overrules whose response is gone or has changed."""
    unscored: Set[str] = frozenset()
    """The cases with an attempt that has no score, as after a failed call or an unsure verdict."""

    def with_passes(self, keys: Set[Key]) -> "Evidence":
        """The same, after a person has called these failures right."""
        failures = {key: failure for key, failure in self.failures.items() if key not in keys}
        right = Verdict("correct", 1.0, graded_by="person")
        cleared = [replace(self.failures[key].attempt, verdict=right) for key in sorted(keys)]
        return replace(self, failures=failures, passes=[*self.passes, *cleared])

    @cached_property
    def attempts(self) -> list[Attempt]:
        return [*(failure.attempt for failure in self.failures.values()), *self.passes]

    @cached_property
    def by_task(self) -> dict[str | None, list[Attempt]]:
        tasks = defaultdict(list)
        for attempt in self.attempts:
            tasks[attempt.case.task].append(attempt)
        return dict(tasks)

    @cached_property
    def failed(self) -> dict[str, float]:
        """The share of each case's repeats that failed."""
        outcomes = defaultdict(list)
        for attempt in self.attempts:
            outcomes[attempt.case.id].append(key_of(attempt) in self.failures)
        return {case: sum(each) / len(each) for case, each in outcomes.items()}
