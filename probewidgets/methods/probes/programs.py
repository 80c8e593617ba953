"""Runs a helper's program, and tests that it really computes its answer."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Set
from fractions import Fraction
from itertools import islice, zip_longest

from probewidgets.core.parsing.numerals import values_in
from probewidgets.core.ports import RunPython
from probewidgets.core.records import Execution

Value = int | float | str
_MAX_TRIALS = 40


def unfenced(code: str) -> str:
    """The program without any Markdown fence around it."""
    _, fence, rest = code.partition("```")
    return rest.partition("\n")[2].partition("```")[0] if fence else code


def output_of(execution: Execution) -> str:
    """The last line printed, or else the value of the last expression."""
    return (execution.printed.strip() or execution.value or "").rpartition("\n")[2].strip()


def computes(code: str, output: str, question: str, run: RunPython) -> bool:
    """Whether the output depends on a value that the question gives.

    Such values are altered in the code, one at a time. A program that only states its answer then
    prints the same as before, or echoes the altered value.
    """
    try:
        variants = list(islice(_variants(code, question), _MAX_TRIALS))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    for variant, given, altered in variants:
        execution = run(variant)
        if execution.error is None:
            if output_of(execution) not in (output, output.replace(given, altered)):
                return True
        elif execution.error.startswith("TimeoutError"):
            break
    return False


def _variants(code: str, question: str) -> Iterator[tuple[str, str, str]]:
    """The program with one value altered, with that value before and after."""
    tree = ast.parse(code)
    for node, altered in _alterations(tree, question):
        given, node.value = node.value, altered
        yield ast.unparse(tree), str(given), str(altered)
        node.value = given


def _alterations(tree: ast.AST, question: str) -> Iterator[tuple[ast.Constant, Value]]:
    """Each of the question's values gets its first alteration before any gets its second."""
    given = set(values_in(question))
    constants = [node for node in ast.walk(tree) if isinstance(node, ast.Constant)]
    # A percentage is written as a share, and `range` ends one past its last number.
    numbers = {n for number in given for n in (number, -number, number / 100, number + 1)}
    # "How many seconds are in one week?" gives no number, so the program brings its own.
    brings_own = given <= {1}
    others = [
        [(node, other) for other in _others(node.value, None if brings_own else numbers, question)]
        for node in constants
    ]
    return (each for turn in zip_longest(*others) for each in turn if each)


def _others(value: object, numbers: Set[Fraction] | None, question: str) -> list[Value]:
    """What to put in a constant's place. Nothing, if it does not come from the question."""
    match value:
        case bool():
            return []
        case int() | float() if value < 1e60 and (
            numbers is None or Fraction(str(value)) in numbers
        ):
            return [type(value)(other) for other in _near(value)]
        case str() if value.strip() and value.casefold() in question.casefold():
            texts = [value * 2 + value[0], value[: len(value) // 2], value[0], value[::-1]]
            return [*texts, *_with_other_digits(value, numbers or set())]
        case str():
            return [*_with_other_digits(value, numbers or set())]
    return []


def _with_other_digits(text: str, numbers: Set[Fraction]) -> list[str]:
    """The text with one of these numbers altered, such as the year in `1900-02-01`."""
    digits = (d for d in re.finditer(r"\d{1,30}", text) if int(d[0]) in numbers)
    return [
        f"{text[: d.start()]}{int(other):0{len(d[0])}}{text[d.end() :]}"
        for d in islice(digits, 2)
        for other in _near(int(d[0]))
    ]


def _near(number: float) -> list[float]:
    """Most yes-or-no answers survive most alterations, so these differ in many ways: 2 is prime,
    1 is a square and divides everything, and a leap year is never more than a few years off."""
    others = [number + 1, 2, 1, number + 4, number - 1, number + 2, number // 3, 3 * number + 1]
    return [other for other in dict.fromkeys(others) if other != number]


def same_method(code: str, other: str) -> bool:
    """Whether two programs do the same operations, whatever their names, order and comments."""
    return _operations(code) == _operations(other)


def _operations(code: str) -> Counter[str]:
    steps = (ast.operator, ast.cmpop, ast.For, ast.While, ast.comprehension)
    found: Counter[str] = Counter()
    try:
        nodes = list(ast.walk(ast.parse(code)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return Counter([code])
    defined = {"print", *(node.name for node in nodes if isinstance(node, ast.FunctionDef))}
    for node in nodes:
        if isinstance(node, steps):
            found[type(node).__name__] += 1
        elif isinstance(node, ast.Call):
            name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
            found[name] += name not in defined
    return +found
