"""Grading with no model."""

import re

from probewidgets.grading import replies
from probewidgets.records import Case, Reply, Status, Verdict

VERSION = "rules-1"
_NUMBER = re.compile(r"-?\d[\d,]*(?:\.\d+)?")


def by_rules(case: Case, reply: Reply) -> Verdict:
    """Compare the response's answer with the reference by value."""
    if not case.reference:
        return Verdict("unscored")
    if verdict := replies.if_empty(reply):
        return verdict
    text = replies.visible(reply.text).text
    if case.extra.get("match") == "exact":
        found, right = text, text in case.reference
    elif _NUMBER.fullmatch(case.reference[0]):
        found = (_NUMBER.findall(text) or [""])[-1]
        right = any(same_answer(found, answer) for answer in case.reference)
    else:
        found, right = text, any(answer.lower() in text.lower() for answer in case.reference)
    if right:
        return Verdict("correct", 1.0, found, None, "rule")
    if status := replies.shortfall(reply):
        return replies.verdict_for(status)
    return Verdict("wrong", 0.0, found, f"Answered {found}; expected {case.reference[0]}.", "rule")


def same_answer(a: str, b: str) -> bool:
    """Whether two answers are equal by value."""
    if _NUMBER.fullmatch(a) and _NUMBER.fullmatch(b):
        return float(a.replace(",", "")) == float(b.replace(",", ""))
    return a.strip().casefold() == b.strip().casefold()


def status_of(reply: Reply) -> Status:
    """The status of a reply that its source scored as a failure."""
    return replies.shortfall(reply) or "wrong"
