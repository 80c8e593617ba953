"""Answers that are dates, years, clock times, weekdays or months."""

import re
from dataclasses import dataclass

from probewidgets.core.parsing.dates import (
    FINDERS,
    Finder,
    Moment,
    Parts,
    dates_in,
    times_in,
    whole,
)
from probewidgets.core.parsing.languages import ENGLISH
from probewidgets.grading.findings import Finding, Kind, Mention, Outcome, Target, best
from probewidgets.grading.stance import is_bound

_SPOKEN_TIME = re.compile(
    r"[a-z] o['’]clock|\b(?:half|quarter|five|ten|twenty) (?:past|to)\b", re.I
)
_ASKS_YEAR = r"\bwhen\b|\byears?\b|\bdate\b"


def read(target: Target) -> Kind | None:
    if target.reference.isdigit() and not (len(target.reference) == 4 and target.asks(_ASKS_YEAR)):
        return None
    found = ((find, whole(find, target.reference)) for find in FINDERS)
    find, reference = next((pair for pair in found if pair[1]), (dates_in, None))
    if reference is None or _is_something_else(target):
        return None
    wanted = reference.readings
    if find is dates_in and len(wanted) > 1:
        day_first = target.asks(r"\bDD[-/.]MM")
        wanted = wanted[1:] if day_first else wanted[:1] if target.asks(r"\bMM[-/.]DD") else wanted
    if find is times_in and target.asks(r"24.hour|\b(?:1[3-9]|2[0-3]|0\d):[0-5]\d"):
        wanted = wanted[:1]
    return Date(target, find, wanted)


def _is_something_else(target: Target) -> bool:
    """Whether the question shows that 1984 is a count, 1:10 a ratio, or Sun a star."""
    if target.language is not ENGLISH:  # Its months are not known, and its years are numbers.
        return not re.fullmatch(r"\d+(?:[-/.:]\d+)+", target.reference)
    if target.reference.isdigit():
        asks_year = re.search(_ASKS_YEAR, target.request, re.I)
        return not asks_year or target.asks(r"how (?:many|much)|[+*=]")
    if target.reference.lower() in ("sun", "sat", "wed"):
        return not target.asks(r"day\b|\bwhen\b")
    return ":" in target.reference and target.asks(r"\b(?:ratio|odds|scale)\b")


@dataclass(frozen=True)
class Date(Kind):
    name = "dates and times"
    find: Finder
    wanted: tuple[Parts, ...]

    def whole(self, text: str) -> Finding | None:
        moment = whole(self.find, text)
        return Finding(self._compare(moment), text) if moment else None

    def mentions(self, text: str) -> list[Mention]:
        found = (
            m._replace(vague=True) if is_bound(text, m.start, m.end, self.target) else m
            for m in self.find(text)
        )
        return [Mention(m.start, m.end, m.readings[:1], self._compare(m)) for m in found]

    def otherwise(self, text: str) -> Finding | None:
        is_spoken = self.find is times_in and _SPOKEN_TIME.search(text)
        return (
            Finding("unsure", text, "The rules cannot read a time in words") if is_spoken else None
        )

    def _compare(self, answer: Moment) -> Outcome:
        readings, wanted = answer.readings, self.wanted
        if len(readings) == 2 and not answer.vague:
            # Figures are written the way round that was asked for, or else as the reference's are.
            if self.find is dates_in and self.target.asks(r"\b(?:DD[-/.]MM|MM[-/.]DD)"):
                readings = readings[1:] if self.target.asks(r"\bDD[-/.]MM") else readings[:1]
            elif len(wanted) == 2:
                readings, wanted = readings[:1], wanted[:1]
        outcome = best(_agree(a, b, self.target) for a in readings for b in wanted)
        return "unsure" if outcome == "correct" and answer.vague else outcome


def _agree(answer: Parts, wanted: Parts, target: Target) -> Outcome:
    pairs = [(a, b) for a, b in zip(answer, wanted, strict=True) if b is not None]
    if any(a not in (None, b) for a, b in pairs) or all(a is None for a, _ in pairs):
        return "wrong"
    missing = [b for a, b in pairs if a is None]
    year_goes_without_saying = missing == [wanted[0]] and str(wanted[0]) in target.question
    return "correct" if not missing or year_goes_without_saying else target.near_miss
