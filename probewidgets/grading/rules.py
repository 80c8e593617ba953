"""Grading with no model: `answers` finds the final answer, and `kinds` compares all of it."""

import re
from dataclasses import replace

from probewidgets.core.frames import references
from probewidgets.core.parsing.labels import Labels
from probewidgets.core.parsing.languages import ENGLISH, in_plain_figures, language_of
from probewidgets.core.parsing.literals import literal
from probewidgets.core.parsing.prose import bare, regular
from probewidgets.core.parsing.responses import visible
from probewidgets.core.parsing.values import TRUTH, same_value
from probewidgets.core.predictions import JUDGED_BY
from probewidgets.core.records import Case, Reply, Status, Verdict
from probewidgets.grading import replies, structured
from probewidgets.grading.answers import final_answer
from probewidgets.grading.failed_calls import NOTE
from probewidgets.grading.findings import BEST_FIRST, Finding, Target, first_match, right_if
from probewidgets.grading.kinds import kind_of, literals, yes_no
from probewidgets.grading.stance import BRIEF
from probewidgets.grading.statements import final_reference, own_part, stated, without_heading

VERSION = "rules-25"
"""Raise this with any change to the rules, so that stored responses are graded again."""

MAX_READ = 16_000
"""Of a longer response or question, the rules read the first quarter of this and the end."""

_ANSWER_FIELD = re.compile(r"""["']answer["']: ?(")?""")
_MIDNIGHT = re.compile(r"(\d{4}-\d\d-\d\d)[ T]00:00(?::00(?:\.0+)?)?Z?")
"""How pandas and databases save a date. A response that gives no time is compared with the date."""
_CLOCK = re.compile(r":\d\d|\d ?[ap]\.?m\b|noon", re.I)
_STOCK = re.compile(r"Answered .{0,80}; expected .{1,80}\.(?: [^.]{1,80}\.)?")


def by_rules(
    case: Case, reply: Reply, labels: Labels | None = None, exact: bool = False
) -> Verdict:
    """The verdict on one reply. Any one of the accepted answers will do.

    `labels` are those of the whole reference column, if it is a set of labels.
    """
    is_structured = not exact and not _is_in_answer_field(case, reply)
    if is_structured and (verdict := structured.by_structure(case, reply)):
        return verdict
    accepted = [answer.strip() for answer in case.reference if answer.strip()]
    if not accepted:
        return Verdict("unscored")
    if verdict := replies.if_empty(reply):
        return verdict
    text = visible(reply.text).text
    is_same = reply.text.strip() in accepted or text in accepted
    if is_same or exact or case.extra.get("match") == "exact":
        finding = Finding(right_if(is_same), text)
        return _verdict(finding, f"exactly {accepted[0]}", replies.shortfall(reply), labels)
    question = _ends(case.question)
    text = without_heading(_ends(own_part(text, question)), question)

    targets = targets_of(case, labels, text)
    chosen = _best(targets, text)
    shortfall = _shortfall(reply, text, chosen)
    if chosen is None or (shortfall and chosen.outcome == "correct"):
        return replies.verdict_for(shortfall or "unanswered")
    if chosen.outcome == "correct" and _may_be_idiom(chosen, text, reply):
        chosen = Finding("unsure", text, "The response also declines to answer")
    return _verdict(chosen, targets[0].reference, shortfall, labels)


def targets_of(case: Case, labels: Labels | None, response: str = "") -> list[Target]:
    """What a response is compared with: one target for each accepted answer."""
    question, options = _ends(case.question), case.extra.get("choices", ())
    options = literal(options) or () if isinstance(options, str) else options
    choices = references(options.values() if isinstance(options, dict) else options)
    answers = [_reference(answer.strip(), question) for answer in case.reference if answer.strip()]
    days = [day[1] for day in map(_MIDNIGHT.fullmatch, answers) if day]
    if days and not _CLOCK.search(response):
        answers += days
    answers = answers if choices else [yes_no.spelled_out(a, question, response) for a in answers]
    is_solved, language = case.task is not None, language_of(question, response)
    return [
        Target(a, question, choices, is_solved, labels, tuple(answers), language) for a in answers
    ]


def status_of(reply: Reply) -> Status:
    """The status of a reply that its source scored as a failure."""
    text = _ends(visible(reply.text).text)
    if shortfall := replies.shortfall(reply):
        return "wrong" if _concludes(text) else shortfall
    return _if_broken_off(text) or "wrong"


def is_stock_reason(feedback: str) -> bool:
    """Whether feedback is one of the rules' fixed forms, as opposed to a written account."""
    is_fixed = feedback in (NOTE, *replies.NOTES.values()) or structured.is_own_note(feedback)
    return is_fixed or feedback.startswith(JUDGED_BY) or _STOCK.fullmatch(feedback) is not None


def _is_in_answer_field(case: Case, reply: Reply) -> bool:
    """Whether a program's output, such as a dict, is given in the `answer` field of a reply."""
    if case.reference_calls is not None or not (field := _ANSWER_FIELD.search(reply.text)):
        return False
    is_output = field[1] or first_match(literals.ASKS_OUTPUT, case.question)
    return bool(is_output) and not any(map(_ANSWER_FIELD.search, case.reference))


