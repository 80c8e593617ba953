"""What a fine-tuned judge learns from, and what it says."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from probewidgets.core.records import Case, Maker, Reply

JUDGED_BY = "Judged by the fine-tuned judge"
"""How a trained judge's feedback starts, when it writes no account of its own."""


@dataclass(frozen=True, slots=True)
class Example:
    """One response, with what is known of it. None is "not known", and teaches nothing."""

    case: Case
    reply: Reply
    right: bool | None
    labels: tuple[str, ...] | None
    grade: int | None
    feedback: str | None
    by: Maker


@dataclass(frozen=True, slots=True)
class Prediction:
    """A trained judge's view of one response."""

    right: bool | None
    """None if it is unsure, or has learned no verdict."""
    confidence: float
    """The chance that its likelier verdict is the true one."""
    labels: tuple[str, ...]
    """The likeliest first, supposing that the response is a failure. Empty if it is unsure."""
    label_confidence: float
    best_label: str | None
    """Given even when it is unsure."""
    grade: int
    """From 0 to 2, supposing that the response is a failure."""
    feedback: str | None = None


class Predictor(Protocol):
    """A trained judge, as grading and attribution use it."""

    @property
    def name(self) -> str:
        """Its folder's name, with a digest of what it learned."""

    @property
    def labels(self) -> Sequence[str]: ...

    @property
    def gives_verdicts(self) -> bool: ...

    def predict(self, pairs: Sequence[tuple[Case, Reply]]) -> list[Prediction]: ...


class HoldsPredictor:
    """What `train_judge` returns."""

    _predictor: Predictor
