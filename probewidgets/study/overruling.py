"""Verdicts that a person has replaced.

They are applied as attempts are read, before any method sees them, so every figure follows.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

import pandas as pd

from probewidgets.core.codec import encode_messages
from probewidgets.core.edits import OVERRULE, Edit, EditLog, in_force
from probewidgets.core.frames import metric_columns, verdict_row
from probewidgets.core.records import Status, Verdict, digest
from probewidgets.errors import InputError
from probewidgets.store.attempts import Attempts, StoredAttempt


def response_key(answer: StoredAttempt) -> str:
    """A digest of the response and its trace. An edit stores it, to tell if they change."""
    reply = answer.reply
    return digest(
        reply and reply.text, *([encode_messages(reply.trace)] if reply and reply.trace else [])
    )


class CaseVerdicts(Protocol):
    """The verdicts that edits of cases imply. `CaseEdits` supplies them."""

    def made_from_faulty(self, model: str) -> dict[tuple[str, int], Verdict]: ...

    def regraded(self, model: str) -> dict[tuple[str, int], Verdict]: ...

    def left_out(self, model: str) -> dict[tuple[str, int], Verdict]: ...


class Overrules:
    """One model's overruled verdicts. Each holds only for the response that the person saw."""

    def __init__(
        self, log: EditLog, attempts: Attempts, model: str, pass_mark: float, cases: CaseVerdicts
    ) -> None:
        self._cases = cases
        self._log, self._attempts, self._model, self._pass_mark = log, attempts, model, pass_mark

    def add(self, id: str, score: float | None, repeat: int, *, again: bool) -> Edit:
        """Record a new score, or None to leave the attempt out of every rate."""
        if score is not None and not (hasattr(score, "__float__") and 0 <= score <= 1):
            raise InputError(f"score={score!r} is not usable. Pass a number from 0 to 1, or None.")
        call = {
            "id": str(id),
            "repeat": int(repeat),
            "score": score if score is None else float(score),
        }
        if not again and (known := self._log.find(OVERRULE, call)):
            return known
        found = [a for a in self._attempts.answers(self._model, [str(id)]) if a.repeat == repeat]
        if not found:
            raise InputError(
                f"{self._model} has no attempt with id {id!r} and repeat {repeat}. "
                "Take both from a row of study.to_frame()."
            )
        return self._log.record(OVERRULE, call, {"response": response_key(found[0])}, again=again)

    def verdicts(self) -> dict[tuple[str, int], Verdict]:
        """The verdicts that stand, by id and repeat, with those that edits of cases imply."""
        overruled = {
            (answer.id, answer.repeat): self._verdict(answer.verdict, edit.call["score"])
            for edit, answer in self._matched()
            if answer is not None
        }
        cases, model = self._cases, self._model
        implied = cases.made_from_faulty(model) | cases.regraded(model)
        return implied | overruled | cases.left_out(model)

    def lapsed(self) -> list[Edit]:
        """The overrules whose response is gone or has changed."""
        return [edit for edit, answer in self._matched() if answer is None]

    def apply(self, frame: pd.DataFrame) -> pd.DataFrame:
        """A frame of the model's attempts, with these verdicts in whichever columns it has."""
        if not (verdicts := self.verdicts()):
            return frame
        rows = frame.loc[frame["id"].isin({case for case, _ in verdicts}), ["id", "repeat"]]
        cells = {key: verdict_row(verdict) for key, verdict in verdicts.items()}
        hits = {row: cells[c, r] for row, c, r in rows.itertuples() if (c, r) in cells}
        changed = {}
        scores = ["score", *metric_columns(frame)]
        for name in {*scores, "status", "feedback", "graded_by"} & set(frame.columns):
            new = pd.Series({row: v[name] for row, v in hits.items() if name in v}, dtype=object)
            changed[name] = frame[name].astype(object).mask(frame.index.isin(new.index), new)
        return frame.assign(**changed).astype(dict.fromkeys(scores, float))

    def _matched(self) -> Sequence[tuple[Edit, StoredAttempt | None]]:
        edits = [edit for edit in in_force(self._log.entries()) if edit.kind == OVERRULE]
        answers = self._attempts.answers(self._model, [edit.call["id"] for edit in edits])
        seen = {(answer.id, answer.repeat, response_key(answer)): answer for answer in answers}
        return [
            (e, seen.get((e.call["id"], e.call["repeat"], e.effect["response"]))) for e in edits
        ]

    def _verdict(self, before: Verdict, score: float | None) -> Verdict:
        status: Status = "unscored" if score is None else "wrong"
        # The first metric is the one behind the score, so it follows.
        metrics = (*((name, score) for name, _ in before.metrics[:1]), *before.metrics[1:])
        verdict = Verdict(status, score, before.extracted, None, "person", metrics)
        verdict = verdict.under(self._pass_mark)
        still_wrong = verdict.status == "wrong" and before.status != "correct"
        return replace(verdict, feedback=before.feedback) if still_wrong else verdict
