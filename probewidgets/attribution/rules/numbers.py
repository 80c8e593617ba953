"""Numbers as they are written in questions and responses."""

import math
import re

DIGITS = r"(?:\d{1,3}(?:,\d{3}){1,9}(?!\d)|\d{1,30})(?:\.\d{1,30})?|\.\d{1,30}"
NUMBER = re.compile(rf"(?<![\d.])(?:{DIGITS})")
_QUANTITY = re.compile(
    rf"([-−]?)\\?[$€£]?\s?([-−]?)({DIGITS})(?:\s?/\s?({DIGITS}))?\s?(?:\\?%|[^\W\d_][^\d]{{0,24}})?\.?"
)
_FRACTION = re.compile(r"\\{1,2}[dt]?frac\{(\d{1,30})\}\{(\d{1,30})\}")
_SYMBOLIC = re.compile(r"\\|\d(?:pi|[a-df-ln-z])\b|[π√^+]")


def read(digits: str) -> float:
    """The value of a match of `DIGITS`."""
    return float(digits.replace(",", ""))


def numbers_in(text: str) -> list[float]:
    """Every unsigned number, in order."""
    return [read(digits) for digits in NUMBER.findall(text)]


def quantity(text: str) -> float | None:
    """The value of a text that is one number, with perhaps a sign, a currency and a unit."""
    plain = _FRACTION.sub(r"\1/\2", text[:120].strip().strip("$"))
    match = _QUANTITY.fullmatch(plain)
    if not match or _SYMBOLIC.search(plain.replace("\\%", "").replace("\\$", "")):
        return None
    divisor = read(match[4] or "1")
    return (-1 if match[1] or match[2] else 1) * read(match[3]) / divisor if divisor else None


def same(one: float, other: float) -> bool:
    """Equal but for the error of floating point."""
    return math.isclose(one, other, rel_tol=1e-14, abs_tol=1e-9)


def written(value: float) -> str:
    """A number as feedback shows it."""
    return f"{value + 0.0:.0f}" if same(value, round(value)) else f"{value:.8g}"
