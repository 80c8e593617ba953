"""Dates, clock times, weekdays and months in a text."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple, TypeAlias

_MONTHS = """january february march april may june july august september october november
    december""".split()
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()


def _names(names: list[str]) -> str:
    return "|".join([*names, *(name[:3] for name in names)])


_MONTH = rf"(?:{_names(_MONTHS)}|sept)\b\.?"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])(?!\d)"
_YEAR = r"(?:1\d|2[0-4])\d\d"
_DATE = re.compile(
    rf"""(?=[\dadfjmnos])  # Skips most places quickly.
    (?:\b|(?<=[a-z])(?=\d)|(?-i:(?<=[a-z])(?=[A-Z])))
    (?:(?P<y1>\d{{4}})[-/.](?P<m1>\d\d?)[-/.](?P<d1>\d\d?)(?!\d)
    |(?P<a>\d\d?)[-/.](?P<b>\d\d?)[-/.](?P<y2>\d{{4}}|(?<=/)\d\d)\b
    |(?P<d7>{_DAY})-(?P<m7>{_MONTH})-(?P<y7>\d\d)(?![\w-])  # How Excel shows a date.
    |(?P<d3>{_DAY})(?:st|nd|rd|th)?(?:\ of)?[ -](?P<m3>{_MONTH})(?:,?[ -]{{1,2}}(?P<y3>{_YEAR}))?
    |(?P<m4>{_MONTH})\ {{1,2}}(?:the\ )?(?P<d4>{_DAY})(?:st|nd|rd|th)?
        (?:,?\ {{0,2}}(?P<y4>{_YEAR}))?
    |(?P<m5>{_MONTH})(?:,|\ of)?\ (?P<y5>{_YEAR})
    |(?<![\d,.$]\d)(?P<y6>{_YEAR})
        (?P<decade>['’]?s\b)?(?:[-–](?P<until>\d\d(?:\d\d)?)\b)?(?![,.]\d{{3}}))
    (?P<era>\ ?B\.?C\.?E?\b)?""",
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
_SIGN = re.compile("|".join([r"\d|noon|mid", *(name[:3] for name in _MONTHS + _WEEKDAYS)]))
"""Every date or time has one of these, and looking for them is quick."""
_AROUND = re.compile(rf"(?:on |in |at |the )?(?:(?:{'|'.join(_WEEKDAYS)}),? )?", re.I)

Parts: TypeAlias = tuple[int | None, ...]


class Moment(NamedTuple):
    """A date or a time, and its place in a text."""

    start: int
    end: int
    readings: tuple[Parts, ...]
    """What it may mean: 03/04/2021 has two readings, and so has 3:30. None is a part not given."""
    vague: bool = False
    """Its readings are not quite what it says: it is a decade, a span of years or a year BC."""


def dates_in(text: str) -> Iterator[Moment]:
    """Each date or year. A reading is (year, month, day)."""
    for match in _DATE.finditer(text):
        parts = {name[:-1]: written for name, written in match.groupdict().items() if written}
        year, month, day = map(parts.get, "ymd")
        y = _full_year(year) if year else None
        if match["a"]:
            a, b = int(match["a"]), int(match["b"])
            yield Moment(*match.span(), tuple((y, m, d) for m, d in ((a, b), (b, a)) if m <= 12))
        elif y and (match["decade"] or match["until"]):
            last = int(str(y)[: -len(match["until"])] + match["until"]) if match["until"] else y + 9
            years = range(y, last + 1) if 0 < last - y < 10 else (y, last)
            yield Moment(*match.span(), tuple((each, None, None) for each in years), vague=True)
        else:
            m = None if not month else int(month) if month.isdigit() else _index(_MONTHS, month)
            yield Moment(*match.span(), ((y, m, int(day) if day else None),), bool(match["era"]))


def _full_year(written: str) -> int:
    year = int(written)
    return year if len(written) > 2 else year + (2000 if year < 50 else 1900)


def times_in(text: str) -> Iterator[Moment]:
    """Each clock time. A reading is (hour, minute, second)."""
    for match in _TIME.finditer(text):
        if match["named"]:
            yield Moment(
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
        yield Moment(*match.span(), tuple((each, *rest) for each in hours))


def _index(names: list[str], written: str) -> int:
    return next((at for at, name in enumerate(names, 1) if name[:3] == written[:3].lower()), 0)


def _named(pattern: re.Pattern[str], names: list[str], text: str) -> Iterator[Moment]:
    return (
        Moment(*match.span(), ((_index(names, match[0]),),)) for match in pattern.finditer(text)
    )


Finder: TypeAlias = Callable[[str], Iterator[Moment]]
FINDERS: tuple[Finder, ...] = (
    dates_in,
    times_in,
    partial(_named, _WEEKDAY, _WEEKDAYS),
    partial(_named, _MONTH_NAME, _MONTHS),
)


def whole(find: Finder, text: str) -> Moment | None:
    """The moment that a text is, if it is nothing more."""
    moment = next(find(text), None) if len(text) < 60 and _SIGN.search(text.lower()) else None
    is_all = moment and moment.end == len(text) and _AROUND.fullmatch(text, 0, moment.start)
    return moment if is_all and moment and moment.readings and not moment.vague else None


def as_date(text: str) -> tuple[Parts, ...]:
    """Each (year, month, day) that a text may mean. Empty if it is not just a date."""
    moment = whole(dates_in, text)
    return moment.readings if moment else ()


def same_moment(a: str, b: str) -> bool:
    """Whether two texts are the same date or time. Two in figures are read the same way round."""
    for find in FINDERS:
        if (x := whole(find, a)) and (y := whole(find, b)):
            if len(x.readings) == len(y.readings):
                return x.readings[0] == y.readings[0]
            return not set(x.readings).isdisjoint(y.readings)
    return False
