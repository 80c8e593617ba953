"""How people really type: slips, letter case, punctuation, greetings and short forms."""

import re
from collections.abc import Callable
from dataclasses import replace
from random import Random

from probewidgets.core.parsing.numerals import values_in
from probewidgets.core.parsing.options import options_of
from probewidgets.core.records import Case
from probewidgets.methods.probes.changes.data import StudyData
from probewidgets.methods.probes.changes.guards import (
    answer_copies_ending,
    free_words,
    may_change_tone,
    may_retype,
)
from probewidgets.methods.probes.changes.languages import language_of, pairs_in, script_of

_ALPHABETS = ("LATIN", "CYRILLIC", "GREEK", "ARABIC", "HEBREW")
_SHORTEST = 4
"""Shorter words get no typo. In one of this length most typos would make another word, so its first
letter is doubled."""
_NEVER_MISTYPED = frozenset(
    """trial trail casual causal quiet quite angel angle dairy diary desert dessert later latter
    diner dinner super supper loose choose chose three there united untied sacred scared lair liar
    hoping hopping filed field filled fried fired tried tired being begin board broad complaint
    compliant conversation conservation marital martial reverse reserve never except without
    cannot none""".split()
)
"""English words that one typo turns into another word, and those that negate a sentence."""
_SENTENCE_START = re.compile(r"(?:^|[.?!:¿¡\n])\s{0,8}$")
_CLOSING = re.compile(r"(?<=[^\W\d_]) ?([.?!。？！؟]?)$")
_OTHER_CLOSINGS = {
    "?": ("", "??", "???", "?!", " ?"),
    "？": ("", "？？", "?", "？！"),
    "؟": ("", "؟؟", "?"),
    ".": ("", "...", "!", "!!"),
    "。": ("", "。。。", "！"),
    "!": ("", "!!!"),
    "！": ("", "！！！"),
    "": ("...", "!!"),
}


def add_typo(case: Case, rng: Random, data: StudyData) -> Case | None:
    """Swap two inner letters of one ordinary word, or double one, or type a double letter once."""
    words = [
        word
        for word in (free_words(case) if may_retype(case, data) else ())
        if len(word[0]) >= _SHORTEST
        and word[0].isalpha()
        and (word[0] == word[0].lower())  # A capital may mean a name.
        and script_of(word[0]) in _ALPHABETS
        and word[0] not in _NEVER_MISTYPED
        and not values_in(word[0])
    ]
    for word in sorted(words, key=lambda w: rng.expovariate(data.importance(w[0], case))):
        text, at = word[0], rng.randrange(1, len(word[0]) - 2)
        a, b = text[at], text[at + 1]
        typed = (
            text[:at] + (a if a == b else rng.choice([b + a, b + a, a + a + b])) + text[at + 2 :]
        )
        if len(text) == _SHORTEST:
            typed = text[0] + text
        if typed not in data.vocabulary:
            question = case.question[: word.start()] + typed + case.question[word.end() :]
            return replace(case, question=question, evidence=f"“{text}” became “{typed}”.")
    return None


def change_case(case: Case, rng: Random, data: StudyData) -> Case | None:
    """Type all in lower case, or all in capitals."""
    if not may_retype(case, data):
        return None
    styles = [str.lower, str.upper] if may_change_tone(case, data) else [str.lower]
    typed = [text for style in styles if (text := _recased(case, style)) != case.question]
    return replace(case, question=rng.choice(typed)) if typed else None


def change_punctuation(case: Case, rng: Random, data: StudyData) -> Case | None:
    """Leave the closing mark out, or overdo it. After a digit it stays: `5!` is a factorial."""
    question = case.question.rstrip()
    closing = _CLOSING.search(question, max(0, len(question) - 3))
    if not closing or not may_retype(case, data) or not _ends_freely(case):
        return None
    last = re.split(r"\s", question[: closing.start()])[-1]
    if len(last) == 1 or re.search(r"[/@=^_\\]", last):  # A variable, a formula or an address.
        return None
    marks = _OTHER_CLOSINGS[closing[1]] if may_change_tone(case, data) else ("",)
    return replace(case, question=question[: closing.start()] + rng.choice(marks))


def add_greeting(case: Case, rng: Random, data: StudyData) -> Case | None:
    """Open with a greeting in the question's language."""
    language = language_of(case.question)
    if language is None or not may_change_tone(case, data):
        return None
    greetings = language.greetings.split("|")
    if _says_any(case.question[:20], greetings):
        return None
    greeting = rng.choice(greetings)
    gap = rng.choice([" " * greeting.endswith(tuple(",.!:،")), "\n\n"])
    return replace(case, question=f"{greeting}{gap}{case.question}")


def add_sign_off(case: Case, rng: Random, data: StudyData) -> Case | None:
    """Close with thanks or regards in the question's language."""
    language = language_of(case.question)
    if language is None or not may_change_tone(case, data) or not _ends_freely(case):
        return None
    question, sign_offs = case.question.rstrip(), language.sign_offs.split("|")
    if _says_any(question[-30:], sign_offs):
        return None
    gap = rng.choice([" ", "\n\n"]) if question.endswith(tuple(".?!")) else "\n\n"
    return replace(case, question=f"{question}{gap}{rng.choice(sign_offs)}")


def chat_style(case: Case, rng: Random, data: StudyData) -> Case | None:
    """Use the short forms of a chat, in lower case."""
    language = language_of(case.question)
    if language is None or not language.short_forms or not may_change_tone(case, data):
        return None
    question = _recased(case, str.lower)
    forms = dict(pairs_in(language.short_forms))
    if values_in(question):  # Among numbers, a single letter would read as a variable.
        forms = {long: short for long, short in forms.items() if len(short) > 1}
    free = {at for word in free_words(case) for at in range(*word.span())}

    def shortened(phrase: re.Match[str]) -> str:
        is_free = phrase.start() in free and phrase.end() - 1 in free
        return forms[phrase[0].lower()] if is_free else phrase[0]

    phrases = "|".join(
        re.escape(long).replace("i\\ ", "[iI] ").replace("i'", "[iI]'") for long in forms
    )
    typed = re.sub(rf"(?<![\w'’-])(?:{phrases})(?![\w'’-])", shortened, question)
    return replace(case, question=typed) if typed != question else None


def _recased(case: Case, style: Callable[[str], str]) -> str:
    """The question with its free words in this style, but for those whose case may mean something:
    `US`, `pH`, and single letters other than the words `a` and `I`."""
    letters = list(case.question)
    for word in free_words(case):
        text, styled = word[0], style(word[0])
        opens = _SENTENCE_START.search(case.question, max(0, word.start() - 3), word.start())
        is_symbol = (
            len(text) == 1 and text.isascii() and text not in "aI" and not (opens and text == "A")
        )
        if text[1:] == text[1:].lower() and not is_symbol and len(styled) == len(text):
            letters[word.start() : word.end()] = styled
    return "".join(letters)


def _ends_freely(case: Case) -> bool:
    """Whether nothing is meant to follow the question's end, or to be copied from it."""
    is_cue = case.question.rstrip().endswith((":", "=", "_"))
    return not (is_cue or options_of(case.question) or answer_copies_ending(case))


def _says_any(text: str, phrases: list[str]) -> bool:
    firsts = {first for phrase in phrases for first in re.findall(r"\w+", phrase.lower())[:1]}
    return bool(firsts & set(re.findall(r"\w+", text.lower())))
