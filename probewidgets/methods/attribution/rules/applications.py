"""Causes that the structure of a case proves: its labels, JSON, tool calls or passages."""

from dataclasses import replace

from probewidgets.core.applications import Application, answer_of
from probewidgets.core.parsing.responses import visible
from probewidgets.core.parsing.values import TRUTH
from probewidgets.core.records import Attempt
from probewidgets.core.structured import objects
from probewidgets.core.structured.calls import is_run
from probewidgets.methods.attribution.rules.calls import wrong_calls
from probewidgets.methods.attribution.rules.fields import wrong_object
from probewidgets.methods.attribution.rules.labels import wrong_labels
from probewidgets.methods.attribution.rules.passages import wrong_reading
from probewidgets.methods.attribution.rules.symptoms import Symptom


def causes(attempt: Attempt, application: Application) -> list[Symptom]:
    """The proved symptoms. Empty where the rules for plain text say more, as after a cut-off."""
    status = attempt.verdict.status
    if not application.kinds or attempt.case.task or status == "truncated":
        return []
    if attempt.response is None and not attempt.trace:
        return []
    declined = status == "refused" and not is_run(attempt.trace)
    found = [] if declined else wrong_calls(attempt, application.harmless)
    response = attempt.response or ""
    return found or [_located(each, response) for each in _of_answer(attempt, application)]


def _of_answer(attempt: Attempt, application: Application) -> list[Symptom]:
    text, labels = visible(attempt.response or "").text, application.labels
    if not text:
        return []
    if (holders := application.holders(attempt.case)) is not None:
        return wrong_reading(attempt, text, holders)
    if attempt.verdict.status == "refused":
        return []
    if compared := objects.compare(attempt.case, text):
        return wrong_object(compared)
    # The rules for text already tell yes from no.
    if labels and not all(name.casefold() in TRUTH for name in labels.names):
        found = wrong_labels(attempt, labels, application)
        return [replace(symptom, quote=answer_of(attempt)) for symptom in found]
    return []


def _located(symptom: Symptom, response: str) -> Symptom:
    at = response.rfind(symptom.quote) if symptom.quote else -1
    span = (at, at + len(symptom.quote or "")) if at >= 0 else None
    return replace(symptom, span=span, quote=None)
