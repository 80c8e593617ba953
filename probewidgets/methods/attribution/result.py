"""The result of `study.attribute()`."""

import json
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from probewidgets.core import edits
from probewidgets.core.applications import Application
from probewidgets.core.edits import OVERRULE, RELABEL, Edit, EditLog
from probewidgets.core.paths import AnyPath, writing
from probewidgets.core.ports import Overrule
from probewidgets.core.records import digest
from probewidgets.core.results import Result
from probewidgets.core.statistics import Rate
from probewidgets.core.wording import counted
from probewidgets.errors import InputError, require_count
from probewidgets.methods.attribution import judging, prompts
from probewidgets.methods.attribution.diagnoses import Diagnoses
from probewidgets.methods.attribution.notes import RIGHT
from probewidgets.methods.attribution.sheet import Draft, Sheet, Suspects
from probewidgets.methods.attribution.taxonomy import Taxonomy


@dataclass(frozen=True)
class Sources:
    """What an attribution reads from its study, and writes to it."""

    model: str
    candidates: Callable[[], pd.DataFrame]
    log: EditLog
    overrule: Overrule
    case_edits: Callable[[], Sequence[Edit]]
    """The corrected references and left-out cases in force, from every model's log."""
    suspects: Suspects
    diagnoses: Diagnoses
    rubric: str | None = None
    helper_is_model: bool = False
    application: Application = field(default_factory=Application)
    attempts: Callable[[], pd.DataFrame] = pd.DataFrame
    """All of the model's attempts, passes included."""


