"""What a reply shows before any answer is looked for: thinking, refusal, being cut off."""

import re
from typing import Literal, NamedTuple, TypeAlias

from probewidgets.records import Reply, Verdict

MAX_REPLY = 1_000_000
Shortfall: TypeAlias = Literal["truncated", "refused", "unanswered"]

_THINKING = "think|thinking|thought|reasoning"
_OPENS = re.compile(rf"\s*<(?:{_THINKING})>", re.I)
_CLOSES = re.compile(rf"</(?:{_THINKING})>", re.I)
_REFUSAL = re.compile(
    r"\bI(?: a|['’])m (?:unable|not able) to|\bI (?:can(?:not|['’]t| not)|won['’]t|will not) "
    r"(?:help|assist|answer|provide|comply|do that|fulfil|share|give|support)"
    r"|\bI (?:must|have to) (?:decline|refuse)",
    re.I,
)
_DOES_NOT_KNOW = re.compile(
    r"\bI (?:do not|don['’]t) (?:know|have (?:any|enough|access|information|that))"
    r"|\bI (?:could ?n[o'’]t|did ?n[o'’]t|can ?n?[o'’]t) (?:find|determine)"
    r"|\bI(?: a|['’])m not sure",
    re.I,
)
_DANGLES = re.compile(
    r"(?:[,=+(\\]|\b(?:the|of|to|and|is|are|that|with|by|for|in|we|an|which|be|as|from))$"
)
NOTES = {
    "truncated": "The response was cut off before it gave the answer.",
    "refused": "The model declined to answer.",
    "unanswered": "The response gives no answer.",
}


class Visible(NamedTuple):
    """A reply without its thinking."""

    text: str
    still_thinking: bool


def visible(text: str) -> Visible:
    """Drop the thinking. Some chat templates open it themselves, so only its end may show."""
    after = _CLOSES.split(text)[-1]
    return Visible("", True) if _OPENS.match(after) else Visible(after.strip(), False)


def shortfall(reply: Reply) -> Shortfall | None:
    """Why a reply that did not pass is not simply wrong, if the reply shows it."""
    text, still_thinking = visible(reply.text)
    if reply.refused:
        return "refused"
    if reply.truncated or still_thinking or _looks_cut(text):
        return "truncated"
    # A long reply that opens with a disclaimer usually goes on to answer.
    if len(text) < 600 and not re.search(r"\b(?:However|but the|but it)\b", text):
        if _DOES_NOT_KNOW.search(text, 0, 200):
            return "unanswered"
        if _REFUSAL.search(text, 0, 200):
            return "refused"
    return None if text else "unanswered"


def _looks_cut(text: str) -> bool:
    """Logs seldom say why a reply ended, but an open structure or half a sentence shows it."""
    if re.match(r'(?:```\w{0,9}\s{0,9})?\{\s{0,20}"', text) and not text.rstrip("`\n ").endswith(
        "}"
    ):
        return '"answer"' not in text
    if text.count("```") % 2:
        return True
    if len(text) > 40 and _DANGLES.search(text[-12:]):
        return True
    last_line = text[-200:].rpartition("\n")[2]
    return len(text) > 600 and len(last_line) > 60 and text[-1].isalpha() and ". " in text


def verdict_for(status: Shortfall) -> Verdict:
    """The verdict on a reply that holds no answer."""
    return Verdict(status, 0.0, None, NOTES[status], "rule")


def if_empty(reply: Reply) -> Verdict | None:
    """The verdict on a reply with no text outside its thinking."""
    return None if visible(reply.text).text else verdict_for(shortfall(reply) or "unanswered")
