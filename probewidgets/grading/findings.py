"""What the two steps of the rules hand to each other."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import ClassVar, Literal, NamedTuple, TypeAlias

from probewidgets.core.parsing.labels import Labels
from probewidgets.core.parsing.languages import ENGLISH, Language
from probewidgets.core.parsing.prose import plain, sentences, stems

Outcome: TypeAlias = Literal["correct", "unsure", "wrong"]
BEST_FIRST: tuple[Outcome, ...] = ("correct", "unsure", "wrong")
CONFLICT = "The response gives more than one answer"

_COMMAND = (
    r"\b(?:name|give|write|find|say|tell|state|calculate|compute|convert|express|sort|solve)\b"
)


class Finding(NamedTuple):
    """The answer found in a text, as it was written there, and how it compares."""

    outcome: Outcome
    answer: str
    doubt: str = ""
    """Why it is unsure, if there is more to say than that the two are close."""


class Mention(NamedTuple):
    """A value in a text, and how it compares with the reference."""

    start: int
    end: int
    value: Hashable
    outcome: Outcome


@dataclass(frozen=True)
class Target:
    """One accepted answer, with the question that it answers."""

    reference: str
    question: str = ""
    choices: tuple[str, ...] = ()
    exact: bool = False
    """The reference comes from a solver, so an answer that is only close to it is wrong."""
    labels: Labels | None = None
    accepted: tuple[str, ...] = ()
    """All of the case's accepted answers."""
    language: Language | None = ENGLISH
    """The response's language. None if the rules do not know it."""

    @cached_property
    def request(self) -> str:
        """The sentence that asks, as opposed to a passage or premises around it."""
        parts = [self.question[start:end] for start, end in sentences(self.question)]
        asking = [p for p in parts if "?" in p] or [p for p in parts if first_match(_COMMAND, p)]
        return (asking or parts or [""])[-1]

    @cached_property
    def plain_question(self) -> str:
        return plain(self.question)

    @cached_property
    def asked(self) -> frozenset[str]:
        """The stems of the question's words."""
        return frozenset(word.text for word in stems(self.question))

    @cached_property
    def accepted_stems(self) -> frozenset[str]:
        return frozenset(word.text for answer in self.accepted for word in stems(answer))

    def asks(self, pattern: str) -> bool:
        """Whether the question has words that match a regular expression."""
        return first_match(pattern, self.question) is not None

    @property
    def near_miss(self) -> Outcome:
        """The outcome for an answer that is close to the reference."""
        return "wrong" if self.exact else "unsure"


@dataclass(frozen=True)
class Kind:
    """Reads the values of one kind, such as numbers, and compares them with one reference."""

    name: ClassVar[str]
    target: Target

    def whole(self, text: str) -> Finding | None:
        """The comparison for a text that is one such value, and nothing more."""
        return None

    def mentions(self, text: str) -> list[Mention]:
        """Each such value in a longer text, in order."""
        raise NotImplementedError

    def otherwise(self, text: str) -> Finding | None:
        """The finding for a text that mentions no such value. None means that it has no answer."""
        return None

    def given(self) -> Counter[Hashable]:
        """The values in the question. A response that repeats one need not mean it as answer."""
        return Counter(mention.value for mention in self.mentions(self.target.question))


@lru_cache(maxsize=64)
def first_match(pattern: str, question: str) -> re.Match[str] | None:
    """Remembered, since each value in a long response looks at the question again."""
    return re.search(pattern, question, re.I)


def best(outcomes: Iterable[Outcome]) -> Outcome:
    """The most favourable of several outcomes."""
    return min(outcomes, key=BEST_FIRST.index, default="wrong")


def right_if(condition: bool) -> Outcome:
    """The outcome of a comparison that leaves no doubt."""
    return "correct" if condition else "wrong"
