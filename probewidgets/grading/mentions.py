"""The answer in a piece of prose, going by the values that it mentions and its stance on each."""

import re
from collections.abc import Mapping
from itertools import pairwise

from probewidgets.core.parsing.languages import ENGLISH
from probewidgets.grading.candidates import candidates_among, echoes_question
from probewidgets.grading.choosing import choose
from probewidgets.grading.findings import CONFLICT, Finding, Kind, Mention
from probewidgets.grading.stance import BRIEF, Stance, is_claim, stance

MAX_MENTIONS = 200
"""Of more mentions than this, the first and the last half are weighed."""

HEDGE = re.compile(
    r"""[\s*$"'(),.]{0,5}(?:/|(?:or|or else|maybe|perhaps|possibly|alternatively,?|and/or)\b"""
    r"""(?: (?:maybe|possibly|perhaps|it is|it could be|an?|the|in|option"""
    r"""|[a-z] =))*)[\s*$"'(]{0,4}""",
    re.I,
)
"""Matches what stands between two values that are offered as alternatives."""


def answer_in(text: str, kind: Kind, raw: str | None = None) -> Finding | None:
    """The answer in a statement, or in a response that has none. `raw` is `Statement.raw`."""
    if finding := as_one_value(kind, raw, text or None):
        return finding
    if not text:
        return None
    if kind.target.language is None:
        return Finding("unsure", text, "The rules do not know this language")
    mentions = kind.mentions(text)
    if len(mentions) > MAX_MENTIONS:
        mentions = mentions[: MAX_MENTIONS // 2] + mentions[-MAX_MENTIONS // 2 :]
    if not mentions:
        return kind.otherwise(text)
    stances = {mention: stance(text, mention, kind.target) for mention in mentions}
    asserted = [mention for mention in mentions if stances[mention] == "asserted"]
    finding = choose(text, candidates_among(text, asserted, kind), kind) if asserted else None
    if finding and finding.outcome == "correct":
        right = [m for m in asserted if m.outcome == "correct"]
        wavers = _hedges(text, mentions, right, kind) or _denies(text, stances, right[-1], kind)
        return Finding("unsure", text, CONFLICT) if wavers else finding
    unasserted = [m for m in mentions if stances[m] != "asserted"]
    # "Many say Canberra, but it is Sydney" has a final answer.
    ends_on_claim = (
        finding and mentions[-1] in asserted and is_claim(text, mentions[-1], kind.target)
    )
    if not (ends_on_claim and kind.target.language is ENGLISH) and any(
        m.outcome != "wrong" and stances[m] == "doubted" for m in unasserted
    ):
        return Finding("unsure", text, "The response has the reference, but may not mean it")
    if finding or not unasserted:
        return finding
    # All that it mentions it also denies or doubts, so it may have answered in other words.
    if any(m.outcome == "correct" for m in unasserted) and len(text) < 200:
        return Finding("wrong", text)
    return Finding("unsure", text, "The response only says what the answer is not")


def as_one_value(kind: Kind, *spellings: str | None) -> Finding | None:
    """The comparison for the first spelling of a text that is one value and nothing more."""
    found = (kind.whole(text) for text in dict.fromkeys(spellings) if text is not None)
    return next(filter(None, found), None)


def _hedges(text: str, mentions: list[Mention], right: list[Mention], kind: Kind) -> bool:
    """Whether a wrong value is offered as an alternative to a right one, as in "12 or 13"."""
    return any(
        (a in right) != (b in right)
        and "wrong" in (a.outcome, b.outcome)
        and HEDGE.fullmatch(text, a.end, b.start)
        and (len(text) < 2 * BRIEF or (b == mentions[-1] and len(right) == 1))
        and not echoes_question(text, b, kind)
        for a, b in pairwise(mentions)
    )


def _denies(text: str, stances: Mapping[Mention, Stance], right: Mention, kind: Kind) -> bool:
    """Whether the right value is denied after it was last asserted."""
    return any(
        taken == "denied" and m.outcome == "correct" and is_claim(text, m, kind.target)
        for m, taken in stances.items()
        if m.start > right.start
    )
