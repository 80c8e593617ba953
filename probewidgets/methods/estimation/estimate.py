"""The result of estimating an accuracy."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from probewidgets.core.results import Result
from probewidgets.errors import ProbeWarning
from probewidgets.methods.estimation.picks import Picks, State
from probewidgets.methods.estimation.pool import Pool
from probewidgets.methods.estimation.surrogate import Answers, Belief, random_interval

_MOST_UNSCORED = 0.1
_FEWEST_TO_STOP = 20


@dataclass(frozen=True, slots=True)
class Point:
    """The estimate after `count` answers, and the interval of a random sample of that size."""

    count: int
    belief: Belief
    random: Belief


class Estimate(Result):
    """A model's accuracy on all the cases, estimated from a few of them."""

    def __init__(
        self,
        pool: Pool,
        picks: Picks,
        model: str = "",
        with_texts: Callable[[str, pd.DataFrame], pd.DataFrame] = lambda model, scores: scores,
    ) -> None:
        self._pool, self._picks, self._model, self._with_texts = pool, picks, model, with_texts
        self._beliefs: dict[int, tuple[bytes, Belief]] = {}
        self._state = State()

    @property
    def accuracy(self) -> float:
        """The estimated mean score. NaN while no case has a score."""
        return self._belief(self._answers()).accuracy

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval, as (low, high)."""
        belief = self._belief(self._answers())
        return belief.low, belief.high

    @property
    def size(self) -> int:
        """The number of scored cases behind the estimate."""
        return len(self._answers().rows)

    @property
    def stopped(self) -> str | None:
        """Why the run ended short of its budget or precision, if it did."""
        return self._state.stopped

    @property
    def warnings(self) -> list[str]:
        """Reasons to read the estimate with care."""
        answers, asked = self._answers(), len(self._picks.scores())
        if len(answers.rows) == len(self._pool):
            return []
        belief = self._belief(answers)
        notes = [belief.doubt or self._beyond_history(belief)]
        if asked - len(answers.rows) > _MOST_UNSCORED * asked:
            notes.append(
                "Over a tenth of the picks got no score. The estimate takes them to be like the "
                "rest, which is too kind if the hard ones broke. See .to_frame()."
            )
        if self._pool.goal == "failures":
            notes.append(
                "These cases were picked to be hard, so the estimate is an extrapolation and its "
                "interval may not hold. Use goal='accuracy'."
            )
        return [note for note in notes if note]

    def to_frame(self) -> pd.DataFrame:
        """The picks and their scores, in order. They are no random sample: don't average them."""
        return self._picks.to_frame()

    def __repr__(self) -> str:
        (low, high), size, total = self.interval, self.size, len(self._pool)
        digits = 2 if high - low > 0.06 else 3
        if not size:
            line = f"No estimate: none of {total:,} cases has a score"
        elif size == total:
            line = f"{self.accuracy:.3f} exactly, from all {total:,} cases"
        else:
            line = (
                f"{self.accuracy:.{digits}f} [{low:.{digits}f}, {high:.{digits}f}] "
                f"from {size:,} of {total:,} cases"
            )
        if unscored := len(self._picks.scores()) - size:
            line += f"; {unscored:,} more got no score"
        return "\n".join([line, *filter(None, [self.stopped]), *self.warnings])

    def _earlier(self, model: str) -> pd.DataFrame:
        """An earlier model's scores, with the cases and responses where the study has them."""
        prior = self._pool.prior
        scores = prior.values[:, prior.sources.index(model)].astype(float)
        return self._with_texts(model, pd.DataFrame({"id": prior.ids, "score": scores}).dropna())

    def _answers(self) -> Answers:
        return self._pool.answers(self._picks.scores())

    def _belief(self, answers: Answers) -> Belief:
        """Remembered for each count of answers, until one of their scores changes."""
        count, key = len(answers.rows), answers.rows.tobytes() + answers.scores.tobytes()
        known = self._beliefs.get(count)
        if known is None or known[0] != key:
            known = self._beliefs[count] = key, self._pool.belief(answers)
        return known[1]

    def _trace(self) -> list[Point]:
        """How the estimate narrowed, at counts that thin out as they grow."""
        answers, counts, count = self._answers(), [], 5
        while count < len(answers.rows):
            counts.append(count)
            count += 5 * max(1, count // 25)
        return [self._point(answers.first(n)) for n in (*counts, len(answers.rows)) if n]

    def _point(self, answers: Answers) -> Point:
        belief, count = self._belief(answers), len(answers.rows)
        dispersion = answers.dispersion(belief.accuracy)
        return Point(
            count, belief, random_interval(belief.accuracy, count, len(self._pool), dispersion)
        )

    def _within(self, precision: float) -> bool:
        """The stopping rule: enough cases are scored, and both ends of the interval are near."""
        answers = self._answers()
        belief = self._belief(answers)
        reach = max(belief.high - belief.accuracy, belief.accuracy - belief.low)
        return len(answers.rows) >= min(_FEWEST_TO_STOP, len(self._pool)) and reach <= precision

    def _beyond_history(self, belief: Belief) -> str | None:
        earlier = [accuracy for accuracy, _ in self._pool.prior.accuracies.values()]
        if not earlier or (belief.low <= max(earlier) and belief.high >= min(earlier)):
            return None
        side = "better" if belief.low > max(earlier) else "worse"
        advice = (
            "The paper's method is pulled towards the history here: use method='default'."
            if self._pool.method == "paper"
            else "The interval allows for that."
        )
        return f"The model is {side} than every model in its history. {advice}"

    def _warn(self) -> None:
        for note in self.warnings:
            warnings.warn(note, ProbeWarning, stacklevel=3)
