"""Rows of cells as people lay them out: with a title, empty rows, and the header repeated."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeAlias

import pandas as pd

from probewidgets.core.frames import TEXT
from probewidgets.core.wording import counted
from probewidgets.readers import limits, roles
from probewidgets.readers.table import NotATable, Options, Table

Row: TypeAlias = tuple[int, Sequence[Any]]
"""A row's number in its file, and its cells."""

HEADER_ROWS = 30
"""How far down a header is looked for."""
_RULE = re.compile(r"[-–—=_: ]++|```")
"""A cell of a line that only lays a table out: a rule under the header, or Markdown's fence."""


def filled(rows: Iterable[Row]) -> Iterator[Row]:
    """Rows that hold something, trimmed, with None for an empty cell and none at the end."""
    for number, cells in rows:
        row = [(cell.strip() or None) if isinstance(cell, str) else cell for cell in cells]
        while row and row[-1] is None:
            row.pop()
        if row:
            yield number, row


def find_header(top: list[Row], options: Options) -> tuple[int, int]:
    """Which of the first rows is the header, and how many known names it has."""
    counts = [_known_names(cells, options) for _, cells in top[:HEADER_ROWS]]
    for at, count in enumerate(counts):
        # A title such as "Model, gpt-5" has one known name. So has a row of data now and then.
        if count > 1 or (count and _is_header_with_one_name(top[at][1], top[at + 1 :], options)):
            return at, count
    best = max(
        range(len(counts)), key=lambda at: (counts[at], counts[at] * len(top[at][1])), default=None
    )
    return (0, 0) if best is None else (best, counts[best])


def _is_header_with_one_name(cells: Sequence[Any], below: list[Row], options: Options) -> bool:
    """Whether a row is as wide as the table and names the question.

    Such a row is the header even if a row of data below reads "pass, correct". One of two cells
    may still be a title, such as "Prompt, v2", unless `columns=` names it.
    """
    names = [cell for cell in cells if isinstance(cell, str)]
    if len(names) < max((len(row) for _, row in below[:HEADER_ROWS]), default=0):
        return False
    if given := options.columns.get("question"):
        return len(names) > 1 and roles.folded(given) in map(roles.folded, names)
    return len(names) > 2 and any(roles.is_question(n) or roles.folded(n) == "text" for n in names)


def has_late_header(rows: list[Row], options: Options) -> bool:
    """Whether a header stands further down than `find_header` looks."""
    return any(_known_names(cells, options) > 1 for _, cells in rows[HEADER_ROWS:200])


def _known_names(cells: Sequence[Any], options: Options) -> int:
    # As a set, so that a row of data with "pass" in two cells has only one.
    names = {c for c in cells if isinstance(c, str) and len(c) < 200}
    return sum(roles.is_known(name, options.columns) for name in names)


def _is_rule(cells: Sequence[Any]) -> bool:
    return all(cell is None or _RULE.fullmatch(cell) for cell in cells)


def table_of(texts: Iterable[Row], table: Table, options: Options, *, ragged: bool) -> Table:
    """Fill an empty table. Only with `ragged` may a row reach past the header."""
    rows = list(filled(texts))
    if not rows:
        raise NotATable(f"{table.source} is empty. It needs a header and at least one question.")
    start, known = find_header(rows, options)
    if not known and has_late_header(rows, options):
        raise NotATable(
            f"{table.source} has more than {HEADER_ROWS - 1} lines above its header. Remove them."
        )
    header = rows[start][1]
    below = {number: cells for number, cells in rows[start + 1 :] if cells != header}
    body = {number: cells for number, cells in below.items() if not _is_rule(cells)}
    if start:
        table.notes.append(f"took {table.unit} {rows[start][0]} as the header")
    if repeated := len(rows) - start - 1 - len(below):
        table.notes.append(f"left out {counted(repeated, 'repeat')} of the header")
    if rules := [number for number in below if number not in body]:
        table.notes.append(f"left out {table.naming(rules)}: only dashes or a code fence")
    names = {at: name for at, name in enumerate(header) if name is not None}
    for number, cells in body.items():
        if len(cells) > len(header) and not ragged:
            raise table.error(
                number,
                f"it has {len(cells)} cells, but the header has {len(header)}. Put a cell that "
                "holds the separator in double quotes, or name the column.",
            )
        if len(cells) > len(header) or None in header:
            used = (at for at, cell in enumerate(cells) if cell is not None and at not in names)
            names |= {at: f"column {at + 1}" for at in used}
    limits.require_filled(table.source, len(names), [len(cells) for cells in body.values()])
    columns = {
        at: [cells[at] if at < len(cells) else None for cells in body.values()]
        for at in sorted(names)
    }
    frame = pd.DataFrame(columns, list(body), dtype=TEXT)
    table.frame = frame.set_axis([names[at] for at in columns], axis=1)
    return table
