"""Grading tool calls against the expected ones, and JSON objects field by field."""

import re

from probewidgets.core.parsing.responses import visible
from probewidgets.core.records import Case, Reply, Verdict
from probewidgets.core.structured import calls, objects, schemas
from probewidgets.core.structured.fields import told
from probewidgets.grading import replies

MAX_EXTRACTED = 1_000

_CALLS, _OBJECT = "The calls differ. ", "The JSON differs. "
_FAILED = "An expected call got an error. "
_REWORDED = " The rules cannot tell whether they mean the same."
_PROBLEMS = {
    "absent": "The response holds no JSON object.",
    "invalid": "The response is not valid JSON.",
    "too long": f"The response is over the limit of {objects.MAX_JSON:,} characters for JSON.",
    "several": "The response holds several JSON objects, and only some are right.",
}
_OWN = re.compile("|".join(map(re.escape, (_CALLS, _OBJECT, _FAILED, *_PROBLEMS.values()))))


def by_structure(case: Case, reply: Reply) -> Verdict | None:
    """The verdict on a case that expects calls or an object. None leaves it to the text rules.

    A case may expect both calls and an answer. The answer is graded if the calls are right.
    """
    if case.reference_calls is not None:
        verdict = _by_calls(case, reply)
        only_calls = bool(case.reference_calls) and not reply.text and not calls.is_run(reply.trace)
        if verdict.status != "correct" or not case.reference or only_calls:
            return verdict
    is_exact = case.extra.get("match") == "exact"
    compared = None if is_exact else objects.compare(case, reply.text)
    return _by_fields(compared, reply) if compared else None


def is_own_note(feedback: str) -> bool:
    """Whether feedback was written here, as opposed to by a person or a model."""
    return _OWN.match(feedback) is not None


def _by_calls(case: Case, reply: Reply) -> Verdict:
    pairings = calls.pair(case, reply.trace)
    made = "\n".join(str(each.step.call) for each in pairings if each.step)[:MAX_EXTRACTED] or None
    wrong = [each for each in pairings if each.is_wrong]
    extras = []
    if calls.is_run(reply.trace):
        read_only = schemas.read_only(case.tools)
        extras = [p.tool for p in wrong if p.expected is None and not p.is_idle_extra(read_only)]
        wrong = [each for each in wrong if each.expected is not None]
    if wrong:
        if reply.truncated or reply.refused:
            return replies.verdict_for("refused" if reply.refused else "truncated")
        return Verdict("wrong", 0.0, made, _CALLS + " ".join(map(str, wrong[:3])), "rule")
    if extras:
        names = ", ".join(f"`{name}`" for name in list(dict.fromkeys(extras))[:5])
        note = (
            f"{_CALLS}Beside the expected calls, the run calls {names}. The rules cannot tell "
            "whether that does harm. Give the runs scores, or mark tools with `readOnlyHint`."
        )
        return Verdict("unsure", None, made, note, "rule")
    if doubted := next((each for each in pairings if each.is_unsure), None):
        return Verdict("unsure", None, made, f"{_CALLS}{doubted}{_REWORDED}", "rule")
    if failed := next((each.step for each in pairings if each.failed), None):
        note = f"{_FAILED}Call {failed.number}, to `{failed.call.name}`, never succeeds"
        said = visible(reply.text).text
        if calls.is_passed_over(failed, reply.trace) and calls.claims_success(said):
            return Verdict("wrong", 0.0, made, f"{note}, and the reply says that it did.", "rule")
        # The error may be the tool's own fault. Only a reference shows what should follow it.
        if not (case.reference and reply.text):
            note += ". The rules cannot tell whether the run dealt with that well."
            return Verdict("unsure", None, made, note, "rule")
    if not made and not visible(reply.text).text:
        return replies.verdict_for(replies.shortfall(reply) or "unanswered")
    return Verdict("correct", 1.0, made, None, "rule")


def _by_fields(compared: objects.Compared, reply: Reply) -> Verdict:
    found = compared.text[:MAX_EXTRACTED] or None
    if compared.problem in ("too long", "several"):
        return Verdict("unsure", None, found, _PROBLEMS[compared.problem], "rule")
    if compared.problem:
        if shortfall := replies.shortfall(reply):
            return replies.verdict_for(shortfall)
        reason = f" {compared.reason}." if compared.reason else ""
        return Verdict("wrong", 0.0, found, _PROBLEMS[compared.problem] + reason, "rule")
    if any(field.is_wrong for field in compared.fields):
        return Verdict("wrong", 0.0, found, _OBJECT + told(compared.fields), "rule")
    if any(field.outcome == "unsure" for field in compared.fields):
        return Verdict("unsure", None, found, _OBJECT + told(compared.fields) + _REWORDED, "rule")
    return Verdict("correct", 1.0, found, None, "rule")
