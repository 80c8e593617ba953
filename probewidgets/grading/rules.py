"""Grading with no model: find the response's answer, and compare it with the reference by value."""

import re

from probewidgets.core.frames import references
from probewidgets.core.parsing.amounts import as_amount
from probewidgets.core.parsing.literals import literal
from probewidgets.core.parsing.prose import bare, plain, regular
from probewidgets.core.parsing.responses import visible
from probewidgets.core.records import Case, Reply, Status, Verdict
from probewidgets.grading import (
    choices,
    dates,
    lists,
    maths,
    numbers,
    phrases,
    replies,
    structured,
    yes_no,
)
from probewidgets.grading.failed_calls import NOTE
from probewidgets.grading.findings import BEST_FIRST, CONFLICT, Check, Finding, Target
from probewidgets.grading.mentions import CORRECTS
from probewidgets.grading.statements import (
    Stated,
    final_reference,
    own_part,
    stated,
    without_heading,
)

VERSION = "rules-10"
"""Change this with any change to the rules, so that stored responses are graded again."""

MAX_READ = 16_000
"""Of a longer response or question, the rules read the first quarter of this and the end."""

_STOCK = re.compile(r"Answered .{0,80}; expected .{1,80}\.(?: [^.]{1,80}\.)?")
_NO = re.compile(r"\bnot\b|n['’]t")
_KINDS = (choices, yes_no, dates, numbers, lists, maths)


def by_rules(case: Case, reply: Reply) -> Verdict:
    """The verdict on one reply. Any one of the accepted answers will do."""
    if verdict := structured.by_structure(case, reply):
        return verdict
    accepted = [answer for answer in case.reference if answer.strip()]
    if not accepted:
        return Verdict("unscored")
    if verdict := replies.if_empty(reply):
        return verdict
    text = visible(reply.text).text
    right = reply.text.strip() in map(str.strip, accepted) or text in map(str.strip, accepted)
    if right or case.extra.get("match") == "exact":
        whole = Finding("correct" if right else "wrong", text)
        return _verdict(whole, f"exactly {accepted[0]}", replies.shortfall(reply))
    question = _ends(case.question)
    text = without_heading(_ends(own_part(text, question)), question)
    targets = [yes_no.spelled_out(_target(case, question, answer), text) for answer in accepted]
    return _by_value(targets, text, reply)


def _by_value(targets: list[Target], text: str, reply: Reply) -> Verdict:
    """The verdict on `text`, which is the part of the reply that answers the question."""
    statements, shortfall = stated(text), replies.shortfall(reply)
    found = [finding for target in targets if (finding := _find(target, text, statements))]
    finding = min(found, key=lambda each: BEST_FIRST.index(each.outcome), default=None)
    if finding is None:
        if shortfall or not any(_holds_unread(target, text) for target in targets):
            return replies.verdict_for(shortfall or "unanswered")
        finding = Finding("unsure", text, "It holds the reference, in a form that was not read")
    elif finding.outcome == "correct":
        if shortfall == "truncated" and not statements and _in_passing(finding, text):
            return replies.verdict_for("truncated")
    elif _concludes(text, statements):
        shortfall = None
    elif finding.outcome == "unsure" and not (reply.truncated or reply.refused or text[:1] == "{"):
        shortfall = None  # That it only looks cut off is too little to fail it on.
    return _verdict(finding, targets[0].reference, shortfall)


def status_of(reply: Reply) -> Status:
    """The status of a reply that its source scored as a failure."""
    shortfall = replies.shortfall(reply)
    text = _ends(visible(reply.text).text) if shortfall else ""
    return shortfall if shortfall and not _concludes(text, stated(text)) else "wrong"


def is_stock_reason(feedback: str) -> bool:
    """Whether feedback is one of the rules' fixed forms, as opposed to a written account."""
    is_fixed = feedback in (NOTE, *replies.NOTES.values()) or structured.is_own_note(feedback)
    return is_fixed or _STOCK.fullmatch(feedback) is not None


def _ends(text: str) -> str:
    """What the rules read of a text."""
    if len(text) > MAX_READ:
        text = f"{text[: MAX_READ // 4]}\n{text[-MAX_READ * 3 // 4 :]}"
    return regular(text).strip()


