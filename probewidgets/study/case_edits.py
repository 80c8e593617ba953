"""References that a person has corrected, and cases left out. They hold for every model.

Stored cases and verdicts stay as they were, and the edits are laid over them, so undoing is free.
"""

from collections.abc import Generator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import cached_property

import pandas as pd

from probewidgets.core import frames
from probewidgets.core.edits import CASE_EDITS, CORRECT, LEAVE_OUT, Edit, EditLog, in_force
from probewidgets.core.records import Attempt, Case, Json, Verdict
from probewidgets.core.structured import schemas
from probewidgets.errors import InputError
from probewidgets.methods.probes.changes import inherits_answer
from probewidgets.readers import calls
from probewidgets.readers.values import spelled
from probewidgets.store import StoredEdits
from probewidgets.store.attempts import StoredAttempt
from probewidgets.study import inheritance
from probewidgets.study.inheritance import Inherited, answer_of, version_of
from probewidgets.study.marking import StudyGrader
from probewidgets.study.overruling import Overrules, response_key

_LEFT_OUT = Verdict("unscored", None, None, "A person left this case out.", "person")


class CaseEdits:
    """The edits that stand now. Each holds only while its case is as the person saw it."""

    def __init__(self, grader: StudyGrader) -> None:
        self._grader, self._store = grader, grader.setup.store
        entries = StoredEdits(self._store.database).of_any_model(CASE_EDITS)
        self.logged = in_force(entries)
        self._ever_edited = {edit.call["id"] for edit in entries if edit.kind in CASE_EDITS}

    def add(
        self, log: EditLog, kind: str, call: Mapping[str, Json], reference: Sequence[str] = ()
    ) -> Edit:
        """Record an edit of `call["id"]`, with every stored response graded by a new reference."""
        if (case := self._store.cases.by_id([call["id"]]).get(call["id"])) is None:
            raise InputError(f"There is no case {call['id']!r}. Take its id from study.to_frame().")
        effect: dict[str, Json] = {"case": version_of(case)}
        if probes := inheritance.heirs_of(self._store, case.id):
            effect["probes"] = probes
        if kind == CORRECT:
            effect["reference"] = list(reference)
            if (expected := _as_calls(case, reference)) is not None:
                effect["calls"] = expected
            effect |= self._grades(_corrected(self.corrected(case), effect))
        return log.record(kind, call, effect, again=True)

    def note_new_probes(self, cases: Sequence[Case]) -> None:
        """Remember which answer these probes took from a corrected case. An undo may change it."""
        heirs = {
            probe.id: Inherited(probe=version_of(probe), answers=answers)
            for probe in filter(inherits_answer, cases)
            if probe.parent and (answers := self._answers_behind(probe.parent))
        }
        for id, stored in self._store.cases.by_id(list(heirs)).items():
            if version_of(stored) == heirs[id]["probe"]:  # It was made earlier, and is replayed.
                del heirs[id]
        inheritance.remember(self._store, heirs)

    def _answers_behind(self, id: str) -> dict[str, str]:
        """The answers that a probe of this case would rest on, as far as they need remembering."""
        answers = self._inherited[id]["answers"] if id in self._inherited else {}
        if id in self._ever_edited and id in self._cases:
            return answers | {id: answer_of(self.corrected(self._cases[id]))}
        return answers

    def _grades(self, case: Case) -> dict[str, Json]:
        """The verdicts on every stored response, kept for a study reopened without its grader."""
        models = self._store.model_table.kinds()
        answers = [a for m in models for a in self._store.attempts.answers(m, [case.id]) if a.reply]
        if answers:
            self._grader.setup.require_grader()
        marked, halt = self._grader.mark(answers, {case.id: case})
        if halt:
            raise halt
        verdicts = {response_key(answer): _fields(answer.verdict) for answer in marked}
        return {
            "verdicts": verdicts,
            "graded": version_of(case),
            "by": self._grader.grader.identity,
        }

    @cached_property
    def lapsed(self) -> set[int]:
        """The numbers of the edits whose case is gone or has changed."""
        versions = {id: version_of(case) for id, case in self._cases.items()}
        return {e.number for e in self.logged if versions.get(e.call["id"]) != e.effect["case"]}

    def with_references(self, cases: pd.DataFrame) -> pd.DataFrame:
        """A frame of stored cases, with the corrected references."""
        if not (edits := self._latest(CORRECT)):
            return cases
        rows = {id: frames.case_row(self.corrected(self._cases[id])) for id in edits}
        columns = {}
        for name in {"reference", "reference_calls"}.intersection(cases.columns):
            stored = zip(cases["id"], cases[name], strict=True)
            cells = [rows[id][name] if id in rows else cell for id, cell in stored]
            columns[name] = pd.Series(cells, cases.index, dtype=object)
        return cases.assign(**columns)

    def corrected(self, case: Case) -> Case:
        """The case with every correction applied, both of its answer and of its expected calls."""
        for edit in self.logged:
            if (
                edit.kind == CORRECT
                and edit.call["id"] == case.id
                and edit.number not in self.lapsed
            ):
                case = _corrected(case, edit.effect)
        return case

    def as_stored(self, case: Case) -> Case:
        """The case with its uncorrected reference. Verdicts are always stored against that one."""
        if case.id not in self._cases or case.id not in self._latest(CORRECT):
            return case
        stored = self._cases[case.id]
        return replace(case, reference=stored.reference, reference_calls=stored.reference_calls)

    def follow(
        self, attempts: Generator[Attempt, None, None], overrules: Overrules
    ) -> Generator[Attempt, None, None]:
        """Attempts as they arrive, with the edits applied also to answers that are new."""
        edited = {edit.call["id"] for edit in self.logged}
        verdicts: dict[tuple[str, int], Verdict] = {}
        with closing(attempts):
            for attempt in attempts:
                id, key = attempt.case.id, (attempt.case.id, attempt.repeat)
                if id not in edited and id not in self._untrusted:
                    yield attempt
                    continue
                if id in edited or key not in verdicts:
                    verdicts = overrules.verdicts()
                verdict = verdicts.get(key, attempt.verdict)
                verdict = verdict.under(self._grader.setup.pass_mark)
                yield replace(attempt, case=self.corrected(attempt.case), verdict=verdict)

    def regraded(self, model: str) -> dict[tuple[str, int], Verdict]:
        """A model's verdicts under the corrected references, by id and repeat."""
        if not (edits := self._latest(CORRECT)):
            return {}
        kept = {
            id: edit.effect["verdicts"]
            for id, edit in edits.items()
            if self._has_current_verdicts(edit)
        }
        answers = self._store.attempts.answers(model, list(edits))
        verdicts, later = {}, []
        for answer in answers:
            if known := kept.get(answer.id, {}).get(response_key(answer)):
                verdicts[answer.id, answer.repeat] = _verdict(known)
            elif answer.reply and not self._grader.setup.lacks_grader:
                later.append(answer)
            elif answer.verdict.score is not None:
                absent = (
                    "the study's grader is not at hand"
                    if answer.reply
                    else "there is no response to grade"
                )
                why = f"Its score was for another reference, and {absent}."
                verdicts[answer.id, answer.repeat] = Verdict("unscored", feedback=why)
        verdicts |= self._graded(later)
        before = {(answer.id, answer.repeat): answer.verdict for answer in answers}
        return {key: _with_metrics(verdict, before[key]) for key, verdict in verdicts.items()}

    def _has_current_verdicts(self, edit: Edit) -> bool:
        """Whether the verdicts kept with an edit are by today's grader and today's reference."""
        version = version_of(self.corrected(self._cases[edit.call["id"]]))
        identity = self._grader.grader.identity
        by_same = self._grader.setup.keeps_verdicts or edit.effect.get("by") == identity
        return by_same and edit.effect.get("graded", version) == version

    def left_out(self, model: str) -> dict[tuple[str, int], Verdict]:
        """No score for any of a model's attempts at the cases that are left out."""
        ids = list(self._latest(LEAVE_OUT))
        answers = self._store.attempts.answers(model, ids) if ids else []
        return {
            (answer.id, answer.repeat): _with_metrics(_LEFT_OUT, answer.verdict)
            for answer in answers
        }

    def made_from_faulty(self, model: str) -> dict[tuple[str, int], Verdict]:
        """No score for the probes whose reference came from one that is no longer believed."""
        sources, verdicts = self._untrusted, {}
        for answer in self._store.attempts.answers(model, list(sources)) if sources else []:
            why = (
                f"Its reference came from case {sources[answer.id]}, which has since been "
                "left out or given another reference."
            )
            verdict = replace(_LEFT_OUT, feedback=why)
            verdicts[answer.id, answer.repeat] = _with_metrics(verdict, answer.verdict)
        return verdicts

    @cached_property
    def _untrusted(self) -> dict[str, str]:
        """By the id of each such probe, the case that it took its reference from.

        Lapsed edits count here: to mend a case in the data does not mend its probes.
        """
        cases = self._cases
        suspects = [
            (id, version, edit.call["id"])
            for edit in self.logged
            for id, version in edit.effect.get("probes", {}).items()
        ]
        sources = {source for each in self._inherited.values() for source in each["answers"]}
        now = {id: answer_of(self.corrected(cases[id])) for id in sources & cases.keys()}
        suspects += [
            (id, each["probe"], source)
            for id, each in self._inherited.items()
            for source, answer in each["answers"].items()
            if now.get(source, answer) != answer
        ]
        return {
            id: source
            for id, version, source in suspects
            if id in cases and version_of(cases[id]) == version
        }

    def _graded(self, answers: Sequence[StoredAttempt]) -> dict[tuple[str, int], Verdict]:
        cases = {a.id: self.corrected(self._cases[a.id]) for a in answers}
        marked = self._grader.mark(answers, cases)[0] if answers else []
        return {(answer.id, answer.repeat): answer.verdict for answer in marked}

    def _latest(self, kind: str) -> dict[str, Edit]:
        return {
            e.call["id"]: e for e in self.logged if e.kind == kind and e.number not in self.lapsed
        }

    @cached_property
    def _cases(self) -> dict[str, Case]:
        """The edited cases, and all the cases and probes that a reference passed between."""
        ids = [id for edit in self.logged for id in edit.effect.get("probes", ())]
        ids += [id for heir, each in self._inherited.items() for id in (heir, *each["answers"])]
        return self._store.cases.by_id([*self._ever_edited, *ids])

    @cached_property
    def _inherited(self) -> dict[str, Inherited]:
        return inheritance.remembered(self._store)


