"""Evaluates a formula in LaTeX or plain notation, in time that is linear in its length.

A computer algebra system would read more, but can run for ever on `9^9^9^9`, and cannot be
interrupted on a worker thread.
"""

import cmath
import math
import re
from collections.abc import Callable

MAX_LENGTH = 400
MAX_DEPTH = 30

_FUNCTIONS: dict[str, Callable[[complex], complex]] = {
    "arcsin": cmath.asin,
    "arccos": cmath.acos,
    "arctan": cmath.atan,
    "sin": cmath.sin,
    "cos": cmath.cos,
    "tan": cmath.tan,
    "cot": lambda z: 1 / cmath.tan(z),
    "sec": lambda z: 1 / cmath.cos(z),
    "csc": lambda z: 1 / cmath.sin(z),
    "ln": cmath.log,
    "log": cmath.log,
    "exp": cmath.exp,
}
_CONSTANTS = {"pi": complex(math.pi), "e": complex(math.e), "i": 1j}
_GREEK = "alpha|beta|gamma|theta|lambda|phi|omega|sigma|mu"
_SPELLINGS = {
    "\\cdot": "*",
    "\\times": "*",
    "×": "*",
    "·": "*",
    "**": "^",
    "\\div": "/",
    "÷": "/",
    "−": "-",
    "π": " pi ",
    "√": " sqrt ",
    "²": "^2",
    "³": "^3",
    "dfrac": "frac",
    "tfrac": "frac",
}
_TOKEN = re.compile(
    rf"\d+\.?\d*|\.\d+|\\?(?:frac|binom|sqrt|pi|{'|'.join(_FUNCTIONS)}|{_GREEK})|[a-zA-Z]{{3,}}"
    r"|[a-zA-Z](?:_\d|_\{\w{1,9}\})?|\S"
)
_LETTER = re.compile(rf"pi|{_GREEK}|[a-zA-Z](?:_.+)?")
_CLOSERS = {"(": ")", "{": "}"}


def evaluate(formula: str, variable: Callable[[str], complex]) -> complex | None:
    """The formula's value, or None if it cannot be read or has none."""
    if len(formula) > MAX_LENGTH:
        return None
    for spelling, usual in _SPELLINGS.items():
        formula = formula.replace(spelling, usual)
    parser = _Parser([token.lstrip("\\") or token for token in _TOKEN.findall(formula)], variable)
    try:
        value = parser.sum()
        return value if not parser.tokens and math.isfinite(abs(value)) else None
    except (ArithmeticError, ValueError):
        return None


class _Parser:
    """Recursive descent. Raises `ValueError` on what it does not know."""

    def __init__(self, tokens: list[str], variable: Callable[[str], complex]) -> None:
        self.tokens = tokens[::-1]
        self.variable = variable
        self.depth = 0

    def peek(self) -> str:
        return self.tokens[-1] if self.tokens else ""

    def take(self, *wanted: str) -> str:
        return self.tokens.pop() if self.peek() in wanted else ""

    def sum(self) -> complex:
        value = self.product()
        while sign := self.take("+", "-"):
            value += self.product() * (-1 if sign == "-" else 1)
        return value

    def product(self) -> complex:
        value = self.power()
        while self.peek() not in ("", "+", "-", ")", "}", "]"):
            value = value / self.power() if self.take("*", "/") == "/" else value * self.power()
        return value

    def power(self) -> complex:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise ValueError("nested too deeply")
        if sign := self.take("+", "-"):
            # Subtracting keeps the imaginary zero positive, on which roots of negatives depend.
            value = 0 - self.power() if sign == "-" else self.power()
        else:
            value = self.atom()
            if self.take("!"):
                value = math.gamma(value.real + 1)
            if self.take("^"):
                value = complex(value) ** self.power()
        self.depth -= 1
        return value

    def atom(self) -> complex:
        token = self.tokens.pop() if self.tokens else ""
        if token in _CLOSERS:
            return self.group(_CLOSERS[token])
        if token[:1].isdigit() or token[:1] == ".":
            if self.peek()[:1].isdigit():
                raise ValueError("two numbers side by side")
            return float(token)
        if token == "frac":
            return self.argument() / self.argument()
        if token == "binom":
            n, k = self.argument().real, self.argument().real
            return math.gamma(n + 1) / math.gamma(k + 1) / math.gamma(n - k + 1)
        if token == "sqrt":
            degree = self.group("]") if self.take("[") else 2
            value = self.atom()
            odd_root = value.imag == 0 and value.real < 0 and degree.real % 2 == 1
            return (
                -(complex(-value) ** (1 / degree)) if odd_root else complex(value) ** (1 / degree)
            )
        if token in _FUNCTIONS:
            base = cmath.log(self.argument()) if token == "log" and self.take("_") else 1
            power = self.argument() if self.take("^") else 1
            if power == -1 and f"arc{token}" in _FUNCTIONS:
                token, power = f"arc{token}", 1
            return (_FUNCTIONS[token](self.operand()) / base) ** power
        if _LETTER.fullmatch(token):
            return _CONSTANTS.get(token) or self.variable(token)
        raise ValueError(f"unknown token {token!r}")

    def operand(self) -> complex:
        """What a function applies to: a bracket, or all of the `2x` of `\\sin 2x`."""
        if self.peek() == "(":
            return self.atom()
        has_coefficient, value = self.peek().isdigit(), self.power()
        return value * self.power() if has_coefficient and _LETTER.fullmatch(self.peek()) else value

    def group(self, closer: str) -> complex:
        value = self.sum()
        if not self.take(closer):
            raise ValueError(f"missing {closer}")
        return value

    def argument(self) -> complex:
        """A group, or one digit, as in `\\frac12`."""
        if not self.peek().isdigit():
            return self.atom()
        digits = self.tokens.pop()
        if digits[1:]:
            self.tokens.append(digits[1:])
        return float(digits[0])
