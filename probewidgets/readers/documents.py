"""JSON and JSON Lines, however they are laid out."""

import json
import re
from typing import Any

from probewidgets.errors import InputError
from probewidgets.readers import limits
from probewidgets.readers.table import Table

# Between values people leave commas, comment lines, and the fences of a chat reply.
_GAP = re.compile(r"(?:[\s,\ufeff]++|(?:#|//|```).*+)*+")
_START = re.compile(r"""\{\s*["'}]|\[\s*[\[\]{"]""")
_HOLDERS = (
    "data",
    "rows",
    "records",
    "examples",
    "questions",
    "items",
    "cases",
    "samples",
    "testCases",
)


def looks_like_json(text: str) -> bool:
    """Whether a text starts as JSON does. A CSV's title may start with a bracket too."""
    return bool(_START.match(text, _after_gap(text, 0)))


def _after_gap(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at


def parse(text: str, source: str) -> dict[int, Any]:
    """Each top-level value, by the line that it starts on. Values may span lines."""
    decoder, values = json.JSONDecoder(strict=False), {}
    line, counted, at = 1, 0, 0
    while (at := _after_gap(text, at)) < len(text):
        line, counted = line + text.count("\n", counted, at), at
        if line in values:
            raise InputError(
                f"{source}, line {line}: it holds two records. Give each its own line."
            )
        try:
            values[line], at = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            raise InputError(
                f"{source}, line {line}: the JSON that starts here is broken or cut off "
                f"({_cause(error)}, at line {error.lineno}, column {error.colno}). "
                "Mend or remove it."
            ) from error
        except RecursionError as error:
            raise InputError(f"{source}, line {line}: {limits.TOO_DEEP}") from error
    return values


def _cause(error: json.JSONDecodeError) -> str:
    """Before Python 3.13, the parser does not name the commonest slip of editing by hand."""
    before, at = error.doc[: error.pos].rstrip()[-1:], error.doc[error.pos : error.pos + 1]
    return f"a comma stands before the {at}" if before == "," and at in ("]", "}") else error.msg


def records(values: dict[int, Any], source: str) -> Table:
    """The rows in a file: one per line, a list of them, a list under a key, or columns."""
    unit, numbered = "line", values
    if len(values) == 1 and (listed := _listed(*values.values())) is not None:
        unit, numbered = "record", dict(enumerate(listed, 1))
    rows = [{"question": row} if isinstance(row, str) else row for row in numbered.values()]
    for number, row in zip(numbered, rows, strict=True):
        if not isinstance(row, dict):
            raise InputError(
                f'{source}, {unit} {number}: expected {{"question": ...}}, not {row!r:.40}.'
            )
    names = {name for row in rows for name in row}
    limits.require_filled(source, len(names), [len(row) for row in rows])
    table = Table.of(rows, source, unit)
    table.frame = table.frame.set_axis(list(numbered))
    return table


def _listed(value: Any) -> list[Any] | None:
    """The rows of a document that is a whole table. None if it is a single record."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else None
    value = value.get("testRunData") or value  # How deepeval keeps its latest run.
    held = next((value[key] for key in _HOLDERS if isinstance(value.get(key), list)), None)
    if held and isinstance(held[0], dict):
        return list(held)
    if held and isinstance(names := value.get("columns"), list):  # pandas' orient="split"
        fitting = (isinstance(row, list) and len(row) == len(names) for row in held)
        return [dict(zip(names, row, strict=True)) for row in held] if all(fitting) else None
    columns = list(value.values())
    if "messages" in value or not columns:
        return None
    if all(isinstance(column, dict) and column.keys() == columns[0].keys() for column in columns):
        if _numbered(columns[0]) and not _numbered(value):  # pandas' default
            return [{name: value[name][row] for name in value} for row in columns[0]]
        return [{"id": key} | row for key, row in value.items()]
    if all(isinstance(column, list) and len(column) == len(columns[0]) for column in columns):
        return [dict(zip(value, row, strict=True)) for row in zip(*columns, strict=True)]
    return None


def _numbered(mapping: dict[Any, Any]) -> bool:
    return all(str(key).isdigit() for key in mapping)
