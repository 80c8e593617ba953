"""The `attempts` table."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any

import pandas as pd

from probewidgets.core.frames import CUT_OFF, METRIC, TEXT
from probewidgets.core.records import Reply, Verdict
from probewidgets.store.cells import from_cells, to_cells
from probewidgets.store.database import AMONG, Database, encode
from probewidgets.store.traces import trace_cells, with_trace

_SHOWN = (
    "model",
    "id",
    "repeat",
    "response",
    "reasoning",
    "score",
    "status",
    "extracted",
    "graded_by",
    "trace",
    "contexts",
    "feedback",
)
_NESTED = ("trace", "contexts")
_IMPORTED = (*_SHOWN, "ending", "imported", "drawn")
_IMPORT = f"INSERT INTO attempts ({', '.join(_IMPORTED)}, extra) VALUES (?{', ?' * len(_IMPORTED)})"
_VERDICT = attrgetter("status", "score", "extracted", "feedback", "graded_by")
_FEEDBACK = "coalesce(feedback, reason)"
"""Feedback that came with the data is shown in place of the grader's reason."""


@dataclass(frozen=True, slots=True)
class StoredAttempt:
    """An attempt without its case, and with the identity of the grader that last graded it."""

    id: str
    repeat: int
    reply: Reply | None
    verdict: Verdict
    grader: str | None


