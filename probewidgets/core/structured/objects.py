"""A response compared with a reference that is a JSON object, or a list of them."""

import ast
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from probewidgets.core.parsing.responses import visible
from probewidgets.core.records import Attempt, Case, Json
from probewidgets.core.structured.fields import Comparer, Field, distance, leaves

MAX_JSON = 200_000
"""Characters in a reference or in a response that is compared field by field."""
MAX_NESTING = 30
MAX_OBJECTS = 20
"""Of a response with more objects, the last ones are read."""

_OPENS = re.compile(r"(?:\[\s{0,40})?\{|\[\s{0,40}\]")
_PIECE = re.compile(r""""(?:[^"\\]|\\.)*+"?|(?<!\w)'(?:[^'\\\n]|\\.)*+'|[\[\]{}]""", re.DOTALL)
_LIKE_AN_OBJECT = re.compile(r"""[\[\s]{0,80}\{\s{0,80}(?:["'/]|\w{1,60} ?:)""")
_PYTHON = re.compile(r"[\[\s]{0,80}\{\s{0,80}'")
_ASKS_FOR_JSON = re.compile(r"\bjson\b", re.IGNORECASE)
_ASKS_FOR_ORDER = re.compile(
    r"\b(?:sort|rank|chronolog|alphabeti|ascending|descending|in (?:\w{1,12} )?order\b)", re.I
)


@dataclass(frozen=True, slots=True)
class Compared:
    """What a response holds, beside the accepted object that is nearest to it."""

    expected: Json
    fields: tuple[Field, ...] = ()
    text: str = ""
    """The object, as the response wrote it."""
    problem: Literal["absent", "invalid", "too long", "several"] | None = None
    """With `several`, one of the response's objects is right and another is not."""
    reason: str = ""
    """What the JSON parser said of an invalid object."""


def expected_objects(case: Case) -> list[Json]:
    """The accepted objects. Empty unless every accepted answer is one."""
    found = [_reference(answer) for answer in case.reference]
    return [] if None in found else found


def compare(case: Case, response: str) -> Compared | None:
    """None when the case's reference is not an object."""
    if not expected_objects(case):
        return None
    asked = "\n".join(turn.text for turn in case.chat if turn.role != "assistant")
    comparer = Comparer(ordered=_ASKS_FOR_ORDER.search(asked) is not None)
    # pandas saves a column of dicts in Python's spelling, and then both sides have it.
    only_json = _ASKS_FOR_JSON.search(asked) is not None and not _PYTHON.match(case.reference[0])
    return _compare(case.reference, visible(response).text, comparer, only_json)


@lru_cache(maxsize=256)
def _compare(answers: tuple[str, ...], text: str, comparer: Comparer, only_json: bool) -> Compared:
    """Remembered, since the grader, the causes and the views all ask."""
    wanted = [_reference(answer) for answer in answers]
    if len(text) > MAX_JSON:
        return Compared(wanted[0], problem="too long")
    found, broken = [], None
    for piece in list(_pieces(text))[-MAX_OBJECTS:]:
        try:
            value = _parse(piece, only_json=only_json)
        except ValueError as error:
            if _LIKE_AN_OBJECT.match(piece):
                reason = error.msg if isinstance(error, json.JSONDecodeError) else str(error)
                broken = Compared(wanted[0], (), piece, "invalid", reason.removesuffix(" at"))
            continue
        each = (Compared(w, tuple(comparer.fields(w, _unwrapped(value, w))), piece) for w in wanted)
        found.append(min(each, key=lambda one: distance(one.fields)))
    # An object with none of the expected names is an aside, unless it is all that there is.
    found = [one for one in found if _is_an_answer(one)] or ([] if broken else found)
    if not found:
        return broken or Compared(wanted[0], problem="absent")
    last = found[-1]
    if len({any(field.is_wrong for field in one.fields) for one in found}) > 1:
        return Compared(last.expected, last.fields, last.text, "several")
    return last


def wrong_fields(attempt: Attempt) -> set[str]:
    """The names of the fields that are wrong. Empty if the response has no object to compare."""
    compared = compare(attempt.case, attempt.response or "")
    fields = compared.fields if compared else ()
    return {leaf.name for field in fields if field.is_wrong for leaf in leaves(field)}


@lru_cache(maxsize=1_024)
def _reference(text: str) -> Json | None:
    text = re.sub(r"^```\w{0,9}|```$", "", text.strip()).strip()
    if len(text) > MAX_JSON or not _LIKE_AN_OBJECT.match(text):
        return None
    try:
        value = _parse(text, only_json=False)
    except ValueError:
        return None
    items = value if isinstance(value, list) else [value]
    return value if all(isinstance(item, dict) for item in items) else None


def _pieces(text: str) -> Iterator[str]:
    """Each outermost object or list of objects. One that is never closed runs to the end."""
    end = 0
    while opening := _OPENS.search(text, end):
        depth, end = 0, len(text)
        for piece in _PIECE.finditer(text, opening.start()):
            depth += (piece[0] in ("{", "[")) - (piece[0] in ("}", "]"))
            if not depth:
                end = piece.end()
                break
        yield text[opening.start() : end]


def _parse(text: str, *, only_json: bool) -> Json:
    depth = 0
    for piece in _PIECE.findall(text):
        depth += (piece in ("{", "[")) - (piece in ("}", "]"))
        if depth > MAX_NESTING:
            raise ValueError(f"It is nested more than {MAX_NESTING} deep")
    # Python warns of unknown escapes and of a number that touches a word; neither is a literal.
    warns = re.search(r"""\\[^\\'"ntrux]|\d(?:and|else|for|i[fns]|not|or)\b""", text)
    if only_json or warns or not _PYTHON.match(text):
        return json.loads(text)
    try:
        return json.loads(json.dumps(ast.literal_eval(text)))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError, OverflowError):
        return json.loads(text)


def _unwrapped(value: Json, wanted: Json) -> Json:
    """A reply may hold the object in an `answer` field."""
    is_wrapped = isinstance(value, dict) and isinstance(value.get("answer"), dict | list)
    return value["answer"] if is_wrapped and "answer" not in wanted else value


def _is_an_answer(compared: Compared) -> bool:
    shared = (f for f in compared.fields if f.path and f.outcome not in ("missing", "extra"))
    return any(field.given is not None for field in shared)