def _as_calls(case: Case, reference: Sequence[str]) -> list[Json] | None:
    """The expected calls that a correction spells. None if it corrects the answer."""
    if case.reference_calls is None:
        return None
    given = [spelled(text) for text in reference]
    items = given[0] if len(given) == 1 and isinstance(given[0], list) else given
    tools = {*schemas.of_tools(case.tools), *(call["name"] for call in case.reference_calls)}
    with suppress(calls.Misfit):
        expected = [calls.expected(item) for item in items]
        # A bare word, or an object with a `name`, may be an answer and no call.
        is_tool = (call["name"] in tools or "arguments" in call for call in expected)
        are_objects = all(isinstance(item, dict) for item in items)
        if (are_objects and not case.reference) or all(is_tool):
            return expected
    if case.reference:
        return None
    raise InputError(
        f"Case {case.id!r} expects tool calls, and {reference[0]!r:.80} is not a list of them. "
        'Pass [{"name": ..., "arguments": {...}}], or [] for no call.'
    )


def _corrected(case: Case, effect: Mapping[str, Json]) -> Case:
    if "calls" in effect:
        return replace(case, reference_calls=tuple(effect["calls"]))
    return replace(case, reference=tuple(effect["reference"]))


def _with_metrics(verdict: Verdict, before: Verdict) -> Verdict:
    """The verdict, with the old metrics that it lacks: the first has its score, others none."""
    stale = {name: None if at else verdict.score for at, (name, _) in enumerate(before.metrics)}
    return replace(verdict, metrics=tuple((stale | dict(verdict.metrics)).items()))


def _fields(verdict: Verdict) -> list[Json]:
    return [getattr(verdict, name) for name in Verdict.__slots__]


def _verdict(fields: Sequence[Json]) -> Verdict:
    *plain, metrics = fields
    return replace(Verdict(*plain), metrics=tuple(map(tuple, metrics)))
