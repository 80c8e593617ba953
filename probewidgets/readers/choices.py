"""Multiple choice: the options go into the question, and a numbered reference becomes a letter."""

import re
from collections.abc import Sequence
from string import ascii_uppercase as LETTERS
from typing import Any

import pandas as pd

from probewidgets.core.frames import values_of
from probewidgets.readers.roles import folded
from probewidgets.readers.table import Table
from probewidgets.readers.values import spelled, text_of

_POSITION = re.compile(r"([0-9]{1,2})(?:\.0+)?")
"""An option's number. pandas writes 2 as 2.0 in a column that has a gap."""


def gather(table: Table, *, lettered: bool) -> None:
    """Give `choices` as lists of texts: from one column, or if `lettered` from A, B and so on."""
    frame = table.frame
    if "choices" in frame:
        cells = zip(frame.index, values_of(frame["choices"]), strict=True)
        options = [_options(table, row, cell) for row, cell in cells]
    elif lettered and len(names := _lettered(frame)) > 1:
        rows = zip(*(values_of(frame[name]) for name in names), strict=True)
        options = [_through_last(row) for row in rows]
        table.notes.append(
            f"took choices from {', '.join(map(repr, names))}; columns= changes that"
        )
        frame = table.frame = frame.drop(columns=names)
    else:
        if lettered:
            _warn_of_small_letters(table)
        return
    frame["choices"] = pd.Series(options, frame.index, dtype=object)
    if "reference" in frame:
        frame["reference"] = pd.Series(_references(table, options), frame.index, dtype=object)
    if "question" in frame:
        frame["question"] = list(map(_with_options, values_of(frame["question"]), options))


def _with_options(question: str | None, options: Sequence[str] | None) -> str | None:
    """The question as it is put to a model: with its options, unless it already lists them."""
    if not question or not options or lists_options(question, options):
        return question
    lettered = zip(LETTERS, options, strict=False)
    return "\n".join([question.rstrip(), *(f"{letter}. {text}" for letter, text in lettered)])


def lists_options(question: str, options: Sequence[str]) -> bool:
    """Whether each option stands in the question, after its letter."""
    lettered, marks = zip(LETTERS, options, strict=False), (". ", ") ", ": ")
    return all(any(f"{a}{mark}{text}" in question for mark in marks) for a, text in lettered)


def _lettered(frame: pd.DataFrame) -> list[str]:
    """Columns named for the first letters. Bare `a` and `b` are more often a task's numbers."""
    names = []
    for letter in LETTERS:
        spellings = {f"{word}_{letter.lower()}" for word in ("option", "choice")}
        found = [name for name in frame.columns if name == letter or folded(name) in spellings]
        if not found:
            break
        names.append(found[0])
    return names


def _warn_of_small_letters(table: Table) -> None:
    """Columns `a`, `b` and so on may be options after all, if every reference names one."""
    small = set(table.frame.columns) & set(LETTERS.lower())
    if {"a", "b"} <= small:
        given = {text_of(cell).lower() for cell in table.cells("reference") if cell is not None}
        if given and given <= small:
            table.hazards.append(
                "the columns 'a', 'b' and so on are not put to the model; if they are options, "
                "name them in capitals, and if not, pass columns={'choices': None}"
            )


def _through_last(cells: Sequence[Any]) -> list[str] | None:
    """Options up to the last one given. A gap keeps its letter, so that the reference holds."""
    last = max((at for at, cell in enumerate(cells) if cell is not None), default=-1)
    return ["" if cell is None else text_of(cell) for cell in cells[: last + 1]] or None


def _options(table: Table, row: int, cell: Any) -> list[str] | None:
    value = spelled(cell)
    if isinstance(value, dict):
        value = value["text"] if isinstance(value.get("text"), list) else list(value.values())
    if isinstance(value, str):
        value = next((value.split(mark) for mark in ("\n", "|", ";") if mark in value), value)
    if value is not None and not (isinstance(value, list) and len(value) <= len(LETTERS)):
        raise table.error(
            row,
            f"{text_of(cell)[:40]!r} is not a list of up to 26 choices. Write a JSON list, "
            "separate them with |, or pass columns={'choices': None}.",
        )
    return [text_of(option).strip() for option in value] if value else None


def _references(table: Table, options: Sequence[list[str] | None]) -> list[Any]:
    """The references, as letters if each is the number of one of its options."""
    references = values_of(table.frame["reference"])
    pairs = [
        (r, listed)
        for r, listed in zip(references, options, strict=True)
        if listed and r is not None
    ]
    numbered = [(n, listed) for r, listed in pairs if (n := _position(r)) is not None]
    if not pairs or len(numbered) < len(pairs) or any(n > len(o) for n, o in numbered):
        return references
    if all(isinstance(r, str) and _position(r) in map(_position, listed) for r, listed in pairs):
        return references  # The options are numbers themselves, and each reference is one of them.
    from_zero, from_one = any(n == 0 for n, _ in numbered), any(n == len(o) for n, o in numbered)
    if from_zero and from_one:
        return references
    said = f"read each reference as its option's number, counting from {int(from_one)}"
    if from_zero or from_one:
        table.notes.append(said)
    else:
        table.hazards.append(f"{said}; if they count from 1, give letters instead")
    return [
        LETTERS[n - from_one] if listed and (n := _position(r)) is not None else r
        for r, listed in zip(references, options, strict=True)
    ]


def _position(cell: Any) -> int | None:
    match = _POSITION.fullmatch(text_of(cell))
    return int(match[1]) if match else None
