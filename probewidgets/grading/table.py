"""Grading a table."""

from typing import Any

import pandas as pd

from probewidgets.core.frames import METRIC, TEXT, case_of, reply_of, rows_of
from probewidgets.core.parsing.labels import distinct
from probewidgets.core.ports import Helper
from probewidgets.core.records import PASS_MARK, Case, Reply, Verdict
from probewidgets.core.structured.calls import is_run
from probewidgets.errors import InputError
from probewidgets.grading.column import Column, spread
from probewidgets.grading.functions import SOURCE
from probewidgets.grading.graders import resolve
from probewidgets.grading.rules import is_stock_reason

_VERDICT_COLUMNS: dict[str, Any] = {
    "score": "float64",
    "status": TEXT,
    "extracted": TEXT,
    "feedback": TEXT,
    "graded_by": TEXT,
}
_OWN_NOTES = (
    *("The tests ", "The sandbox ", "The case has no `tests`", "The grader raised "),
    *("The judge gave no ", "The response is over the limit"),
)
"""How the feedback of the other graders starts."""


def grade(frame: pd.DataFrame, grader: object = None) -> pd.DataFrame:
    """Grade recorded responses.

    Parameters
    ----------
    frame : DataFrame
        Has a `response` column, and usually `question` and `reference`. `load` gives such a frame.
    grader : None, str, Judge, function or a dict of these, optional
        By default, rules compare each answer with its reference by value, and say `unsure`
        rather than guess. References that keep recurring are graded as a set of labels.
        `"labels"` insists on that, `"values"` turns it off, and `"exact"` compares whole texts.
        `"tests"` runs code answers against a `tests` column. A function
        takes `(question, reference, response)`, or any columns by name, and returns a score
        from 0 to 1, a bool, None for unsure, or `(score, feedback)`.

    Returns
    -------
    DataFrame
        The same rows in order, with `score`, `status`, `extracted`, `feedback` and `graded_by`.
        Feedback that came with the data is kept. `attrs["graded"]` says how the rules read the
        reference column.
    """
    if not isinstance(frame, pd.DataFrame):
        raise InputError(
            f"grade takes a pandas frame, not a {type(frame).__name__}. Use grade(load(source))."
        )
    from probewidgets.readers.transcripts import read_columns

    read, namesakes = read_columns(frame) if frame.columns.is_unique else (frame, [])
    if "response" not in read or not frame.columns.is_unique:
        raise InputError(
            f"The frame has the columns {list(frame.columns)}. It needs one named `response`, and "
            "no name twice. Rename them, or use grade(load(frame)), which knows other names."
        )
    # A column that only shares a name with a part of the transcript is one of the user's own.
    rows = list(rows_of(read.rename(columns={name: SOURCE + name for name in namesakes})))
    pairs = [_pair(row) for row in rows]
    cases = [case for case, _ in pairs]
    kept = {at for at, row in enumerate(rows) if grader is None and _is_scored_run(row)}
    answered = [at for at, row in enumerate(rows) if "response" in row and at not in kept]
    column = Column(lambda: distinct(cases))
    resolved = resolve(grader, helper=None, make_helper=_helper, column=column)
    given = resolved([pairs[at] for at in answered])
    verdicts = [_recorded(row) for row in rows]
    for at, verdict in zip(answered, given, strict=True):
        verdicts[at] = verdict
    columns = {name: [getattr(verdict, name) for verdict in verdicts] for name in _VERDICT_COLUMNS}
    for at, row in enumerate(rows):
        if "feedback" in row and _is_given(row):
            columns["feedback"][at] = row["feedback"]
    graded = pd.DataFrame(columns).astype(_VERDICT_COLUMNS)
    result = frame.assign(**{name: graded[name].array for name in _VERDICT_COLUMNS})
    scores = [dict(verdict.metrics) for verdict in verdicts]
    for name in dict.fromkeys(name for each in scores for name in each):
        result[METRIC + name] = pd.array([each.get(name) for each in scores], dtype="float64")
    result.attrs = {**frame.attrs, "graded": resolved.how(cases[spread(len(cases))])}
    return result


def _is_scored_run(row: dict[str, Any]) -> bool:
    """An agent's run is scored by what it achieved, which its calls alone do not show."""
    is_given = "score" in row and row.get("graded_by") not in ("rule", "model")
    return is_given and "reference_calls" in row and is_run(reply_of(row).trace)


def _is_given(row: dict[str, Any]) -> bool:
    """Whether a row's feedback came with the data, and is not left from an earlier grading."""
    feedback = str(row["feedback"])
    is_ours = is_stock_reason(feedback) or feedback.startswith(_OWN_NOTES)
    return not is_ours and row.get("graded_by") != "model"


def _helper(model: object) -> Helper:
    """Outside a study there is no file, so a judge's replies are kept only for this call."""
    from probewidgets import models
    from probewidgets.store import Store

    return models.HelperModel(models.Runner(Store(None).ledger), models.resolve(model))


def _pair(row: dict[str, Any]) -> tuple[Case, Reply]:
    if "context" in row:  # No case is made from this column, but a grader function may name it.
        row = {SOURCE + "context": row["context"], **row}
    case = case_of({**row, "id": str(row.get("id", "")), "question": str(row.get("question", ""))})
    return case, reply_of(row)


def _recorded(row: dict[str, Any]) -> Verdict:
    """With no response there is nothing to grade, so what the row says stands."""
    fields = {name: row[name] for name in _VERDICT_COLUMNS if name in row}
    if "score" in row and "status" not in row:
        return Verdict("correct", **fields).under(PASS_MARK)
    return Verdict(**{"status": "unscored", **fields})