class Attribution(Result):
    """Feedback, labels and a grade from 0 to 3 for each failure.

    Attributes
    ----------
    stopped : str or None
        Why the helper did not read everything that it was meant to.
    """

    def __init__(
        self,
        sources: Sources,
        taxonomy: Taxonomy,
        judged: judging.Judgements,
        stopped: str | None = None,
    ) -> None:
        self.stopped = stopped
        self._sources, self._taxonomy, self._judged = sources, taxonomy, judged
        self._lock = threading.RLock()
        self._overrules: list[int] = []
        self._corrections: list[Edit] = []
        self._latest: Sheet | None = None
        self._sheet()

    def to_frame(self) -> pd.DataFrame:
        """A row per failure and label: `id`, `repeat`, `category`, `label`, `grade`, `feedback`.

        `quote` is where the response first goes wrong, and `mechanism` is the error without its
        topic. `fault` is `model`, `reference`, `question` or `grader`. `labelled_by` is `rule`,
        `model` or `person`.
        A failure with no label has one row, whose label is missing. So has a response with no
        reference that the judge found right. The attempt's other columns follow.
        """
        return self._sheet().to_frame()

    def correct(
        self,
        id: str,
        labels: str | Sequence[str],
        *,
        grade: int | None = None,
        feedback: str | None = None,
        repeat: int = 0,
        again: bool = False,
    ) -> Edit:
        """Replace the labels of one failure, for good.

        Parameters
        ----------
        id, repeat
            The attempt.
        labels : str or list of str
            Labels of the taxonomy. An empty list removes them all.
        grade : {0, 1, 2, 3}, optional
            By default it stays. It changes no score.
        feedback : str, optional
            By default it stays.
        again : bool
            Apply it even if this very call is already in the log.
        """
        if not isinstance(labels, str | list | tuple):
            raise InputError(
                f"labels={labels!r:.80} is not usable. Pass a label or a list of them."
            )
        call = {
            "id": str(id),
            "repeat": require_count("repeat", repeat, at_least=0),
            "labels": self._taxonomy.require([labels] if isinstance(labels, str) else labels),
            "grade": grade if grade is None else require_count("grade", grade, at_least=0),
            "feedback": None if feedback is None else str(feedback),
        }
        if not again and (known := self._sources.log.find(RELABEL, call)):
            return known
        if grade is not None and (grade > RIGHT or (grade == RIGHT and call["labels"])):
            raise InputError(
                f"grade={grade!r} is not usable. Pass 0 (off-topic or unsafe), 1 (wrong) or "
                "2 (partly right), or 3 (right) with no labels."
            )
        draft = self._sheet().draft
        if (row := draft.row_of.get((str(id), int(repeat)))) is None:
            raise InputError(
                f"No failure has id {id!r} and repeat {repeat}. Take both from a row of to_frame()."
            )
        effect = {"response": digest(draft.attempts[row].response)}
        return self._announced(self._sources.log.record(RELABEL, call, effect, again=again))

    def undo(self, edit: Edit | int, *, again: bool = False) -> Edit:
        """Take back an edit: what `correct` returned, or its number."""
        return self._announced(edits.undo(self._sources.log, edit, again=again))

    def suggestions(self) -> pd.DataFrame:
        """A label for each uncorrected failure, learned from the corrections, the surest first.

        The columns are `id`, `repeat`, `label` and `confidence`. There are no rows until six
        failures are corrected, with two labels or more among them. A suggestion counts nowhere
        until it is passed to `correct`.
        """
        sheet = self._sheet()
        attempts = sheet.draft.attempts
        rows = [
            (attempts[row].case.id, attempts[row].repeat, *suggestion)
            for row, suggestion in (sheet.suggested.suggestions if sheet.suggested else {}).items()
        ]
        table = pd.DataFrame(rows, columns=["id", "repeat", "label", "confidence"])
        return table.sort_values("confidence", ascending=False, kind="stable", ignore_index=True)

    @property
    def suggestion_accuracy(self) -> Rate | None:
        """The cross-validated accuracy of `suggestions`, with its interval and denominator."""
        suggested = self._sheet().suggested
        return suggested.accuracy if suggested else None

    def export(self, path: AnyPath, *, only_corrected: bool = False) -> Path:
        """Write chat JSON Lines for fine-tuning a judge: its prompt, then the note as its reply.

        Failures with no label, no feedback or no response teach nothing, and are left out.
        """
        sheet, lines = self._sheet(), []
        for attempt, note in zip(sheet.draft.attempts, sheet.notes, strict=True):
            complete = (note.marks or note.grade == RIGHT) and note.feedback
            wanted = note.by == "person" or not only_corrected
            if complete and wanted and attempt.response is not None:
                details = {
                    "quote": note.first_quote,
                    "mechanism": note.mechanism,
                    "fault": note.fault != "model" and note.fault,
                    "right_answer": note.right_answer,
                }
                known = {name: said for name, said in details.items() if said}
                reply: dict[str, Any] = {"feedback": note.feedback, **known}
                reply |= {"labels": note.labels, "grade": note.grade}
                item = prompts.Item(attempt, self._sources.rubric)
                turns = {
                    "user": prompts.prompt([item], self._taxonomy),
                    "assistant": json.dumps(reply, ensure_ascii=False),
                }
                messages = [{"role": role, "content": text} for role, text in turns.items()]
                lines.append(json.dumps({"messages": messages}) + "\n")
        if not lines:
            raise InputError(
                "There is nothing to export: no failure has a label"
                f"{' from a person' if only_corrected else ''}. "
                "Label some with correct(), or give the study a helper."
            )
        with writing(path) as target:
            target.write_text("".join(lines), encoding="utf-8")
        return target

    def __repr__(self) -> str:
        faulty = [note for note in self._sheet().notes if note.grade != RIGHT]
        counts = Counter(label for note in faulty for label in note.labels).most_common(3)
        parts = [f"{label} {count:,}" for label, count in counts]
        if unlabelled := sum(not note.marks for note in faulty):
            parts.append(f"no label {unlabelled:,}")
        text = f"Attribution of {counted(len(faulty), 'failure')}"
        text += f": {', '.join(parts)}" if parts else ""
        return f"{text}. {self.stopped}" if self.stopped else text

    def _not_a_failure(self, id: str, repeat: int) -> Edit:
        return self._announced(self._sources.overrule(id, 1.0, repeat=repeat, again=True))

    def _announced(self, edit: Edit) -> Edit:
        self._changed()
        return edit

    def _sheet(self) -> Sheet:
        """The notes as the log now has them, whichever result or kernel wrote to it."""
        with self._lock:
            standing = edits.in_force(self._sources.log.entries())
            overrules = [edit.number for edit in standing if edit.kind == OVERRULE]
            overrules += [edit.number for edit in self._sources.case_edits()]
            corrections = [edit for edit in standing if edit.kind == RELABEL]
            if self._latest is None or overrules != self._overrules:
                draft = Draft.of(
                    self._sources.candidates(),
                    self._taxonomy,
                    self._judged,
                    self._sources.diagnoses,
                    self._sources.application,
                    self._sources.suspects,
                )
            elif corrections != self._corrections:
                draft = self._latest.draft
            else:
                return self._latest
            self._overrules, self._corrections = overrules, corrections
            self._latest = Sheet(draft, self._taxonomy, corrections)
            return self._latest
