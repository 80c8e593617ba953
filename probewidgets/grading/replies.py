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
_NOTES = {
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
    if reply.refused or _REFUSAL.search(text, 0, 200):
        return "refused"
    if reply.truncated or still_thinking:
        return "truncated"
    return None if text else "unanswered"


def verdict_for(status: Shortfall) -> Verdict:
    """The verdict on a reply that holds no answer."""
    return Verdict(status, 0.0, None, _NOTES[status], "rule")


def if_empty(reply: Reply) -> Verdict | None:
    """The verdict on a reply with no text outside its thinking."""
    return None if visible(reply.text).text else verdict_for(shortfall(reply) or "unanswered")
