"""References that a person has corrected, and cases left out. They hold for every model.

Stored cases and verdicts stay as they were, and the edits are laid over them, so undoing is free.
"""

from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cached_property

import pandas as pd

from probewidgets.core import frames
from probewidgets.core.edits import CASE_EDITS, CORRECT, LEAVE_OUT, Edit, EditLog, in_force
from probewidgets.core.records import Attempt, Case, Json, Verdict, digest
from probewidgets.errors import InputError
from probewidgets.store import StoredEdits
from probewidgets.store.attempts import StoredAttempt
from probewidgets.study.marking import StudyGrader
from probewidgets.study.overruling import Overrules, response_key

_LEFT_OUT = Verdict("unscored", None, None, "A person left this case out.", "person")


class CaseEdits:
    """The edits that stand now. Each holds only while its case is as the person saw it."""

    def __init__(self, marker: StudyGrader) -> None:
        self._marker, self._store = marker, marker.setup.store
        self.logged = in_force(StoredEdits(self._store.database).of_any_model(CASE_EDITS))

    def add(
        self, log: EditLog, kind: str, call: Mapping[str, Json], reference: Sequence[str] = ()
    ) -> Edit:
        """Record an edit of `call["id"]`, with every stored response graded by a new reference."""
        if (case := self._stored([call["id"]]).get(call["id"])) is None:
            raise InputError(f"There is no case {call['id']!r}. Take its id from study.to_frame().")
        effect: dict[str, Json] = {"case": _version(case)}
        if kind == CORRECT:
            models = self._store.model_table.kinds()
            answers = [a for m in models for a in self._store.attempts.answers(m, [case.id])]
            answers = [answer for answer in answers if answer.reply]
            corrected = {case.id: replace(case, reference=tuple(reference))}
            marked, halt = self._marker.mark(answers, corrected)
            if halt:
                raise halt
            verdicts = {response_key(a): _fields(a.verdict) for a in marked}
            effect |= {"reference": list(reference), "verdicts": verdicts}
        return log.record(kind, call, effect, again=True)

    @cached_property
    def lapsed(self) -> set[int]:
        """The numbers of the edits whose case is gone or has changed."""
        versions = {id: _version(case) for id, case in self._cases.items()}
        return {e.number for e in self.logged if versions.get(e.call["id"]) != e.effect["case"]}

    def with_references(self, cases: pd.DataFrame) -> pd.DataFrame:
        """A frame of stored cases, with the corrected references."""
        if not (edits := self._latest(CORRECT)):
            return cases
        cells = [
            frames.reference_cell(edits[id].effect["reference"]) if id in edits else cell
            for id, cell in zip(cases["id"], cases["reference"], strict=True)
        ]
        return cases.assign(reference=pd.Series(cells, cases.index, dtype=object))

    def corrected(self, case: Case) -> Case:
        edit = self._latest(CORRECT).get(case.id)
        return replace(case, reference=tuple(edit.effect["reference"])) if edit else case

    def as_stored(self, case: Case) -> Case:
        """A case with the reference that stored verdicts are made by."""
        is_edited = case.id in self._cases and case.id in self._latest(CORRECT)
        return replace(case, reference=self._cases[case.id].reference) if is_edited else case

    def follow(
        self, attempts: Generator[Attempt, None, None], overrules: Overrules
    ) -> Generator[Attempt, None, None]:
        """Attempts as they arrive, with the edits applied also to answers that are new."""
        with closing(attempts):
            for attempt in attempts:
                if attempt.case.id not in self._cases:
                    yield attempt
                    continue
                verdict = overrules.verdicts().get(
                    (attempt.case.id, attempt.repeat), attempt.verdict
                )
                verdict = verdict.under(self._marker.setup.pass_mark)
                yield replace(attempt, case=self.corrected(attempt.case), verdict=verdict)

    def regraded(self, model: str) -> dict[tuple[str, int], Verdict]:
        """A model's verdicts under the corrected references, by id and repeat."""
        if not (edits := self._latest(CORRECT)):
            return {}
        verdicts, later = {}, []
        for answer in self._store.attempts.answers(model, list(edits)):
            if known := edits[answer.id].effect["verdicts"].get(response_key(answer)):
                verdicts[answer.id, answer.repeat] = _verdict(known)
            elif answer.reply:
                later.append(answer)
            elif answer.verdict.score is not None:
                why = "Its score was for another reference, and there is no response to grade."
                verdicts[answer.id, answer.repeat] = Verdict("unscored", feedback=why)
        return verdicts | self._graded(later)

    def left_out(self, model: str) -> dict[tuple[str, int], Verdict]:
        """No score for any of a model's attempts at the cases that are left out."""
        ids = list(self._latest(LEAVE_OUT))
        answers = self._store.attempts.answers(model, ids) if ids else []
        return {(answer.id, answer.repeat): _LEFT_OUT for answer in answers}

    def _graded(self, answers: Sequence[StoredAttempt]) -> dict[tuple[str, int], Verdict]:
        cases = {a.id: self.corrected(self._cases[a.id]) for a in answers}
        marked = self._marker.mark(answers, cases)[0] if answers else []
        return {(answer.id, answer.repeat): answer.verdict for answer in marked}

    def _latest(self, kind: str) -> dict[str, Edit]:
        return {
            e.call["id"]: e for e in self.logged if e.kind == kind and e.number not in self.lapsed
        }

    @cached_property
    def _cases(self) -> dict[str, Case]:
        return self._stored([edit.call["id"] for edit in self.logged]) if self.logged else {}

    def _stored(self, ids: Sequence[str]) -> dict[str, Case]:
        return {case.id: case for case in frames.to_cases(self._store.cases.shown(ids))}


def _version(case: Case) -> str:
    return digest(case.fingerprint, case.reference)


def _fields(verdict: Verdict) -> list[Json]:
    return [getattr(verdict, name) for name in Verdict.__slots__]


def _verdict(fields: Sequence[Json]) -> Verdict:
    *plain, metrics = fields
    return replace(Verdict(*plain), metrics=tuple(map(tuple, metrics)))
