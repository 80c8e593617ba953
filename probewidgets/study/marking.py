"""Grading a model's stored and new responses, so that no paid answer is lost on the way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from probewidgets import grading
from probewidgets.core.records import Case, Reply, Verdict
from probewidgets.errors import CapReached, ModelError, ProbeError
from probewidgets.grading.graders import is_provisional
from probewidgets.store import StoredResults
from probewidgets.store.attempts import StoredAttempt
from probewidgets.study.setup import Setup

_MEASURED = "metrics/graders"
"""The document that says which graders gave the metrics of imported responses."""
_UNTRUSTED = ("unverified", "disputed")


@dataclass(frozen=True)
class StudyGrader:
    """Applies a study's grader."""

    setup: Setup
    grader: grading.Grader

    def mark(
        self, answers: Sequence[StoredAttempt], cases: Mapping[str, Case]
    ) -> tuple[list[StoredAttempt], ProbeError | None]:
        """The answers with new verdicts, and the error that kept a judge from some of them."""
        trusted = [a for a in answers if cases[a.id].verification not in _UNTRUSTED]
        pairs = [(cases[a.id].answered_with(a.reply), a.reply or Reply()) for a in trusted]
        halt = None
        try:
            verdicts = self.grader(pairs)
        except (CapReached, ModelError) as error:
            verdicts, halt = self.grader.without_judge(pairs), error
        given = {(a.id, a.repeat): v for a, v in zip(trusted, verdicts, strict=True)}
        marked = []
        for answer in answers:
            verdict = given.get((answer.id, answer.repeat)) or _withheld(answer, cases[answer.id])
            # After a halt, the judge of any metric may still be owed a verdict.
            owed = is_provisional(verdict) or (halt and verdict.metrics)
            grader = None if owed else self.grader.identity
            marked.append(replace(answer, verdict=verdict, grader=grader))
        return marked, halt

    def catch_up(self, model: str, ids: Sequence[str] | None = None) -> ProbeError | None:
        """Grade the stored responses that this grader has not seen."""
        if self.setup.lacks_grader:
            return None
        store = self.setup.store
        identity = None if self.setup.keeps_verdicts else self.grader.identity
        waiting, cases = self._with_cases(store.attempts.ungraded(model, identity, ids))
        if not waiting:
            return self._measure_imported(model, ids)
        marked, halt = self.mark(waiting, cases)
        if changed := [new for new, old in zip(marked, waiting, strict=True) if new != old]:
            store.attempts.put(model, changed)
        return halt or self._measure_imported(model, ids)

    def _measure_imported(self, model: str, ids: Sequence[str] | None) -> ProbeError | None:
        """Apply a dict of graders to responses that came with a score. That score is kept."""
        if not isinstance(self.setup.grader_spec, Mapping):
            return None
        attempts, documents = (
            self.setup.store.attempts,
            StoredResults(self.setup.store.database, model),
        )
        if documents.get(_MEASURED) != (
            graders := {"version": 1, "identity": self.grader.identity}
        ):
            with documents.transaction():
                attempts.clear_metrics(model)
                documents.put(_MEASURED, graders)
        wanted = set(ids or ())
        due = [
            answer for answer in attempts.unmeasured(model) if ids is None or answer.id in wanted
        ]
        marked, halt = self.mark(*self._with_cases(due))
        if marked and not halt:
            attempts.set_metrics(model, marked)
        return halt

    def extract(self, model: str) -> None:
        """Find the answer in each imported failure's response, by rules alone."""
        attempts = self.setup.store.attempts
        waiting, cases = self._with_cases(attempts.unextracted(model, self.setup.pass_mark))
        if waiting:
            rules = replace(
                self, grader=grading.resolve(None, helper=None, column=self.setup.column)
            )
            attempts.set_extracted(model, rules.mark(waiting, cases)[0])

    def _with_cases(
        self, answers: list[StoredAttempt]
    ) -> tuple[list[StoredAttempt], dict[str, Case]]:
        if not answers:
            return [], {}
        cases = self.setup.store.cases.by_id([answer.id for answer in answers])
        return [answer for answer in answers if answer.id in cases], cases


def _withheld(answer: StoredAttempt, case: Case) -> Verdict:
    """The verdict on an answer to a probe whose reference is not trusted."""
    if answer.reply is not None and answer.reply.error is not None:
        return Verdict("error", feedback=answer.reply.error)
    return Verdict("unscored", feedback=f"Not scored: the reference is {case.verification}.")
