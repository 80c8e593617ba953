"""The numbers in a text, in digits or in English words."""

import re
from collections.abc import Iterator
from fractions import Fraction

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
).split()
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")


def spell(number: int) -> str:
    """A number from 0 to 99 in words."""
    if number < 20:
        return _SMALL[number]
    tens, units = divmod(number, 10)
    return _TENS[tens - 2] + (f"-{_SMALL[units]}" if units else "")


WORD_VALUES = {spell(number): number for number in range(100)}
DIGITS = r"(?:\d{1,3}(?:,\d{3}){1,12}(?!\d)|\d{1,60})(?:\.\d{1,60})?|\.\d{1,60}"
"""Matches an unsigned number in digits, with or without thousands separators."""
_NUMBER = re.compile(
    rf"{DIGITS}|\b(?:{'|'.join(reversed(WORD_VALUES))})\b", re.IGNORECASE | re.ASCII
)


def numbers_in(text: str) -> Iterator[tuple[re.Match[str], Fraction]]:
    """Each number with its place. Signs are left out, and words count up to ninety-nine."""
    for match in _NUMBER.finditer(text):
        written = match[0].lower()
        yield match, Fraction(WORD_VALUES.get(written, written.replace(",", "")))


def values_in(text: str) -> list[Fraction]:
    """The values of `numbers_in`."""
    return [value for _, value in numbers_in(text)]
