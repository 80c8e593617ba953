"""What can be proved about a failure with no model: labels, evidence and a topic-free account."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from probewidgets.core.parsing.responses import marked_answer, visible
from probewidgets.core.records import Attempt, Case, Verdict
from probewidgets.methods.attribution.rules import (
    choices,
    delivery,
    instructions,
    quantities,
    texts,
)
from probewidgets.methods.attribution.rules.arithmetic import Step, steps_in
from probewidgets.methods.attribution.rules.symptoms import Diagnosis, Span, Symptom, quoted

__all__ = ["Diagnosis", "Symptom", "diagnose"]

_MISSCORED = "Gives the reference answer, but is scored as wrong"
_UNCLEAR = Symptom("Gives no clear answer", "No one answer can be picked out of it.", vague=True)


def diagnose(attempt: Attempt) -> Diagnosis:
    """The symptoms of a failed attempt, the most telling first. It guesses nothing."""
    if attempt.response is None:
        return Diagnosis(())
    case, response = attempt.case, attempt.response
    options = tuple(choices.of_case(case).items())
    # A model's thinking is full of abandoned tries, so it is read only if there is nothing else.
    said = visible(response).text or response
    found = _diagnose(case.question, case.reference, options, said, attempt.verdict)
    start = response.rfind(said)
    return replace(found, symptoms=tuple(symptom.moved(start) for symptom in found.symptoms))


def _diagnose(
    question: str,
    reference: tuple[str, ...],
    options: tuple[tuple[str, str], ...],
    response: str,
    verdict: Verdict,
) -> Diagnosis:
    attempt = Attempt(Case("", question, reference), "", response, verdict)
    if blocked := delivery.undelivered(attempt, response):
        return Diagnosis((blocked,))
    steps = steps_in(response)
    relations, numbers = _relations(attempt, dict(options), response, steps)
    slips = list(quantities.false_steps(response, steps))
    if numbers and len(steps) == 1 and steps[0].value == numbers[1]:
        # The one calculation is the whole question, so "it is false" tells the reader nothing new.
        slips = [replace(slip, vague=True) for slip in slips]
    found = [
        *(symptom for symptom in relations if symptom.name == _MISSCORED),
        *instructions.ignored(attempt.case.question, response),
        *slips,
        *delivery.evasions(attempt, response),
        *(symptom for symptom in relations if symptom.name != _MISSCORED),
    ]
    # Vague symptoms go last. Of those, one that relates the answer to the reference goes first.
    found.sort(key=lambda symptom: (symptom.vague, symptom.vague and symptom not in relations))
    return Diagnosis(tuple(found), relations[0].name if relations else None, numbers)


def _relations(
    attempt: Attempt, options: dict[str, str], response: str, steps: Sequence[Step]
) -> tuple[list[Symptom], tuple[Fraction, Fraction] | None]:
    """How the answer relates to the reference, and the two as numbers if they are."""
    case, answer = attempt.case, attempt.verdict.extracted
    if not case.reference:
        return [], None
    if not answer or (len(answer) > quantities.MAX_BARE_ANSWER and answer == response.strip()):
        return [_UNCLEAR], None
    at = response.rfind(answer)
    span = (at, at + len(answer)) if at >= 0 else None
    right = marked_answer(case.reference[0]) or case.reference[0].strip()
    picked, wanted = choices.letters(answer, options), choices.letters(right, options)
    numbers = quantities.as_numbers(answer, right)
    spellings = {texts.spelling(each) for each in (right, *case.reference)}
    if (
        texts.spelling(answer) in spellings
        or (picked and picked == wanted)
        or (numbers and numbers[0] == numbers[1])
    ):
        return [_matching(attempt, answer, right, span)], None
    if picked and wanted:
        return list(choices.wrong_choice(case.question, response, options, picked, wanted)), None
    if wanted and at + len(answer) < len(response.rstrip()) - 20:
        return [_UNCLEAR], None  # Something from the middle of the working is no answer.
    if wanted:
        feedback = f"It answers {quoted(answer)}, where the reference is option {min(wanted)}."
        return [Symptom("Gives an answer that is none of the options", feedback, span=span)], None
    if numbers:
        return _of_numbers(case.question, response, steps, *numbers, span), numbers
    return list(texts.wrong_text(case.question, answer, right, span)), None


def _matching(attempt: Attempt, answer: str, right: str, span: Span | None) -> Symptom:
    """Why an answer that matches the reference has failed."""
    feedback = f"Its answer, {quoted(answer)}, matches the reference in value or wording."
    if attempt.verdict.graded_by not in ("rule", "person"):
        return Symptom(_MISSCORED, f"{feedback} Check the scorer.", span=span)
    if answer.strip('"') in attempt.case.question and right not in answer:
        return Symptom("Copies the text from the question unchanged", feedback, span=span)
    return Symptom("Has the right answer in the wrong form", feedback, span=span)


def _of_numbers(
    question: str,
    response: str,
    steps: Sequence[Step],
    answer: Fraction,
    right: Fraction,
    span: Span | None,
) -> list[Symptom]:
    found = [
        *quantities.relations(question, response, steps, answer, right),
        quantities.wrong_number(answer, right, steps, span),
    ]
    return [symptom if symptom.span else replace(symptom, span=span) for symptom in found]
