"""Frames as rows of SQL cells, and back."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import pandas as pd

from probewidgets.core.frames import TEXT, rows_of, values_of
from probewidgets.store.database import Database
from probewidgets.store.images import pack, unpack


def to_cells(
    database: Database,
    frame: pd.DataFrame,
    names: Sequence[str],
    nested: Collection[str],
    extra: pd.DataFrame,
) -> Iterator[Any]:
    """A tuple per row: the named columns, the `nested` ones as JSON, then `extra` as one object."""

    def cells(name: str) -> list[Any]:
        if name not in frame:
            return [None] * len(frame)
        values = values_of(frame[name])
        if name in nested:
            return [None if value is None else pack(database, value) for value in values]
        return values

    packed = [pack(database, row) if row else None for row in rows_of(extra)]
    return zip(*map(cells, names), packed or [None] * len(frame), strict=True)


def from_cells(
    database: Database, rows: Sequence[Any], names: Sequence[str], nested: Collection[str]
) -> pd.DataFrame:
    """The inverse of `to_cells`. A nested column that holds nothing is left out."""
    frame = pd.DataFrame(rows, columns=[*names, "extra"])
    for name in nested:
        if frame[name].notna().any():
            frame[name] = pd.Series(unpack(database, values_of(frame[name])), dtype=object)
        else:
            del frame[name]
    packed = frame.pop("extra").dropna()
    extra = pd.DataFrame(unpack(database, packed.tolist()), index=packed.index)
    return frame.astype({"id": TEXT}).join(extra)
