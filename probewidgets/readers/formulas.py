"""The apostrophe that keeps a spreadsheet from running a CSV's cell: put on, and taken off."""

import re

_FORMULA = re.compile(r"\s*+'*+[=+\-@]")
_NUMBER = re.compile(r"[-+]?\d++(?:\.\d++)?")
_QUOTATION = re.compile(r"'\S[^']*+'(?!\w)")
"""Such as `'+' means what?`, whose first apostrophe is part of the text."""


def inert(cell: object) -> object:
    """A cell to write, with an apostrophe in front if a spreadsheet would run it."""
    if not isinstance(cell, str) or not _FORMULA.match(cell) or _NUMBER.fullmatch(cell):
        return cell
    return f"' {cell}" if _QUOTATION.match(f"'{cell}") else f"'{cell}"


def restored(cell: str) -> str:
    """The inverse of `inert`, less any space at the start."""
    guarded = cell.startswith("'") and _FORMULA.match(cell, 1) and not _QUOTATION.match(cell)
    return cell[1:].lstrip() if guarded else cell
