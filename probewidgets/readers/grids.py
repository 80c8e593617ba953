"""CSV and Excel as people save them: any separator, a title, empty rows, decimal commas."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from probewidgets.errors import InputError
from probewidgets.readers import limits, roles
from probewidgets.readers.table import NotATable, Options, Table
from probewidgets.readers.values import text_of

Row: TypeAlias = tuple[int, list[Any]]

HEADER_ROWS = 30
"""How far down a header is looked for."""
_SEPARATORS = (",", ";", "\t", "|")
_COMMA_DECIMAL = r"[-+]?(?:\d{1,3}(?:[. \xa0\u202f]\d{3})+|\d+),\d+"
_COMMA_EITHER_WAY = r"[-+]?[1-9]\d{0,2},\d{3}"
_NUMBER = r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?"


def read_csv(text: str, source: str, options: Options) -> Table:
    """The separator is the one under which the header names the most known columns."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_FIELD_CHARACTERS))

    def fit(separator: str) -> tuple[int, int, int]:
        top = list(islice(_csv_rows(text[:200_000], separator, source, strict=False), 200))
        at, known = _header(top, options)
        width = len(top[at][1]) if top else 0
        return known, -sum(len(cells) > width for _, cells in top[at:]), width

    separator = max(_SEPARATORS, key=fit)
    table = _table(_csv_rows(text, separator, source, strict=True), source, "line", options)
    # An apostrophe is how a CSV keeps a spreadsheet from running a cell.
    table.frame = table.frame.astype("str").replace(r"^'\s*('*[=+\-@])", r"\1", regex=True)
    _numbers(table, options, comma_decimals=separator != ",")
    return table


def read_excel(path: Path, options: Options) -> Table:
    """The one sheet that has a table of questions, or the one that `sheet=` names."""
    import openpyxl

    with path.open("rb") as file:  # Given a path, openpyxl goes by its ending.
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        sheets = {sheet.title: sheet for sheet in book.worksheets}
        for sheet in sheets.values():
            sheet.reset_dimensions()  # Some programs write a wrong size, which would cut rows off.

        def rows(name: str) -> Iterator[Row]:
            return _filled(enumerate(sheets[name].iter_rows(values_only=True), 1))

        names = list(sheets)
        if options.sheet is None:
            known = [n for n in names if _header(list(islice(rows(n), HEADER_ROWS)), options)[1]]
            fitting = known or names[:1]
        else:
            fitting = [name for at, name in enumerate(names) if options.sheet in (at, name)]
        if len(fitting) != 1:
            listed = ", ".join(map(repr, fitting or names))
            raise InputError(f"{path.name}: pass one of its sheets as sheet=. It has: {listed}.")
        source = f"{path.name}, sheet {fitting[0]!r}" if len(names) > 1 else path.name
        table = _table(rows(fitting[0]), source, "row", options)
    table.frame = table.frame.map(text_of, na_action="ignore")
    _numbers(table, options, comma_decimals=True)
    return table


def _csv_rows(text: str, separator: str, source: str, *, strict: bool) -> Iterator[Row]:
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict
    )
    line = 1
    try:
        for cells in reader:
            yield from _filled([(line, cells)])
            line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise InputError(
                f"{source}, line {line}: a cell is longer than {limits.MAX_FIELD_CHARACTERS:,} "
                'characters. Shorten it, or close the " that it starts with.'
            ) from error
        raise InputError(
            f'{source}, line {line}: {error}. A cell that starts with " must end with one, and '
            'write each " inside it twice.'
        ) from error


def _filled(rows: Iterable[tuple[int, Iterable[Any]]]) -> Iterator[Row]:
    """Rows that hold something, trimmed, with None for an empty cell and none at the end."""
    for number, cells in rows:
        row = [(cell.strip() or None) if isinstance(cell, str) else cell for cell in cells]
        while row and row[-1] is None:
            row.pop()
        if row:
            yield number, row


