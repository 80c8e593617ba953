"""Plain numbers in a text: no sign, fraction or unit, so that each can be replaced by another."""

import re
from collections.abc import Iterator
from fractions import Fraction

SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""".split()
TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
    thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth""".split()


def spell(number: int) -> str:
    """A number from 0 to 99 in words."""
    if number < 20:
        return SMALL[number]
    tens, units = divmod(number, 10)
    return TENS[tens - 2] + (f"-{SMALL[units]}" if units else "")


WORD_VALUES = {spell(number): number for number in range(100)}
ORDINALS = {name: number for number, name in enumerate(_ORDINALS, 1)}
DIGITS = r"(?:\d{1,3}(?:,\d{3}){1,19}(?!\d)|\d{1,60})(?:\.\d{1,60})?|\.\d{1,60}"
"""Matches an unsigned number in digits, with or without thousands separators."""
FIGURE = re.compile(rf"(?<![\d.])(?:{DIGITS})")
_NUMBER = re.compile(
    rf"{DIGITS}|\b(?:{'|'.join(reversed(WORD_VALUES))})\b", re.IGNORECASE | re.ASCII
)


def value_of(number: str) -> Fraction:
    """The value of a match of `DIGITS`, or of a number in words up to ninety-nine."""
    return Fraction(WORD_VALUES.get(number.lower(), number.replace(",", "")))


def numbers_in(text: str) -> Iterator[tuple[re.Match[str], Fraction]]:
    """Each number in digits or in words, with its place."""
    return ((match, value_of(match[0])) for match in _NUMBER.finditer(text))


def values_in(text: str) -> list[Fraction]:
    """The values of `numbers_in`."""
    return [value for _, value in numbers_in(text)]


def figures_in(text: str) -> list[Fraction]:
    """The values of only those numbers that are written in digits."""
    return [value_of(figure) for figure in FIGURE.findall(text)]
