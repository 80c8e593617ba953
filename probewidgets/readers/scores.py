"""Scores as people and tools write them."""

import math
from contextlib import suppress
from typing import Any

import pandas as pd

from probewidgets.core.frames import TEXT
from probewidgets.readers.table import Table

_WORDS = {
    **dict.fromkeys(["true", "t", "yes", "y", "pass", "passed", "correct", "right", "win"], 1.0),
    **dict.fromkeys(["wahr", "vrai", "verdadero", "ok", "success", "✓", "✔"], 1.0),
    **dict.fromkeys(["false", "f", "no", "n", "fail", "failed", "incorrect", "wrong", "loss"], 0.0),
    **dict.fromkeys(["falsch", "faux", "falso", "failure", "✗", "✘"], 0.0),
    **dict.fromkeys(["partial", "tie", "draw"], 0.5),
    **dict.fromkeys(["", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—"], math.nan),
}


def score_of(cell: object) -> float | None:
    """A score from 0 to 1, NaN for a missing one, or None if the cell is no score."""
    text = "".join(str(cell).split()).lower().replace(",", ".")
    if text in _WORDS:
        return _WORDS[text]
    top, slash, bottom = text.replace("%", "/100").partition("/")
    with suppress(ValueError, ZeroDivisionError):
        if 0 <= (score := float(top) / (float(bottom) if slash else 1)) <= 1:
            return score
    return None


def holds_scores(column: "pd.Series[Any]") -> bool:
    """Whether most of a column reads as scores, so that the rest are mistakes to report."""
    cells = column.dropna().head(1000)
    return 2 * sum(score_of(cell) is not None for cell in cells) > len(cells)


def read_scores(table: Table, name: str) -> "pd.Series[float]":
    """A column as scores, or an error that names its first cell that is none."""
    column = table.frame[name]
    if pd.api.types.is_numeric_dtype(column) and column.dropna().astype(float).between(0, 1).all():
        return column.astype(float)
    texts = column.astype(TEXT)
    values = {text: score_of(text) for text in texts.dropna().unique()}
    for text in (text for text, score in values.items() if score is None):
        raise table.error(
            texts.index[texts == text][0],
            f"{text[:40]!r} in column {name!r} is not a score. Scores run from 0 to 1, or read "
            "true/false, pass/fail, 80% or 4/5. Rescale it, or pass columns={'score': None}.",
        )
    return texts.map(values).astype(float)
