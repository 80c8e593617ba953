"""Answers that are one of several options, given by letter or by text."""

import re
from functools import partial
from string import ascii_uppercase

from probewidgets.core.parsing.amounts import amounts_in, as_amount
from probewidgets.core.parsing.options import offered
from probewidgets.core.parsing.prose import bare, plain, sentences
from probewidgets.grading.equality import same_answer
from probewidgets.grading.findings import CONFLICT, Check, Finding, Outcome, Target
from probewidgets.grading.mentions import Mention, choose
from probewidgets.grading.numbers import numbers_a_step

_LETTER = r"(?:[(\[]([A-Za-z])[)\]]|([A-Z])(?![\w'’^=+/-]|\.\w))"
_NAMED = r"(?i:(?:option|choice|letter)[ _])?"
_LEADING = re.compile(rf"[\s*$:\"'{{]{{0,6}}(?:\\text(?:bf)?\{{)?{_NAMED}\*{{0,2}}{_LETTER}")
_ANOTHER = re.compile(
    rf"\*{{0,2}}(?:,? (?:and|or|&) |, ?){_NAMED}\*{{0,2}}{_LETTER}(?! [a-z]{{4}})"
)
_IN_PROSE = re.compile(
    r"(?<![\w)])\(([A-Z])\)|\b(?i:option|choice|letter|choose|pick|select|with)[ _]"
    r"\*{0,2}([A-Z])\b(?!['’])"
    r"|\*\*\(?([A-Z])[.):*]|(?:\bis|\bbe|['’]s|^|\bso) ?([A-Z])(?:\)|\.?$|\.\s|,)",
    re.M,
)
# After these words, "A" and "I" are letters. After any other, they are words themselves.
_PROSE = r" (?!(?:is|because|and|or|since|as|given|due|based|for|which|seems|looks|fits)\b)[a-z\d]"
_PROSE_FOLLOWS = re.compile(_PROSE)
_LONE = re.compile(
    rf"(?<![\w\\^°.])(?<!\w['’])(?<!\d )(?![AI]{_PROSE})[A-Z](?![\w^=+(\[{{]| =|['’.]\w)"
    r"|(?<=[Oo]ption )(?:[b-z]|a$)\b"
)
_BRIEF = 200
"""In a text up to this long, a lone capital is an option. In working, it may be a variable."""


def checker(target: Target) -> Check | None:
    """The check for a reference that names an option: by letter, text, or index from 0."""
    lettered = offered(target.question)
    options = lettered or dict(zip(ascii_uppercase, target.choices, strict=False))
    reference = target.reference
    letters = _letters(reference.upper() if len(reference) == 1 else reference)
    if not options:
        return None
    is_label = lettered and len(reference) == 1 and letters and letters[0] in options
    if not is_label and (by_text := _named(options, reference)):
        return partial(_check, target, options, by_text, False)
    if re.fullmatch("[A-Z]{2,9}", reference):
        letters = list(reference)
    if not letters and target.choices and re.fullmatch(r"\d\d?", reference):
        letters = list(ascii_uppercase[int(reference) : int(reference) + 1])
    if not letters or not options.keys() >= set(letters):
        return None
    if len(letters) > 1:
        return partial(_check, target, options, set(letters), True)
    text = options[letters[0]]
    twins = {letter for letter, other in options.items() if text and other == text}
    return partial(_check, target, options, twins | set(letters), False)


def _named(options: dict[str, str], text: str) -> set[str]:
    """The options that the whole text is. The same spelling outranks the same value."""
    alike = {k: option for k, option in options.items() if len(text) < 2 * len(option) + 40}
    spelled = {letter for letter, option in alike.items() if bare(option) == text}
    return spelled or {letter for letter, option in alike.items() if same_answer(option, text)}


def _leading(text: str) -> list[re.Match[str]]:
    match = _LEADING.match(text)
    if not match or (match[2] in ("A", "I") and _PROSE_FOLLOWS.match(text, match.end())):
        return []
    found = [match]
    while len(found) < 26 and (match := _ANOTHER.match(text, match.end())):
        found.append(match)
    return found


