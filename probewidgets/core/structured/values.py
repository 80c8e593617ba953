"""Whether two values of a field or an argument agree, and when the rules cannot tell."""

import json
import math
import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime
from typing import Literal, TypeAlias

from probewidgets.core.parsing.dates import as_date
from probewidgets.core.parsing.values import same_value
from probewidgets.core.records import Json
from probewidgets.core.wording import xml_safe

Agreement: TypeAlias = Literal["same", "different", "unsure"]

PROSE_WORDS = 8
"""A text of this many words can be reworded, so rules cannot prove another wording wrong."""

_BLANKS = frozenset(("", "null", "none", "n/a"))
_PHONE = re.compile(r"\+?[\d(][\d ()-]{6,24}")
_ADDRESS = re.compile(r"\S{0,200}[@/\\]\S{0,2000}")
_SILENT = re.compile(r"(?<=\b[^\W\d])\.|(?<=\d)\*(?=[a-z])")
"""The stop after an initial, and the sign in `3*x`."""
_INITIAL = re.compile(r"(?<=\b[A-Z])\.(?=[A-Z])")
_SIGN = (
    r"!(?=[=~])|(?<![\w!?])!(?=[\w(])|(?<![\w.)\"”'’])\.{1,2}(?!\.)"
    r"|(?<![\w-])--?(?=[^\W\d])|(?<!\w)_+(?=\w)|(?<![^\s.=~'\"])/(?=[\w.*]|$)"
)
"""Punctuation where prose has none, as in `!=`, `!active`, `.env`, `-rf`, `_id` and `/build`."""
_TOKEN = re.compile(rf"(?:(?<!\w)-)?\d+(?:[.,]\d+)*|[^\W\d_]+|{_SIGN}|[^\w\s.,;:!?'’\"“”()/-]")
_MARK = re.compile(r"/|(?<=\w[^\W\d])\.(?=[^\W\d])|(?<=\d)!|(?<!\S)-[A-Za-z]+")
"""What may be syntax or style: a slash, a dot inside a name, a factorial and an option's case."""
_EXPRESSION = re.compile(r"[=<>+*^|]|&&|\b(?:AND|OR|NOT)\b|[()] ?(?:and|or|-)\W|\W(?:and|or|-) ?\(")


def agreement(expected: Json, given: Json, *, strict: bool = False) -> Agreement:
    """Compare two scalars. Letter case, spacing and the punctuation of prose do not count.

    A program reads a tool's arguments, so with `strict` a number or a date in another form is
    another value. Otherwise `"$1,200.50"` equals `1200.5`, and `"3 May 2024"` equals its ISO form.
    """
    is_equal = type_of(expected) == type_of(given) and _equal(expected, given)
    if is_equal and (not isinstance(expected, str) or _same_marks(expected, given)):
        return "same"
    if not strict and (by_kind := _by_kind(expected, given)):
        return by_kind
    if is_equal:
        return "unsure"
    is_prose = isinstance(expected, str) and len(expected.split(None, PROSE_WORDS)) >= PROSE_WORDS
    return "unsure" if is_prose and isinstance(given, str) and given.strip() else "different"


def _equal(expected: Json, given: Json) -> bool:
    if isinstance(expected, str):
        if expected == given or words(expected) == words(given) != ():
            return True
        return words(_INITIAL.sub(" ", expected)) == words(_INITIAL.sub(" ", given)) != ()
    if isinstance(expected, float) or isinstance(given, float):
        with suppress(OverflowError):
            return math.isclose(expected, given, rel_tol=1e-12)
    return bool(expected == given)


def _same_marks(expected: str, given: str) -> bool:
    """For texts with the same words. In a formula or a query, brackets and dashes count too."""
    if _MARK.findall(expected) != _MARK.findall(given):
        return False
    if not (_EXPRESSION.search(expected) or _EXPRESSION.search(given)):
        return True
    return _grouped(expected) == _grouped(given)


def _grouped(text: str) -> list[str]:
    pieces = re.split("([()-])", text)
    return [token for p in pieces for token in ((p,) if p in ("(", ")", "-") else words(p))]


def _by_kind(expected: Json, given: Json) -> Agreement | None:
    """Compare as blanks, amounts, dates or phone numbers. None if that does not settle it."""
    if is_blank(expected) or is_blank(given):
        return "same" if is_blank(expected) and is_blank(given) else "different"
    if same_value(expected, given):
        # 03/04/2024 beside an ISO date may be that date, or may have day and month swapped.
        return "same" if len(dates(expected)) == len(dates(given)) else "unsure"
    texts = str(expected), str(given)
    is_phone = all(map(_PHONE.fullmatch, texts)) and not dates(expected)
    return "same" if is_phone and len({re.sub(r"\D", "", text) for text in texts}) == 1 else None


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
    return tuple(_TOKEN.findall(_SILENT.sub("", text.replace("**", "^"))))


def dates(value: Json) -> tuple[tuple[int | None, ...], ...]:
    """Each (year, month, day) that a value may mean."""
    return tuple(dict.fromkeys(as_date(value))) if isinstance(value, str) else ()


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
    # JSON can spell half of a surrogate pair, which cannot be stored.
    return xml_safe(text if len(text) <= limit else text[: limit - 1] + "…")


def accepted(expected: Json) -> list[Json]:
    """The values that `{"any_of": [...]}` lists, or else the one value."""
    is_choice = isinstance(expected, dict) and expected.keys() == {"any_of"}
    if is_choice and isinstance(expected["any_of"], list):
        return [value for each in expected["any_of"] for value in accepted(each)] or [None]
    return [expected]
