"""The parts of a response that both grading and attribution must see alike."""

import re
from functools import lru_cache
from typing import NamedTuple

MAX_BOX = 2_000

REFUSAL = re.compile(
    r"\bI(?:['’]m| am) (?:just |really |currently )?(?:unable|not able|not allowed)\b"
    r"|\bI (?:can(?:not|['’]t| not)|won['’]t|will not|refuse to|decline to) (?:be able|help|assist"
    r"|provide|answer|comply|do\b|solve|give|fulfil|perform|continue|work|share|support)"
    r"|\bI (?:must|have to) (?:decline|refuse)",
    re.IGNORECASE,
)
DOES_NOT_KNOW = re.compile(
    r"\bI (?:do not|don['’]t) "
    r"(?:know|have (?:any|enough|access|information|that|the ability|the capab))",
    re.IGNORECASE,
)
BOX = re.compile(r"\\(?:boxed|fbox) ?\{")

_THINKING = "think|thinking|thought|reasoning|scratchpad|seed:think"
_OPENS = re.compile(
    rf"<(?:{_THINKING})>|\[THINK\]|◁think▷|<\|begin_of_thought\|>"
    r"|<\|channel\|>analysis|^(?-i:analysis[A-Z])",
    re.IGNORECASE,
)
_CLOSES = re.compile(
    rf"</(?:{_THINKING})>|\[/THINK\]|◁/think▷|<\|end_of_thought\|>"
    r"|<\|channel\|>final<\|message\|>|assistantfinal",
    re.IGNORECASE,
)


class Visible(NamedTuple):
    """A response without its thinking."""

    text: str
    still_thinking: bool


@lru_cache(maxsize=2)
def visible(response: str) -> Visible:
    """Drop the thinking. Some chat templates open it themselves, so only its end may show."""
    *thoughts, after = _CLOSES.split(response)
    text = after.strip()
    if _OPENS.match(text):
        return Visible("", True)
    if thoughts and not text and (opening := _OPENS.search(thoughts[0])):
        text = response[: opening.start()].strip()  # The answer came first, and then its reasons.
    return Visible(text, False)


def box_content(box: re.Match[str]) -> str:
    """What is inside a match of `BOX`. Empty if the box is never closed."""
    text, depth = box.string[box.end() : box.end() + MAX_BOX], 1
    for brace in re.finditer("[{}]", text):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return text[: brace.start()].strip()
    return ""


def marked_answer(solution: str) -> str | None:
    """The answer of a worked solution: what follows `####`, or is in its last box."""
    if "####" in solution:
        return solution.rpartition("####")[2].strip()
    boxes = list(BOX.finditer(solution))
    return (box_content(boxes[-1]) or None) if boxes else None


def without_middle(text: str, limit: int) -> str:
    """A text as a judge is shown it: at most about `limit` characters, from its two ends."""
    half = limit // 2
    return text if len(text) <= limit else f"{text[:half]}\n[middle left out]\n{text[-half:]}"
