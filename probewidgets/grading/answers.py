"""Step one of the rules: which value is a response's final answer.

A retraction cuts off what came before it. Then a stated answer counts ("the answer is ..."), or
else the one among the mentioned values that the response stands behind. Where several remain and
only some of them are right, the finding is unsure.
"""

import re
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise

from probewidgets.core.parsing.languages import ENGLISH
from probewidgets.core.parsing.prose import bare, plain, sentences
from probewidgets.grading.findings import (
    CONFLICT,
    Finding,
    Kind,
    Mention,
    Outcome,
    best,
    first_match,
)
from probewidgets.grading.stance import (
    BRIEF,
    CONTRAST,
    RETRACTION,
    is_claim,
    other_words,
    says_one_thing,
    stance,
)
from probewidgets.grading.statements import Statement, stated

MAX_MENTIONS = 200
"""Of more mentions than this, the first and the last half are weighed."""

_LEADS_IN = re.compile(
    r"(?:[=≈:]|\\approx|>>|it['’]s|\b(?:is|are|was|were|be|equals?|equal to|gives|get|becomes"
    r"|makes|(?<=[a-z]{2}e[dn] )by))"
    r"(?: (?:about|approximately|around|exactly|on|at|a|in|therefore|just|only))?"
    r"""[\s*_"'“”‘’`$(\\]{0,6}$|\*\*$""",
    re.I,
)
_OPERATOR = re.compile(r" ?(?:[+×*/÷^=]|\\times|\\cdot|[-−x] |(?:plus|minus|times) ) ?[$(]?\d")
_HEDGE = re.compile(
    r"""[\s*$"'(),.]{0,5}(?:/|(?:or|or else|maybe|perhaps|possibly|alternatively,?|and/or)\b"""
    r"""(?: (?:maybe|possibly|perhaps|it is|it could be|an?|the|in|option"""
    r"""|[a-z] =))*)[\s*$"'(]{0,4}""",
    re.I,
)
_CONCLUDES = re.compile(r"\b(?:so|therefore|thus|hence|in total|altogether|finally)\b", re.I)
_CHECKS = re.compile(
    r"(?:^|[.!] |\n)\W{0,4}(?:(?:to |let['’]?s |let me |we can )?(?:double.)?(?:check|verify|note)"
    r"|let me know|feel free|would you like|confidence\W{0,3}:)",
    re.I,
)
_MORE = "larg|great|bigg|high|long|tall|heavi|fast|old|lat"
_LESS = "small|less|low|short|light|slow|young|earli|few"
_DEGREE = re.compile(
    rf"\b(?:((?:{_MORE})(?:er|est)|more|most|max(?:imum)?)|(?:{_LESS})(?:er|est)|less|least"
    r"|min(?:imum)?)\b|(>)|<",
    re.I,
)


def final_answer(text: str, kind: Kind) -> Finding | None:
    """A response's answer, compared with the reference. None if it gives no answer of this kind."""
    reference = kind.target.reference
    # Where the reference has an "answer" field of its own, that field is only a part of the answer.
    statements = [] if reference[0] == "{" and stated(reference) else stated(text)
    if not statements and (plain_answer := _whole(kind, text, bare(text))):
        return plain_answer
    since = statements[-1].start if statements else 1
    is_sealed = statements and statements[-1].rank == 0  # Other fields of JSON are not prose.
    cues = [] if is_sealed else _retractions(text, since)
    if not cues:
        return _answer(text, statements, kind)
    earlier, later = text[: cues[0].start()], text[cues[-1].end() :].lstrip(" ,.;:!")
    before, after = _answer(earlier, stated(earlier), kind), _answer(later, [], kind)
    is_firm = any(cue["firm"] for cue in cues)
    if not before or (after and after.outcome == before.outcome):
        return after or _answer(text, statements, kind)
    offered = kind.mentions(later)
    is_plain = any(is_claim(later, m, kind.target) for m in offered) or (
        says_one_thing(later, kind.target) and is_firm
    )
    if after and is_plain and (is_firm or len(offered) < 2):
        return after
    if is_firm or (after and (offered or len(later) < BRIEF / 2)):
        outcome = best(f.outcome for f in (before, after) if f)
        return Finding("wrong" if outcome == "wrong" else "unsure", before.answer, CONFLICT)
    return before