def _letters(text: str) -> list[str]:
    return [(match[1] or match[2]).upper() for match in _leading(text)]


def _check(
    target: Target, options: dict[str, str], right: set[str], needs_all: bool, text: str
) -> Finding | None:
    def outcome(letter: str) -> Outcome:
        return "correct" if letter in right else "wrong"

    if needs_all:
        return _check_several(options, right, text)
    if re.fullmatch(r"[a-z][.)]?", text) and text[0].upper() in options:
        return Finding(outcome(text[0].upper()), text)
    letters = [letter for letter in _letters(text) if letter in options]
    is_label = letters and (len(text) == 1 or text.startswith("("))
    if not is_label and (named := _named(options, text)):
        return Finding("correct" if right & named else "wrong", text)
    reviews_each = len(offered(text)) > 1 and len(sentences(text)) > 1
    if not letters or reviews_each or re.match(r".{1,12} is (?:not|wrong|incorrect)", text):
        return choose(text, target, partial(_mentions, options, right)) or _by_lone_letter(
            target, options, right, text
        )
    end = _leading(text)[-1].end()
    written = text[:end].strip(" \n*$:\"'{")
    if len({outcome(letter) for letter in letters}) > 1:
        return Finding("unsure", written, CONFLICT)
    rest = plain(bare(text[end:]))
    described = {outcome(k) for k in options if rest.strip() and rest == plain(options[k])}
    if described and outcome(letters[0]) not in described:
        return Finding("unsure", text, "The letter and the text name different options")
    return Finding(outcome(letters[0]), written)


def _check_several(options: dict[str, str], right: set[str], text: str) -> Finding:
    """The check where the answer is several options together."""
    letters = set(text) if re.fullmatch("[A-Z]{2,9}", text) else set(_letters(text))
    if letters == right:
        return Finding("correct", text)
    if {mention.value for mention in _lone_letters(options, right, text)} == right:
        denies = re.search(r"\bno|n['’]t|wrong|incorrect|false", text, re.I)
        return Finding("unsure" if denies else "correct", text)
    return Finding("wrong" if letters else "unsure", text)


def _by_lone_letter(
    target: Target, options: dict[str, str], right: set[str], text: str
) -> Finding | None:
    letters = _lone_letters(options, right, text)
    if len({letter.outcome for letter in letters}) > 1:
        return Finding("unsure", text, CONFLICT)
    return choose(text, target, partial(_lone_letters, options, right))


def _lone_letters(options: dict[str, str], right: set[str], text: str) -> list[Mention]:
    found = _LONE.finditer(text) if len(text) <= _BRIEF else ()
    return [
        Mention(*match.span(), letter, "correct" if letter in right else "wrong")
        for match in found
        if (letter := match[0].upper()) in options
    ]


def _mentions(options: dict[str, str], right: set[str], text: str) -> list[Mention]:
    spans = [(*m.span(m.lastindex or 0), m[m.lastindex or 0]) for m in _IN_PROSE.finditer(text)]
    spans = [
        (start - 1, end + 1, letter)
        if text[start - 1 : end + 1] == f"({letter})"
        else (start, end, letter)
        for start, end, letter in spans
        if letter in options
    ]
    lowered = text.lower() if len(text.lower()) == len(text) else text
    for letter, option in options.items():
        if number := as_amount(option):
            alike = (n for n in amounts_in(text) if n.value == number.value)
            spans += [(n.start, n.end, letter) for n in alike if not numbers_a_step(text, n)]
        elif len(wording := bare(option).lower()) > 1 and wording in lowered:
            pattern = rf"(?<!\w){re.escape(wording)}(?!\w)"
            spans += [(*match.span(), letter) for match in re.finditer(pattern, lowered)]
    mentions: list[Mention] = []
    for start, end, letter in sorted(spans, key=lambda s: (s[0], -s[1], s[2] not in right)):
        if mentions and mentions[-1].value == letter and start - mentions[-1].end in range(4):
            mentions[-1] = mentions[-1]._replace(end=end)
        elif not mentions or start >= mentions[-1].end:
            mentions.append(Mention(start, end, letter, "correct" if letter in right else "wrong"))
    return mentions
