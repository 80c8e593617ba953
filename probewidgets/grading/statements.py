"""Where a response says what its answer is, and where it stops answering the question."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from probewidgets.core.parsing.literals import literals_in
from probewidgets.core.parsing.options import offered
from probewidgets.core.parsing.prose import bare, plain, sentences
from probewidgets.core.parsing.responses import BOX, box_content, marked_answer

MAX_STATEMENT = 2_000
MAX_STATEMENTS = 8
"""A response that loops states its answer endlessly, so only the first and last few are read."""

_FIELD = re.compile(
    r"""["'](?:(?:final[_ ]?)?answer|(result|choice|prediction|output|value"""
    r"""|labels?|category|intent|class))"""
    r"""["']\s{0,9}:\s{0,20}""",
    re.I,
)
_FIELD_VALUE = re.compile(
    r""""((?:[^"\\]|\\.){0,2000})"|'([^'\n]{0,2000})'|(\[[^"{}]{0,2000}\]|\[[^{}]{0,2000}\]|[^\n{}"]{1,200})"""
)
_ESCAPE = re.compile(r'\\(?:([\\"/])|u([0-9a-fA-F]{4})|n(?![a-z]))')
LATEX_TEXT = re.compile(r"\\(?:text|textbf|mathrm|mathbf|mbox)\{([^{}]{0,200})\}")
_TAG = re.compile(r"<answer>([^<]{1,2000})</answer>", re.I)
_HASHES = re.compile(r"#### ?(?=[-$]{0,2}\d[\d,./]{0,40}[ \t]{0,9}(?:\n|$))")
_LEAD = (
    r"(?: to [^\n.:]{1,60}?)?\*{0,2}"
    r"(?: (?:is|are|would be|should be|will be|must be)\b ?:?| ?[:=])"
)
_FINAL = re.compile(rf"\bfinal answer(?:{_LEAD}|\*{{0,2}}\n)", re.I)
_SAID = re.compile(
    r"(?=[abcrABCILRS*答])(?:"  # Skips most places quickly.
    r"(?i:(?<!here is the )(?<!here['’]s the )(?<!find the )"
    rf"\b(?:answer|(?:correct|best|right) (?:option|choice))"
    rf"(?! is (?:simple|straightforward|easy|clear)[.!] ){_LEAD})"
    r"|^A:(?![^\n]{0,500}\nB:)|^(?:Solution|Result):(?= [^\n]{1,60}\Z)|答案[是为:：]"
    r"|^\*{0,2}(?:Labels?|Category|Intent|Class|Classification|Sentiment)\*{0,2}:)",
    re.M,
)
_NOT_ITS_OWN = re.compile(
    r"\b(?:tempting|wrong|incorrect|naive|intuitive|common|initial|previous|earlier|your) $", re.I
)
_MAY_STATE = re.compile(r"answer|option|choice|box|####|答案")
"""Each way to state an answer has one of these or a colon, and most texts have none."""
_LEFT_OF_LEAD = re.compile(r"^\*{0,2}:?(?:\*{0,2}\s+)?")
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
    """A stated answer, and its place in the response."""

    text: str
    start: int
    end: int
    rank: int
    """How deliberate it is, and lower counts first: 0 for a field or a tag, 1 for a box or `####`,
    2 for "final answer", and 3 for the rest."""
    raw: str | None = None
    """A JSON string as it is, in which spaces, quotes and full stops may be part of the answer."""

    @property
    def is_field(self) -> bool:
        """Whether it is the value of a JSON field, or the content of an `<answer>` tag."""
        return self.rank == 0

    @property
    def is_marked(self) -> bool:
        """Whether markup sets it apart, so that it is the answer, however strange it looks."""
        return self.rank < 2


