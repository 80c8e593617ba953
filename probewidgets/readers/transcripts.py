"""The columns that hold lists: messages, passages, images, tools, traces and expected calls."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from probewidgets.core import frames
from probewidgets.core.codec import decode_messages, encode_messages
from probewidgets.core.messages import last_answer
from probewidgets.readers.values import plain, spelled, text_of


def _records(cell: Any, *keys: str) -> list[Any]:
    listed = isinstance(cell, list) and all(isinstance(item, dict) for item in cell)
    if not listed or not all(key in item for item in cell for key in keys):
        raise ValueError("not a list of records")
    return list(cell)


def _turns(cell: Any) -> list[Any] | None:
    return encode_messages(decode_messages(_records(cell, "role"))) or None


def _texts(cell: Any) -> list[str]:
    return [text_of(item) for item in (cell if isinstance(cell, list) else [cell])]


_READERS: dict[str, Callable[[Any], list[Any] | None]] = {
    "messages": _turns,
    "trace": _turns,
    "contexts": _texts,
    "images": _texts,
    "tools": _records,
    "reference_calls": lambda cell: _records(cell, "name"),
}


def read_columns(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The frame with those columns in their standard form, and the names of those that are not.

    A row with a trace and no response gets the trace's last answer.
    """
    read, namesakes = {}, []
    for name in frame.columns.intersection(list(frames.TRANSCRIPT_COLUMNS)):
        cells = frames.values_of(frame[name])
        try:
            lists = [None if c is None else _READERS[name](spelled(plain(c))) for c in cells]
            read[name] = pd.Series(lists, frame.index, dtype=object)
        except (ValueError, KeyError, TypeError, AttributeError):
            namesakes.append(name)
    if "trace" in read:
        said = read["trace"].map(lambda t: last_answer(decode_messages(t)), na_action="ignore")
        read["response"] = frame["response"].combine_first(said) if "response" in frame else said
    return frame.assign(**read), namesakes
