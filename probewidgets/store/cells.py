"""Frames as rows of SQL cells, and back."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from probewidgets.core.frames import rows_of, values_of
from probewidgets.store.database import decode, encode


def to_cells(frame: pd.DataFrame, names: Sequence[str], extra: pd.DataFrame) -> Iterator[Any]:
    """A tuple per row: the named columns, then those of `extra` as one JSON object."""
    columns = [values_of(frame[name]) if name in frame else [None] * len(frame) for name in names]
    packed = [encode(row) if row else None for row in rows_of(extra)]
    return zip(*columns, packed or [None] * len(frame), strict=True)


def from_cells(rows: Sequence[Any], names: Sequence[str]) -> pd.DataFrame:
    """The inverse of `to_cells`."""
    frame = pd.DataFrame(rows, columns=[*names, "extra"])
    packed = frame.pop("extra").dropna()
    extra = pd.DataFrame(decode(packed.tolist()), index=packed.index)
    return frame.astype({"id": "str"}).join(extra)