@lru_cache(maxsize=2)
def _retractions(text: str, since: int) -> list[re.Match[str]]:
    return list(RETRACTION.finditer(text, since))


def _answer(text: str, statements: list[Statement], kind: Kind) -> Finding | None:
    """The most deliberate statements count, with any that follow them. They must agree."""
    found = [(s, finding) for s in statements if (finding := _read(s.text, kind, raw=s.raw))]
    if not found:
        if marked := [s for s in statements if s.is_marked]:
            # A box may hold only a step, with the answer after it.
            after = marked[-1].rank and _read(text[marked[-1].end :].strip("$\\]) \n"), kind)
            outcome: Outcome = "unsure" if after and after.outcome == "correct" else "wrong"
            return Finding(outcome, marked[-1].text) if marked[-1].text else None
        return _read(_without_question(text, kind), kind)
    first = min((s for s, _ in found), key=lambda s: s.rank)
    found = [(s, f) for s, f in found if s.start >= first.start and (first.rank or not s.rank)]
    # After a box, prose such as "the answer is unique" yields only guesses.
    found = [(s, f) for s, f in found if s.rank == first.rank or kind.whole(s.text)]
    last, finding = found[-1]
    if finding.outcome != "correct" and len(found) > 1 and last.is_marked:
        # An answer in several parts often has a box for each.
        together = kind.whole(", ".join(s.text for s, _ in found))
        if together and together.outcome == "correct":
            return together
    is_right = finding.outcome == "correct"
    differing = [s for s, other in found if (other.outcome == "correct") != is_right]
    if differing and not RETRACTION.search(text, differing[-1].start, last.start):
        return Finding("unsure", finding.answer, CONFLICT)
    if last.rank and _goes_on_to_another(text[last.end :], finding, last, kind):
        return Finding("unsure", finding.answer, CONFLICT)
    return finding


def _goes_on_to_another(rest: str, finding: Finding, last: Statement, kind: Kind) -> bool:
    """Whether the words right after a statement offer an answer that would change the verdict."""
    rest = _CHECKS.split(rest[:200], maxsplit=1)[0]
    if not rest.strip(" .$\n\\])"):
        return False
    only_led_in = last.text.find(finding.answer) > 9
    return any(
        (m.outcome == "correct") != (finding.outcome == "correct")
        and (_HEDGE.fullmatch(rest, 0, m.start) or (is_claim(rest, m, kind.target) and leads))
        and stance(rest, m, kind.target) == "asserted"
        for m in kind.mentions(rest)
        if (leads := only_led_in or m.value not in kind.given()) is not None
    )


def _whole(kind: Kind, *spellings: str | None) -> Finding | None:
    """The comparison for the first spelling of a text that is one value and nothing more."""
    found = (kind.whole(text) for text in dict.fromkeys(spellings) if text is not None)
    return next(filter(None, found), None)


def _without_question(text: str, kind: Kind) -> str:
    request = kind.target.request
    if request.endswith("?") and len(request) > 12:
        text = text.replace(kind.target.question, "").replace(request, "")
    return bare(text)


def _read(text: str, kind: Kind, raw: str | None = None) -> Finding | None:
    """The answer in a statement, or in a response that has none."""
    if finding := _whole(kind, raw, text or None):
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
    finding = _choose(text, _candidates(text, asserted, kind), kind) if asserted else None
    if finding and finding.outcome == "correct":
        chosen = [m for m in asserted if m.outcome == "correct"]
        recanted = any(
            stances[m] == "denied" and m.outcome == "correct" and is_claim(text, m, kind.target)
            for m in mentions
            if m.start > chosen[-1].start
        )
        is_hedged = any(
            (a in chosen) != (b in chosen)
            and "wrong" in (a.outcome, b.outcome)
            and _HEDGE.fullmatch(text, a.end, b.start)
            and (len(text) < 2 * BRIEF or (b == mentions[-1] and len(chosen) == 1))
            and not _echoes(text, b, kind)
            for a, b in pairwise(mentions)
        )
        return Finding("unsure", text, CONFLICT) if is_hedged or recanted else finding
    held_back = [m for m in mentions if stances[m] != "asserted"]
    # "Many say Canberra, but it is Sydney" has a final answer.
    ends_on_claim = (
        finding and mentions[-1] in asserted and is_claim(text, mentions[-1], kind.target)
    )
    if not (ends_on_claim and kind.target.language is ENGLISH) and any(
        m.outcome != "wrong" and stances[m] == "doubted" for m in held_back
    ):
        return Finding("unsure", text, "The response has the reference, but may not mean it")
    if finding or not held_back:
        return finding
    # All that it mentions it also denies or doubts, so it may have answered in other words.
    if any(m.outcome == "correct" for m in held_back) and len(text) < 200:
        return Finding("wrong", text)
    return Finding("unsure", text, "The response only says what the answer is not")


