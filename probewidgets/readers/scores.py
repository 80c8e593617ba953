"""Scores as people and tools write them."""

import math
import re
import unicodedata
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
_NUMBER = re.compile(r"\s*[-+]?[.,]?\d")
_FORMULA_ERRORS = ("#", "Err:")


def score_of(cell: object) -> float | None:
    """A score from 0 to 1, NaN for a missing one, or None if the cell is no score."""
    text = "".join(unicodedata.normalize("NFKC", str(cell)).split()).lower().replace(",", ".")
    if text in _WORDS:
        return _WORDS[text]
    top, slash, bottom = text.replace("%", "/100").partition("/")
    with suppress(ValueError, ZeroDivisionError):
        if 0 <= (score := float(top) / (float(bottom) if slash else 1)) <= 1:
            return score
    return None


def holds_scores(column: "pd.Series[Any]") -> bool:
    """Whether most of a column reads as scores, so that the rest are mistakes to report."""
    cells = [c for c in column.dropna().head(1000) if not str(c).startswith(_FORMULA_ERRORS)]
    return 2 * sum(score_of(cell) is not None for cell in cells) > len(cells)


def _mostly_scores(texts: "pd.Series[str]", strays: list[str]) -> bool:
    """Whether scores outnumber stray words, not counting the errors of a broken formula."""
    words = texts.isin([text for text in strays if not text.startswith(_FORMULA_ERRORS)])
    return bool(words.sum() <= (texts.notna() & ~texts.isin(strays)).sum())


def read_scores(table: Table, name: str) -> "pd.Series[float]":
    """A column as scores. A stray word, such as `#DIV/0!`, leaves its row unscored.

    A number out of range is an error, since it shows that the whole column has another scale.
    """
    column = table.frame[name]
    if pd.api.types.is_numeric_dtype(column) and column.dropna().astype(float).between(0, 1).all():
        return column.astype(float)
    texts = column.astype(TEXT)
    values = {text: score_of(text) for text in texts.dropna().unique()}
    strays = [text for text, score in values.items() if score is None]
    if strays and not any(_NUMBER.match(text) for text in strays) and _mostly_scores(texts, strays):
        rows = texts.index[texts.isin(strays)]
        table.hazards.append(
            f"left {table.naming(rows)} unscored: {strays[0][:40]!r} in {name!r} is not a score"
        )
        strays = []
    for text in strays:
        raise table.error(
            texts.index[texts == text][0],
            f"{text[:40]!r} in column {name!r} is not a score. Scores run from 0 to 1, or read "
            "true/false, pass/fail, 80% or 4/5. Rescale it, or pass columns={'score': None}.",
        )
    return texts.map(values).astype(float)
