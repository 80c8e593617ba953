"""A cell too long for Excel, cut over several columns, and joined again."""

import re

import pandas as pd

from probewidgets.core.frames import TEXT, values_of

_MARK = "…"
"""Stands on both sides of each cut. It also keeps a space there from being trimmed."""
_NAME = re.compile(r"(?s)(?P<name>.+) \(continued (?P<number>\d+)\)")


def cut(frame: pd.DataFrame, name: str, limit: int) -> pd.DataFrame:
    """The frame with the rest of each long cell in `name (continued 1)`, and so on."""
    room, texts = limit - 2 * len(_MARK), values_of(frame[name])
    pieces = {}
    for number, start in enumerate(range(0, max(len(text or "") for text in texts), room)):
        pieces[f"{name} (continued {number})" if number else name] = [
            _MARK * bool(start) + text[start : start + room] + _MARK * (len(text) > start + room)
            if text and len(text) > start
            else None
            for text in texts
        ]
    return frame.assign(**{n: pd.Series(cells, frame.index, TEXT) for n, cells in pieces.items()})


def joined(frame: pd.DataFrame) -> pd.DataFrame:
    """The inverse of `cut`."""
    found = (match for name in frame.columns if (match := _NAME.fullmatch(str(name))))
    for match in sorted(found, key=lambda match: int(match["number"])):
        if (name := match["name"]) in frame:
            pairs = zip(values_of(frame[name]), values_of(frame.pop(match[0])), strict=True)
            texts = [
                f"{start}".removesuffix(_MARK) + f"{rest}".removeprefix(_MARK) if rest else start
                for start, rest in pairs
            ]
            frame[name] = pd.Series(texts, frame.index, TEXT)
    return frame
