"""Reads JSON and Python literals, and lists written as prose."""

import ast
import json
import re

from probewidgets.core.parsing.prose import bare
from probewidgets.core.records import Json

MAX_LITERAL = 20_000
MAX_NESTING = 30


def literal(text: str) -> Json | None:
    """The list, tuple, set or mapping that a text spells, if it spells one."""
    if text[:1] not in ("[", "{", "(") or len(text) > MAX_LITERAL or _depth(text) > MAX_NESTING:
        return None
    for read in (json.loads, _python):
        try:
            value = read(text)
        except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError, OverflowError):
            continue
        return value if isinstance(value, list | tuple | set | dict) else None
    return None


def _python(text: str) -> Json:
    # Python warns of unknown escapes and of a number that touches a word; neither is a literal.
    if re.search(r"""\\[^\\'"nt]|\d\.?j?(?:and|else|for|i[fns]|not|or)""", text):
        raise ValueError(text)
    return ast.literal_eval(text)


def _depth(text: str) -> int:
    depth = deepest = 0
    for bracket in re.findall(r"[\[\](){}]", text):
        depth += 1 if bracket in "[({" else -1
        deepest = max(deepest, depth)
    return deepest


def literals_in(text: str) -> list[tuple[str, Json]]:
    """The outermost literals in a text, each as written and as a value."""
    found, depth, start = [], 0, 0
    for bracket in re.finditer(r"[\[\](){}]", text):
        if bracket[0] in "[({":
            start, depth = start if depth else bracket.start(), depth + 1
        elif depth:
            depth -= 1
            if not depth and (value := literal(text[start : bracket.end()])) is not None:
                found.append((text[start : bracket.end()], value))
    return found


def items(text: str) -> list[str]:
    """The items of a flat list, with or without brackets. Other text is one item."""
    value = literal(text)
    if isinstance(value, list | tuple) and all(isinstance(v, str | int | float) for v in value):
        return [str(item) for item in value]
    if re.fullmatch(r"-?[\d.]{1,40}(?: -?[\d.]{1,40}){1,999}", text):
        return text.split()
    inner = text[1:-1] if text[:1] + text[-1:] == "[]" else text
    separator = r"[,;] (?:and )?|\n| and " if ", " in inner else r"[,;\n]"
    return [bare(item) for item in re.split(separator, inner)]
