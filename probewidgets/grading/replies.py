"""What a reply shows before any answer is looked for: refusal, or being cut off."""

import re
from typing import Literal, TypeAlias

from probewidgets.core.parsing.responses import DOES_NOT_KNOW, REFUSAL, visible
from probewidgets.core.records import Reply, Verdict

MAX_REPLY = 1_000_000
Shortfall: TypeAlias = Literal["truncated", "refused", "unanswered"]

_DOUBTS = re.compile(
    r"\bI (?:could ?n[o'’]t|did ?n[o'’]t|can ?n?[o'’]t) (?:find|determine)"
    r"|\bI(?: a|['’])m not sure",
    re.I,
)
_DANGLES = re.compile(
    r"(?:[,=+(\\]|\b(?:the|of|to|and|is|are|that|with|by|for|in|we|an|which|be|as|from))$"
)
_MAY_DANGLE = re.compile(r"(?:[×/\[{]|\s[-*]|\b(?:or|has|have|will))$")
_COMPLETE_SUM = re.compile(r"\d[^=\n]{0,40}[-+*/x×][^=\n]{0,40}\d[^=\n]{0,30}=\W{0,3}\d")
_NEEDS_NO_STOP = re.compile(r"^\s{0,8}(?:[-*•] |\||\w{1,20}: \S{1,20}$)|\b(?:is|be|[Ss]olution): ")
"""A last line that is an item of a list, a row of a table, a field or an announced result."""
_OPENS_JSON = re.compile(r'(?:```\w{0,9}\s{0,9})?\{\s{0,20}"')
NOTES = {
    "truncated": "The response was cut off before it gave the answer.",
    "refused": "The model declined to answer.",
    "unanswered": "The response gives no answer.",
}


def shortfall(reply: Reply) -> Shortfall | None:
    """Why a reply that did not pass is not simply wrong, if the reply shows it."""
    text, still_thinking = visible(reply.text)
    if reply.refused:
        return "refused"
    if reply.truncated or still_thinking or _looks_cut(text):
        return "truncated"
    # A long reply that opens with a disclaimer usually goes on to answer.
    if len(text) < 600 and not re.search(r"\b(?:However|but the|but it)\b", text):
        if DOES_NOT_KNOW.search(text, 0, 200) or _DOUBTS.search(text, 0, 200):
            return "unanswered"
        if REFUSAL.search(text, 0, 200):
            return "refused"
    return None if text else "unanswered"


def _looks_cut(text: str) -> bool:
    """Logs seldom say why a reply ended, but an open structure or half a sentence shows it."""
    if _OPENS_JSON.match(text) and not text.rstrip("`\n ").endswith("}"):
        return '"answer"' not in text
    if text.count("```") % 2:
        return True
    if len(text) > 40 and _DANGLES.search(text[-12:]):
        return True
    last_line = text[-200:].rpartition("\n")[2]
    return len(text) > 600 and len(last_line) > 60 and text[-1].isalpha() and ". " in text


def breaks_off(text: str) -> bool:
    """Whether prose or working seems to stop in the middle.

    This is a looser test than `shortfall`'s. It only tells how a response failed, and fails none.
    """
    if len(text.split(maxsplit=6)) < 6:
        return False
    earlier, _, last = text.rpartition("\n")
    if "\\" in last and last.count("{") > last.count("}"):  # Inside a LaTeX formula.
        return True
    if text[-1] in ".!?\"”'`*}])>" or earlier.endswith(":") or _NEEDS_NO_STOP.search(last[:200]):
        return False
    if _DANGLES.search(text[-12:]) or _MAY_DANGLE.search(text[-12:]):
        return True
    if len(text) > 600 and " " in last.strip():
        return not _COMPLETE_SUM.search(last[-60:]) or text[-1].isdigit()
    follows_working = "=" in earlier or earlier.rstrip().endswith(".")
    is_fragment = 2 <= len(last.split()) <= 4 and not _COMPLETE_SUM.search(last) and ":" not in last
    return follows_working and is_fragment and not last.lstrip()[0].isdigit()


def verdict_for(status: Shortfall) -> Verdict:
    """The verdict on a reply that holds no answer."""
    return Verdict(status, 0.0, None, NOTES[status], "rule")


def if_empty(reply: Reply) -> Verdict | None:
    """The verdict on a reply with no text outside its thinking."""
    return None if visible(reply.text).text else verdict_for(shortfall(reply) or "unanswered")
