"""Which of the numbers, dates or names that a response mentions is its answer."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from itertools import pairwise
from typing import NamedTuple

from probewidgets.core.parsing.prose import bare, plain, sentences
from probewidgets.grading.findings import CONFLICT, Finding, Outcome, Target, best, first_match

_MARKS = r"""[\s*_"'“”‘’`$(\\]{0,6}"""
_EQUALS = re.compile(rf"(?:=|≈|\\approx|>>){_MARKS}$")
_PREDICATE = re.compile(
    r"(?:\b(?:is|are|was|were|be|equals?|equal to|gives|get|becomes)|:)"
    rf"(?: (?:about|approximately|around|exactly|on|at|a|in|therefore|just|only))?{_MARKS}$",
    re.I,
)
_OPERATOR = re.compile(r" ?(?:[+×*/÷^=]|\\times|\\cdot|[-−x] |(?:plus|minus|times) ) ?[$(]?\d")
_NEGATION = re.compile(
    rf"(?:\bno[tr]|\bneither|n['’]t|\brather than|\binstead of)(?: be| in| on)?{_MARKS}$", re.I
)
_REJECTED = re.compile(r"[\s*\"')]{0,4}(?:is|are) (?:not\b|incorrect|wrong)", re.I)
_OR = re.compile(r"[\s*\"'),]{0,4}or(?: maybe| possibly| perhaps)?[\s*\"'(]{1,4}")
_CONCLUDES = re.compile(r"\W{0,4}(?:so|therefore|thus|hence|in total|altogether|finally)\b", re.I)
_CHECKS = re.compile(
    r"\W{0,4}(?:to |let['’]?s |let me |we can )?(?:double.)?(?:check|verify|note)", re.I
)
CORRECTS = re.compile(
    r"\b(?:wait|actually|correction|mistake|sorry|on second thought|apolog\w{1,5})\b", re.I
)
_MORE = "larg|great|bigg|high|long|tall|heavi|fast|old|lat"
_LESS = "small|less|low|short|light|slow|young|earli|few"
_DEGREE = re.compile(
    rf"\b(?:((?:{_MORE})(?:er|est)|more|most|max(?:imum)?)|(?:{_LESS})(?:er|est)|less|least|min(?:imum)?)\b"
    r"|(>)|<",
    re.I,
)


class Mention(NamedTuple):
    """A value in a text, and how it compares with the reference."""

    start: int
    end: int
    value: Hashable
    outcome: Outcome


class _Reading(NamedTuple):
    finding: Finding
    sentence: str
    firm: bool
    """The sentence puts this value forward, and does not just contain it."""


def choose(text: str, target: Target, find: Callable[[str], Sequence[Mention]]) -> Finding | None:
    """The answer among the values that `find` sees in a text.

    Working ends with its answer, and prose starts with it. Where the two ends disagree and
    nothing says which to believe, the finding is unsure.
    """
    mentions = [mention for mention in find(text) if not _is_denied(text, mention)]
    if not mentions:
        return None
    if len(mentions) == 1 and len(text) - (mentions[0].end - mentions[0].start) < 8:
        return _finding(text, mentions[0])
    given = Counter(mention.value for mention in find(target.question))
    spans = sentences(text)
    starts = [start for start, _ in spans]
    groups: dict[int, list[Mention]] = {}
    for mention in mentions:
        groups.setdefault(max(bisect_right(starts, mention.start) - 1, 0), []).append(mention)
    readings: list[_Reading] = []
    corrected = max((correction.start() for correction in CORRECTS.finditer(text)), default=-1)
    for at, group in groups.items():
        if readings and _CHECKS.match(text, starts[at]) and corrected < starts[at]:
            break  # What follows only checks the answer.
        if reading := _read(text, spans[at], group, given, target):
            readings.append(reading)
    return _settle(readings, text) if readings else None


def _settle(readings: list[_Reading], text: str) -> Finding:
    """The answer of a text, from those of its first and last sentences that have one."""
    first, last = readings[0], readings[-1]
    outcomes = [reading.finding.outcome for reading in readings]
    if len(set(outcomes)) == 1:
        return last.finding if "=" in text or _CONCLUDES.match(last.sentence) else first.finding
    doubt = Finding("unsure", last.finding.answer, CONFLICT)
    if _CONCLUDES.match(last.sentence) or CORRECTS.search(text):
        return last.finding
    if outcomes[0] == "correct" and bare(first.sentence) == first.finding.answer:
        return first.finding
    if "=" in text:
        opens_with_it = outcomes[0] == "correct" and "=" not in first.sentence
        closes_with_it = last.firm or outcomes[-1] != "wrong"
        return last.finding if closes_with_it and not opens_with_it else doubt
    if outcomes[0] == "correct":
        return first.finding
    if outcomes[-1] == "correct" and (len(readings) > 2 or not first.firm):
        return last.finding
    return doubt


def _read(
    text: str, span: tuple[int, int], group: list[Mention], given: Counter[Hashable], target: Target
) -> _Reading | None:
    """The answer of one sentence. Values of the question, said once more, are not answers."""
    sentence = text[slice(*span)]
    unsaid = given.copy()
    fresh = []
    for mention in group:
        unsaid[mention.value] -= 1
        if unsaid[mention.value] < 0:
            fresh.append(mention)
    firm = _put_forward(text, group, fresh, target)
    if not fresh and not (firm and _DEGREE.search(text, span[0], firm.start)):
        firm = _compared(text, span, group, target) or firm
    if firm is not None:
        rivals = [m for m in fresh if m.start > firm.start or "=" not in sentence]
        if _hedged(text, firm, group) or (
            firm.outcome == "wrong" and any(m.outcome == "correct" for m in rivals)
        ):
            return _Reading(_doubt(text, group), sentence, False)
        return _Reading(_finding(text, firm), sentence, True)
    candidates = fresh or [m for m in group if not _echoes(text, m, target.plain_request)]
    if not candidates:
        return None
    chosen = next((m for m in candidates if m.outcome == "correct"), candidates[-1])
    crowded = len({m.value for m in candidates}) > (3 if fresh else 1)
    if chosen.outcome == "correct":
        clear = not crowded and not _hedged(text, chosen, group)
    else:
        clear = all(
            m.outcome != "correct" or _echoes(text, m, target.plain_question) for m in group
        )
    return _Reading(_finding(text, chosen) if clear else _doubt(text, group), sentence, False)


def _put_forward(
    text: str, group: list[Mention], fresh: list[Mention], target: Target
) -> Mention | None:
    """The value that is in bold, or after the last equals sign, or after "is"."""
    results = [m for m in group if not _OPERATOR.match(text, m.end)]
    bold = [m for m in results if text[max(m.start - 3, 0) : m.start].lstrip().startswith("**")]
    if len(bold) == 1:
        return bold[0]
    for lead in (_EQUALS, _PREDICATE):
        for mention in reversed(results):
            if lead.search(text, max(mention.start - 32, 0), mention.start) and (
                mention in fresh
                or lead is _EQUALS
                or not _echoes(text, mention, target.plain_question)
            ):
                return mention
    return None


def _compared(
    text: str, span: tuple[int, int], group: list[Mention], target: Target
) -> Mention | None:
    """In "A is smaller than B" the answer is A if the smaller was asked for, and otherwise B."""
    wanted = first_match(_DEGREE.pattern, target.request)
    wanted = wanted or first_match(_DEGREE.pattern, target.question)
    said = _DEGREE.search(text, group[0].end, span[1])
    if not wanted or not said:
        return None
    subject = next(mention for mention in reversed(group) if mention.end <= said.start())
    negated = re.search(r"\bnot\b|n['’]t", text[subject.end : said.start()]) is not None
    if (bool(wanted.lastindex) == bool(said.lastindex)) != negated:
        return subject
    others = {mention.value: mention for mention in group if mention.value != subject.value}
    return next(iter(others.values())) if len(others) == 1 else None


def _echoes(text: str, mention: Mention, plain_question: str) -> bool:
    """Whether the value stands after the same two words as in the question."""
    before = plain(text[max(mention.start - 40, 0) : mention.start]).split()[-2:]
    phrase = f" {' '.join(before)}{plain(text[mention.start : mention.end])}"
    return len(before) == 2 and phrase in plain_question


def _hedged(text: str, chosen: Mention, group: list[Mention]) -> bool:
    """Whether it is one side of "A or B", where only one side is right."""
    return any(
        chosen in (a, b) and a.outcome != b.outcome and _OR.fullmatch(text, a.end, b.start)
        for a, b in pairwise(group)
    )


def _is_denied(text: str, mention: Mention) -> bool:
    if _NEGATION.search(text, max(mention.start - 24, 0), mention.start):
        return True
    rejected = _REJECTED.match(text, mention.end)
    return bool(rejected) and not _DEGREE.search(text, mention.end, mention.end + 24)


def _finding(text: str, mention: Mention) -> Finding:
    return Finding(mention.outcome, text[mention.start : mention.end])


def _doubt(text: str, group: list[Mention]) -> Finding:
    outcome = best([mention.outcome for mention in group])
    whole = text[group[0].start : group[-1].end]
    return Finding("wrong" if outcome == "wrong" else "unsure", whole, CONFLICT)
