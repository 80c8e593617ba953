"""Single cells: as text, as accepted answers, or as the list or dict that they spell."""

import ast
import json
import math
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import datetime, time
from typing import Any

import numpy as np
import pandas as pd

from probewidgets.core.frames import reference_cell, values_of

_MAX_PRINTED = 200_000
"""The longest text that is parsed as Python, which takes 500 bytes for each character."""
_PRINTED_PART = re.compile(
    r"""('(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?)(\s++(?=['"]))?|\barray(?=\()|,\s*+dtype=\w+"""
)


def plain(cell: Any) -> Any:
    """The cell in Python's own types, with lists in place of the arrays that Arrow gives."""
    if isinstance(cell, str):
        return text_of(cell)
    if isinstance(cell, bytes):
        return f"[{len(cell):,} bytes]" if b"\0" in cell else cell.decode(errors="replace")
    if isinstance(cell, np.ndarray | list | tuple | set):
        return [plain(item) for item in cell]
    if isinstance(cell, Mapping):
        return {text_of(key): plain(item) for key, item in cell.items()}
    return cell.item() if isinstance(cell, np.generic) else cell


def unpacked(cell: Any, *, from_arrow: bool = False) -> Any:
    """Like `plain`, for a cell of a transcript: bytes stay, and pydantic objects become dicts.

    Arrow gives each record of a column every field that any of them has, so its nulls are dropped.
    """
    if isinstance(cell, str):
        return cell if cell.isascii() else text_of(cell)
    if isinstance(cell, dict | Mapping):
        items = (pair for pair in cell.items() if not (from_arrow and pair[1] is None))
        return {unpacked(str(key)): unpacked(item, from_arrow=from_arrow) for key, item in items}
    if isinstance(cell, list | tuple | np.ndarray):
        from_arrow |= isinstance(cell, np.ndarray)
        return [unpacked(item, from_arrow=from_arrow) for item in cell]
    if hasattr(cell, "model_dump"):
        return unpacked(cell.model_dump())
    return cell.item() if isinstance(cell, np.generic) else cell


def each(column: "pd.Series[Any]", change: Callable[[Any], Any]) -> "pd.Series[Any]":
    """A column with a function applied to each cell that is not missing."""
    cells = [None if cell is None else change(cell) for cell in values_of(column)]
    return pd.Series(cells, column.index, dtype=object)


def first_of(record: Mapping[str, Any], *keys: str) -> Any:
    """The value under the first of these keys that has one."""
    for key in keys:
        if (value := record.get(key)) is not None:
            return value
    return None


def text_of(cell: Any) -> str:
    """A cell as a person would have typed it."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) <= 2**53:
        return str(int(cell))  # Exact, as it may be an id.
    if isinstance(cell, float):
        # 15 digits are all that a spreadsheet shows: 0.1 + 0.2 reads 0.3.
        return np.format_float_positional(cell, precision=15, fractional=False, trim="-")
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    if isinstance(cell, list | dict):
        cell = json.dumps(cell, ensure_ascii=False, default=str)
    # JSON can carry half of a surrogate pair, which Arrow cannot store.
    return str(cell).encode(errors="replace").decode()


def spelled(cell: Any) -> Any:
    """The list or dict that a text spells, in JSON or as Python prints it; else the cell itself."""
    if isinstance(cell, str) and cell.lstrip().startswith(("[", "{")):
        for parse in (json.loads, _from_python):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return plain(parse(cell.strip()))
    return cell


def _from_python(text: str) -> Any:
    """NumPy prints `['a' 'b']`, which Python would read as `['ab']`, and `array([...], dtype=)`."""
    if len(text) > _MAX_PRINTED:
        raise ValueError("too long to parse")
    mended = _PRINTED_PART.sub(lambda part: (part[1] or "") + "," * bool(part[2]), text)
    return ast.literal_eval(mended)


def accepted(cell: Any) -> str | list[str] | None:
    """A `reference` cell. A dict with a `text` list is how SQuAD gives its answers."""
    if isinstance(cell, dict) and isinstance(cell.get("text"), list):
        cell = cell["text"]
    given = cell if isinstance(cell, list) else [cell]
    answers = [text_of(one).strip() for one in given if not _is_missing(one)]
    return reference_cell(dict.fromkeys(filter(None, answers)))


def _is_missing(value: object) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))
