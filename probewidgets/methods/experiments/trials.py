"""Trials: one answer of the model to one version of a case, and what a run of them shows.

An experiment is a generator. It yields the trials that it wants and is sent their outcomes, so it
reads as a plain procedure while many run side by side.
"""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from math import comb
from typing import TypeAlias, TypeVar

from probewidgets.core.records import Case

Returned = TypeVar("Returned")


@dataclass(frozen=True, slots=True)
class Outcome:
    passed: bool | None
    """None after a failed call or an unsure verdict, which is evidence of nothing."""
    response: str


Trial: TypeAlias = tuple[Case, int]
"""A case as it is to be sent, and which try at it this is, from 0."""
Experiment: TypeAlias = Generator[Sequence[Trial], Sequence[Outcome], Returned]


@dataclass
class Tries:
    """Successive answers to one version of a case."""

    case: Case
    outcomes: list[Outcome] = field(default_factory=list)

    def ask(self, count: int = 1) -> Experiment[Sequence[Outcome]]:
        done = len(self.outcomes)
        new = yield [(self.case, done + number) for number in range(count)]
        self.outcomes += new
        return new

    def passes(self, times: int = 1) -> Experiment[bool]:
        """Whether the next few answers are all right. It stops at the first that is not."""
        for _ in range(times):
            if not (yield from self.ask())[0].passed:
                return False
        return True

    def tally(self, since: int = 0) -> tuple[int, int]:
        """How many passed, of how many that have a verdict."""
        verdicts = [each.passed for each in self.outcomes[since:] if each.passed is not None]
        return sum(verdicts), len(verdicts)

    def example(self, *, passed: bool) -> str | None:
        return next((each.response for each in self.outcomes if each.passed is passed), None)


def chance_of(better: tuple[int, int], worse: tuple[int, int]) -> float:
    """The mid-p value of Fisher's one-sided exact test, for two tallies of (passed, asked)."""
    (hits, size), (other_hits, other_size) = better, worse
    every = hits + other_hits
    ways = [comb(size, k) * comb(other_size, every - k) for k in range(hits, min(size, every) + 1)]
    return (sum(ways) - ways[0] / 2) / comb(size + other_size, every)
