"""Checks and reshapes the tables of scores and questions that users pass."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from probewidgets.core.frames import TEXT
from probewidgets.errors import InputError

MOST_CASES = 1_000_000
MOST_MODELS = 2_000
_PREFIX = "score:"
_UNNAMED = "earlier model"


def score_table(table: object, name: str) -> pd.DataFrame:
    """Cases by models as float32, from a wide or long table. Models with no score are dropped."""
    wide = _wide(table, name)
    if len(wide) > MOST_CASES or wide.shape[1] > MOST_MODELS:
        raise InputError(
            f"{name}= has {len(wide):,} cases and {wide.shape[1]:,} models. The limits are "
            f"{MOST_CASES:,} and {MOST_MODELS:,}: pass a random sample of them."
        )
    _require_unique(wide.columns, f"{name}= has the model")
    scores = np.empty(wide.shape, dtype=np.float32)
    for place, (_, column) in enumerate(wide.items()):
        scores[:, place] = _scores_in(column, name)
    frame = pd.DataFrame(scores, wide.index, [str(model) for model in wide.columns], copy=False)
    return frame.loc[:, frame.notna().any()]


def history_table(table: object) -> pd.DataFrame:
    """`score_table`, for a history: no case may occur twice."""
    history = score_table(table, "history")
    _require_unique(history.index, "history= has the case")
    return history


def texts_in(table: object, ids: "pd.Index[Any]") -> "pd.Series[str] | None":
    """The `question` column of a table, in the order of the rows of its `score_table`."""
    if not isinstance(table, pd.DataFrame) or "question" not in table:
        return None
    if _is_long(table):
        return table.groupby("id")["question"].first().reindex(ids).astype(TEXT)
    return table["question"].set_axis(ids).astype(TEXT)


def question_table(questions: object) -> "pd.Series[Any]":
    """Texts by id. They are missing where only ids were given."""
    if isinstance(questions, pd.Series | Mapping):
        texts = pd.Series(questions)
        if bad := [text for text in texts.dropna() if not isinstance(text, str)]:
            raise InputError(
                f"questions= has {bad[0]!r:.60}, which is no text. Pass a Series from id to "
                "question, or a list of ids."
            )
    elif isinstance(questions, Iterable) and not isinstance(questions, str | bytes | pd.DataFrame):
        texts = pd.Series(None, pd.Index(list(questions), dtype=object), dtype=object)
    else:
        raise InputError(
            f"questions= is a {type(questions).__name__}. Pass a Series from id to question, such "
            "as frame.set_index('id')['question'], or a list of ids."
        )
    if len(texts) > MOST_CASES:
        raise InputError(
            f"questions= has {len(texts):,} cases. The limit is {MOST_CASES:,}: pass a sample."
        )
    _require_unique(texts.index, "questions= has the case")
    return texts


def _scores_in(column: "pd.Series[Any]", name: str) -> "pd.Series[float]":
    numbers = pd.to_numeric(column, errors="coerce").astype(float)
    if (bad := column.notna() & ~numbers.between(0, 1)).any():
        raise InputError(
            f"{name}= has {column[bad].tolist()[0]!r:.60} for case {column.index[bad][0]} in "
            f"column {column.name!r}. Each column must be a model, with scores from 0 to 1 or "
            "missing. Drop the other columns, or rescale the scores."
        )
    return numbers


def _is_long(table: pd.DataFrame) -> bool:
    return {"id", "model", "score"} <= set(table.columns)


def _wide(table: object, name: str) -> pd.DataFrame:
    if isinstance(table, pd.Series):
        return table.to_frame(table.name or _UNNAMED)
    if not isinstance(table, pd.DataFrame):
        raise InputError(
            f"{name}= is a {type(table).__name__}. Pass a pandas frame with a row per case and a "
            "column per model, or what pw.load gives."
        )
    if _is_long(table):
        scores = _scores_in(table["score"].set_axis(table["id"]), name).to_numpy()
        named = table.assign(score=scores, model=table["model"].astype(TEXT).fillna(_UNNAMED))
        means = named.groupby(["id", "model"], sort=False)["score"].mean()
        return means.unstack().reindex(table["id"].unique())
    wide = table.set_index("id") if "id" in table else table
    if marked := [column for column in wide if str(column).startswith(_PREFIX)]:
        return wide[marked].rename(columns=lambda column: column.removeprefix(_PREFIX))
    return wide.drop(columns="question", errors="ignore")


def _require_unique(labels: "pd.Index[Any]", what: str) -> None:
    if labels.has_duplicates:
        raise InputError(
            f"{what} {labels[labels.duplicated()].tolist()[0]!r} more than once. Give each its "
            "own name, or average the repeats."
        )