def _target(case: Case, question: str, reference: str) -> Target:
    options = case.extra.get("choices", ())
    options = literal(options) or () if isinstance(options, str) else options
    answer = maths.without_text_marks(final_reference(_ends(reference))) or reference
    answer = re.sub(r"^\(([A-Z])\)$", r"\1", answer)
    listed = references(options.values() if isinstance(options, dict) else options)
    return Target(answer, question, listed, exact=case.task is not None)


def _concludes(text: str, statements: list[Stated]) -> bool:
    """Whether an answer was stated in full, before any cut."""
    return any(kind.marked or not text.endswith(kind.statements[0].text) for kind in statements)


def _in_passing(finding: Finding, text: str) -> bool:
    """Whether a number is only met on the way, in long working: not at its start, nor a result."""
    leads_to = r"(?:=|\bis|\bare|\b(?:[Tt]herefore|[Tt]hus|[Hh]ence|So)\b[^.\n]{0,80})"
    is_result = re.search(rf"{leads_to} \W{{0,3}}{re.escape(finding.answer[:50])}", text[-300:])
    in_the_middle = len(text) > 600 and finding.answer not in text[:150]
    return in_the_middle and not is_result and as_amount(finding.answer) is not None


def _holds_unread(target: Target, text: str) -> bool:
    """Whether a brief reply in which no answer was found has the reference, as "USD100" has 100."""
    wanted = plain(target.reference)
    is_new = wanted not in target.plain_question and len(wanted.strip()) > 1
    return len(text) < 60 and is_new and wanted in plain(text) and not _NO.search(text)


def _find(target: Target, text: str, statements: list[Stated]) -> Finding | None:
    check = next(filter(None, (kind.checker(target) for kind in _KINDS)), phrases.checker(target))
    if isinstance(literal(target.reference), dict):
        return check(text)
    for kind in statements:
        if not kind.statements[-1].text:
            return None
        if finding := _among_statements(check, kind, text):
            open_to_more = finding.outcome == "wrong" and not kind.marked
            if open_to_more and _goes_on_to_it(check, kind, finding, text):
                return Finding("unsure", finding.answer, CONFLICT)
            return finding
    if target.request.endswith("?") and len(target.request) > 12:
        text = text.replace(target.question, "").replace(target.request, "")
    return check(bare(text)) if text.strip() else None


def _among_statements(check: Check, kind: Stated, text: str) -> Finding | None:
    """The last statement counts if the others agree with it, or if the response corrects them."""
    found = [
        (statement.start, finding)
        for statement in kind.statements
        if (finding := check(maths.without_text_marks(statement.text)))
    ]
    if not found:
        return Finding("wrong", kind.statements[-1].text) if kind.marked else None
    end, last = found[-1]
    other = [at for at, each in found if (each.outcome == "correct") != (last.outcome == "correct")]
    if other and not CORRECTS.search(text, other[-1], end):
        return Finding("unsure", last.answer, CONFLICT)
    if len(found) > 1 and last.outcome == "wrong":
        # An answer in several parts often has a box for each.
        together = check(", ".join(statement.text for statement in kind.statements))
        return together if together and together.outcome == "correct" else last
    return last


def _goes_on_to_it(check: Check, kind: Stated, wrong: Finding, text: str) -> bool:
    """Whether the right answer follows a statement that was taken back, or that only led in."""
    last = kind.statements[-1]
    if taken_back := CORRECTS.search(text, last.start):
        rest = text[taken_back.end() :]
    else:
        rest = (
            text[last.start :].partition(last.text)[2] if last.text.find(wrong.answer) > 9 else ""
        )
    finding = check(rest.strip(". ")) if rest.strip(". ") else None
    return finding is not None and finding.outcome == "correct"


def _verdict(finding: Finding, expected: str, shortfall: replies.Shortfall | None) -> Verdict:
    if finding.outcome == "correct":
        return Verdict("correct", 1.0, finding.answer, None, "rule")
    if shortfall:
        return replies.verdict_for(shortfall)
    note = f"Answered {_brief(finding.answer)}; expected {_brief(expected)}."
    answer = finding.answer[:1_000]
    if finding.outcome == "wrong":
        return Verdict("wrong", 0.0, answer, note, "rule")
    doubt = finding.doubt or "The rules cannot tell whether they mean the same"
    return Verdict("unsure", None, answer, f"{note} {doubt}.", "rule")


def _brief(text: str) -> str:
    line = re.sub(r"\s+", " ", text[:400]).strip()
    return line if len(line) <= 80 else f"{line[:79]}…"
