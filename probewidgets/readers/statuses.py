"""The status of each imported attempt, with failed calls told apart from wrong answers."""

import pandas as pd

from probewidgets.core import frames
from probewidgets.core.records import PASS_MARK, Reply
from probewidgets.core.wording import counted
from probewidgets.grading import status_of
from probewidgets.readers import roles
from probewidgets.readers.scores import score_of
from probewidgets.readers.table import Table, aside

_SCORED = ("correct", "wrong", "truncated", "refused", "unanswered")
_ERROR_COLUMNS = ("error", "error_message", "exception")
_ERROR_MESSAGE = (
    r"(?i)\W{0,3}(?:(?:api.?)?error\W{0,3}$|request timed out|internal server error"
    r"|(?:\w{1,20}\.)?(?:api\w{0,12}|ratelimit|internalserver|serviceunavailable)error\b"
    r"|error\b.{0,80}(?:\b(?:429|50[0234])\b|timed? ?out|rate.limit|connection|quota|overloaded))"
)


def with_statuses(frame: pd.DataFrame, table: Table) -> pd.DataFrame:
    """The standard frame with `status` filled in. Notes are added to the table it came from."""
    frame = _with_failed_calls(frame, table)
    frame = frame.assign(status=_statuses(frame))
    _note_error_messages(frame, table)
    return frame


def _with_failed_calls(frame: pd.DataFrame, table: Table) -> pd.DataFrame:
    """Mark the rows of which the source itself says that the call failed, and drop their 0."""
    silent = frame["response"].astype(frames.TEXT).str.strip().fillna("") == ""
    status, feedback = frame["status"].astype(frames.TEXT), frame["feedback"].astype(frames.TEXT)
    unscored, zero = frame["score"].isna(), frame["score"] == 0
    failed = (status == "error") & silent & zero
    # In a table with no responses, an `error` beside a 0 may well name the model's mistake.
    # In one with no scores either, it is part of the question.
    suspect = unscored & (not unscored.all()) if silent.all() else silent & (unscored | zero)
    for name in (name for name in frame.columns if roles.folded(name) in _ERROR_COLUMNS):
        errors = frame[name].astype(frames.TEXT)[suspect].dropna()
        errors = errors[[score_of(text) in (None, 1) for text in errors]]  # Not "false" or "none".
        failed |= frame.index.isin(errors.index)
        feedback = feedback.fillna(errors)
    if (zeros := failed & zero).any():
        kept = aside("score", frame.columns)
        frame = frame.assign(**{kept: frame["score"], "score": frame["score"].mask(zeros)})
        table.notes.append(
            f"left {counted(zeros.sum(), 'failed call')} unscored; the source's 0 is in {kept!r}"
        )
    return frame.assign(status=status.mask(failed, "error"), feedback=feedback)


def _statuses(frame: pd.DataFrame) -> "pd.Series[str]":
    """A given status stands unless the score contradicts it."""
    score, given = frame["score"], frame["status"]
    status = pd.Series("unscored", frame.index).mask(score >= PASS_MARK, "correct")
    failed = frame[score < PASS_MARK].reindex(columns=["response", "finish_reason", "trace"])
    # Calls are an answer, and what an agent says last does not tell why its run failed.
    traces = frames.values_of(failed["trace"])
    called = [any(turn.get("tool_calls") for turn in trace or ()) for trace in traces]
    endings = [
        status_of(Reply(text or "", truncated=cut)) if cut or text is not None else "wrong"
        for text, cut in zip(
            frames.values_of(failed["response"].mask(pd.Series(called, failed.index, bool))),
            failed["finish_reason"].astype(frames.TEXT).isin(frames.CUT_OFF),
            strict=True,
        )
    ]
    status.update(pd.Series(endings, failed.index, dtype=frames.TEXT))
    agrees = (given.isin(_SCORED) == score.notna()) & ((given == "correct") == (score >= PASS_MARK))
    ending = given.isin(["truncated", "refused"]) & score.isna()
    return status.mask(given.notna() & (agrees | ending) & (status != "truncated"), given)


def _note_error_messages(frame: pd.DataFrame, table: Table) -> None:
    """Only a warning, since a model can write the same words, as when it is asked for them."""
    texts = frame["response"].astype(frames.TEXT)[~frame["status"].isin(["correct", "error"])]
    if not (found := texts[texts.str.match(_ERROR_MESSAGE, na=False)]).empty:
        table.hazards.append(
            f"what reads like a failed call's message, such as {found.iloc[0][:60]!r} for id "
            f"{frame['id'][found.index[0]]!r}, is in {counted(len(found), 'response')} and counts "
            "against the model; if the model did not write it, remove those rows"
        )