class Attempts:
    """Reads and writes attempts."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def frame(self, model: str, *, drawn_only: bool = False) -> pd.DataFrame:
        """A model's attempts, without their cases' columns, in the order of their arrival."""
        rows = self._database.query(
            f"SELECT {', '.join(_SHOWN[:-1])}, {_FEEDBACK}, metrics, extra FROM attempts"
            " WHERE model = ? AND drawn >= ? ORDER BY rowid",
            [model, drawn_only],
        )
        frame = from_cells(self._database, rows, (*_SHOWN, "metrics"), (*_NESTED, "metrics"))
        if "metrics" not in frame:
            return frame
        scores = pd.DataFrame([cell or {} for cell in frame.pop("metrics")], dtype=float)
        return frame.assign(**{METRIC + name: scores[name] for name in scores.columns})

    def drawn_scores(self, model: str) -> pd.DataFrame:
        """The `id`, `repeat` and `score` of a model's attempts that may enter a rate."""
        sql = "SELECT id, repeat, score FROM attempts WHERE model = ? AND drawn"
        frame = pd.DataFrame(self._database.query(sql, [model]), columns=["id", "repeat", "score"])
        return frame.astype({"id": TEXT, "score": float})

    def all_drawn(self, model: str) -> bool:
        """Whether every attempt of a model may enter a rate."""
        sql = "SELECT 1 FROM attempts WHERE model = ? AND NOT drawn LIMIT 1"
        return not self._database.query(sql, [model])

    def has_answered(self, model: str) -> bool:
        """Whether any call to a model has ever succeeded."""
        sql = "SELECT 1 FROM attempts WHERE model = ? AND status != 'error' LIMIT 1"
        return bool(self._database.query(sql, [model]))

    def answers(self, model: str, ids: Sequence[str]) -> list[StoredAttempt]:
        """A model's attempts at these cases."""
        return self._answers(f"model = ? AND id {AMONG}", model, encode(ids))

    def ungraded(
        self, model: str, grader: str | None, ids: Sequence[str] | None = None
    ) -> list[StoredAttempt]:
        """Responses with no imported score that `grader` has not graded yet."""
        return self._answers(
            "model = ? AND response IS NOT NULL AND status != 'error'"
            " AND NOT imported AND (grader IS NULL OR grader != ?)"
            + ("" if ids is None else f" AND id {AMONG}"),
            model,
            grader,
            *([] if ids is None else [encode(ids)]),
        )

    def unextracted(self, model: str, pass_mark: float) -> list[StoredAttempt]:
        """Imported failures whose responses have not yet been searched for an answer."""
        return self._answers(
            "model = ? AND imported AND score < ? AND response IS NOT NULL"
            " AND extracted IS NULL AND grader IS NULL",
            model,
            pass_mark,
        )

    def unmeasured(self, model: str) -> list[StoredAttempt]:
        """Responses with an imported score, and no metrics beside it."""
        return self._answers(
            "model = ? AND imported AND response IS NOT NULL AND metrics IS NULL", model
        )

    def set_metrics(self, model: str, answers: Iterable[StoredAttempt]) -> None:
        """Note the metrics of imported attempts, whose scores stay as they came."""
        with self._database.transaction() as connection:
            connection.executemany(
                "UPDATE attempts SET metrics = ? WHERE model = ? AND id = ? AND repeat = ?",
                ((encode(dict(a.verdict.metrics)), model, a.id, a.repeat) for a in answers),
            )

    def clear_metrics(self, model: str) -> None:
        """Forget all that `set_metrics` noted."""
        with self._database.transaction() as connection:
            connection.execute(
                "UPDATE attempts SET metrics = NULL WHERE model = ? AND imported", [model]
            )

    def put(self, model: str, answers: Iterable[StoredAttempt], *, drawn: bool = False) -> None:
        """Store new answers, or new verdicts on stored ones."""
        rows = [
            (
                model,
                answer.id,
                answer.repeat,
                *_reply_cells(self._database, answer.reply),
                *_VERDICT(answer.verdict),
                encode(dict(answer.verdict.metrics)) if answer.verdict.metrics else None,
                answer.grader,
                drawn,
            )
            for answer in answers
        ]
        with self._database.transaction() as connection:
            connection.executemany(
                """
                INSERT INTO attempts (model, id, repeat, response, reasoning, ending,
                    trace, contexts,
                    status, score, extracted, reason, graded_by, metrics, grader, drawn, imported)
                VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)
                ON CONFLICT (model, id, repeat) DO UPDATE SET
                    response = excluded.response, reasoning = excluded.reasoning,
                    trace = excluded.trace, contexts = excluded.contexts,
                    ending = excluded.ending, status = excluded.status, score = excluded.score,
                    extracted = excluded.extracted, reason = excluded.reason,
                    graded_by = excluded.graded_by, grader = excluded.grader,
                    metrics = excluded.metrics, drawn = max(drawn, excluded.drawn)
                """,
                rows,
            )

    def set_extracted(self, model: str, answers: Iterable[StoredAttempt]) -> None:
        """Note what a grader found in imported attempts, whose scores stay as they came."""
        with self._database.transaction() as connection:
            connection.executemany(
                "UPDATE attempts SET extracted = ?, grader = ?"
                " WHERE model = ? AND id = ? AND repeat = ?",
                ((a.verdict.extracted, a.grader, model, a.id, a.repeat) for a in answers),
            )

    def mark_drawn(self, model: str, ids: Sequence[str]) -> None:
        """Let stored attempts at these cases enter rates."""
        condition = f"WHERE model = ? AND id {AMONG} AND NOT drawn"
        values = [model, encode(ids)]
        if self._database.query(f"SELECT 1 FROM attempts {condition} LIMIT 1", values):
            with self._database.transaction() as connection:
                connection.execute(f"UPDATE attempts SET drawn = 1 {condition}", values)

    def replace_recorded(self, attempts: pd.DataFrame, extra: Sequence[str]) -> None:
        """Make these the only attempts of the models that they name."""
        status = attempts["status"]
        if "finish_reason" in attempts:
            status = status.mask(attempts["finish_reason"].isin(CUT_OFF), "truncated")
        imported = attempts["score"].notna()
        if "graded_by" in attempts:  # The source's own grader left it without a verdict.
            imported |= (attempts["graded_by"] == "source") & (status == "unsure")
        rows = attempts.assign(
            ending=status.where(status.isin(["truncated", "refused"])),
            graded_by=pd.Series("source", attempts.index).where(imported),
            imported=imported,
            drawn=attempts["origin"] == "data",
        )
        with self._database.transaction() as connection:
            models = encode(list(attempts["model"].unique()))
            connection.execute(f"DELETE FROM attempts WHERE model {AMONG}", [models])
            cells = to_cells(self._database, rows, _IMPORTED, _NESTED, attempts[list(extra)])
            connection.executemany(_IMPORT, cells)

    def _answers(self, condition: str, *values: object) -> list[StoredAttempt]:
        rows = self._database.query(
            "SELECT id, repeat, grader, response, reasoning, ending, trace, contexts,"
            f" status, score, extracted, {_FEEDBACK}, graded_by, metrics"
            f" FROM attempts WHERE {condition}",
            values,
        )
        return [
            StoredAttempt(id, repeat, _reply(self._database, *row[:5]), _verdict(*row[5:]), grader)
            for id, repeat, grader, *row in rows
        ]


def _verdict(*cells: Any) -> Verdict:
    *fields, metrics = cells
    verdict = Verdict(*fields)
    return replace(verdict, metrics=tuple(json.loads(metrics).items())) if metrics else verdict


def _reply(
    database: Database,
    text: str | None,
    reasoning: str | None,
    ending: str | None,
    *trace: str | None,
) -> Reply | None:
    if text is None:
        return None
    reply = Reply(text, reasoning, truncated=ending == "truncated", refused=ending == "refused")
    return with_trace(database, reply, trace)


def _reply_cells(database: Database, reply: Reply | None) -> tuple[str | None, ...]:
    if reply is None or reply.error is not None:
        return (None,) * 5
    ending = "refused" if reply.refused else "truncated" if reply.truncated else None
    return reply.text, reply.reasoning, ending, *trace_cells(database, reply)
