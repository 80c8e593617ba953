"""What the failure modes are made from: diagnoses, explanations, and causes found elsewhere."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from probewidgets.core import frames
from probewidgets.core.applications import Application
from probewidgets.core.records import Attempt
from probewidgets.grading import is_stock_reason
from probewidgets.methods.attribution.diagnoses import Diagnoses
from probewidgets.methods.attribution.notes import RIGHT, Note
from probewidgets.methods.attribution.rules import Diagnosis
from probewidgets.methods.modes.evidence import Cause, Clue, Evidence, Failure, Key, key_of
from probewidgets.methods.modes.suspects import faults_of_the_test
from probewidgets.study import intake
from probewidgets.study.verbs import attributing, experiment_runs, probe_causes
from probewidgets.study.workspace import Workspace

CauseSource = Callable[[Workspace, Mapping[Key, Failure]], Sequence[Cause]]
"""Reads what another verb has stored, from an offline workspace, and names causes of failures."""

CAUSE_SOURCES: tuple[CauseSource, ...] = (
    experiment_runs.causes,
    lambda _, failures: faults_of_the_test(failures),
    probe_causes.causes,
)
"""Their causes become cards ahead of any clustering. A failure goes to the first that names it."""


class EvidenceReader:
    """Reads one model's attempts as they stand, and spends nothing."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._diagnoses = Diagnoses(workspace.result_store)

    def __call__(self) -> Evidence:
        workspace = self._workspace
        attempts = workspace.attempts()
        scored = frames.to_attempts(attempts[attempts["score"].notna()])
        failed = [attempt for attempt in scored if attempt.failed(workspace.pass_mark)]
        notes = attributing.notes_on(workspace, failed)
        application = Application.of(attempts, workspace.pass_mark, workspace.setup.labels)
        passes = [attempt for attempt in scored if not attempt.failed(workspace.pass_mark)]
        diagnoses = self._diagnoses.together(failed, passes, application)
        failures = {}
        for attempt, diagnosis in zip(failed, diagnoses, strict=True):
            failure, note = _failure(attempt, diagnosis), notes.get(key_of(attempt))
            failures[failure.key] = _informed(failure, note) if note else failure
        return Evidence(
            failures,
            passes,
            sampled=set(workspace.setup.store.attempts.drawn_scores(workspace.model)["id"]),
            lapsed_overrules={edit.number for edit in workspace.lapsed_overrules()},
            lapsed_case_edits=workspace.case_edits().lapsed,
            unscored=set(attempts.loc[attempts["score"].isna(), "id"]),
            causes=[cause for source in CAUSE_SOURCES for cause in source(workspace, failures)],
            application=application,
            data=intake.data_digest(workspace.setup.store),
        )


def _failure(attempt: Attempt, diagnosis: Diagnosis) -> Failure:
    verdict = attempt.verdict
    return Failure(
        attempt,
        clues=tuple(
            Clue(s.name, s.feedback, s.span, s.finer, s.vague, s.proved, s.wider)
            for s in diagnosis.symptoms
        ),
        labels=tuple(finding.label for finding in diagnosis.findings if finding.label),
        written=None if is_stock_reason(verdict.feedback or "") else verdict.feedback,
        relation=diagnosis.relation,
        numbers=diagnosis.numbers,
    )


def _informed(failure: Failure, note: Note) -> Failure:
    """With what the judge, a person or the other models have said of it."""
    told = replace(
        failure,
        labels=tuple(dict.fromkeys([*failure.labels, *note.labels])),
        written=note.feedback or failure.written,
        mechanism=note.mechanism,
        quote=note.quote,
        explained=note.by != "rule",
        judged_right=note.grade == RIGHT,
        fault=note.fault,
        doubt=note.full_feedback or "",
        right_answer=note.right_answer,
    )
    if note.by != "person":
        return told
    proved = any(clue.proved for clue in failure.clues)
    named = (Clue(label, note.feedback or "", proved=proved) for label in note.labels[:1])
    return replace(told, clues=(*named, *failure.clues), labels=tuple(note.labels))
