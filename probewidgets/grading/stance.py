"""What a response does with a value that it mentions: assert it, deny it, or leave it in doubt."""

import re
from bisect import bisect_right
from functools import lru_cache
from typing import Literal, TypeAlias

from probewidgets.core.parsing.languages import ENGLISH
from probewidgets.core.parsing.prose import FILLER, UNSPACED, Word, stem, stems
from probewidgets.grading.findings import Mention, Target

Stance: TypeAlias = Literal["asserted", "denied", "doubted"]

BRIEF = 70
"""Up to this many characters, a response has no room for asides: each value in it may be meant."""

IDLE = FILLER | frozenset(
    map(
        stem,
        """answer final correct right result solution think believe say said guess go going pick
        choose select label classify classified category class option choice call called name
        known should must may might m d ll my our me am really actually instead indeed definitely
        clearly certainly maybe perhaps possibly either both probably likely most just only exactly
        simply now here sure well ok okay yes no oh hmm again
        however but therefore thus hence get gives
        equals total approximately around roughly nearly almost winner location located situated
        currently today overall st nd rd th sir dr mr mrs jr inc ltd
        """.split(),
    )
)
"""Words that a response puts around its answer without adding to it."""

RETRACTION = re.compile(
    r"\b(?=[acfhijlmnostw])"  # Skips most places quickly.
    r"(?:(?P<firm>I (?:mean|meant|was wrong|take (?:that|it) back|made an? (?:mistake|error)"
    r"|mis(?!s\b)\w{3,12}|retract|stand corrected)|(?:scratch|strike|make|ignore|forget) that"
    r"|correction(?=[:,])|my (?:mistake|bad|error)|on (?:second thoughts?|reflection)|oops"
    r"|oh,? wait|chang\w{1,3} my (?:answer|mind)|let me correct|just kidding|never mind|or rather"
    r"|(?:that|this|which|they)(?:['’]s| is| was| are| would be) (?:wrong|incorrect|a mistake"
    r"|mistaken|a myth|not (?:right|correct|so|it))|that (?:can['’]t be|isn['’]t) right"
    r"|(?<=but )no(?=[.!])"
    r"|(?:wait|actually|hmm|oh|sorry)[,.]? no\b(?! \w)|no,? (?:wait|sorry|actually))\b"
    r"|(?:(?<=[.,;!?—-] )|(?<=[\n—(])|(?<=\bbut ))"
    r"(?:actually\b|(?:wait|sorry|hmm|hold on|no|nope)(?=[,.!:])))",
    re.I,
)
"""Words that take back what came before. Those in the group `firm` always do. The others, such as
"actually", may instead add to it."""

CONTRAST = re.compile(r"\b(?:but|however|although|though|whereas|yet|that said)\b", re.I)
_BREAK = re.compile(
    rf"[;!?\n()—，。；！？、]|[,:.](?!\w)(?<!\b[A-Z]\.)| [-–] |{CONTRAST.pattern}|\b(?:which|who"
    rf"|while|because"
    r"|since|so|and|or|near|unlike|despite|before|after)\b|(?= (?:rather than|instead of) )",
    re.I,
)
_NEGATION = re.compile(
    r"(?:\b(?:no[trn]?|neither|never|nothing|cannot|rather than|instead of"
    r"|(?<!none )other than|except|(?:false|untrue|wrong) (?:that|to)|unlikely|hardly"
    r"|rul\w{1,3} out|I doubt)|n['’]t)\b(?! (?:only|just|doubt|one|other than)\b|\.|.* until )|≠",
    re.I,
)
_NEGATION_AFTER = re.compile(
    r"""[\s*"')]{0,4}(?:(?:is|are|was|would be"""
    r"""|seems) (?:\w{1,12}ly )?(?:not\b(?! \w{1,9}er than)|no longer|incorrect"""
    r"|wrong|false|ruled out|unlikely)|(?:is|are|was|does|did|ca|could)n['’]t|(?:does|did) not"
    r"|(?:is|was|has|had|will) never|cannot|(?P<asks>\?))(?! (?:only|\w{1,9}er than))",
    re.I,
)
_BUT = re.compile(r"\b(?:anything|anyone|anywhere|everything) but $|~~$", re.I)
_BOUND = re.compile(
    r"(?:^\D*(?:\b(?:than|over|under|above|below|before|after|up to|at least|at most)|[<>])"
    r"|\bbetween(?: \S{1,12} and)?|^(?:half(?: of)?|twice|double)|±) ?$",
    re.I,
)
_BOUND_AFTER = re.compile(r" (?:or (?:more|less|fewer|later|earlier)|squared|cubed)\.?$")
_OWNS = re.compile(r"['’]s (\w{1,30})")
_DECLINES = re.compile(
    r"(?=[cinuz])(?:"  # Skips most places quickly.
    r"\bI(?: a|['’])m (?:not (?:sure|certain|able|allowed)|unable|unsure)|\b(?:no|zero) "
    r"(?:idea|clue|knowledge|record|access|information|data|way)"
    r"|(?:\b(?:can ?not|unable to|impossible to|not)|n['’]t) "
    r"(?:know|say|tell|answer|confirm|determine|verify|help|find|be (?:sure|determined))\b"
    r"|\bunclear|\bI\b.{0,30}\b(?:declin|refus|need more|know nothing))",
    re.I,
)
_HEARSAY = re.compile(
    r"\b(?:(?:many|some|most|people|others|often|commonly|you(?:['’]d)?|one)\b(?: \w{1,12}){0,2}"
    r" (?:says?|said|think|thought|believed?|assumed?|guess|claim|expect)|misconception|myth"
    r"|tempt\w{2,3}|at first|initially|first (?:thought|guess|got)|used to be|formerly"
    r"|(?P<own>looks? like|seems?))\b",
    re.I,
)
_SENTENCE_PART = re.compile(rf"[.;!?](?!\w)|\n|{CONTRAST.pattern}", re.I)
_REACH = 80
"""How many characters from a value a word can be, and still bear on it."""


