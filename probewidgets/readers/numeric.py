"""Numbers in a table whose cells are all text."""

import pandas as pd

from probewidgets.readers import roles
from probewidgets.readers.table import Options, Table

_THOUSANDS = "[. \xa0\u202f]"
_COMMA_DECIMAL = rf"[-+]?(?:\d{{1,3}}(?:{_THOUSANDS}\d{{3}})+|\d+),\d+"
_COMMA_EITHER_WAY = r"[-+]?[1-9]\d{0,2},\d{3}"
_POINT_DECIMAL = r"-?\d+\.(?:\d\d?|\d{4,})"
_NUMBER = r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?"


def read_decimal_commas(table: Table, separator: str | None = None) -> None:
    """Turn them into points where that is the likely reading, and warn where it is a possible one.

    `1,2` may be a list, and `1,250` a thousand. So it takes a comma that cannot part thousands, no
    decimal point anywhere, and either semicolons between cells or a column of nothing but numbers.
    """
    columns = [column for _, column in table.frame.items()]
    pairs = [(column, column.str.fullmatch(_COMMA_DECIMAL, na=False)) for column in columns]
    found = pd.concat(column[comma] for column, comma in pairs)
    if found.empty:
        return
    sure = found[~found.str.fullmatch(_COMMA_EITHER_WAY)]
    points = any(column.str.fullmatch(_POINT_DECIMAL, na=False).any() for column in columns)
    all_numbers = any(
        comma.any() and column[~comma].dropna().str.fullmatch(_NUMBER).all()
        for column, comma in pairs
    )
    likely = not sure.empty and not points and (all_numbers or separator == ";")
    row, example = next(iter((found if sure.empty else sure).items()))
    place = f"{example!r} in {table.unit} {row}"
    if likely and separator != ",":
        table.notes.append(f"read commas in numbers, such as {place}, as decimal points")
        for at, (column, comma) in enumerate(pairs):
            mended = column.str.replace(_THOUSANDS, "", regex=True).str.replace(",", ".")
            table.frame.isetitem(at, column.mask(comma, mended).array)
    elif likely or (separator != "," and not (points and sure.empty)):
        table.hazards.append(f"{place} was left as it is; for a decimal comma, write a point")


def read_numbers(table: Table, options: Options) -> None:
    """Make numbers of the user's other columns, where they hold nothing else."""
    for at, (name, column) in enumerate(list(table.frame.items())):
        an_option = roles.folded(name).removeprefix("option_").removeprefix("choice_")
        kept = roles.is_known(name, options.columns) or an_option in tuple("abcdefghij")
        kept |= str(name).startswith("[")  # The outputs in promptfoo's table.
        if not kept and _is_numeric(column.dropna()):
            table.frame.isetitem(at, pd.to_numeric(column).array)


def _is_numeric(cells: "pd.Series[str]") -> bool:
    """Not for version numbers: where the places differ, the 0 of 3.10 means something."""
    if not cells.str.fullmatch(_NUMBER).all():
        return False
    places = cells.str.replace(r"^[^.]*", "", regex=True)
    return places.str.len().nunique() <= 1 or not places.str.fullmatch(r"\.\d+0").any()