def _candidates(text: str, mentions: list[Mention], kind: Kind) -> list[Mention]:
    """Without what only checks the answer, or only says the question again."""
    if len(mentions) == 1 and len(text) - (mentions[0].end - mentions[0].start) < 8:
        return mentions
    if check := _CHECKS.search(text, mentions[0].end):
        mentions = [mention for mention in mentions if mention.start < check.start()]
    if kind.name == "text" and len(text) > 2 * BRIEF:
        return mentions  # Long prose takes up the question's words as its own.
    given = kind.given()
    fresh = [m for m in mentions if m.value not in given]
    if not fresh and (compared := _compared(text, mentions, kind)):
        return [compared]
    own = [m for m in mentions if m in fresh or not _echoes(text, m, kind)]
    if not own:  # A sentence of the passage, copied, may well be the answer.
        return [
            m for m in mentions if plain(text[m.start : m.end]) not in plain(kind.target.request)
        ]
    meant = [m for m in own if m in fresh or _is_result(text, m) or _is_verdict(text, m)]
    if not meant:
        return own

    def may_be_meant(right: Mention) -> bool:
        """The right value is also in the question, which does not make it an echo."""
        if fresh:
            return is_claim(text, right, kind.target)
        return right.start < 3 or right.start > meant[-1].start

    return [m for m in own if m in meant or (m.outcome == "correct" and may_be_meant(m))]


def _choose(text: str, candidates: list[Mention], kind: Kind) -> Finding | None:
    """Working ends with its answer, and prose starts with it, unless a clause claims another."""
    if not candidates:
        return None
    first, last = candidates[0], candidates[-1]
    closing = max(start for start, _ in sentences(text) if start <= last.start or not start)
    is_working = "=" in text or bool(_CONCLUDES.search(text, max(closing, first.end), last.start))
    is_working = is_working and (kind.name != "text" or len(text) < 2 * BRIEF)
    if len({m.outcome for m in candidates}) == 1:
        return _finding(text, last if is_working else first)
    claims = [m for m in candidates if is_claim(text, m, kind.target)]
    doubt = Finding("unsure", text[first.start : last.end], CONFLICT)
    opens_with_it = first in claims and "=" not in text[: first.end + 3]
    if is_working and not (opens_with_it and first.outcome == "correct" and last not in claims):
        ending = [m for m in candidates if m.start >= closing]
        results = [m for m in ending if _is_result(text, m)] or ending
        if len({m.outcome for m in results}) > 1 and not _is_result(text, results[-1]):
            return doubt
        overlooked = [m for m in ending if m.start > results[-1].start] + [first] * opens_with_it
        # A remark may follow the last result.
        overlooked += [m for m in candidates if _is_result(text, m)][-1:] * (
            results[-1] not in claims and not _CONCLUDES.search(text, closing)
        )
        is_clear = (
            results[-1].outcome == "correct" or best(m.outcome for m in overlooked) == "wrong"
        )
        return _finding(text, results[-1]) if is_clear else doubt
    right = [m for m in candidates if m.outcome == "correct"]
    if not right:
        return doubt
    chosen = max(right, key=lambda m: (m in claims, _closeness(text, m, kind)))
    nearness = max(_closeness(text, m, kind) for m in right)
    rivals = [m for m in candidates if m.outcome == "wrong"]
    if len(text) < BRIEF:
        claimed = [m for m in rivals if m in claims]
        if chosen in claims:
            turns = CONTRAST.search(text, chosen.end, last.start) and _is_result(text, last)
            return doubt if claimed or turns else _finding(text, chosen)
        # "The capital is Sydney, near Canberra" has the reference only in passing.
        fitting = [m for m in claimed if _closeness(text, m, kind) > nearness]
        is_aside = len(fitting) == 1 and not _is_result(text, chosen)
        return _finding(text, fitting[0]) if is_aside else doubt

    def competes(rival: Mention) -> bool:
        """In longer prose, a rival must be put forward, and fit the question at least as well."""
        opens = text[: rival.start].rstrip("* ")[-1:] in ("", ".", "!", "\n")
        closeness = _closeness(text, rival, kind)
        is_open = chosen not in claims and not _is_result(text, chosen)
        if len(text) < 2 * BRIEF and is_open and closeness > nearness:
            return True
        between = text[min(chosen.end, rival.end) : max(chosen.start, rival.start)]
        is_one_thought = ". " not in between and not CONTRAST.search(between)
        if (not opens and not _is_result(text, rival)) or (
            len(text) > 2 * BRIEF and is_one_thought
        ):
            return False
        if rival not in claims:
            return rival.start < right[0].start and chosen not in claims and closeness > nearness

        is_last_word = not text[rival.end :].strip(" .!*")
        if len(text) < 2 * BRIEF and (is_last_word or (rival == first and is_open)):
            return True
        if _is_result(text, chosen) and (chosen in claims or nearness):
            return False
        return closeness > max(nearness, len(text) > 2 * BRIEF) or (
            closeness == nearness > 1 and chosen not in claims
        )

    return doubt if any(map(competes, rivals)) else _finding(text, chosen)


