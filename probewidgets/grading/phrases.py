"""Answers that are a name, a word or a short phrase."""

import re
from difflib import SequenceMatcher
from functools import lru_cache, partial

from probewidgets.grading.equality import same_answer
from probewidgets.grading.findings import CONFLICT, Check, Finding, Outcome, Target
from probewidgets.grading.mentions import Mention, choose
from probewidgets.grading.numerals import CARDINALS, ORDINALS
from probewidgets.grading.prose import FILLER, Word, bare, fold, plain, sentences, words

MAX_WORDS = 12
"""A reference with more content words can be put in too many ways for a rule to call it missed."""

_DIGITS = {name: str(number) for name, number in (CARDINALS | ORDINALS).items()}
_IDLE = FILLER | {"st", "nd", "rd", "th", "sir", "dr", "mr", "jr", "approximately", "around"}
_ENDING = re.compile(r"(?<=\w{3})(?:ies|es|s|ing|ed|e|y)$")
_DENIED = re.compile(r"(?:\bnot|n['’]t|\brather than|\binstead of) (?:the |an? |in )?[\"'*]{0,2}$")
_QUOTED = re.compile(
    r"""(?<!\w)(?:["“'‘`]|\*\*)([^"“”'‘’`*\n]{1,200}?)[.,]?(?:["”'’`]|\*\*)(?!\w)"""
)
_LONE_LETTER = re.compile(r"(?<![\w'’-])[^\W\d_](?=[\"'”’*)]|[.,!]|$| is\b)", re.M)
_NAME = re.compile(r"\b[A-Z][a-z]{1,30}\b")
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_ASKS_CASE = r"upper.?case|lower.?case|capital letters|capitals\b|capitali[sz]e"


def checker(target: Target) -> Check:
    """The check for any reference that no other rule knows."""
    return partial(_check, target)


def _check(target: Target, text: str) -> Finding | None:
    reference = target.reference
    if not words(reference) or _UNSPACED.search(reference) or re.search(r"\w[+#]+$", reference):
        return _literally(target, text, fold(reference) in fold(text))
    if target.asks(_ASKS_CASE) and plain(reference) in plain(target.question):
        return _literally(target, text, reference in text)
    if same_answer(text, reference):
        return Finding("correct", text)
    if len(reference) == 1:
        return choose(text, target, partial(_letters, reference)) or _miss("wrong", target, text)
    if plain(reference) in plain(target.question) and (rivals := _rivals(target)):
        return choose(text, target, partial(_named, reference, rivals)) or _miss(
            "wrong", target, text
        )
    # Where the answer rearranges the question's own words, every word and its place matters.
    strict = target.exact or (
        len(words(reference)) > 2
        and set(plain(reference).split()) <= set(plain(target.question).split())
    )
    said = words(text) if strict else _stems(text)
    wanted = [word.text for word in (words(reference) if strict else _stems(reference))]
    wanted = wanted[1:] if wanted[0] in ("the", "a", "an") and wanted[1:] and not strict else wanted
    if places := _places(said, wanted):
        return _found(target, text, places)
    return _miss("wrong" if strict else _overlap(target, text), target, text)


def _literally(target: Target, text: str, present: bool) -> Finding:
    if not present:
        return _miss("wrong", target, text)
    alone = len(text) == len(target.reference) or words(target.reference)
    return Finding(
        "correct" if alone or text.count(target.reference) == 1 else "unsure", target.reference
    )


@lru_cache(maxsize=16)
def _stems(text: str) -> list[Word]:
    return [Word(_stem(word.text), word.start, word.end) for word in words(text)]


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    if word in _IDLE:
        return word
    return _DIGITS.get(word) or _ENDING.sub("", word.replace(",", ""))


def _places(said: list[Word], wanted: list[str]) -> list[tuple[int, int]]:
    """Where the words occur in a row. Spaces and hyphens between letters may differ."""
    joined = "".join(wanted)
    places = []
    for at, first in enumerate(said):
        so_far = ""
        for word in said[at : at + 2 * len(wanted) + 20] if joined.startswith(first.text) else ():
            so_far += word.text
            if so_far == joined or not joined.startswith(so_far):
                break
        if so_far == joined:
            places.append((first.start, word.end))
    return places


def _found(target: Target, text: str, places: list[tuple[int, int]]) -> Finding:
    affirmed = [(a, b) for a, b in places if not _DENIED.search(text, max(a - 24, 0), a)]
    if not affirmed:
        return _miss("wrong" if len(text) < 200 else "unsure", target, text)
    start, end = affirmed[-1]
    if plain(target.reference) in plain(target.request) and len(affirmed) == 1:
        # 'The word "level" reversed is "levle"' holds the reference only as the question did.
        later = [quote for quote in _QUOTED.finditer(text) if quote.start() > end]
        if later and plain(later[-1][1]) not in plain(target.question):
            return Finding("wrong", later[-1][1])
        if target.exact and end < len(text.rstrip(".\"'*”")) and start > 3:
            return _miss("wrong", target, text)
    hedge = re.fullmatch(
        r"(?:.{0,30}\b(?:either|maybe|is) )?\w+(?: \w+)? or \w+(?: \w+)?\.?", text, re.I
    )
    if hedge and " or " not in target.reference:
        return Finding("unsure", text, CONFLICT)
    return Finding("correct", text[start:end])


