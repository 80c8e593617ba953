"""The interface of a surrogate, which predicts the tested model's scores, and the simplest one."""

from dataclasses import dataclass
from typing import Protocol, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from probewidgets.core.statistics import wilson

Floats: TypeAlias = NDArray[np.floating]
Rows: TypeAlias = NDArray[np.intp]
Item = TypeVar("Item", bound=np.generic)


def evenly(items: NDArray[Item], most: int) -> NDArray[Item]:
    """At most this many of the items, evenly spaced, with the first and the last."""
    places = np.linspace(0, len(items) - 1, min(most, len(items)))
    return np.asarray(items[places.round().astype(int)])


@dataclass(frozen=True, slots=True)
class Answers:
    """The scores so far, by row of the pool."""

    rows: Rows
    scores: Floats

    def first(self, count: int) -> "Answers":
        return Answers(self.rows[:count], self.scores[:count])

    def dispersion(self, expected: Floats | float) -> float:
        """How much the scores vary, as a share of what right-or-wrong scores would. At most 1.

        The added 1 stands for a few extreme scores that a small sample may have missed.
        """
        scatter = 1 + float(np.sum((self.scores - expected) ** 2))
        return scatter / (scatter + float(self.scores @ (1 - self.scores)))


@dataclass(frozen=True, slots=True)
class PickRequest:
    """A request for `count` of the `free` rows. `pending` rows were asked for and have no score."""

    count: int
    free: Rows
    pending: Rows
    rng: np.random.Generator


@dataclass(frozen=True, slots=True)
class Belief:
    """The mean score over the pool, with its 95% interval."""

    accuracy: float
    low: float
    high: float
    doubt: str | None = None
    """A reason to read it with care."""


class Surrogate(Protocol):
    """Predicts scores. It keeps no state: the same answers and request give the same result."""

    def belief(self, answers: Answers) -> Belief:
        """Needs at least one answer, and at least one case without one."""

    def informative(self, answers: Answers, request: PickRequest) -> Rows:
        """The rows that say most about the accuracy."""

    def failing(self, answers: Answers, request: PickRequest) -> Rows:
        """The rows to ask when hunting failures."""


def random_interval(mean: float, count: int, size: int, dispersion: float = 1) -> Belief:
    """Wilson's interval for `count` random cases out of `size`, corrected for a finite pool."""
    if count >= size:
        return Belief(mean, mean, mean)
    low, high = wilson(mean, count / dispersion * (size - 1) / (size - count))
    # A continuity correction of half a case, within what the cases not yet asked could change.
    least, most = mean * count / size, 1 - (1 - mean) * count / size
    return Belief(mean, max(least, float(low) - 0.5 / size), min(most, float(high) + 0.5 / size))


@dataclass(frozen=True, slots=True)
class RandomSample:
    """With nothing known about the cases, nothing beats picking them at random."""

    size: int

    def belief(self, answers: Answers) -> Belief:
        mean = float(answers.scores.mean())
        return random_interval(mean, len(answers.rows), self.size, answers.dispersion(mean))

    def informative(self, answers: Answers, request: PickRequest) -> Rows:
        return request.rng.choice(request.free, request.count, replace=False)

    failing = informative
