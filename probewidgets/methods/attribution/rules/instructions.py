"""Requests in the question that the response demonstrably ignores."""

import json
import re
from collections.abc import Callable, Iterator

from probewidgets.core.parsing.numerals import spell
from probewidgets.methods.attribution.rules.symptoms import Symptom

_COUNTS = {spell(count): count for count in range(1, 11)} | {"a single": 1}
_ASKS = (
    r"(?<!not )(?<!n['’]t )(?<!never )"
    r"\b(?:answer|reply|respond|write|give|return|output|use|explain|describe|summari[sz]e|list)"
)
_LENGTH = re.compile(
    rf"{_ASKS}\b[^.?!\n]{{0,80}}?\b(exactly|at most|no more than|at least|fewer than|under|in|with)"
    rf" (\d{{1,4}}|{'|'.join(_COUNTS)}) (word|sentence|line|bullet)s?\b( or (?:fewer|less|more))?",
    re.IGNORECASE | re.ASCII,
)
_MEASURES: dict[str, Callable[[str], int]] = {
    "word": lambda text: len(text.split()),
    "sentence": lambda text: len(re.findall(r"[.!?]\s+[A-Z]", text)) + 1,
    "line": lambda text: sum(bool(line.strip()) for line in text.splitlines()),
    "bullet": lambda text: len(re.findall(r"^ {0,8}(?:[-*•]|\d{1,3}[.)]) ", text, re.MULTILINE)),
}
_PART = re.compile(r"(?<!\S)\(?([a-f1-6])\)")


def _is_json(text: str) -> bool:
    try:
        json.loads(text.removeprefix("```json").strip("`\n "))
    except (ValueError, RecursionError):
        return False
    return True


_FORMATS: tuple[tuple[str, str, Callable[[str], bool]], ...] = (
    ("JSON", r"(?:in|as|with|only) (?:an? |valid |only ){0,3}JSON", _is_json),
    (
        "capitals",
        r"in (?:all )?(?:capital letters|capitals|upper[- ]?case)",
        lambda t: t == t.upper(),
    ),
    ("lower case", r"in (?:all )?lower[- ]?case", lambda text: text == text.lower()),
    ("a bare number", r"(?:only|just) (?:the|a) number\b", lambda t: not re.search(r"[a-z]{2}", t)),
    ("no commas", r"(?:without|no) (?:any |using )?commas", lambda text: "," not in text),
)
_FORMAT_REQUESTS = [
    (name, re.compile(rf"{_ASKS}\b[^.?!\n]{{0,80}}?\b{pattern}", re.IGNORECASE), follows)
    for name, pattern, follows in _FORMATS
]


def ignored(question: str, response: str) -> Iterator[Symptom]:
    """Broken formats and lengths, and skipped parts."""
    text = response.strip()
    whole = (0, len(response))
    for name, request, follows in _FORMAT_REQUESTS:
        if request.search(question) and not follows(text):
            feedback = f"The question asks for {name}, and the response is not in that form."
            finer = f"Ignores a request for {name}"
            yield Symptom(
                "Ignores the format asked for", feedback, "Format Inconsistency", whole, finer
            )
    if limit := _LENGTH.search(question):
        wanted = _COUNTS.get(limit[2].lower()) or int(limit[2])
        unit = limit[3].lower()
        count = _MEASURES[unit](text)
        if not _within((limit[4] or limit[1]).strip().lower(), count, wanted):
            feedback = (
                f"Its {unit} count is {count}, where the question says “{limit[1]} {wanted}”."
            )
            finer = f"Writes too {'many' if count >= wanted else 'few'} {unit}s"
            yield Symptom(
                "Ignores the length asked for", feedback, "Length Inconsistency", whole, finer
            )
    yield from _skipped_parts(question, response)


def _within(bound: str, count: int, wanted: int) -> bool:
    if bound in ("at least", "or more"):
        return count >= wanted
    if bound in ("fewer than", "under"):
        return count < wanted
    return count == wanted if bound == "exactly" else count <= wanted


def _skipped_parts(question: str, response: str) -> Iterator[Symptom]:
    # Only parts that are themselves questions, as options are lettered in the same way.
    pieces = _PART.split(question)
    parts = zip(pieces[1::2], pieces[2::2], strict=True)
    asked = [mark for mark, text in parts if "?" in text.partition("\n")[0]]
    answered = set(_PART.findall(response))
    missing = [mark for mark in asked if mark not in answered]
    if missing and len(missing) < len(asked):
        feedback = f"It answers some parts by their marks, but not part {', '.join(missing)}."
        yield Symptom("Skips a part of the question", feedback, "Missing Answers")
