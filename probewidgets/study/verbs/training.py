"""Fine-tuning a judge on what people, a helper or the data have said."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from probewidgets import readers
from probewidgets.core import frames
from probewidgets.core.paths import AnyPath
from probewidgets.core.predictions import Example
from probewidgets.core.records import Attempt, Json, digest
from probewidgets.errors import InputError, require_count
from probewidgets.grading.rules import by_rules, is_stock_reason
from probewidgets.methods.attribution import learning, notes
from probewidgets.methods.attribution.result import Attribution
from probewidgets.methods.attribution.rules import diagnose
from probewidgets.methods.judges import TrainedJudge, agreement
from probewidgets.methods.judges.examples import GRADE, LABEL, of_rows, split
from probewidgets.methods.judges.result import card
from probewidgets.training import FolderJudge, fitting

_MAX_UNREAD = 1000
"""Of a study's responses that nobody has read, a sample of this many is learned from."""


def train_judge(
    examples: Any, folder: AnyPath, *, base: str | None = None, seed: int = 0
) -> TrainedJudge:
    """Fine-tune a judge that gives verdicts, error labels and grades, locally and for nothing.

    It needs the extra ``train``. Running it again carries on after an interruption, and once the
    judge is finished only opens it.

    Parameters
    ----------
    examples
        An attribution, whose corrections and overruled verdicts count most. Or a frame with
        `question`, `reference`, `response`, and `score` or `label` or both; `grade`, `feedback`
        and `labelled_by` are used if it has them.
    folder
        A new or empty folder for the judge.
    base
        A Hugging Face id or folder. By default, a small encoder that trains on a CPU in minutes.
        A causal model is trained with LoRA, and writes feedback too.
    seed
        Fixes the held-out questions and the training.
    """
    seed = require_count("seed", seed, at_least=0)
    training, calibrating, test = split(of_rows(frames.rows_of(_table(examples, seed))), seed)

    def finish(judge: FolderJudge) -> Json:
        predictions = judge.predict([(example.case, example.reply) for example in test])
        facts = {
            "examples": Counter(example.by for example in training).most_common(),
            "agreement": agreement.rows(training, test, predictions, RIVALS),
        }
        (judge.folder / "README.md").write_text(card(judge.facts | facts), encoding="utf-8")
        return facts

    place = Path(folder).expanduser().resolve()
    judge = fitting.fit(training, calibrating, place, base=base, seed=seed, finish=finish)
    return TrainedJudge(judge, place, judge.facts)


def _table(examples: Any, seed: int) -> pd.DataFrame:
    if isinstance(examples, Attribution):
        return _of_attribution(examples, seed)
    if isinstance(examples, list):
        examples = pd.DataFrame(examples)
    if not isinstance(examples, pd.DataFrame):
        raise InputError(
            f"examples is a {type(examples).__name__}. Pass what study.attribute() returned, or a "
            "frame with `question`, `reference`, `response`, and `score` or `label`."
        )
    names = {"label": LABEL, "labels": LABEL, "grade": GRADE}
    return readers.load(examples.rename(columns=lambda n: names.get(str(n).strip().lower(), n)))


def _of_attribution(attribution: Attribution, seed: int) -> pd.DataFrame:
    """Each note, and the study's other graded responses, so that it also sees right ones."""
    sheet, attempts = attribution._sheet(), attribution._sources.attempts()
    said = {
        notes.key_of(a): note for a, note in zip(sheet.draft.attempts, sheet.notes, strict=True)
    }
    read: list[Json] = []
    unread: list[Json] = []
    for row in frames.rows_of(attempts):
        by, note = row.get("graded_by", "rule"), said.get((row["id"], row["repeat"]))
        if "score" in row:
            row["score"] = float(row["status"] == "correct")
        if note is not None:
            row |= {LABEL: note.labels, GRADE: note.grade, "feedback": note.feedback}
            # A model's opinion does not undo a person's verdict.
            if note.by == "person" or (note.by == "model" and by != "person"):
                by, row["score"] = note.by, float(note.grade == notes.RIGHT)
        if is_stock_reason(row.get("feedback") or ""):
            del row["feedback"]
        (read if by in ("person", "model") else unread).append(row | {"labelled_by": by})
    unread.sort(key=lambda row: digest(seed, row["id"], row["repeat"]))
    return pd.DataFrame([*read, *unread[: max(_MAX_UNREAD, len(read))]])


def _attempt(example: Example) -> Attempt:
    """The example as an attempt, graded by the rules alone."""
    case, reply = example.case, example.reply
    return Attempt(case, "", reply.text, by_rules(case, reply), trace=reply.trace)


def _rules_verdicts(_: Sequence[Example], test: Sequence[Example]) -> list[bool | None]:
    scores = (_attempt(example).verdict.score for example in test)
    return [None if score is None else score == 1 for score in scores]


def _rules_note(attempt: Attempt) -> notes.Note:
    diagnosis = diagnose(attempt)
    marks = tuple(notes.Mark(f.label, "rule") for f in diagnosis.findings if f.label)
    return notes.Note(attempt.verdict.feedback, marks, 1, "rule", diagnosis.account)


def _rules_labels(_: Sequence[Example], test: Sequence[Example]) -> list[str | None]:
    return [next(iter(_rules_note(_attempt(example)).labels), None) for example in test]


def _classifier_guesses(examples: Sequence[Example], taught: Sequence[Sequence[str]]) -> list[str]:
    """The attribution's own classifier: it learns the first examples, and guesses the rest."""
    attempts = list(map(_attempt, examples))
    rows = learning.features(attempts, list(map(_rules_note, attempts)))
    wanted = list(range(len(taught), len(examples)))
    return [label for label, _ in learning.predict(rows, dict(enumerate(taught)), wanted).values()]


def _classifier_verdicts(training: Sequence[Example], test: Sequence[Example]) -> list[bool | None]:
    guesses = _classifier_guesses(
        [*training, *test], [[str(example.right)] for example in training]
    )
    return [guess == "True" for guess in guesses]


def _classifier_labels(training: Sequence[Example], test: Sequence[Example]) -> list[str]:
    return _classifier_guesses([*training, *test], [example.labels or () for example in training])


RIVALS = {
    "rules": agreement.Rival(_rules_verdicts, _rules_labels),
    "light classifier": agreement.Rival(_classifier_verdicts, _classifier_labels),
}
