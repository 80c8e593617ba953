"""What the rules report."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TypeAlias

Span: TypeAlias = tuple[int, int]
MAX_TOLD = 5
"""Feedback tells of this many symptoms at most."""


@dataclass(frozen=True, slots=True)
class Symptom:
    """One thing that is demonstrably so of a failed response."""

    name: str
    """What went wrong, with no trace of the topic. Failures that share it can share a mode."""
    feedback: str
    """The same as a sentence about this response, with its own numbers or words."""
    label: str | None = None
    """The attribution label that it proves, if any."""
    span: Span | None = None
    """Where the evidence is in the response."""
    finer: str | None = None
    """A narrower `name`, for when many failures share the symptom."""
    vague: bool = False
    """It says little more than that the answer is wrong."""
    proved: bool = False
    """The structure of the case proves it, so it makes a card with no helper."""
    wider: tuple[str, ...] = ()
    """Ever broader names for a proved symptom, for when few failures share `name`."""
    quote: str | None = None
    """The evidence, when it is in the trace and so has no `span`."""
    may_be_chance: bool = False
    """A wrong answer can have this relation to the reference by accident. See `chance`."""

    def moved(self, by: int) -> "Symptom":
        """The same symptom, with its span shifted by this many characters."""
        return replace(self, span=(self.span[0] + by, self.span[1] + by)) if self.span else self


@dataclass(frozen=True, slots=True)
class Diagnosis:
    """All that rules can tell of one failure."""

    symptoms: tuple[Symptom, ...]
    """The most telling first. Empty when there is no response."""
    relation: str | None = None
    """The name of the symptom that relates the answer to the reference."""
    numbers: tuple[Fraction, Fraction] | None = None
    """The answer and the reference, when both are numbers."""

    @property
    def findings(self) -> tuple[Symptom, ...]:
        """For each label that is proved, the first symptom that proves it."""
        first: dict[str, Symptom] = {}
        for symptom in self.symptoms:
            if symptom.label:
                first.setdefault(symptom.label, symptom)
        return tuple(first.values())

    @property
    def account(self) -> str:
        """The error without its topic."""
        return " ".join(f"{symptom.name}." for symptom in self._telling())

    @property
    def feedback(self) -> str:
        """The error with its particulars."""
        return " ".join(dict.fromkeys(symptom.feedback for symptom in self._telling()))

    def _telling(self) -> list[Symptom]:
        labelled = (each for each in self.symptoms[1:] if each.label and not each.vague)
        return [*self.symptoms[:1], *labelled][:MAX_TOLD]


def cause(*names: str, feedback: str, label: str, quote: str | None = None) -> Symptom:
    """A proved symptom, with its names from the narrowest to the broadest."""
    return Symptom(names[0], feedback, label, proved=True, wider=names[1:], quote=quote)


def distinct(symptoms: Iterable[Symptom]) -> list[Symptom]:
    """The first symptom of each name."""
    first: dict[str, Symptom] = {}
    for symptom in symptoms:
        first.setdefault(symptom.name, symptom)
    return list(first.values())


def relation(
    name: str, feedback: str, *, span: Span | None = None, finer: str | None = None
) -> Symptom:
    """A symptom that makes a card only where it is more common than chance."""
    return Symptom(name, feedback, span=span, finer=finer, may_be_chance=True)


def written(value: Fraction) -> str:
    """A number as feedback shows it."""
    return str(value) if value.denominator == 1 else f"{float(value):.8g}"


def quoted(text: str, limit: int = 60) -> str:
    """A piece of a response, short enough for a sentence of feedback."""
    text = " ".join(text.split())
    return f"“{text if len(text) <= limit else text[: limit - 1] + '…'}”"