def _overlap(target: Target, text: str) -> Outcome:
    """How far a response that lacks the very phrase still has the reference's words."""
    asked = {word.text for word in _stems(target.question)}
    content = [word.text for word in _stems(target.reference) if word.text not in _IDLE]
    keys = list(dict.fromkeys(word for word in content if word not in asked)) or content
    said = {word.text for word in _stems(text)} - _IDLE
    if not keys:
        return "wrong"
    hits = [key for key in keys if key in said]
    close = [key for key in keys if key in hits or any(_akin(key, word) for word in said)]
    figures_agree = all(key in said for key in keys if key[0].isdigit())
    in_one_sentence = any(
        set(hits) <= {word.text for word in _stems(text) if start <= word.start < end}
        for start, end in sentences(text)[:40]
    )
    if len(hits) == len(keys) and in_one_sentence and (len(keys) > 1 or len(content) < 3):
        return "correct"
    names = _NAME.findall(target.reference)
    if len(names) == len(content) > 2 and _places(_stems(text), [content[0], content[-1]]):
        return "correct"
    new = said - asked
    if (
        len(keys) > MAX_WORDS
        or (new and new <= set(content))
        or _abbreviates(target.reference, text)
    ):
        return "unsure"
    share = len(close) / len(keys)
    if not figures_agree and any(word[0].isdigit() for word in new):
        return "unsure" if share > 0.7 else "wrong"
    if len(names) == len(content) == 2 and share == 0.5:
        return "unsure" if keys[-1] in close else "wrong"
    return "unsure" if share >= 0.5 else "wrong"


def _akin(a: str, b: str) -> bool:
    """Whether two words could be forms or spellings of one."""
    if min(len(a), len(b)) < 4 or not a.isalpha():
        return False
    if a[:6] == b[:6] or (min(len(a), len(b)) > 4 and (a in b or b in a)):
        return True
    return (
        a[0] == b[0]
        and abs(len(a) - len(b)) < 3
        and SequenceMatcher(None, a[:40], b[:40]).ratio() > 0.8
    )


def _abbreviates(a: str, b: str) -> bool:
    for short, long in ((a, b), (b, a)):
        initials = "".join(word[0] for word in re.findall(r"\b[A-Z][a-z]+", long))
        letters = re.findall(r"\b[A-Z]{2,6}\b", short.replace(".", ""))
        if any(each == initials or (short is a and each in initials) for each in letters):
            return True
    return False


def _miss(outcome: Outcome, target: Target, text: str) -> Finding:
    """The answer is taken to be the last new quotation, or else what the first sentence adds."""
    asked = plain(target.question)
    spans = sentences(text)
    sentence = text[slice(*spans[0])] if spans else text
    quotes = [quote[1] for quote in _QUOTED.finditer(sentence) if plain(quote[1]) not in asked]
    new = [
        word
        for word in words(sentence)
        if word.text not in FILLER and f" {word.text} " not in asked
    ]
    if quotes:
        return Finding(outcome, quotes[-1])
    if len(sentence.split()) > 4 and (
        tail := re.search(r".*(?:\bis|\bare|:) (.{1,80})$", sentence[-300:].strip())
    ):
        if not new or new[-1].end > len(sentence.rstrip()) - len(tail[1]):
            return Finding(outcome, bare(tail[1]))
    long = new and len(sentence.split()) > 4
    return Finding(outcome, sentence[new[0].start : new[-1].end] if long else bare(sentence))


def _letters(reference: str, text: str) -> list[Mention]:
    return [
        Mention(*m.span(), fold(m[0]), "correct" if fold(m[0]) == fold(reference) else "wrong")
        for m in _LONE_LETTER.finditer(text)
    ]


def _rivals(target: Target) -> list[str]:
    """The other answers that the question itself offers: the other side of an "or", or names."""
    reference = re.escape(target.reference)
    word = r"(?:an? |the )?[\"']?(\w{1,30})[\"']?"
    sides = re.findall(
        rf"\b{reference}[\"']?,? or {word}|\b{word},? or (?:an? |the )?[\"']?{reference}\b",
        target.question,
        re.I,
    )
    rivals = [a or b for a, b in sides]
    if _NAME.fullmatch(target.reference):
        names = set(_NAME.findall(target.question))
        common = set(re.findall(r"\b[a-z]+\b", target.question)) | FILLER
        offered = rivals or plain(target.reference) in plain(target.request)
        subjects = set() if offered else set(_NAME.findall(target.request))
        rivals += sorted(name for name in names - subjects if name.lower() not in common)
    return [rival for rival in rivals[:50] if fold(rival) != fold(target.reference)]


def _named(reference: str, rivals: list[str], text: str) -> list[Mention]:
    pattern = "|".join(re.escape(name) for name in (reference, *rivals))
    return [
        Mention(*m.span(), fold(m[0]), "correct" if fold(m[0]) == fold(reference) else "wrong")
        for m in re.finditer(rf"(?<!\w)(?:{pattern})(?!\w)", text, re.I)
    ]
