"""Exact arithmetic on plain numbers, for grading, attribution and probes alike."""

import ast
import operator
import re
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

MAX_LENGTH = 400
MAX_BITS = 4_000
"""The largest power that is worked out."""

_NUMBER = re.compile(r"((?:\d+\.?\d*|\.\d+)(?:e-?\d\d?(?!\d))?)")
_SIGNS = frozenset("+-*/^(). ")


def _power(base: Fraction, exponent: Fraction) -> Fraction:
    bits = max(abs(base.numerator), base.denominator).bit_length()
    if exponent.denominator > 1 or bits * abs(exponent) > MAX_BITS:
        raise ValueError("not exact, or too large")
    return base ** int(exponent)


_OPERATIONS: dict[type, tuple[str, Callable[[Fraction, Fraction], Fraction]]] = {
    ast.Add: ("+", operator.add),
    ast.Sub: ("-", operator.sub),
    ast.Mult: ("*", operator.mul),
    ast.Div: ("/", operator.truediv),
    ast.Pow: ("^", _power),
}


class Calculation(NamedTuple):
    """The value of an expression, and how it came about."""

    value: Fraction
    steps: list[tuple[str, Fraction]]
    """The sign and the result of each operation on two numbers, the whole expression last."""


def calculate(expression: str) -> Calculation | None:
    """Work out numbers, brackets and `+ - * / ^`. None for anything else, or for no value."""
    pieces = _NUMBER.split(expression) if len(expression) <= MAX_LENGTH else ["too long"]
    if not _SIGNS.issuperset("".join(pieces[::2])):
        return None
    steps: list[tuple[str, Fraction]] = []

    def worth(node: ast.expr) -> Fraction:
        match node:
            case ast.Name(name):
                return Fraction(pieces[int(name[1:])])
            case ast.UnaryOp(ast.USub(), operand):
                return -worth(operand)
            case ast.BinOp(left, sign, right) if type(sign) in _OPERATIONS:
                written, apply = _OPERATIONS[type(sign)]
                steps.append((written, apply(worth(left), worth(right))))
                return steps[-1][1]
        raise ValueError("not arithmetic")

    # Numbers go to the parser as names, since it would read them as floats.
    source = "".join(f" n{at} " if at % 2 else piece for at, piece in enumerate(pieces))
    try:
        tree = ast.parse(source.replace("^", "**").strip(), mode="eval")
        return Calculation(worth(tree.body), steps)
    except (SyntaxError, ValueError, ArithmeticError, RecursionError, MemoryError):
        return None
