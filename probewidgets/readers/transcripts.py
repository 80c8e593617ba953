"""The columns that hold lists: messages, passages, images, tools, traces and expected calls."""

from collections.abc import Callable, Hashable
from typing import Any

import pandas as pd

from probewidgets.core import frames
from probewidgets.core.codec import encode_messages
from probewidgets.core.messages import Message, last_answer
from probewidgets.readers import calls, chat, limits
from probewidgets.readers.calls import Misfit
from probewidgets.readers.images import ImageReader, looks_like_image
from probewidgets.readers.table import Table, unindexed
from probewidgets.readers.values import each, first_of, spelled, text_of, unpacked

CALLS_MADE = "calls_made"
"""A column of calls with no turns around them, which `load` makes into a trace."""
_SAMPLE = 200
_WRONG_TYPE = (LookupError, TypeError, AttributeError)
"""What reading raises when a field deep inside a cell has an unexpected type."""
_PASSAGE_KEYS = ("text", "content", "page_content", "document.content", "passage", "context")


def _turns(cell: Any, images: ImageReader) -> tuple[Message, ...] | None:
    if isinstance(cell, dict):
        cell = cell.get("messages", [cell])
    if (turns := chat.messages_in(cell)) is None and cell != []:
        raise Misfit("messages, each with a role")
    return chat.read(turns or [], images) or None


def _calls_made(cell: Any, images: ImageReader) -> tuple[Message, ...] | None:
    return chat.read(list(calls.as_turns(_listed(cell))), images) or None


def _passages(cell: Any, _: ImageReader) -> list[str]:
    return [text for text in map(_passage, _listed(cell)) if text.strip()]


def _passage(item: Any) -> str:
    if isinstance(item, dict) and isinstance(text := first_of(item, *_PASSAGE_KEYS), str):
        return f"{item['title']}\n{text}" if item.get("title") else text
    if not isinstance(item, str | dict | list):
        raise Misfit("passages of text")
    return text_of(item)


def _listed(cell: Any) -> list[Any]:
    return [item for item in cell if item is not None] if isinstance(cell, list) else [cell]


def _in_list(cell: Any) -> list[Any]:
    """A bare word in a column of calls is more likely a label than a call."""
    if not isinstance(cell, list | dict):
        raise Misfit("tool calls, each with a name")
    return _listed(cell)


_READERS: dict[str, Callable[[Any, ImageReader], Any]] = {
    "messages": _turns,
    "trace": _turns,
    CALLS_MADE: lambda cell, images: _calls_made(_in_list(cell), images),
    "contexts": _passages,
    "images": lambda cell, images: [images.url(item) for item in _listed(cell)] or None,
    "tools": lambda cell, _: [calls.schema(tool) for tool in _listed(cell)] or None,
    "reference_calls": lambda cell, _: [calls.expected(call) for call in _in_list(cell)],
}
NAMES = tuple(_READERS)


def holds(name: str, column: "pd.Series[Any]") -> bool:
    """Whether a column has the meaning of one of `NAMES`, going by its first cells."""
    filled = (cell for cell in column.dropna() if not _is_blank(cell))
    cells = (_parsed(cell) for cell, _ in zip(filled, range(_SAMPLE), strict=False))
    return any(_fits(name, cell) for cell in cells)


def read_column(table: Table, name: str, column: "pd.Series[Any]") -> "pd.Series[Any]":
    """A column in the standard form of `name`, with `Message` records. An error names the row."""
    cells = zip(column.index, frames.values_of(column), strict=True)
    read = [None if _is_blank(cell) else _read_cell(table, name, row, cell) for row, cell in cells]
    return pd.Series(read, column.index, dtype=object)


def read_columns(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The frame with those columns in their standard form, and the names of those that are not.

    A row with a trace and no response gets the trace's last answer.
    """
    table = Table(unindexed(frame), "The frame")
    names = [name for name in frames.TRANSCRIPT_COLUMNS if name in frame]
    read = {n: read_column(table, n, table.frame[n]) for n in names if holds(n, frame[n])}
    namesakes = [name for name in names if name not in read]
    if "trace" in read:
        said = each(read["trace"], last_answer)
        given = table.frame["response"].astype(object) if "response" in frame else said
        read["response"] = given.where(given.notna(), said)
    for name in read.keys() & {"messages", "trace"}:
        read[name] = each(read[name], encode_messages)
    return frame.assign(**{name: cells.to_numpy() for name, cells in read.items()}), namesakes


def is_empty(cell: Any) -> bool:
    """Whether a cell is missing, blank, or an empty list."""
    if isinstance(cell, str):
        return cell[:9].strip() in ("", "[]") and len(cell) < 9
    return cell is None or (hasattr(cell, "__len__") and len(cell) == 0)


def _is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and (not cell or cell.isspace()))


def _parsed(cell: Any) -> Any:
    """A passage may start as JSON does, so only a text that spells a list or a record is one."""
    value = spelled(cell) if isinstance(cell, str) else unpacked(cell)
    is_numbers = isinstance(value, list) and value and all(isinstance(v, int) for v in value)
    return cell if is_numbers and isinstance(cell, str) else value


def _fits(name: str, cell: Any) -> bool:
    """Whether a cell could be one of the standard column `name`."""
    if name == "images":
        return any(map(looks_like_image, _listed(cell)))
    if name == "contexts" and isinstance(cell, str) and cell.isdecimal():
        return False  # A count of passages.
    if name in ("messages", "trace"):
        return bool(
            chat.messages_in(cell.get("messages", [cell]) if isinstance(cell, dict) else cell)
        )
    try:
        return _READERS[name](cell, ImageReader()) is not None
    except (Misfit, *_WRONG_TYPE):
        return False


def _read_cell(table: Table, name: str, row: Hashable, cell: Any) -> Any:
    value = _parsed(cell)
    if isinstance(cell, str) and limits.too_deep(value):
        raise table.error(row, f"in column {name!r}, {limits.TOO_DEEP}")
    if isinstance(value, list) and len(value) > limits.MAX_TURNS:
        raise table.error(
            row,
            f"the {name!r} cell lists {len(value):,} items, and the limit is "
            f"{limits.MAX_TURNS:,}. Shorten it, or remove the row.",
        )
    if limits.characters(value) > limits.MAX_TRANSCRIPT_CHARACTERS:
        raise table.error(
            row,
            f"the {name!r} cell is longer than {limits.MAX_TRANSCRIPT_CHARACTERS:,} characters.",
        )
    try:
        return _READERS[name](value, table.images)
    except (Misfit, *_WRONG_TYPE) as error:
        misfit = error if isinstance(error, Misfit) else "items in a known format"
        raise table.error(
            row,
            f"the {name!r} cell should be a list of {misfit}, but reads {text_of(value)[:60]!r}. "
            f"It may be cut off. Mend it, or pass columns={{{name!r}: None}}.",
        ) from None
