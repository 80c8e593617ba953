"""The table behind an attribution: a row per response, each with its note.

A `Draft` has the notes of the rules and the judge. A `Sheet` lays a person's corrections over it,
so that a correction needs no new diagnosis.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

import pandas as pd

from probewidgets.core import frames
from probewidgets.core.applications import Application
from probewidgets.core.edits import Edit
from probewidgets.core.records import Attempt, digest
from probewidgets.methods.attribution import learning, notes
from probewidgets.methods.attribution.agreement import Consensus
from probewidgets.methods.attribution.diagnoses import Diagnoses
from probewidgets.methods.attribution.judging import Judgements
from probewidgets.methods.attribution.notes import RIGHT, Key, Mark, Note
from probewidgets.methods.attribution.taxonomy import Taxonomy

Suspects: TypeAlias = Callable[[Sequence[Attempt]], Mapping[str, Consensus]]
"""Finds the failed cases on which the study's models agree against the reference."""
COLUMNS = (
    *("id", "repeat", "category", "label", "grade", "feedback", "quote", "labelled_by"),
    *("fault", "mechanism"),
)


def candidates(attempts: pd.DataFrame, pass_mark: float) -> pd.DataFrame:
    """The failures, and the responses with no reference, which only a judge can assess."""
    unreferenced = (attempts["status"] == "unscored") & attempts["reference"].isna()
    if "graded_by" in attempts:
        unreferenced &= attempts["graded_by"] != "person"
    wanted = (attempts["score"] < pass_mark) | (unreferenced & attempts["response"].notna())
    return attempts[wanted].reset_index(drop=True)


@dataclass(frozen=True)
class Draft:
    """What rules and the judge say, before any correction. A row per response."""

    table: pd.DataFrame
    attempts: Sequence[Attempt]
    notes: Sequence[Note]
    unread: int
    """Responses with no reference that no judge has read. They have no row."""
    application: Application

    @classmethod
    def of(
        cls,
        table: pd.DataFrame,
        taxonomy: Taxonomy,
        judged: Judgements,
        diagnoses: Diagnoses,
        application: Application,
        suspects: Suspects,
    ) -> "Draft":
        kept, attempts, said = [], [], []
        given = frames.to_attempts(table)
        agreed = suspects(given)
        failed = [attempt for attempt in given if attempt.verdict.score is not None]
        diagnosed = iter(diagnoses.of(failed, application))
        for row, attempt in enumerate(given):
            note = judged.of(attempt)
            if attempt.verdict.score is not None:
                ruled = notes.by_rules(attempt, taxonomy, next(diagnosed))
                note = notes.with_judgement(ruled, note) if note else ruled
            if note is not None:
                kept.append(row)
                attempts.append(attempt)
                said.append(notes.with_consensus(note, agreed.get(attempt.case.id)))
        unread = len(table) - len(kept)
        return cls(table.iloc[kept].reset_index(drop=True), attempts, said, unread, application)

    @cached_property
    def row_of(self) -> dict[Key, int]:
        return {notes.key_of(attempt): row for row, attempt in enumerate(self.attempts)}

    @cached_property
    def features(self) -> Any:
        return learning.features(self.attempts, self.notes)


class Sheet:
    """A draft with a person's corrections applied."""

    def __init__(self, draft: Draft, taxonomy: Taxonomy, corrections: Sequence[Edit]) -> None:
        self.draft, self.taxonomy = draft, taxonomy
        self.notes = list(draft.notes)
        self.corrected: dict[int, Edit] = {}
        self.lapsed: list[tuple[Edit, str]] = []
        for edit in corrections:
            row = draft.row_of.get((edit.call["id"], edit.call["repeat"]))
            if row is None:
                self.lapsed.append((edit, "it is no longer a failure"))
            elif reason := why_lapsed(edit, draft.attempts[row], taxonomy):
                self.lapsed.append((edit, reason))
            else:
                self.notes[row] = corrected(self.notes[row], edit, taxonomy)
                self.corrected[row] = edit

    @cached_property
    def suggested(self) -> learning.LabelSuggestions | None:
        """None until there are enough corrections to learn from."""
        taught = {row: self.notes[row].labels for row in self.corrected if self.notes[row].marks}
        cases = [attempt.case.id for attempt in self.draft.attempts]
        if not learning.can_learn(taught, cases):
            return None
        suggested = learning.learn(self.draft.features, taught, cases)
        open_rows = {
            row: suggestion
            for row, suggestion in suggested.suggestions.items()
            if row not in self.corrected and self.notes[row].grade != RIGHT
        }
        return replace(suggested, suggestions=open_rows)

    def to_frame(self) -> pd.DataFrame:
        """A row per response and label, followed by the attempt's other columns."""
        category = {label.name: label.category for label in self.taxonomy.labels}
        pairs = [
            (row, mark) for row, note in enumerate(self.notes) for mark in note.marks or (None,)
        ]
        own = {
            "category": [mark and category[mark.label] for _, mark in pairs],
            "label": [mark and mark.label for _, mark in pairs],
            "feedback": [self.notes[row].full_feedback for row, _ in pairs],
            "quote": [self.notes[row].quote or (mark and mark.quote) for row, mark in pairs],
            "fault": [self._fault(row) for row, _ in pairs],
            "mechanism": [self.notes[row].mechanism or None for row, _ in pairs],
            "labelled_by": [mark.by if mark else self.notes[row].by for row, mark in pairs],
        }
        table = self.draft.table.iloc[[row for row, _ in pairs]].reset_index(drop=True)
        clashes = [name for name in frames.extra_columns(table) if name in COLUMNS]
        table = table.rename(columns={name: f"{name}_in_data" for name in clashes}).assign(
            grade=pd.Series([self.notes[row].grade for row, _ in pairs], dtype="int64"),
            **{name: pd.Series(values, dtype=frames.TEXT) for name, values in own.items()},
        )
        return table[[*COLUMNS, *(name for name in table if name not in COLUMNS)]]

    def _fault(self, row: int) -> str | None:
        """None for a response that was never scored and is right: nothing went wrong."""
        note, score = self.notes[row], self.draft.attempts[row].verdict.score
        return None if score is None and note.grade == RIGHT else note.fault


def why_lapsed(edit: Edit, attempt: Attempt, taxonomy: Taxonomy) -> str | None:
    """Why a correction does not apply to the attempt that it names, if it does not."""
    if edit.effect["response"] != digest(attempt.response):
        return "the response has changed"
    if not all(map(taxonomy.find, edit.call["labels"])):
        return "its labels are not in this taxonomy"
    return None


def corrected(note: Note, edit: Edit, taxonomy: Taxonomy) -> Note:
    """A note after a person's correction."""
    labels = taxonomy.require(edit.call["labels"])
    quotes = {mark.label: mark.quote for mark in note.marks}
    grade = edit.call["grade"]
    if grade is None:
        grade = 1 if labels and note.grade == RIGHT else note.grade
    marks = tuple(Mark(label, "person", quotes.get(label)) for label in labels)
    # A person who names the model's error has settled whose fault it is.
    fault = "model" if grade != RIGHT and labels else note.fault
    return replace(
        note,
        feedback=edit.call["feedback"] or note.feedback,
        marks=marks,
        grade=grade,
        by="person",
        mechanism="" if edit.call["feedback"] else note.mechanism,
        fault="grader" if grade == RIGHT and fault == "model" else fault,
    )
