"""Numbers as they are written in questions and responses, read exactly."""

import re
from decimal import Decimal
from fractions import Fraction

DIGITS = r"(?:\d{1,3}(?:,\d{3}){1,19}(?!\d)|\d{1,60})(?:\.\d{1,60})?|\.\d{1,60}"
NUMBER = re.compile(rf"(?<![\d.])(?:{DIGITS})")
_QUANTITY = re.compile(
    rf"([-−]?)\\?[$€£]?\s?([-−]?)({DIGITS})(?:\s?/\s?({DIGITS}))?\s?(?:\\?%|[^\W\d_][^\d]{{0,24}})?\.?"
)
_FRACTION = re.compile(r"\\{1,2}[dt]?frac\{(\d{1,60})\}\{(\d{1,60})\}")
_SYMBOLIC = re.compile(r"\\|\d(?:pi|[a-df-ln-z])\b|[π√^+]")


def read(digits: str) -> Fraction:
    """The value of a match of `DIGITS`."""
    return Fraction(Decimal(digits.replace(",", "")))


def numbers_in(text: str) -> list[Fraction]:
    """Every unsigned number, in order."""
    return [read(digits) for digits in NUMBER.findall(text)]


def quantity(text: str) -> Fraction | None:
    """The value of a text that is one number, with perhaps a sign, a currency and a unit."""
    plain = _FRACTION.sub(r"\1/\2", text[:120].strip().strip("$"))
    match = _QUANTITY.fullmatch(plain)
    if not match or _SYMBOLIC.search(plain.replace("\\%", "").replace("\\$", "")):
        return None
    divisor = read(match[4] or "1")
    return (-1 if match[1] or match[2] else 1) * read(match[3]) / divisor if divisor else None


def written(value: Fraction) -> str:
    """A number as feedback shows it."""
    return str(value) if value.denominator == 1 else f"{float(value):.8g}"