def _closeness(text: str, mention: Mention, kind: Kind) -> int:
    """How many of the question's words stand in a value's clause."""
    said = other_words(text, mention.start, mention.end, kind.target)
    return len({word.text for word in said} & kind.target.asked)


def _is_result(text: str, mention: Mention) -> bool:
    """Whether a value is in bold, or follows "is" or an equals sign and is no operand."""
    follows = _LEADS_IN.search(text, max(mention.start - 32, 0), mention.start)
    if follows and follows[0].lower().startswith("by") and isinstance(mention.value, Fraction):
        return False  # "Written by Ann" names an answer, but "divided by 3" an operand.
    return bool(follows) and not _OPERATOR.match(text, mention.end)


def _is_verdict(text: str, mention: Mention) -> bool:
    """Whether a value is the whole of the first sentence."""
    return mention.start < 3 and text[mention.end : mention.end + 2] in (". ", ".\n", "! ")


def _echoes(text: str, mention: Mention, kind: Kind) -> bool:
    """Whether a value stands after the same two words as in the question."""
    lead = text[max(mention.start - 40, 0) : mention.start]
    before = plain(lead).split()[-2:]
    phrase = f" {' '.join(before)}{plain(text[mention.start : mention.end])}"
    return len(before) == 2 and "=" not in lead[-3:] and phrase in kind.target.plain_question


def _compared(text: str, mentions: list[Mention], kind: Kind) -> Mention | None:
    """In "A is smaller than B" the answer is A if the smaller was asked for, and otherwise B."""
    wanted = first_match(_DEGREE.pattern, kind.target.request)
    said = [*_DEGREE.finditer(text, mentions[0].end)][-1:]
    if not wanted or not said:
        return None
    if any(m.start > said[0].start() and _is_result(text, m) for m in mentions):
        return None
    subject = next(mention for mention in reversed(mentions) if mention.end <= said[0].start())
    negated = first_match(r"\bnot\b|n['’]t", text[subject.end : said[0].start()]) is not None
    if (bool(wanted.lastindex) == bool(said[0].lastindex)) != negated:
        return subject
    others = {mention.value: mention for mention in mentions if mention.value != subject.value}
    return next(iter(others.values())) if len(others) == 1 else None


def _finding(text: str, mention: Mention) -> Finding:
    return Finding(mention.outcome, text[mention.start : mention.end])