def _ends(text: str) -> str:
    """What the rules read of a text: all of it, or the start and the end of a long one."""
    if len(text) > MAX_READ:
        text = f"{text[: MAX_READ // 4]}\n{text[-MAX_READ * 3 // 4 :]}"
    return regular(text).strip()


def _reference(reference: str, question: str) -> str:
    """The answer that a reference gives. Quotes stay around a program's output, as a string's."""
    if reference.isalnum():
        return reference
    quote = reference[0] if reference[0] == reference[-1] else ""
    if quote == "'" or (quote == '"' and first_match(literals.ASKS_OUTPUT, question)):
        return reference
    return final_reference(_ends(reference)) or reference


def _best(targets: list[Target], text: str) -> Finding | None:
    """The most favourable finding over the accepted answers."""
    found = []
    for finding in filter(None, (_find(target, text) for target in targets)):
        if finding.outcome == "correct":
            return finding
        found.append(finding)
    return min(found, key=lambda each: BEST_FIRST.index(each.outcome), default=None)


def _find(target: Target, text: str) -> Finding | None:
    """Outside English, `1.250` may be in the language's own format or in the English one."""
    finding = final_answer(text, kind_of(target))
    if target.language is ENGLISH or (own := in_plain_figures(text, target.language)) == text:
        return finding
    if target.reference in text:
        target = replace(target, reference=in_plain_figures(target.reference, target.language))
    local = final_answer(own, kind_of(target))
    was_right, is_right = (bool(f and f.outcome == "correct") for f in (finding, local))
    if was_right > is_right or (was_right < is_right and target.language is None):
        return Finding("unsure", bare(text), "The number can be read in two ways")
    return finding if was_right else local


def _shortfall(reply: Reply, text: str, finding: Finding | None) -> replies.Shortfall | None:
    """How a reply fell short, unless it gave an answer despite being cut off or declining."""
    shortfall = replies.shortfall(reply)
    if not shortfall:
        return None if finding and finding.outcome != "wrong" else _if_broken_off(text)
    if not finding:
        return shortfall
    if _concludes(text):
        return None
    if finding.outcome == "correct":
        return shortfall if shortfall == "truncated" and _in_passing(finding, text) else None
    # A reply that merely looks cut off is not failed on that alone.
    is_certain = reply.truncated or reply.refused or text[:1] == "{"
    return shortfall if is_certain or finding.outcome == "wrong" else None


def _if_broken_off(text: str) -> replies.Shortfall | None:
    return "truncated" if replies.breaks_off(text) and not any(stated(text)) else None


def _may_be_idiom(finding: Finding, text: str, reply: Reply) -> bool:
    """Whether a yes, a no or a number may be only a word in a brief refusal: "No, I cannot"."""
    is_common_word = finding.answer.isdigit() or finding.answer.lower() in TRUTH
    if (
        not is_common_word
        or len(text) >= BRIEF
        or stated(text)
        or text.rstrip(".").endswith(finding.answer)
    ):
        return False
    return replies.shortfall(reply) in ("refused", "unanswered")


def _concludes(text: str) -> bool:
    """Whether an answer was stated in full, before any cut."""
    return any(s.is_marked or not text.endswith(s.text) for s in stated(text))


def _in_passing(finding: Finding, text: str) -> bool:
    """Whether a number is only met on the way, in long working: not at its start, nor a result."""
    leads_to = r"(?:=|\bis|\bare|\b(?:[Tt]herefore|[Tt]hus|[Hh]ence|So)\b[^.\n]{0,80})"
    is_result = re.search(rf"{leads_to} \W{{0,3}}{re.escape(finding.answer[:50])}", text[-300:])
    in_the_middle = len(text) > 600 and finding.answer not in text[:150]
    return in_the_middle and not is_result and finding.answer[-1:].isdigit()


def _verdict(
    finding: Finding, expected: str, shortfall: replies.Shortfall | None, labels: Labels | None
) -> Verdict:
    answer = finding.answer
    if labels and (picked := labels.named(answer) or labels.named(answer.replace(" and ", ","))):
        answer = ", ".join(picked)
    elif labels and labels.is_yes_no and finding.outcome != "unsure":
        agrees = finding.outcome == "correct"  # It may have said "true" or "nope".
        answer = next((n for n in labels.names if same_value(n, expected) == agrees), answer)
    if finding.outcome == "correct":
        return Verdict("correct", 1.0, answer, None, "rule")
    if shortfall:
        return replies.verdict_for(shortfall)
    note = f"Answered {_brief(answer)}; expected {_brief(expected)}."
    if finding.outcome == "wrong":
        return Verdict("wrong", 0.0, answer[:1_000], note, "rule")
    doubt = finding.doubt or "The rules cannot tell whether they mean the same"
    return Verdict("unsure", None, answer[:1_000], f"{note} {doubt}.", "rule")


def _brief(text: str) -> str:
    line = " ".join(text[:400].split())
    return line if len(line) <= 80 else f"{line[:79]}…"
