"""Tables as CSV, Excel or Parquet, in which text stays text."""

import csv
from pathlib import Path
from typing import Any

import pandas as pd

from probewidgets.core import frames
from probewidgets.core.paths import AnyPath, writing
from probewidgets.core.wording import xml_safe
from probewidgets.errors import InputError
from probewidgets.readers import continued
from probewidgets.readers.formulas import inert
from probewidgets.readers.table import unindexed
from probewidgets.readers.values import plain, text_of

MAX_EXCEL_CELL = 32_767
MAX_EXCEL_ROWS = 1_048_575
_MAY_CONTINUE = (*frames.TRANSCRIPT_COLUMNS, "context")


def export(source: Any, path: AnyPath) -> Path:
    """Write a study's, result's or frame's table to a `.csv`, `.xlsx` or `.parquet` file.

    A spreadsheet will not run a cell that starts with ``=``: in Excel files it is typed as text,
    and in CSV it gets an apostrophe in front, which `load` takes off again. Lists and dicts are
    written as JSON. In Excel, a conversation too long for one cell continues in further columns.

    Returns
    -------
    pathlib.Path
        The file written.
    """
    table = source.to_frame() if hasattr(source, "to_frame") else source
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"Cannot export a {type(source).__name__}. Pass a study, result or frame.")
    write = {".csv": _csv, ".xlsx": _excel, ".parquet": _parquet}.get(Path(path).suffix.lower())
    if write is None:
        raise InputError(f"Cannot write {path}. Its name must end in .csv, .xlsx or .parquet.")
    with writing(path) as file:
        write(_flat(table), file)
    return file


def _flat(table: pd.DataFrame) -> pd.DataFrame:
    """Columns of numbers, truth values, plain times or text, which all three formats can hold."""
    flat = unindexed(table)
    flat = flat.set_axis([text_of(name) for name in flat.columns], axis=1)
    for name in flat.columns[flat.columns.duplicated()]:
        raise InputError(f"Two columns are called {name!r}. Rename one, and export again.")
    lists = "reference" in flat and any(isinstance(cell, list) for cell in flat["reference"])
    if lists and "references" not in flat:
        # Under this name `load` reads a JSON list as accepted answers, and not as one answer.
        listed = flat["reference"].map(frames.references, na_action="ignore")
        flat = flat.assign(reference=listed).rename(columns={"reference": "references"})
    for name in flat.select_dtypes(exclude=["number", "bool", "datetime", frames.TEXT]).columns:
        cells = frames.values_of(flat[name])
        texts = [None if cell is None else text_of(plain(cell)) for cell in cells]
        flat[name] = pd.Series(texts, dtype=frames.TEXT)
    return flat


def _csv(table: pd.DataFrame, file: Path) -> None:
    # Excel needs the byte order mark to read UTF-8. All text is quoted, since where its separator
    # is a semicolon, it would start a new cell in the middle of `a;=1+1`.
    guarded = table.astype(object).map(inert).rename(columns=inert)
    guarded.to_csv(file, index=False, encoding="utf-8-sig", quoting=csv.QUOTE_NONNUMERIC)


def _parquet(table: pd.DataFrame, file: Path) -> None:
    table.to_parquet(file, index=False)


def _excel(table: pd.DataFrame, file: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import WriteOnlyCell

    texts = [name for name in table if table[name].dtype == frames.TEXT]
    for name in texts:
        if (table[name].str.len() > MAX_EXCEL_CELL).any() and name in _MAY_CONTINUE:
            table = continued.cut(table, name, MAX_EXCEL_CELL)
    too_long = any((table[name].str.len() > MAX_EXCEL_CELL).any() for name in texts)
    if too_long or len(table) > MAX_EXCEL_ROWS:
        raise InputError(
            f"Excel holds at most {MAX_EXCEL_ROWS:,} rows and {MAX_EXCEL_CELL:,} characters in a "
            "cell, and this table has more. Export it as .csv or .parquet."
        )

    def typed(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        cell = WriteOnlyCell(sheet, xml_safe(value))
        cell.data_type = "s"
        return cell

    with file.open("wb") as stream:
        book = Workbook(write_only=True)
        sheet = book.create_sheet("Results")
        columns = [[name, *frames.values_of(table[name])] for name in table.columns]
        for row in zip(*columns, strict=True):
            sheet.append(list(map(typed, row)))
        book.save(stream)
