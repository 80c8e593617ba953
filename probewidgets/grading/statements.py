"""Where a response says what its answer is, and where it stops answering the question."""

import re
from typing import NamedTuple

from probewidgets.core.parsing.options import offered
from probewidgets.core.parsing.prose import bare, plain, sentences
from probewidgets.core.parsing.responses import BOX, box_content, marked_answer

MAX_STATEMENT = 2_000
MAX_STATEMENTS = 8
"""A response that loops states its answer endlessly, so only the first and last few are read."""

_FIELD = re.compile(
    r"""["'](?:(?:final[_ ]?)?answer|(result|choice|prediction|output|value))"""
    r"""["']\s{0,9}:\s{0,20}""",
    re.I,
)
_FIELD_VALUE = re.compile(
    r""""((?:[^"\\]|\\.){0,2000})"|'([^'\n]{0,2000})'|(\[[^"{}]{0,2000}\]|\[[^{}]{0,2000}\]|[^\n{}"]{1,200})"""
)
_ESCAPE = re.compile(r'\\(?:([\\"/])|u([0-9a-fA-F]{4})|n(?![a-z]))')
_TAG = re.compile(r"<answer>([^<]{1,2000})</answer>", re.I)
_HASHES = re.compile(r"#### ?(?=[-$]{0,2}\d[\d,./]{0,40}[ \t]{0,9}(?:\n|$))")
_LEAD = (
    r"(?: to [^\n.:]{1,60}?)?\*{0,2}"
    r"(?: (?:is|are|would be|should be|will be|must be)\b ?:?| ?[:=])"
)
_FINAL = re.compile(rf"\bfinal answer(?:{_LEAD}|\*{{0,2}}\n)", re.I)
_SAID = re.compile(
    r"(?i:(?<!here is the )(?<!here['’]s the )(?<!find the )"
    rf"\b(?:answer|(?:correct|best|right) (?:option|choice))"
    rf"(?! is (?:simple|straightforward|easy|clear)[.!] ){_LEAD})"
    r"|^A:(?![^\n]{0,500}\nB:)|^(?:Solution|Result):(?= [^\n]{1,60}\Z)|答案[是为:：]",
    re.M,
)
_ITEM_LINES = re.compile(r"(?:\s{0,9}(?:[-*•]|\d{1,3}[.)]) [^\n]{1,200}\n?){2,100}")
_DISPLAY = re.compile(r"\\\[.{1,500}?\\\]|\$\$.{1,500}?\$\$|```.{1,2000}?```", re.S)
_NEW_QUESTION = re.compile(
    r"^[ \t#*\[]{0,6}(?:Q|Question|Problem|User|Human)(?: ?\d{1,3})?\]?\*{0,2}:"
    r"|^Now,? [^\n]{0,40}\b(?:all the (?:answers|questions)|next question)"
    r"|^The following are multiple.choice questions"
    r"|<\|(?:im_start|im_end|endoftext|eot_id|user)\|>",
    re.M,
)


_PREAMBLE = re.compile(
    r"(?:(?:sure|okay|certainly|of course)[.,!]? ?)?"
    r"(?:(?:#{1,3} |let me |let['’]s |i['’]ll )[^\d\n.]{0,120}\.?)?",
    re.I,
)
_WORKING = re.compile(r"^(?:Let(?:['’]s| us| me) |First, |Step 1|To (?:find|solve) |We need )")
_OPENING_LABEL = re.compile(r"\*{0,2}(?:(A)|Answer)\*{0,2}:\*{0,2}\s{0,9}")


class Statement(NamedTuple):
    """A stated answer, and where in the response it starts."""

    text: str
    start: int


class Stated(NamedTuple):
    """The statements of one kind."""

    statements: list[Statement]
    marked: bool
    """Set apart by a box, a field or a tag, so that it is the answer, however strange."""


