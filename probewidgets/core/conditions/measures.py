"""What can be counted in any case's input, and the words for it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from probewidgets.core.frames import values_of
from probewidgets.core.messages import tool_name

MAX_READ = 20_000
"""Characters of a question that are searched for words and patterns."""

_NUMBER = r"\d[\d,.]*"
_DATE = r"\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{2,4}"
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
# In scripts with no spaces between words, each character stands for one.
_TOKEN = re.compile(rf"[{_UNSPACED}]|[^\W\d_{_UNSPACED}]+|[^\w\s]")


def tokens(text: str) -> set[str]:
    """The words and signs in a text, in lower case."""
    return set(_TOKEN.findall(text[:MAX_READ].lower()))


def questions_of(cases: pd.DataFrame) -> list[str]:
    return [str(text or "") for text in _cells(cases, "question")]


def tool_names(cases: pd.DataFrame) -> list[set[str]]:
    listed = _cells(cases, "tools")
    return [set(map(tool_name, tools or ())) for tools in listed]


@dataclass(frozen=True)
class Measure:
    """A count, such as of the percentages in the question."""

    subject: str
    one: str
    many: str
    count: Callable[[pd.DataFrame], Any]

    def between(self, low: float | None, high: float | None) -> str:
        """Such as `the question has 6 or more numbers`."""
        if high == 0:
            amount = f"no {self.many}"
        elif high is None:
            amount = self.one if low == 1 else f"{low:,.0f} or more {self.many}"
        else:
            span = "at most" if low is None else "exactly" if low == high else f"{low:,.0f} to"
            noun = self.one.partition(" ")[2] if high == 1 else self.many
            amount = f"{span} {high:,.0f} {noun}"
        return f"{self.subject} {amount}"


def _cells(cases: pd.DataFrame, name: str) -> list[Any]:
    return values_of(cases[name]) if name in cases else [None] * len(cases)


def _in_question(one: str, many: str, pattern: str, outside: str | None = None) -> Measure:
    def count(cases: pd.DataFrame) -> Any:
        import pyarrow as pa
        import pyarrow.compute as pc

        texts = pa.array([text[:MAX_READ] for text in questions_of(cases)], pa.large_string())
        if outside:
            texts = pc.replace_substring_regex(texts, outside, " ")
        return pc.count_substring_regex(texts, pattern).to_numpy()

    return Measure("the question has", one, many, count)


def _in_list(one: str, many: str, column: str, size: Callable[[Any], int] = len) -> Measure:
    def count(cases: pd.DataFrame) -> list[int]:
        return [size(cell) if isinstance(cell, list) else 0 for cell in _cells(cases, column)]

    return Measure("the input has", one, many, count)


def _words_in(texts: list[str]) -> int:
    return sum(len(text.split()) for text in texts)


# Of two that pick the same cases, the earlier names the slice.
_ALL = (
    _in_list("an option", "options", "choices"),
    _in_list("an earlier turn", "earlier turns", "context"),
    _in_list("a passage", "passages", "contexts"),
    _in_list("a word of passages", "words of passages", "contexts", _words_in),
    _in_list("a tool", "tools", "tools"),
    _in_list("an image", "images", "images"),
    _in_question("a date", "dates", _DATE),
    _in_question("a percentage", "percentages", r"(?i)%|per ?cent"),
    _in_question("a decimal", "decimals", r"\d\.\d", outside=_DATE),
    _in_question("a fraction", "fractions", r"\d ?/ ?\d|\\[dt]?frac|[¼-¾⅐-⅞]", outside=_DATE),
    _in_question("a negative number", "negative numbers", r"[\s(=][-−]\d"),
    _in_question("a number from 1,000 up", "numbers from 1,000 up", r"\d{4,}|\d(?:,\d{3})+"),
    _in_question("a time of day", "times of day", r"(?i)\d:\d\d|\d ?[ap]\.?m\b"),
    _in_question("a negation", "negations", r"(?i)\b(?:not|no|never|none|except)\b|n['’]t\b"),
    _in_question("a web address", "web addresses", r"https?://"),
    _in_question("a code fence", "code fences", "```"),
    _in_question("a word in capitals", "words in capitals", r"\p{Lu}{3,}"),
    _in_question("an accented letter", "accented letters", r"[À-ÖØ-öø-ɏ]"),
    _in_question("a non-Latin letter", "non-Latin letters", r"[^\P{L}\p{Latin}]"),
    _in_question("a number", "numbers", _NUMBER),
    _in_question("a line break", "line breaks", r"\n"),
    _in_question("a word", "words", r"\S+"),
    Measure(
        "the question has", "a character", "characters", lambda c: list(map(len, questions_of(c)))
    ),
)
MEASURES = {f"{m.many} in {m.subject.removesuffix(' has')}": m for m in _ALL}
"""By the name that a `Condition` has as its column, such as `words in the question`."""
