"""Runs a helper's program, and tests that it really computes its answer."""

import ast
from collections.abc import Iterator
from fractions import Fraction
from itertools import islice

from probewidgets.core.parsing.numerals import values_in
from probewidgets.core.ports import RunPython
from probewidgets.core.records import Execution

_MAX_TRIALS = 12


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


def _alterations(tree: ast.AST, question: str) -> Iterator[tuple[ast.Constant, int | float | str]]:
    numbers, words = set(values_in(question)), question.casefold()
    numbers |= {number / 100 for number in numbers}
    constants = [node for node in ast.walk(tree) if isinstance(node, ast.Constant)]
    for upward in (True, False):
        for node in constants:
            match node.value:
                case bool():
                    pass
                case int(value) | float(value) if value < 1e60 and Fraction(str(value)) in numbers:
                    yield node, type(value)(3 * value + 1 if upward else value // 3)
                case str(text) if text.strip() and text.casefold() in words:
                    yield node, text * 2 + text[0] if upward else text[: len(text) // 2]
