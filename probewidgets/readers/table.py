"""A table as it was found, which knows where each of its rows came from."""

from collections.abc import Collection, Container, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

import pandas as pd

from probewidgets.core.frames import values_of
from probewidgets.errors import InputError
from probewidgets.readers.images import ImageReader

_NAMED = 10


class NotATable(InputError):
    """A file with no questions in it. In a folder it is noted and passed over."""


@dataclass(frozen=True)
class Options:
    """The keywords of `load`."""

    columns: Mapping[str, str | None] = field(default_factory=dict)
    filter: str | None = None
    scorer: str | None = None
    sheet: str | int | None = None
    last_turn: str = "reference"


@dataclass
class Table:
    """Rows under their source's own column names. The index holds each row's number there."""

    frame: pd.DataFrame
    source: str
    unit: str = "row"
    notes: list[str] = field(default_factory=list)
    """Choices that were made for the user."""
    hazards: list[str] = field(default_factory=list)
    """Warnings: what may make the table's figures mislead."""
    images: ImageReader = field(default_factory=ImageReader)
    """Reads an image's path from the data file's folder."""
    taken: dict[str, str] = field(default_factory=dict)
    """For each standard column, the source's name for it."""
    class_names: dict[str, list[str]] = field(default_factory=dict)
    """For each column that held numbers of classes, their names."""
    may_be_numbers: list[str] = field(default_factory=list)
    """Columns that were read as text, and become numbers if that is all they hold."""

    @classmethod
    def of(cls, rows: Iterable[Mapping[str, Any]], source: str, unit: str = "row") -> "Table":
        """Number the rows from 1. Values keep their own types: an id of 7 does not become 7.0."""
        frame = pd.DataFrame(list(rows), dtype=object)
        return cls(frame.set_axis(range(1, len(frame) + 1)), source, unit)

    def with_rows(self, rows: Iterable[Mapping[str, Any]]) -> "Table":
        """These rows, with the notes that were taken while reading them."""
        return replace(self, frame=Table.of(rows, self.source).frame)

    def error(self, row: Hashable, cause: str) -> InputError:
        """An error that names the file and the row."""
        return InputError(f"{self.source}, {self.unit} {row}: {cause}")

    @property
    def is_standard(self) -> bool:
        """Whether it is a frame that this library made, perhaps saved and edited since."""
        return {"origin", "verification"} <= set(self.frame.columns)

    def naming(self, rows: Collection[Hashable]) -> str:
        """Such as `rows 3, 8`, or `12 rows (3, 8, 9, 11, 20, ...)`."""
        shown = ", ".join(map(str, islice(rows, _NAMED)))
        if len(rows) > _NAMED:
            return f"{len(rows):,} {self.unit}s ({shown}, ...)"
        return f"{self.unit}{'s' * (len(rows) > 1)} {shown}"

    def cells(self, name: str) -> list[Any]:
        """A column as plain values, with None where it or its cell is missing."""
        return values_of(self.frame[name]) if name in self.frame else [None] * len(self.frame)

    def fill(self, name: str, cells: "pd.Series[Any]") -> None:
        """Fill a column's gaps from these cells, which may cover only some rows."""
        if cells.notna().any():
            pairs = zip(self.cells(name), values_of(cells.reindex(self.frame.index)), strict=True)
            filled = [new if own is None else own for own, new in pairs]
            self.frame[name] = pd.Series(filled, self.frame.index, dtype=object)

    def set_aside(self, name: str, why: str = "it has another meaning") -> None:
        """Keep a column that has a standard name under another one."""
        kept = aside(name, self.frame.columns)
        self.frame = self.frame.rename(columns={name: kept})
        self.notes.append(f"kept {name!r} as {kept!r}, since {why}")

    def choose(self, keyword: str, wanted: str | None, offered: Iterable[str]) -> str | None:
        """The user's choice among filters or scorers, or else the first, which is then noted."""
        names = list(dict.fromkeys(offered))
        listed = ", ".join(map(repr, names)) or "none"
        if wanted is not None and wanted not in names:
            raise InputError(f"{self.source} has no {keyword} {wanted!r}. It has: {listed}.")
        if wanted is None and len(names) > 1:
            self.notes.append(f"used the first {keyword} of {listed}; {keyword}= picks another")
        return wanted or next(iter(names), None)


def unindexed(frame: pd.DataFrame) -> pd.DataFrame:
    """A frame numbered from 0, with a named index kept as a column."""
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    return (frame.reset_index(named) if named else frame).reset_index(drop=True)


def aside(name: str, taken: Container[str]) -> str:
    """A free name for a column that has to give up its own."""
    name = f"source_{name}"
    return aside(name, taken) if name in taken else name
