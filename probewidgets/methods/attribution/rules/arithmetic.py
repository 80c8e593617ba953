"""Finds the calculations in a response and checks them.

A calculation that could be read in more than one way is skipped, never called false.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice, takewhile

from probewidgets.core.parsing.arithmetic import calculate
from probewidgets.core.parsing.numerals import DIGITS, value_of
from probewidgets.methods.attribution.rules.symptoms import Span

MAX_STEPS = 200
_MAX_SIDE_LENGTH = 160
"""Characters that are read on each side of an equals sign."""
_LARGEST = 10**120
_NOT_ARITHMETIC: tuple[Fraction, frozenset[str]] = (Fraction(0), frozenset())
_CALCULATOR_NOTE = re.compile(r"<<[^<>\n]{0,120}>>")
_EQUALS = re.compile(r"(?<![<>!=])=(?![=>])")
_TOKEN = re.compile(
    rf"(?P<number>(?:{DIGITS})(?:\s?\\{{0,2}}%)?)"
    r"|(?P<skip>\\{0,2}[$€£]|\\{1,2}(?:left|right|[,!(\[])"
    r"|(?<=\d)/(?:second|minute|hour|day|week|month|year|mile|pound|gallon|person)\b)"
    r"|(?P<sign>\\{1,2}(?:times|cdot|div)|(?<=[\d\s)])x(?=\s?[$(]?\d)|[-+*/×÷·−–^()])"
    r"|(?P<word>[^\W\d_]+(?:(?:/| / |-|')[^\W\d_]+){0,2})"
    r"|(?P<other>\S)"
)
_SIGNS = {"times": "*", "cdot": "*", "x": "*", "×": "*", "·": "*", "div": "/", "÷": "/"} | {
    "−": "-",
    "–": "-",
    "^": "**",
}
# Words that are part of a calculation, so that it can't be read without them.
_OPERATIVE = re.compile(
    r"of|plus|minus|times|by|less|more|than|from|twice|half|squared|cubed|percent|dozens?|hundred"
    r"|thousand|[mb]illions?|p?mod|modulo|log|ln|sin|cos|tan|sqrt|root|choose|pi|[ap]m|cents?|base"
    r"|remainder|[b-z]|π",
    re.IGNORECASE,
)
_LINKING = re.compile(r"and|or|is|are|was|so|then|to|for|because|which|that", re.IGNORECASE)
_UNIT = re.compile(r"%|[^\W\d_x]")
_OTHER_ARITHMETIC = re.compile(r"mod(?:ulo)?\b|\bbase[- ]\d|\bbinary\b|\bXOR\b|_\{?\d+\}?\s?[-+=]")


@dataclass(frozen=True, slots=True)
class Step:
    """A claim that an expression equals a number, or a false one that it equals another."""

    span: Span
    value: Fraction
    """What the left side really comes to."""
    stated: Fraction
    """What the response says that it comes to."""
    holds: bool
    operations: frozenset[str]
    operands: tuple[Fraction, ...]
    rewrites: bool = False
    """The right side is an expression too, and `stated` is its value."""


@dataclass(frozen=True, slots=True)
class _Token:
    kind: str
    text: str
    start: int
    end: int


def steps_in(response: str) -> list[Step]:
    """The calculations that can be checked, in order."""
    if _OTHER_ARITHMETIC.search(response):
        return []
    # A note such as <<2*3=6>> repeats the calculation around it. Blanks keep the spans right.
    text = _CALCULATOR_NOTE.sub(lambda note: " " * len(note[0]), response)
    found = (_step_at(text, match.start()) for match in islice(_EQUALS.finditer(text), MAX_STEPS))
    return [step for step in found if step]


def _step_at(text: str, equals: int) -> Step | None:
    reach = max(0, equals - _MAX_SIDE_LENGTH)
    line = max(text.rfind("\n", reach, equals) + 1, reach)
    left = _left_side(list(_tokens(text, line, equals)), whole=line > reach or not reach)
    value, operations = _evaluate(left)
    if not operations:
        return None
    end = text.find("\n", equals, equals + _MAX_SIDE_LENGTH)
    following = list(_tokens(text, equals + 1, equals + _MAX_SIDE_LENGTH if end < 0 else end))
    if not (right := _right_side(following)):
        whole = end >= 0 or equals + _MAX_SIDE_LENGTH >= len(text)
        return _false_rewriting(text, left, value, following, whole=whole)
    result = next(token for token in right if token.kind == "number")
    stated = value_of(_digits(result)) * (-1 if right[0].text == "-" else 1)
    percent = any(token.text.endswith("%") for token in (*left, result))
    scales = (1, 100, Fraction(1, 100)) if percent else (1,)
    holds = any(_rounds_to(value * scale, stated, result, operations) for scale in scales)
    # "100 + 20% = 120" is loose, but hardly false.
    if not holds and percent and operations & {"+", "-"} and not result.text.endswith("%"):
        return None
    if result.text.endswith("%") and abs(value) <= 1 < abs(stated):
        value *= 100
    operands = tuple(value_of(_digits(token)) for token in left if token.kind == "number")
    return Step((left[0].start, result.end), value, stated, holds, operations, operands)


def _false_rewriting(
    text: str, left: list[_Token], value: Fraction, following: list[_Token], *, whole: bool
) -> Step | None:
    """A step such as `(1 - 7 + 24) = (1 - -6)`: plain expressions whose values differ."""
    right = list(takewhile(lambda token: token.kind in ("number", "sign"), following))
    stated, operations = _evaluate(right)
    if not operations or not _ends_expression(following[len(right) :], whole=whole):
        return None
    span = (left[0].start, right[-1].end)
    # Units and percentages can make unequal numbers equal amounts.
    if _UNIT.search(text, *span):
        return None
    # In "2 * 3 = 6 + 4 = 10" and "2 * 3 = 4 + 6 = 10" the sign means "and then".
    numbers = [value_of(_digits(token)) for token in right if token.kind == "number"]
    is_running = left[0].text != "(" and any(_is_near(abs(value), n) for n in numbers)
    rounded = "." in text[slice(*span)] or "/" in text[slice(*span)]
    if is_running or value == stated or (rounded and _is_near(value, stated)):
        return None
    operands = tuple(value_of(_digits(token)) for token in left if token.kind == "number")
    return Step(span, value, stated, False, operations, operands, rewrites=True)


def _ends_expression(rest: list[_Token], *, whole: bool) -> bool:
    if not rest:
        return whole
    is_spaced = len(rest) == 1 or rest[1].start > rest[0].end
    return rest[0].text == "=" or (rest[0].text in ".,;" and is_spaced)


def _is_near(one: Fraction, other: Fraction) -> bool:
    return abs(one - other) <= abs(one) / 20


def _tokens(text: str, start: int, end: int) -> Iterator[_Token]:
    for match in _TOKEN.finditer(text, start, end):
        kind = match.lastgroup or "other"
        if kind != "skip":
            piece = _SIGNS.get(match[0].lstrip("\\"), match[0]) if kind == "sign" else match[0]
            yield _Token(kind, piece, *match.span())


def _left_side(tokens: list[_Token], *, whole: bool) -> list[_Token]:
    """The expression that ends at the equals sign, without its units."""
    kept: list[_Token] = []
    units: set[str] = set()
    at = len(tokens)
    while at:
        # The exponent in "200 cm^3" belongs to the unit, so that unit cannot be left out.
        may_be_unit = not kept or (kept[-1].kind == "sign" and kept[-1].text != "**")
        words = _unit_before(tokens, at) if may_be_unit else 0
        if words:
            at -= words
            units.add(tokens[at].text.lower().rstrip("s"))
        if tokens[at - 1].kind not in ("number", "sign"):
            break
        at -= 1
        kept.append(tokens[at])
    kept.reverse()
    if not kept or not (_stands_alone(tokens[at - 1], kept[0]) if at else whole):
        return []
    if not at and kept[0].text in "-*" and len(kept) > 1 and kept[1].start > kept[0].end:
        kept = kept[1:]  # The sign is a list's bullet.
    elif kept[0].text in "+-" and at and tokens[at - 1].text not in "=:":
        return []
    if kept[0].text == "(" and sum((t.text == "(") - (t.text == ")") for t in kept) == 1:
        kept = kept[1:]  # The bracket opens a remark, and is no part of the expression.
    mixed = len(units) > 1 and any(token.text in "+-" for token in kept)
    return [] if mixed else kept


def _unit_before(tokens: list[_Token], at: int) -> int:
    """How many words before `at` merely name what a number counts."""
    for count in range(1, min(4, at)):
        word = tokens[at - count]
        if word.kind != "word" or _OPERATIVE.fullmatch(word.text) or _LINKING.fullmatch(word.text):
            return 0
        before = tokens[at - count - 1]
        if before.kind == "number":
            return count if before.end < word.start else 0
    return 0


def _stands_alone(before: _Token, first: _Token) -> bool:
    if before.kind == "word":
        return before.end < first.start and not _OPERATIVE.fullmatch(before.text)
    return before.text in '="' or (before.text in ":,.;" and before.end < first.start)


def _right_side(tokens: list[_Token]) -> list[_Token]:
    """The number after the equals sign, unless it begins a longer expression."""
    size = 2 if tokens and tokens[0].text == "-" else 1
    if len(tokens) < size or tokens[size - 1].kind != "number":
        return []
    return tokens[:size] if _ends_result(tokens[size - 1], tokens[size:]) else []


def _ends_result(number: _Token, rest: list[_Token]) -> bool:
    """Whether the tokens after a number leave it complete."""
    if not rest:
        return True
    after, later = rest[0], rest[1:3]
    if after.kind == "word":
        is_unit = after.start > number.end and not _OPERATIVE.fullmatch(after.text)
        return is_unit and not any(token.text in "+-*/" for token in later)
    if after.text == "\\":  # It may close a formula, or a line inside JSON.
        return bool(later) and later[0].text in ")]n"
    if after.text in ".," and later and later[0].kind == "number" and later[0].start == after.end:
        return False
    return after.text in '.,;)="'


def _digits(token: _Token) -> str:
    return token.text.rstrip("\\% ")


def _evaluate(tokens: list[_Token]) -> tuple[Fraction, frozenset[str]]:
    """The exact value and the operations used. There are none if it is not plain arithmetic."""
    pieces = [_figure(token) if token.kind == "number" else token.text for token in tokens]
    # "6 / 1/2" may mean six divided by a half.
    if len(pieces) < 3 or "//" in "".join(t.text for t in tokens if t.kind != "number"):
        return _NOT_ARITHMETIC
    worked = calculate(" ".join(pieces))
    if worked is None or abs(worked.value) >= _LARGEST:
        return _NOT_ARITHMETIC
    return worked.value, frozenset(sign for sign, _ in worked.steps)


def _figure(number: _Token) -> str:
    return _digits(number).replace(",", "") + "e-2" * number.text.endswith("%")


def _rounds_to(
    value: Fraction, stated: Fraction, result: _Token, operations: frozenset[str]
) -> bool:
    """Whether the stated number is the value, rounded either way to the places shown."""
    places = len(_digits(result).partition(".")[2])
    inexact = places or (value.denominator > 1 and "/" in operations)
    return abs(value - stated) < max(Fraction(1, 10**places), abs(value) / 500 if inexact else 0)