@lru_cache(maxsize=8)
def _breaks(text: str) -> tuple[list[int], list[int]]:
    spans = [found.span() for found in _BREAK.finditer(text)]
    return [0, *(end for _, end in spans)], [*(start for start, _ in spans), len(text)]


def clause(text: str, start: int, end: int) -> tuple[int, int]:
    """The start and end of the clause around a span."""
    starts, ends = _breaks(text)
    last = min(bisect_right(ends, end - 1), len(ends) - 1)
    return starts[bisect_right(starts, start) - 1], ends[last]


def other_words(text: str, start: int, end: int, target: Target) -> list[Word]:
    """The words of a span's clause, outside the span, other than filler and `IDLE` words."""
    first, last = clause(text, start, end)
    first, last = max(first, start - 2 * _REACH), min(last, end + 2 * _REACH)
    filler = (target.language or ENGLISH).filler
    said = stems(text)
    at = bisect_right(said, first - 1, key=lambda word: word.start)
    until = bisect_right(said, last, key=lambda word: word.end)
    return [
        word
        for word in said[at:until]
        if (word.end <= start or word.start >= end)
        and word.text not in IDLE
        and word.text not in filler
    ]


def is_claim(text: str, mention: Mention, target: Target) -> bool:
    """Whether a clause says only that this is the answer: its other words are the question's."""
    return all(word.text in target.asked for word in other_words(text, *mention[:2], target))


def says_one_thing(text: str, target: Target) -> bool:
    """Whether all that a text adds to the question is a few words in a row."""
    new = [at for at, word in enumerate(stems(text)) if is_new(word.text, target)]
    return bool(new) and new[-1] - new[0] < min(len(new), 3)


def is_new(stem: str, target: Target) -> bool:
    """Whether a word is neither idle nor one of the question's."""
    filler = (target.language or ENGLISH).filler
    return stem not in IDLE and stem not in filler and stem not in target.asked


def is_bound(text: str, start: int, end: int, target: Target) -> bool:
    """Whether a number or a date is only a bound on the answer, as in "more than 5"."""
    if start >= BRIEF:
        return False
    found = _BOUND.search(text, 0, start) or _BOUND_AFTER.match(text, end)
    return found is not None and not target.asks(r"least|most|minim|maxim|limit|between")


def stance(text: str, mention: Mention, target: Target) -> Stance:
    """Whether the response stands behind a value."""
    start, end = mention.start, mention.end
    if target.language is not ENGLISH:
        return _in_other_language(text, mention, target)
    opening = max(clause(text, start, end)[0], start - _REACH)
    before = text[opening:start]
    if negation := [*_NEGATION.finditer(before)][-1:]:
        between = [word.text for word in stems(before[negation[0].end() :])]
        if len(between) < 4 and IDLE.issuperset(between) and ". " not in before:
            return "denied"
        is_comparison = "than" in between  # "A is not larger than B" denies neither.
        if (
            not is_comparison
            and negation[0][0].lower() not in target.question.lower()
            and len(between) < 7
        ):
            return "doubted"
    if _BUT.search(text, max(start - 16, 0), start):
        return "denied"
    if (after := _NEGATION_AFTER.match(text, end)) and not _NEGATION.search(target.request):
        return "doubted" if after["asks"] or "did" in after[0] or "does" in after[0] else "denied"
    if len(text) < BRIEF and (owned := _OWNS.match(text, end)) and is_new(stem(owned[1]), target):
        return "doubted"  # "Jupiter's moon" is not Jupiter.
    lead = _SENTENCE_PART.split(text[max(start - _REACH, 0) : start])[-1]
    rest = _SENTENCE_PART.split(text[end : end + _REACH])[0]
    around = f"{lead} {text[start:end]}{rest}"
    is_one_thought = len(text) < BRIEF and not CONTRAST.search(text)
    if _DECLINES.search(text if is_one_thought else around) and not is_claim(text, mention, target):
        return "doubted"
    is_reported = len(text) < BRIEF and (told := _HEARSAY.search(before)) and not told["own"]
    is_countered = CONTRAST.search(text, end, end + 200) and _HEARSAY.search(around)
    return "doubted" if is_reported or is_countered else "asserted"


def _in_other_language(text: str, mention: Mention, target: Target) -> Stance:
    """The rules know its negations but not its grammar, so any negation nearby casts doubt."""
    reach = _REACH // 10 if UNSPACED.search(text) else _REACH
    opening = max(clause(text, mention.start, mention.end)[0], mention.start - reach)
    if target.language is None:
        return "doubted"
    around = f"{text[opening : mention.start]} {text[mention.end : mention.end + reach]}"
    return "doubted" if next(target.language.doubts_in(around), None) else "asserted"