@lru_cache(maxsize=4)
def stated(text: str) -> list[Statement]:
    """The answers that a response states, in order."""
    lowered = text.lower()
    if ":" not in text and not _MAY_STATE.search(lowered):
        return []
    found = _fields(text, loosely=False) or _tags(text)
    if not found:
        # The tests with `in` spare most texts the slower patterns.
        found = _boxes(text) if "box" in text else []
        found += _after(_HASHES, text, 1) if "####" in text else []
        found += _after(_FINAL, text, 2) if "final answer" in lowered else []
        found += _after(_SAID, text, 3)
        found = [s for s in found if s.is_marked or not BOX.search(s.text)]
        found = found if any(s.is_marked for s in found) else _fields(text, loosely=True) or found
    tidy = (Statement(without_text_marks(bare(s.text)), *s[1:]) for s in found)
    return sorted((s for s in tidy if s.is_marked or s.text.strip(" *.")), key=lambda s: s.start)


def without_text_marks(text: str) -> str:
    """`\\text{Tuesday}` as `Tuesday`."""
    match = LATEX_TEXT.fullmatch(text)
    return match[1].strip() if match else text


def _few(matches: Iterable[re.Match[str]]) -> list[re.Match[str]]:
    found = list(matches)
    return found[:1] + found[1:][1 - MAX_STATEMENTS :]


def _tags(text: str) -> list[Statement]:
    tags = _few(_TAG.finditer(text)) if "</" in text else []
    return [Statement(tag[1], *tag.span(), 0) for tag in tags]


def _boxes(text: str) -> list[Statement]:
    """An empty box only repeats the instruction to use one, and is left out."""
    boxes = [(box, box_content(box)) for box in _few(BOX.finditer(text))]
    return [Statement(s, box.start(), box.end() + len(s) + 1, 1) for box, s in boxes if s]


def _fields(text: str, *, loosely: bool) -> list[Statement]:
    """The JSON fields named `answer` or, with `loosely`, those with vaguer names such as `result`.

    They are found by pattern, because JSON that holds LaTeX or line breaks is seldom valid.
    """
    if ":" not in text:
        return []
    keys = [key for key in _FIELD.finditer(text) if bool(key[1]) == loosely]
    found = []
    for key in _few([key for key in keys if "final" in key[0].lower()] or keys):
        rest = text[key.end() : key.end() + MAX_STATEMENT]
        nested = literals_in(rest)[:1] if rest[:1] in "[{(" else []
        if nested and rest.startswith(written := nested[0][0]):
            found.append(Statement(written, key.start(), key.end() + len(written), 0))
        elif value := _FIELD_VALUE.match(rest):
            written = _ESCAPE.sub(_unescape, value[value.lastindex or 0])
            raw = None if value[3] else written
            span = key.start(), key.end() + value.end()
            written = written.rstrip(", ")
            found.append(
                Statement("None" if value[3] and written == "null" else written, *span, 0, raw)
            )
    return found


def _unescape(escape: re.Match[str]) -> str:
    code = int(escape[2], 16) if escape[2] else ord(escape[1] or "\n")
    return escape[0] if 0xD800 <= code <= 0xDFFF else chr(code)


def _after(lead: re.Pattern[str], text: str, rank: int) -> list[Statement]:
    """The sentence, list or displayed formula that follows each match of `lead`."""
    found = []
    for match in _few(lead.finditer(text)):
        if _NOT_ITS_OWN.search(text, max(match.start() - 12, 0), match.start()):
            continue
        rest = whole = text[match.end() : match.end() + MAX_STATEMENT]
        rest = _LEFT_OF_LEAD.sub("", rest, count=1) if rest[:3] != " **" else rest[1:]
        block = _ITEM_LINES.match(rest) or _DISPLAY.match(rest)
        for start, end in [block.span()] if block else sentences(rest)[:1]:
            until = match.end() + len(whole) - len(rest) + end
            found.append(Statement(rest[start:end], match.start(), until, rank))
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
        return without_text_marks(bare(marked))
    if "\n" in reference.strip() and (
        said := _after(_FINAL, reference, 2) or _after(_SAID, reference, 3)
    ):
        return bare(said[-1].text)
    reference = re.sub(r"^\(([A-Z])\)$", r"\1", reference.strip())
    return re.sub(r"\xa0(?!\d)", " ", without_text_marks(bare(reference))) or reference.strip()