def _header(top: list[Row], options: Options) -> tuple[int, int]:
    """Which of the first rows is the header, and how many known names it has."""
    counts = [
        sum(
            isinstance(c, str) and len(c) < 200 and roles.is_known(c, options.columns)
            for c in set(cells)  # Two cells that say "pass" are data.
        )
        for _, cells in top[:HEADER_ROWS]
    ]
    # A title such as "Model, gpt-5" has one known name. So has a row of data now and then.
    first = next((at for at, count in enumerate(counts) if count > 1), None)
    if first is None and counts:
        first = max(range(len(counts)), key=lambda at: (counts[at], counts[at] * len(top[at][1])))
    return (0, 0) if first is None else (first, counts[first])


def _table(filled: Iterable[Row], source: str, unit: str, options: Options) -> Table:
    rows = list(filled)
    if not rows:
        raise NotATable(f"{source} is empty. It needs a header and at least one question.")
    at, _ = _header(rows, options)
    header = rows[at][1]
    body = [(number, cells) for number, cells in rows[at + 1 :] if cells != header]
    table = Table(pd.DataFrame(), source, unit)
    if at:
        table.notes.append(f"took {unit} {rows[at][0]} as the header")
    if repeated := len(rows) - at - 1 - len(body):
        table.notes.append(f"left out {repeated} repeat(s) of the header")
    for number, cells in body:
        if len(cells) > len(header):
            raise table.error(
                number,
                f"it has {len(cells)} cells, but the header has {len(header)}. Put a cell that "
                "holds the separator in double quotes, or name the column.",
            )
    limits.require_filled(source, len(header), [len(cells) for _, cells in body])
    padded = [cells + [None] * (len(header) - len(cells)) for _, cells in body]
    frame = pd.DataFrame(padded, [number for number, _ in body], range(len(header)), dtype=object)
    kept = [at for at, name in enumerate(header) if name is not None or frame[at].notna().any()]
    names = [f"column {at + 1}" if header[at] is None else text_of(header[at]) for at in kept]
    table.frame = frame[kept].set_axis(names, axis=1)
    return table


def _numbers(table: Table, options: Options, *, comma_decimals: bool) -> None:
    """Undo decimal commas, and make numbers of other columns that hold nothing else."""
    frame = table.frame.astype("str")
    columns = [frame.iloc[:, at] for at in range(frame.shape[1])]
    if comma_decimals:
        commas = [column.str.fullmatch(_COMMA_DECIMAL) for column in columns]
        either = [column.str.fullmatch(_COMMA_EITHER_WAY) for column in columns]
        points = any(column.str.fullmatch(r"-?\d+\.(?:\d\d?|\d{4,})").any() for column in columns)
        if not points and any((a & ~b).any() for a, b in zip(commas, either, strict=True)):
            table.notes.append("read commas in numbers as decimal points")
            columns = [
                column.mask(
                    comma, column[comma].map(lambda n: re.sub(r"[.\s]", "", n).replace(",", "."))
                )
                for column, comma in zip(columns, commas, strict=True)
            ]
        elif not points and (
            doubtful := [c[e] for c, e in zip(columns, either, strict=True) if e.any()]
        ):
            table.hazards.append(
                f"{doubtful[0].iloc[0]!r} in {table.unit} {doubtful[0].index[0]} was left as it "
                "is, with a comma for thousands; if it is a decimal comma, write a point"
            )
    table.frame = pd.concat(
        [
            pd.to_numeric(column)
            if not roles.is_known(column.name, options.columns)
            and roles.folded(column.name) not in ("a", "b", "c", "d", "e")
            and _is_numeric(column.dropna())
            else column
            for column in columns
        ],
        axis=1,
    )


def _is_numeric(cells: "pd.Series[str]") -> bool:
    """Not for version numbers: where the places differ, the 0 of 3.10 means something."""
    if not cells.str.fullmatch(_NUMBER).all():
        return False
    places = cells.str.replace(r"^[^.]*", "", regex=True)
    return places.str.len().nunique() <= 1 or not places.str.fullmatch(r"\.\d+0").any()
