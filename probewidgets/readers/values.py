"""Single cells: as text, as accepted answers, or as the list or dict that they spell."""

import ast
import json
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, time
from typing import Any

import numpy as np

from probewidgets.frames import reference_cell


def plain(cell: Any) -> Any:
    """The cell with lists in place of the arrays that Parquet and Arrow give."""
    if isinstance(cell, np.ndarray | list | tuple | set):
        return [plain(item) for item in cell]
    if isinstance(cell, Mapping):
        return {str(key): plain(item) for key, item in cell.items()}
    return cell.item() if isinstance(cell, np.generic) else cell


def text_of(cell: Any) -> str:
    """A cell as a person would have typed it."""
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
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return plain(parse(cell.strip()))
    return cell


def accepted(cell: Any) -> str | list[str] | None:
    """A `reference` cell. A dict with a `text` list is how SQuAD gives its answers."""
    if isinstance(cell, dict) and isinstance(cell.get("text"), list):
        cell = cell["text"]
    answers = [
        text_of(one).strip()
        for one in (cell if isinstance(cell, list) else [cell])
        if one is not None
    ]
    return reference_cell(dict.fromkeys(filter(None, answers)))
