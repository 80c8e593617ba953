"""What the rules for each kind of answer are given, and what they give back."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple, TypeAlias

from probewidgets.core.parsing.prose import plain, sentences

Outcome: TypeAlias = Literal["correct", "unsure", "wrong"]
BEST_FIRST: tuple[Outcome, ...] = ("correct", "unsure", "wrong")


class Finding(NamedTuple):
    """The answer found in a text, as it was written there, and how it compares."""

    outcome: Outcome
    answer: str
    doubt: str = ""
    """Why it is unsure, if there is more to say than that the two are close."""


Check: TypeAlias = Callable[[str], Finding | None]
"""Looks for an answer in a response, or in part of one. None means that there is none."""

CONFLICT = "The response gives more than one answer"
_COMMAND = re.compile(
    r"\b(?:name|give|write|find|say|tell me|state|calculate|compute|convert|express|sort|solve)\b",
    re.I,
)


@dataclass(frozen=True)
class Target:
    """One accepted answer, with the question that it answers."""

    reference: str
    question: str = ""
    choices: tuple[str, ...] = ()
    exact: bool = False
    """The reference comes from a solver, so an answer that is only close to it is wrong."""

    @cached_property
    def request(self) -> str:
        """The sentence that asks, as opposed to a passage or premises around it."""
        parts = [self.question[start:end] for start, end in sentences(self.question)]
        asking = [part for part in parts if "?" in part] or list(filter(_COMMAND.search, parts))
        return (asking or parts or [""])[-1]

    @cached_property
    def plain_question(self) -> str:
        return plain(self.question)

    @cached_property
    def plain_request(self) -> str:
        return plain(self.request)

    def asks(self, pattern: str) -> bool:
        """Whether the question has words that match a regular expression."""
        return first_match(pattern, self.question) is not None

    @property
    def near_miss(self) -> Outcome:
        """The outcome for an answer that is close to the reference."""
        return "wrong" if self.exact else "unsure"


@lru_cache(maxsize=64)
def first_match(pattern: str, question: str) -> re.Match[str] | None:
    """Remembered, since each value in a long response looks at the question again."""
    return re.search(pattern, question, re.I)


def best(outcomes: list[Outcome]) -> Outcome:
    """The most favourable of several outcomes."""
    return min(outcomes, key=BEST_FIRST.index, default="wrong")
