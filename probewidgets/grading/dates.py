"""Answers that are dates, years, clock times, weekdays or months."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple, TypeAlias

from probewidgets.grading.findings import Check, Finding, Outcome, Target, best
from probewidgets.grading.mentions import Mention, choose

_MONTHS = """january february march april may june july august september october november
    december""".split()
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()


def _names(names: list[str]) -> str:
    return "|".join([*names, *(name[:3] for name in names)])


_MONTH = rf"(?:{_names(_MONTHS)}|sept)\b\.?"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])(?!\d)"
_YEAR = r"(?:1\d|2[0-4])\d\d"
_DATE = re.compile(
    rf"""(?:\b|(?<=[a-z])(?=\d)|(?-i:(?<=[a-z])(?=[A-Z])))
    (?:(?P<y1>\d{{4}})[-/.](?P<m1>\d\d?)[-/.](?P<d1>\d\d?)(?!\d)
    |(?P<a>\d\d?)[-/.](?P<b>\d\d?)[-/.](?P<y2>\d{{4}}|(?<=/)\d\d)\b
    |(?P<d3>{_DAY})(?:st|nd|rd|th)?(?:\ of)?[ -](?P<m3>{_MONTH})(?:,?[ -]{{1,2}}(?P<y3>{_YEAR}))?
    |(?P<m4>{_MONTH})\ {{1,2}}(?:the\ )?(?P<d4>{_DAY})(?:st|nd|rd|th)?
        (?:,?\ {{0,2}}(?P<y4>{_YEAR}))?
    |(?P<m5>{_MONTH})(?:,|\ of)?\ (?P<y5>{_YEAR})
    |(?<![\d,.$]\d)(?P<y6>{_YEAR})
        (?P<decade>['’]?s\b)?(?:[-–](?P<until>\d\d(?:\d\d)?)\b)?(?![,.]\d{{3}}))""",
    re.I | re.X,
)
_TIME = re.compile(
    r"(?<![\d:.])(?P<hour>2[0-4]|[01]?\d)(?::(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?(?![\d]|:\d)"
    r"|(?:\.(?P<dotted>[0-5]\d))?(?= ?[ap]\.?m\b)| o['’]clock)"
    r"(?: ?(?P<half>[ap])(?:\.m\.?|m\b)| in the (?P<part>morning|afternoon|evening))?"
    r"|\b(?P<named>noon|midday|midnight)\b",
    re.I,
)
_WEEKDAY = re.compile(rf"\b(?i:{'|'.join(_WEEKDAYS)})s?\b|\b(?:{_names(_WEEKDAYS).title()})\b")
_MONTH_NAME = re.compile(
    rf"\b(?!may\b)(?i:{'|'.join(_MONTHS)})\b|\b(?:{_names(_MONTHS).title()})\b"
    rf"|^(?i:{_names(_MONTHS)})$"
)
_SPOKEN_TIME = re.compile(
    r"[a-z] o['’]clock|\b(?:half|quarter|five|ten|twenty) (?:past|to)\b", re.I
)
_AROUND = re.compile(rf"(?:on |in |at |the )?(?:(?:{'|'.join(_WEEKDAYS)}),? )?", re.I)
_ASKS_YEAR = r"\bwhen\b|\byears?\b|\bdate\b"

Parts: TypeAlias = tuple[int | None, ...]


class _Moment(NamedTuple):
    start: int
    end: int
    readings: tuple[Parts, ...]
    """What it may mean: 03/04/2021 has two readings, and so has 3:30. None is a part not given."""
    vague: bool = False


def _dates(text: str) -> Iterator[_Moment]:
    for match in _DATE.finditer(text):
        year, month, day = (
            next((v for name, v in match.groupdict().items() if v and name[:-1] == part), None)
            for part in "ymd"
        )
        y = int(year) if year else None
        if match["a"]:
            a, b = int(match["a"]), int(match["b"])
            y = y if y is None or y > 99 else y + (2000 if y < 50 else 1900)
            yield _Moment(*match.span(), tuple((y, m, d) for m, d in ((a, b), (b, a)) if m <= 12))
        elif y and (match["decade"] or match["until"]):
            last = int(str(y)[: -len(match["until"])] + match["until"]) if match["until"] else y + 9
            years = range(y, last + 1) if 0 < last - y < 10 else (y, last)
            yield _Moment(*match.span(), tuple((each, None, None) for each in years), vague=True)
        else:
            m = None if not month else int(month) if month.isdigit() else _index(_MONTHS, month)
            yield _Moment(*match.span(), ((y, m, int(day) if day else None),))


def _times(text: str) -> Iterator[_Moment]:
    for match in _TIME.finditer(text):
        if match["named"]:
            yield _Moment(
                *match.span(), ((0 if match["named"].lower() == "midnight" else 12, 0, 0),)
            )
            continue
        hour = int(match["hour"])
        if half := (match["half"] or match["part"] or "").lower():
            hours = [hour if hour > 12 else hour % 12 + (0 if half in ("a", "morning") else 12)]
        elif hour > 12 or match["hour"].startswith("0"):
            hours = [hour % 24]
        else:
            hours = [hour, (hour + 12) % 24]
        rest = int(match["minute"] or match["dotted"] or 0), int(match["second"] or 0)
        yield _Moment(*match.span(), tuple((each, *rest) for each in hours))


def _index(names: list[str], written: str) -> int:
    return next((at for at, name in enumerate(names, 1) if name[:3] == written[:3].lower()), 0)


def _named(pattern: re.Pattern[str], names: list[str], text: str) -> Iterator[_Moment]:
    return (
        _Moment(*match.span(), ((_index(names, match[0]),),)) for match in pattern.finditer(text)
    )


_Finder: TypeAlias = Callable[[str], Iterator[_Moment]]
_FINDERS: tuple[_Finder, ...] = (
    _dates,
    _times,
    partial(_named, _WEEKDAY, _WEEKDAYS),
    partial(_named, _MONTH_NAME, _MONTHS),
)


def _whole(find: _Finder, text: str) -> _Moment | None:
    moment = next(find(text), None) if len(text) < 60 else None
    is_all = moment and moment.end == len(text) and _AROUND.fullmatch(text, 0, moment.start)
    return moment if is_all and moment and moment.readings and not moment.vague else None


def same(a: str, b: str) -> bool:
    """Whether two texts are the same date or time."""
    pairs = ((_whole(find, a), _whole(find, b)) for find in _FINDERS)
    return any(
        x and y and (x.readings[0] in y.readings or y.readings[0] in x.readings) for x, y in pairs
    )


def checker(target: Target) -> Check | None:
    """The check for a reference that is a date or a time."""
    if _is_something_else(target):
        return None
    for find in _FINDERS:
        if reference := _whole(find, target.reference):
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


def _check(target: Target, find: _Finder, reference: _Moment, text: str) -> Finding | None:
    wanted = reference.readings
    if find is _dates and len(wanted) > 1:
        day_first = target.asks(r"\bDD[-/.]MM")
        wanted = wanted[1:] if day_first else wanted[:1] if target.asks(r"\bMM[-/.]DD") else wanted
    if find is _times and target.asks(r"24.hour|\b(?:1[3-9]|2[0-3]|0\d):[0-5]\d"):
        wanted = wanted[:1]

    def mentions(source: str) -> list[Mention]:
        return [
            Mention(m.start, m.end, m.readings[:1], _compare(m, wanted, target))
            for m in find(source)
        ]

    finding = choose(text, target, mentions)
    if finding is None and find is _times and _SPOKEN_TIME.search(text):
        return Finding("unsure", text, "The rules cannot read a time in words")
    return finding


def _compare(answer: _Moment, wanted: tuple[Parts, ...], target: Target) -> Outcome:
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
