"""Which of the values that a response asserts may be its answer.

The others repeat the question, are operands in the working, or only check the result.
"""

import re
from fractions import Fraction

from probewidgets.core.parsing.prose import plain
from probewidgets.grading.findings import Kind, Mention, first_match
from probewidgets.grading.stance import BRIEF, is_claim

CHECKS = re.compile(
    r"(?:^|[.!] |\n)\W{0,4}(?:(?:to |let['’]?s |let me |we can )?(?:double.)?(?:check|verify|note)"
    r"|let me know|feel free|would you like|confidence\W{0,3}:)",
    re.I,
)
"""Starts a check of the answer, or a closing remark. The values after it are no answers."""
_LEADS_IN = re.compile(
    r"(?:[=≈:]|\\approx|>>|it['’]s|\b(?:is|are|was|were|be|equals?|equal to|gives|get|becomes"
    r"|makes|(?<=[a-z]{2}e[dn] )by))"
    r"(?: (?:about|approximately|around|exactly|on|at|a|in|therefore|just|only))?"
    r"""[\s*_"'“”‘’`$(\\]{0,6}$|\*\*$""",
    re.I,
)
_OPERATOR = re.compile(r" ?(?:[+×*/÷^=]|\\times|\\cdot|[-−x] |(?:plus|minus|times) ) ?[$(]?\d")
_MORE = "larg|great|bigg|high|long|tall|heavi|fast|old|lat"
_LESS = "small|less|low|short|light|slow|young|earli|few"
_DEGREE = re.compile(
    rf"\b(?:((?:{_MORE})(?:er|est)|more|most|max(?:imum)?)|(?:{_LESS})(?:er|est)|less|least"
    r"|min(?:imum)?)\b|(>)|<",
    re.I,
)
"""A word of comparison. It matches in a group if it means more, and in none if it means less."""


def candidates_among(text: str, mentions: list[Mention], kind: Kind) -> list[Mention]:
    """The mentions, without those that only check the answer or say the question again."""
    if len(mentions) == 1 and len(text) - (mentions[0].end - mentions[0].start) < 8:
        return mentions
    if check := CHECKS.search(text, mentions[0].end):
        mentions = [mention for mention in mentions if mention.start < check.start()]
    if kind.name == "text" and len(text) > 2 * BRIEF:
        return mentions  # Long prose reuses the question's words, so a repeated word shows nothing.
    in_question = kind.given()
    new = [m for m in mentions if m.value not in in_question]
    if not new and (winner := _winner_of_comparison(text, mentions, kind)):
        return [winner]
    unquoted = [m for m in mentions if m in new or not echoes_question(text, m, kind)]
    if not unquoted:  # A sentence of the passage, copied, may well be the answer.
        request = plain(kind.target.request)
        return [m for m in mentions if plain(text[m.start : m.end]) not in request]
    meant = [m for m in unquoted if m in new or is_result(text, m) or _is_first_sentence(text, m)]
    if not meant:
        return unquoted

    def may_be_meant(right: Mention) -> bool:
        """The right answer can be a value of the question, and is then no mere repetition."""
        if new:
            return is_claim(text, right, kind.target)
        return right.start < 3 or right.start > meant[-1].start

    return [m for m in unquoted if m in meant or (m.outcome == "correct" and may_be_meant(m))]


def is_result(text: str, mention: Mention) -> bool:
    """Whether a value is in bold, or follows "is" or an equals sign and is no operand."""
    follows = _LEADS_IN.search(text, max(mention.start - 32, 0), mention.start)
    if follows and follows[0].lower().startswith("by") and isinstance(mention.value, Fraction):
        return False  # "Written by Ann" names an answer, but "divided by 3" an operand.
    return bool(follows) and not _OPERATOR.match(text, mention.end)


def _is_first_sentence(text: str, mention: Mention) -> bool:
    """Whether a value is the whole of the first sentence."""
    return mention.start < 3 and text[mention.end : mention.end + 2] in (". ", ".\n", "! ")


def echoes_question(text: str, mention: Mention, kind: Kind) -> bool:
    """Whether a value stands after the same two words as in the question."""
    lead = text[max(mention.start - 40, 0) : mention.start]
    before = plain(lead).split()[-2:]
    phrase = f" {' '.join(before)}{plain(text[mention.start : mention.end])}"
    return len(before) == 2 and "=" not in lead[-3:] and phrase in kind.target.plain_question


def _winner_of_comparison(text: str, mentions: list[Mention], kind: Kind) -> Mention | None:
    """In "A is smaller than B" the answer is A if the smaller was asked for, and otherwise B."""
    wanted = first_match(_DEGREE.pattern, kind.target.request)
    said = [*_DEGREE.finditer(text, mentions[0].end)][-1:]
    if not wanted or not said:
        return None
    if any(m.start > said[0].start() and is_result(text, m) for m in mentions):
        return None
    subject = next(mention for mention in reversed(mentions) if mention.end <= said[0].start())
    negated = first_match(r"\bnot\b|n['’]t", text[subject.end : said[0].start()]) is not None
    if (bool(wanted.lastindex) == bool(said[0].lastindex)) != negated:
        return subject
    others = {mention.value: mention for mention in mentions if mention.value != subject.value}
    return next(iter(others.values())) if len(others) == 1 else None
