"""Tables as CSV, Excel or Parquet, in which text stays text."""

import json
import os
import re
from pathlib import Path
from typing import Any

import pandas as pd

from probewidgets import frames
from probewidgets.errors import InputError
from probewidgets.readers.table import unindexed

MAX_EXCEL_CELL = 32_767
MAX_EXCEL_ROWS = 1_048_575
_RUNS = re.compile(r"\s*'*[=+\-@]")
_NUMBER = re.compile(r"[-+]?\d+(?:\.\d+)?")


def export(source: Any, path: str | os.PathLike[str]) -> Path:
    """Write a study's, result's or frame's table to a `.csv`, `.xlsx` or `.parquet` file.

    A spreadsheet will not run a cell that starts with ``=``: in Excel files it is typed as text,
    and in CSV it gets an apostrophe in front, which `load` takes off again. Lists and dicts are
    written as JSON.

    Returns
    -------
    pathlib.Path
        The file written.
    """
    file = Path(path).expanduser()
    table = source.to_frame() if hasattr(source, "to_frame") else source
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"Cannot export a {type(source).__name__}. Pass a study, result or frame.")
    write = {".csv": _csv, ".xlsx": _excel, ".parquet": _parquet}.get(file.suffix.lower())
    if write is None:
        raise InputError(f"Cannot write {file.name}. Its name must end in .csv, .xlsx or .parquet.")
    file.parent.mkdir(parents=True, exist_ok=True)
    write(_flat(table), file)
    return file


def _flat(table: pd.DataFrame) -> pd.DataFrame:
    flat = unindexed(table).rename(columns=str)
    if "reference" in flat and any(isinstance(cell, list) for cell in flat["reference"]):
        # Under this name `load` reads a JSON list as accepted answers, and not as one answer.
        listed = flat["reference"].map(frames.references, na_action="ignore")
        flat = flat.assign(reference=listed).rename(columns={"reference": "references"})
    for name in flat.columns[flat.dtypes == "object"]:
        flat[name] = flat[name].map(_text, na_action="ignore").astype("str")
    return flat


def _text(cell: object) -> str:
    nested = isinstance(cell, list | tuple | dict)
    return json.dumps(cell, ensure_ascii=False, default=str) if nested else str(cell)


def _inert(cell: Any) -> Any:
    runs = isinstance(cell, str) and _RUNS.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if runs else cell


def _csv(table: pd.DataFrame, file: Path) -> None:
    # Without the byte order mark, Excel does not read UTF-8.
    table.map(_inert).rename(columns=_inert).to_csv(file, index=False, encoding="utf-8-sig")


def _parquet(table: pd.DataFrame, file: Path) -> None:
    table.to_parquet(file, index=False)


def _excel(table: pd.DataFrame, file: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    texts = table.loc[:, table.dtypes == "str"]
    if len(table) > MAX_EXCEL_ROWS or any(texts[n].str.len().max() > MAX_EXCEL_CELL for n in texts):
        raise InputError(
            f"Excel holds at most {MAX_EXCEL_ROWS:,} rows and {MAX_EXCEL_CELL:,} characters in a "
            "cell, and this table has more. Export it as .csv or .parquet."
        )
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Results")

    def typed(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", value))
        cell.data_type = "s"
        return cell

    columns = [[name, *frames.values_of(table[name])] for name in table.columns]
    for row in zip(*columns, strict=True):
        sheet.append(list(map(typed, row)))
    book.save(file)
