"""The result of hunting failures."""

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias

import pandas as pd

from probewidgets.core.frames import TEXT
from probewidgets.core.records import Json
from probewidgets.core.results import Result
from probewidgets.core.statistics import Rate
from probewidgets.methods.estimation.picks import State, StudyScores
from probewidgets.methods.estimation.topics import entropy

Strategy: TypeAlias = Literal["pool", "generate", "topics"]


@dataclass(frozen=True, slots=True)
class Setting:
    """How the failures were found, for the view to say."""

    strategy: Strategy
    model: str
    pass_mark: float
    topic_column: str | None
    """None when the topics are clusters of the questions."""
    helper_is_model: bool


@dataclass(frozen=True, slots=True)
class Outcome:
    """One pick. `failed` is None while it has no score."""

    id: str
    topic: str | None
    failed: bool | None


def yield_of(outcomes: list[Outcome]) -> Rate:
    """The share of the scored picks that failed."""
    return Rate.of([outcome.failed for outcome in outcomes if outcome.failed is not None])


class Discovery(Result):
    """Cases chosen or written to make the model fail, and how it did on them."""

    def __init__(self, asked: StudyScores, setting: Setting) -> None:
        self._asked, self._setting = asked, setting
        self._state = State()
        self._steps: dict[str, Json] = {}

    @property
    def failure_rate(self) -> float:
        """The share of scored cases that failed: the hunt's yield, not the model's error rate."""
        return yield_of(self._outcomes()).value

    @property
    def topic_entropy(self) -> float:
        """How evenly the cases spread over topics, in bits: 0 for one topic, 3 for eight alike."""
        return entropy(outcome.topic for outcome in self._outcomes() if outcome.topic)

    @property
    def coverage(self) -> float:
        """How much of the embedding space the cases span, from near 0 (copies) to 1 (unrelated).

        It is log₂ det(I + G) per case, for their Gram matrix G. Compare it at equal budgets.
        """
        gains = [self._steps[id].get("novelty", math.nan) for id in self._asked.attempts()]
        return sum(gains) / len(gains) if gains else math.nan

    @property
    def stopped(self) -> str | None:
        """Why the run ended short of its budget, if it did."""
        return self._state.stopped

    def to_frame(self) -> pd.DataFrame:
        """A row per attempt, passes too, in the order of asking, with each case's `topic`."""
        frame = self._asked.to_frame()
        topics = frame["id"].map(lambda id: self._steps[id].get("topic")).astype(TEXT)
        return frame.assign(topic=frame["topic"].fillna(topics) if "topic" in frame else topics)

    def __repr__(self) -> str:
        outcomes = self._outcomes()
        rate, failures = yield_of(outcomes), sum(bool(outcome.failed) for outcome in outcomes)
        line = f"Discovery ({self._setting.strategy}): {failures:,} failed; failure rate {rate}"
        if unscored := len(outcomes) - rate.size:
            line += f"; {unscored:,} more got no score"
        if not math.isnan(self.coverage):
            line += f"; topic entropy {self.topic_entropy:.2f} bits; coverage {self.coverage:.2f}"
        return "\n".join(filter(None, [line, self.stopped]))

    def _take(self, steps: list[Json]) -> None:
        self._steps.update({step["id"]: step for step in steps})

    def _outcomes(self) -> list[Outcome]:
        mark = self._setting.pass_mark
        return [
            Outcome(id, self._steps[id].get("topic"), None if score is None else score < mark)
            for id, score in self._asked.scores().items()
        ]
