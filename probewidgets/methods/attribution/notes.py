"""The note on one response: its feedback, labels and grade, and who gave them."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

from probewidgets.core.codec import encode_messages
from probewidgets.core.records import Attempt, Maker, digest
from probewidgets.methods.attribution.agreement import Consensus
from probewidgets.methods.attribution.rules import Diagnosis
from probewidgets.methods.attribution.taxonomy import Taxonomy

RIGHT = 3
"""The grade of a response with no fault. 2 is partly right, 1 wrong, 0 off-topic or unsafe."""

Key: TypeAlias = tuple[str, int]
Fault: TypeAlias = Literal["model", "reference", "question", "grader"]


class Mark(NamedTuple):
    """One label on a response."""

    label: str
    by: Maker
    quote: str | None = None
    """The part of the response that proves it."""


@dataclass(frozen=True, slots=True)
class Note:
    """Feedback, labels and a grade."""

    feedback: str | None
    marks: tuple[Mark, ...]
    grade: int
    by: Maker
    """What made the grade."""
    account: str = ""
    """The rules' description of the error, without its topic."""
    quote: str | None = None
    """The first wrong step, in the response's or the trace's own words."""
    mechanism: str = ""
    """The judge's description of the error, without its topic."""
    fault: Fault = "model"
    right_answer: str | None = None
    """What should replace the reference, when that is at fault."""
    confidence: float | None = None
    """How sure a trained judge is of its likeliest label."""
    doubt: str | None = None
    """Why other models' answers put the reference in doubt."""

    @property
    def labels(self) -> list[str]:
        return [mark.label for mark in self.marks]

    @property
    def full_feedback(self) -> str | None:
        """The feedback, followed by any doubt that other models' answers cast on the reference."""
        return " ".join(filter(None, [self.feedback, self.doubt])) or None

    @property
    def first_quote(self) -> str | None:
        """The judge's quote, or else the evidence for the first label that has some."""
        return self.quote or next((mark.quote for mark in self.marks if mark.quote), None)


BLANK = Note(None, (), 1, "rule")
"""The note on a failure that nobody has read."""


def key_of(attempt: Attempt) -> Key:
    return attempt.case.id, attempt.repeat


def fingerprint(attempt: Attempt) -> str:
    """Changes when a note on the attempt would no longer be about the same thing."""
    case, trace = attempt.case, encode_messages(attempt.trace)
    return digest(case.fingerprint, case.reference, case.reference_calls, attempt.response, trace)


def by_rules(attempt: Attempt, taxonomy: Taxonomy, diagnosis: Diagnosis) -> Note:
    """The labels that rules can prove. The grade follows the score: partial credit is 2."""
    marks = tuple(
        Mark(
            label.name,
            "rule",
            (attempt.response or "")[slice(*found.span)] if found.span else found.quote,
        )
        for found in diagnosis.findings
        if (label := taxonomy.find(found.label))
    )
    feedback = attempt.verdict.feedback or diagnosis.feedback or None
    return Note(feedback, marks, 2 if attempt.verdict.score else 1, "rule", diagnosis.account)


def with_judgement(ruled: Note, judged: Note) -> Note:
    """The judge's note, keeping the labels that rules proved."""
    if judged.grade == RIGHT:
        return judged
    others = [mark for mark in judged.marks if mark.label not in ruled.labels]
    feedback = judged.feedback or ruled.feedback
    return replace(judged, feedback=feedback, marks=(*ruled.marks, *others), account=ruled.account)


def with_consensus(note: Note, agreed: Consensus | None) -> Note:
    """Blames the reference, unless the judge or a person has read the response and does not."""
    if agreed is None or (note.by != "rule" and note.fault != "reference"):
        return note
    answer = note.right_answer or agreed.answer
    return replace(note, fault="reference", right_answer=answer, doubt=agreed.evidence)
