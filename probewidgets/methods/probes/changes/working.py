"""The calculations in a case's worked solution."""

import re
from dataclasses import dataclass, replace
from decimal import Context
from fractions import Fraction

from probewidgets.core.parsing.arithmetic import calculate
from probewidgets.core.parsing.numerals import DIGITS, values_in
from probewidgets.core.records import Case
from probewidgets.core.solutions import solution_columns

_MAX_LENGTH = 5_000
_MARKED = re.compile(rf"<<([-+*/(). \d]{{1,200}})=({DIGITS})>>")
_PLAIN = re.compile(rf"(?<![\w.,])([(\d][-+*/(). \d,]{{2,200}})= ?({DIGITS})(?! ?[-+*/%\d])")
_FINAL = re.compile(rf"####|A:| *(?:{DIGITS}) *$")
"""A line that only states the answer."""
_SIGNS = str.maketrans({"×": "*", "÷": "/", "−": "-", "$": None})


@dataclass(frozen=True)
class Step:
    """One calculation."""

    expression: str
    result: Fraction

    @property
    def operands(self) -> list[Fraction]:
        return values_in(self.expression)


@dataclass(frozen=True)
class Working:
    """A worked solution, and where its case keeps it."""

    text: str
    column: str | None
    """None when it is the reference itself, with the answer after `####`."""
    steps: tuple[Step, ...]
    complete: bool
    """Whether each line that has a number also shows a true calculation."""

    def rewritten(self, case: Case, text: str) -> Case:
        """The case with this text in the solution's place."""
        if self.column is None:
            return replace(case, reference=(text, *case.reference[1:]))
        return replace(case, extra={**case.extra, self.column: text})


def working_of(case: Case) -> Working | None:
    """The case's worked solution, if it has one with calculations."""
    places: list[tuple[str | None, object]] = [
        (name, case.extra[name]) for name in solution_columns(case)
    ]
    places += [(None, text) for text in case.reference[:1] if "####" in text]
    for column, text in places:
        if isinstance(text, str) and len(text) <= _MAX_LENGTH:
            pattern = _MARKED if "<<" in text else _PLAIN
            lines = text.translate(_SIGNS).replace(" x ", " * ").splitlines()
            found = [[_step(*match) for match in pattern.findall(line)] for line in lines]
            if steps := tuple(step for line in found for step in line if step):
                complete = all(
                    all(line) if line else not values_in(words) or _FINAL.match(words)
                    for line, words in zip(found, lines, strict=True)
                )
                return Working(text, column, steps, complete)
    return None


def intermediate_values(expression: str) -> list[Fraction] | None:
    """The exact value of each operation in an expression, the whole last. None if it has none."""
    # A sign is no operation, so a negative number would pass unnoticed among the values.
    worked = None if re.search(r"(?:^|[-+*/(]) *-|\*\*", expression) else calculate(expression)
    return worked and ([value for _, value in worked.steps] or [worked.value])


def written(value: Fraction) -> str:
    """A value that has an exact decimal, written as that."""
    return f"{Context(prec=_MAX_LENGTH).divide(value.numerator, value.denominator):f}"


def _step(expression: str, result: str) -> Step | None:
    step = Step(expression.replace(",", "").strip(), values_in(result)[0])
    values = intermediate_values(step.expression)
    return step if values and values[-1] == step.result else None
