"""Whether two JSON scalars are the same, by their kind: number, date, truth value, null or text."""

import json
import math
import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime
from typing import Literal, TypeAlias

from probewidgets.core.parsing.amounts import as_amount
from probewidgets.core.records import Json

Agreement: TypeAlias = Literal["same", "different", "unsure"]

PROSE_WORDS = 8
"""A text of this many words can be reworded, so rules cannot prove another wording wrong."""

_BLANKS = frozenset(("", "null", "none", "n/a"))
_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ]00:00(?::00(?:\.0+)?)?Z?)?")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})")
_NAMED_MONTH = re.compile(
    r"(?:(\d\d?)(?:st|nd|rd|th)?(?: of)?[ -])?([a-z]{3,9})\.?(?: (\d\d?)(?:st|nd|rd|th)?)?,?[ -]"
    r"(\d{4})"
)
_PHONE = re.compile(r"\+?[\d ()-]{7,24}")
_ADDRESS = re.compile(r"\S{0,200}[@/\\]\S{0,2000}")
_INITIAL = re.compile(r"(?<=\b[^\W\d])\.")
_TOKEN = re.compile(r"(?:(?<!\w)-)?\d+(?:[.,]\d+)*|[^\W\d_]+|[^\w\s.,;:!?'’\"“”()/-]")


def agreement(expected: Json, given: Json, *, strict: bool = False) -> Agreement:
    """Compare two scalars. Letter case, spacing and punctuation never count.

    A program reads a tool's arguments, so with `strict` a number or a date in another form is
    another value. Otherwise `"$1,200.50"` equals `1200.5`, and `"3 May 2024"` equals its ISO form.
    """
    if type_of(expected) == type_of(given) and _equal(expected, given):
        return "same"
    if not strict and (by_kind := _by_kind(expected, given)):
        return by_kind
    is_prose = isinstance(expected, str) and len(expected.split(None, PROSE_WORDS)) >= PROSE_WORDS
    return "unsure" if is_prose and isinstance(given, str) and given.strip() else "different"


def _equal(expected: Json, given: Json) -> bool:
    if isinstance(expected, str):
        return expected == given or words(expected) == words(given) != ()
    if isinstance(expected, float) or isinstance(given, float):
        with suppress(OverflowError):
            return math.isclose(expected, given, rel_tol=1e-12)
    return bool(expected == given)


def _by_kind(expected: Json, given: Json) -> Agreement | None:
    """None when the two are not of a kind that has several forms."""

    def told(same: bool) -> Agreement:
        return "same" if same else "different"

    if is_blank(expected) or is_blank(given):
        return told(is_blank(expected) and is_blank(given))
    if isinstance(expected, bool) or isinstance(given, bool):
        return told(_truth(expected) == _truth(given))
    if (wanted := dates(expected)) and (found := dates(given)):
        if len(wanted) == len(found):  # Two dates in figures are written the same way round.
            return told(wanted[0] == found[0])
        return "unsure" if set(wanted) & set(found) else "different"
    if (x := number(expected)) is not None and (y := number(given)) is not None:
        marks = {_unit(expected), _unit(given)} - {""}
        if not _equal(x, y):
            return "different"
        return "same" if len(marks) < 2 else "unsure"  # "$5" and "5 USD", or "$5" and "€5"
    if _PHONE.fullmatch(str(expected)) and _PHONE.fullmatch(str(given)):
        return told(re.sub(r"\D", "", str(expected)) == re.sub(r"\D", "", str(given)))
    return None


def type_of(value: Json) -> str:
    """The name of a value's type in JSON Schema. Whole numbers are `number` too."""
    kinds = {bool: "boolean", str: "string", dict: "object", list: "array", type(None): "null"}
    return kinds.get(type(value), "number")


def is_blank(value: Json) -> bool:
    """Whether a value says that there is nothing: null, an empty text or list, or "N/A"."""
    if isinstance(value, str):
        return value.strip().casefold() in _BLANKS
    return value is None or value in ([], {})


def words(text: str) -> tuple[str, ...]:
    """A text as it is compared. In an email address, a path or a URL every character counts."""
    text = unicodedata.normalize("NFKC", text).casefold().strip()
    if _ADDRESS.fullmatch(text):
        return (text,)
    return tuple(_TOKEN.findall(_INITIAL.sub("", text)))


def number(value: Json) -> int | float | None:
    """The number that a value is or spells. A code with a leading zero spells none."""
    if type_of(value) == "number":
        return value if isinstance(value, int) or math.isfinite(value) else None
    if not isinstance(value, str) or len(value) > 40 or re.match(r"0\d|\D*$", value):
        return None
    amount = as_amount(re.sub(r"^[A-Z]{3} | [A-Z]{3}$", "", value.strip()))  # A currency's code.
    if amount is None or abs(amount.value) > 1e300:
        return None
    return int(amount.value) if amount.value.denominator == 1 else float(amount.value)


def dates(value: Json) -> tuple[date, ...]:
    """The dates that a value may mean. 03/04/2024 has two: the day first, then the month first."""
    text = value.strip() if isinstance(value, str) and len(value) < 40 else ""
    readings: list[tuple[str | int, ...]] = []
    if match := _YEAR_FIRST.fullmatch(text):
        readings = [match.groups()]
    elif match := _YEAR_LAST.fullmatch(text):
        readings = [(match[3], match[2], match[1]), (match[3], match[1], match[2])]
    elif (match := _NAMED_MONTH.fullmatch(text.lower())) and match[2][:3] in _MONTHS:
        readings = [(match[4], _MONTHS.index(match[2][:3]) + 1, match[1] or match[3] or 0)]
    found = []
    for reading in readings:
        with suppress(ValueError):
            found.append(date(*map(int, reading)))
    return tuple(dict.fromkeys(found))


def is_iso(text: str, form: object) -> bool:
    """Whether a text has the `format` that a schema asks for, if that is a date or a moment."""
    try:
        if form in ("date", "date-time"):
            (date if form == "date" else datetime).fromisoformat(text)
    except ValueError:
        return False
    return True


def written(value: Json, limit: int = 60) -> str:
    """A value as JSON, short enough for a sentence. Accepted values are joined by "or"."""
    text = " or ".join(json.dumps(v, ensure_ascii=False, default=str) for v in accepted(value))
    return text if len(text) <= limit else text[: limit - 1] + "…"


def accepted(expected: Json) -> list[Json]:
    """The values that `{"any_of": [...]}` lists, or else the one value."""
    is_choice = isinstance(expected, dict) and expected.keys() == {"any_of"}
    if is_choice and isinstance(expected["any_of"], list):
        return [value for each in expected["any_of"] for value in accepted(each)] or [None]
    return [expected]


def _truth(value: Json) -> bool | None:
    return _TRUTHS.get(str(value).strip().casefold())


def _unit(value: Json) -> str:
    return re.sub(r"[\d\s.,+-]", "", value).casefold() if isinstance(value, str) else ""
