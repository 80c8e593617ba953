"""Excel workbooks."""

import zipfile
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from probewidgets.core.wording import listing
from probewidgets.errors import InputError
from probewidgets.readers import continued, grids, limits, numeric
from probewidgets.readers.table import Options, Table
from probewidgets.readers.values import text_of


def read(path: Path, options: Options) -> Table:
    """The one sheet that has a table of questions, or the one that `sheet=` names."""
    import openpyxl

    with path.open("rb") as file:  # Given a path, openpyxl goes by its ending.
        sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
        if options.sheet is None:
            fitting = [s for s in sheets if _has_header(s, path.name, options)] or sheets[:1]
        else:
            fitting = [s for at, s in enumerate(sheets) if options.sheet in (at, s.title)]
        if len(fitting) != 1:
            titles = listing("It has:", (sheet.title for sheet in fitting or sheets))
            raise InputError(f"{path.name}: pass one of its sheets as sheet=. {titles}.")
        source = f"{path.name}, sheet {fitting[0].title!r}" if len(sheets) > 1 else path.name
        rows = list(_rows(fitting[0], source))  # All are checked before any text is copied.
    texts = ((number, [cell if cell is None else _text(cell) for cell in r]) for number, r in rows)
    table = grids.table_of(texts, Table.of([], source), options, ragged=True)
    if _has_formulas(path):
        _note_unsaved_formulas(table, path, fitting[0].title, dict(rows))
    table.frame = continued.joined(table.frame)
    numeric.prepare(table, options)
    return table


def _has_header(sheet: Any, source: str, options: Options) -> bool:
    top = islice(_rows(sheet, source), grids.HEADER_ROWS)
    return grids.find_header(list(grids.filled(top)), options)[1] > 0


def _rows(sheet: Any, source: str) -> Iterator[grids.Row]:
    """The rows that hold something.

    Empty cells and text are counted against limits, because a small file can stand for a huge
    sheet: it does not store its gaps, and it stores a repeated text once.
    """
    sheet.reset_dimensions()  # Some programs write a wrong size, which would cut rows off.
    empty = text = 0
    for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
        limits.require_size(source, "the number of rows", number, limits.MAX_SHEET_ROWS)
        if not row:
            continue
        empty += (gaps := row.count(None))
        text += limits.characters(list(filter(None, row)))
        limits.require_size(source, "the number of empty cells", empty, limits.MAX_EMPTY_CELLS)
        limits.require_size(source, "its text", text, limits.MAX_UNPACKED_BYTES)
        if gaps < len(row):
            yield number, row


def _has_formulas(path: Path) -> bool:
    """A quick look, which spares most workbooks a second reading."""
    with zipfile.ZipFile(path) as archive:
        sheets = (name for name in archive.namelist() if name.startswith("xl/worksheets/"))
        return any(b"</f>" in archive.read(name) for name in sheets)


def _note_unsaved_formulas(
    table: Table, path: Path, title: str, values: Mapping[int, Sequence[Any]]
) -> None:
    """pandas, for one, writes any text that starts with = as a formula, and saves no value."""
    import openpyxl

    with path.open("rb") as file:
        for number, row in _rows(openpyxl.load_workbook(file, read_only=True)[title], table.source):
            for formula, value in zip_longest(row, values.get(number, ())):
                if formula is not None and value is None:
                    table.hazards.append(
                        f"formulas with no saved value, such as {formula!r:.40} in row {number}, "
                        "were read as empty; save the file in Excel, or write it as CSV"
                    )
                    return


def _text(cell: object) -> str:
    return text_of(cell).replace("_x000D_", "")  # How Excel spells a carriage return.
