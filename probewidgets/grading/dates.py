"""Answers that are dates, years, clock times, weekdays or months."""

import re
from functools import partial

from probewidgets.core.parsing.dates import (
    FINDERS,
    Finder,
    Moment,
    Parts,
    dates_in,
    times_in,
    whole,
)
from probewidgets.grading.findings import Check, Finding, Outcome, Target, best
from probewidgets.grading.mentions import Mention, choose

_SPOKEN_TIME = re.compile(
    r"[a-z] o['’]clock|\b(?:half|quarter|five|ten|twenty) (?:past|to)\b", re.I
)
_ASKS_YEAR = r"\bwhen\b|\byears?\b|\bdate\b"


def checker(target: Target) -> Check | None:
    """The check for a reference that is a date or a time."""
    if _is_something_else(target):
        return None
    for find in FINDERS:
        if reference := whole(find, target.reference):
            return partial(_check, target, find, reference)
    return None


def _is_something_else(target: Target) -> bool:
    """Whether the question shows that 1984 is a count, 1:10 a ratio, or Sun a star."""
    if target.reference.isdigit():
        asks_year = re.search(_ASKS_YEAR, target.request, re.I)
        return not asks_year or target.asks(r"how (?:many|much)|[+*=]")
    if target.reference.lower() in ("sun", "sat", "wed"):
        return not target.asks(r"day\b|\bwhen\b")
    return ":" in target.reference and target.asks(r"\b(?:ratio|odds|scale)\b")


def _check(target: Target, find: Finder, reference: Moment, text: str) -> Finding | None:
    wanted = reference.readings
    if find is dates_in and len(wanted) > 1:
        day_first = target.asks(r"\bDD[-/.]MM")
        wanted = wanted[1:] if day_first else wanted[:1] if target.asks(r"\bMM[-/.]DD") else wanted
    if find is times_in and target.asks(r"24.hour|\b(?:1[3-9]|2[0-3]|0\d):[0-5]\d"):
        wanted = wanted[:1]

    def mentions(source: str) -> list[Mention]:
        return [
            Mention(m.start, m.end, m.readings[:1], _compare(m, wanted, target))
            for m in find(source)
        ]

    finding = choose(text, target, mentions)
    if finding is None and find is times_in and _SPOKEN_TIME.search(text):
        return Finding("unsure", text, "The rules cannot read a time in words")
    return finding


def _compare(answer: Moment, wanted: tuple[Parts, ...], target: Target) -> Outcome:
    if len(answer.readings) == len(wanted) == 2 and not answer.vague:
        # Two dates in figures are written the same way round.
        return "correct" if answer.readings[0] == wanted[0] else "wrong"
    outcome = best([_agree(a, b, target) for a in answer.readings for b in wanted])
    if outcome == "correct" and answer.vague:
        return "unsure"
    return outcome


def _agree(answer: Parts, wanted: Parts, target: Target) -> Outcome:
    pairs = [(a, b) for a, b in zip(answer, wanted, strict=True) if b is not None]
    if any(a not in (None, b) for a, b in pairs) or all(a is None for a, _ in pairs):
        return "wrong"
    missing = [b for a, b in pairs if a is None]
    year_goes_without_saying = missing == [wanted[0]] and str(wanted[0]) in target.question
    return "correct" if not missing or year_goes_without_saying else target.near_miss