def stated(text: str) -> list[Stated]:
    """The answers that a response states, the most deliberate kind of statement first."""
    kinds = [
        (_fields(text, loosely=False), True),
        ([Statement(tag[1], tag.start()) for tag in _TAG.finditer(text)], True),
        (_boxes(text), True),
        (_after(_HASHES, text), True),
        (_after(_FINAL, text), False),
        (_after(_SAID, text), False),
        (_fields(text, loosely=True), False),
    ]
    tidy = [
        Stated(
            [Statement(bare(s.text), s.start) for s in found if marked or s.text.strip(" *.")],
            marked,
        )
        for found, marked in kinds
    ]
    return [kind for kind in tidy if kind.statements]


def _first_and_last(matches: list[re.Match[str]]) -> list[re.Match[str]]:
    return matches[:1] + matches[1:][1 - MAX_STATEMENTS :]


def _boxes(text: str) -> list[Statement]:
    boxes = _first_and_last(list(BOX.finditer(text)))
    # An empty box is the instruction to use one, repeated.
    return [Statement(content, box.start()) for box in boxes if (content := box_content(box))]


def _fields(text: str, *, loosely: bool) -> list[Statement]:
    """Read by pattern, because JSON that holds LaTeX or line breaks is seldom valid."""
    keys = [key for key in _FIELD.finditer(text) if bool(key[1]) == loosely]
    keys = [key for key in keys if "final" in key[0].lower()] or keys
    values = (_FIELD_VALUE.match(text, key.end()) for key in _first_and_last(keys))
    return [
        Statement(_ESCAPE.sub(_unescape, value[value.lastindex or 0]).rstrip(", "), value.start())
        for value in values
        if value
    ]


def _unescape(escape: re.Match[str]) -> str:
    code = int(escape[2], 16) if escape[2] else ord(escape[1] or "\n")
    return escape[0] if 0xD800 <= code <= 0xDFFF else chr(code)


def _after(lead: re.Pattern[str], text: str) -> list[Statement]:
    found = []
    for match in _first_and_last(list(lead.finditer(text))):
        rest = text[match.end() : match.end() + MAX_STATEMENT]
        rest = re.sub(r"^\*{0,2}:?(?:\*{0,2}\s+)?", "", rest) if rest[:3] != " **" else rest[1:]
        if block := _ITEM_LINES.match(rest) or _DISPLAY.match(rest):
            found.append(Statement(block[0], match.start()))
        elif parts := sentences(rest):
            found.append(Statement(rest[slice(*parts[0])], match.start()))
    return found


def own_part(text: str, question: str) -> str:
    """The part that answers this question: after recited examples, before any new question."""
    head, *parts = _NEW_QUESTION.split(text, maxsplit=50)
    if not parts or stated(head):
        return head
    opening = plain(question[:200]).rsplit(" ", 2)[0]
    own = next((part for part in parts if opening and plain(part[:400]).startswith(opening)), None)
    if own is not None and (stated(own) or not head.strip()):
        return own
    introduces = _PREAMBLE.fullmatch(head.strip()) or head.rstrip().endswith(":")
    return parts[0] if introduces else head


def without_heading(text: str, question: str) -> str:
    """Drop an "Answer:" or "A:" that heads the whole working, and so states nothing."""
    label = _OPENING_LABEL.match(text)
    if not label or (label[1] and offered(question)):
        return text
    rest = text[label.end() :]
    spans = sentences(rest)
    opening = rest[slice(*spans[0])] if spans[1:] else ""
    leads_in = _WORKING.search(opening) or (len(opening.split()) > 4 and stated(rest))
    return rest if leads_in else text


def final_reference(reference: str) -> str:
    """The answer in a reference that is a whole worked solution."""
    if (marked := marked_answer(reference)) is not None:
        return bare(marked)
    if "\n" in reference.strip() and (
        said := _after(_FINAL, reference) or _after(_SAID, reference)
    ):
        return bare(said[-1].text)
    return re.sub(r"\xa0(?!\d)", " ", bare(reference)) or reference.strip()
