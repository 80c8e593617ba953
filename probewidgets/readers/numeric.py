"""Numbers in a CSV or Excel table, whose cells are all read as text."""

import pandas as pd

from probewidgets.core.frames import TEXT
from probewidgets.readers import roles
from probewidgets.readers.table import Options, Table

_THOUSANDS = "[. \xa0\u202f]"
_GROUPED = rf"[1-9]\d{{0,2}}(?:{_THOUSANDS}\d{{3}})+"
_COMMA_DECIMAL = rf"[-+]?(?:{_GROUPED}|\d+),\d+"
_COMMA_EITHER_WAY = r"[-+]?[1-9]\d{0,2},\d{3}"
_POINT_DECIMAL = r"-?\d+\.(?:\d\d?|\d{4,})"
_NUMBER = r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?"
_ANY_NUMBER = rf"(?:{_NUMBER}|{_COMMA_DECIMAL}|[-+]?{_GROUPED})"
_ACCOUNTING_NEGATIVE = r"(?:\(\d[\d.,]*\)|\d[\d.,]*-)"


def prepare(table: Table, options: Options, separator: str | None = None) -> None:
    """Write the table's numbers in the usual way, and list the columns that `convert` may type."""
    _read_decimal_commas(table, separator)
    for name, column in table.frame.items():
        letter = roles.folded(name).removeprefix("option_").removeprefix("choice_")
        if roles.is_known(name, options.columns):
            _warn_of_accounting_negatives(table, column.dropna())
        elif letter not in tuple("abcdefghij"):
            table.may_be_numbers.append(str(name))


def convert(table: Table) -> None:
    """Make numbers of the user's other columns, where they hold nothing else.

    This waits until rows of totals are gone, and until no question is made from these cells.
    """
    for name in table.frame.columns.intersection(table.may_be_numbers):
        if _is_numeric((column := table.frame[name].astype(TEXT)).dropna()):
            table.frame[name] = pd.to_numeric(column)


def _read_decimal_commas(table: Table, separator: str | None) -> None:
    """Turn them into points where that is the likely reading, and warn where it is a possible one.

    `1,2` may be a list, and `1,250` a thousand. So it takes a comma that cannot part thousands, no
    decimal point anywhere, and either semicolons between cells or a column of nothing but numbers.
    """
    columns = [column for _, column in table.frame.items()]
    commas = [column.str.fullmatch(_COMMA_DECIMAL, na=False) for column in columns]
    found = pd.concat(column[comma] for column, comma in zip(columns, commas, strict=True))
    if found.empty:
        return
    unambiguous = found[~found.str.fullmatch(_COMMA_EITHER_WAY)]
    has_points = any(column.str.fullmatch(_POINT_DECIMAL, na=False).any() for column in columns)
    is_numbers = [column.dropna().str.fullmatch(_ANY_NUMBER).all() for column in columns]
    among_numbers = any(c.any() and only for c, only in zip(commas, is_numbers, strict=True))
    likely = not unambiguous.empty and not has_points and (among_numbers or separator == ";")
    row, example = next(iter((found if unambiguous.empty else unambiguous).items()))
    place = f"{example!r} in {table.unit} {row}"
    if likely and separator != ",":
        table.notes.append(f"read commas in numbers, such as {place}, as decimal points")
        for at, (name, column) in enumerate(list(table.frame.items())):
            # Where commas are decimal marks, 12.000 is twelve thousand.
            whole_column = bool(is_numbers[at]) and not roles.folded(name).endswith("id")
            local = column.str.fullmatch(rf"[-+]?{_GROUPED}", na=False) & whole_column
            usual = column.str.replace(_THOUSANDS, "", regex=True).str.replace(",", ".")
            table.frame.isetitem(at, column.mask(commas[at] | local, usual).array)
    elif likely or (separator != "," and not (has_points and unambiguous.empty)):
        table.hazards.append(f"{place} was left as it is; for a decimal comma, write a point")


def _warn_of_accounting_negatives(table: Table, cells: "pd.Series[str]") -> None:
    """Among plain numbers, `(120)` or `120-` is likely to be negative, but is graded as text."""
    marked = cells.str.fullmatch(_ACCOUNTING_NEGATIVE)
    if marked.any() and not marked.all() and cells[~marked].str.fullmatch(_ANY_NUMBER).all():
        row, example = next(iter(cells[marked].items()))
        table.hazards.append(
            f"{example!r} in {table.unit} {row} was left as it is; if it is negative, write a "
            "minus sign before it"
        )


def _is_numeric(cells: "pd.Series[str]") -> bool:
    """Not for version numbers: where the places differ, the 0 of 3.10 means something."""
    if not cells.str.fullmatch(_NUMBER).all():
        return False
    places = cells.str.replace(r"^[^.]*", "", regex=True)
    return places.str.len().nunique() <= 1 or not places.str.fullmatch(r"\.\d+0").any()
