"""Answers that are a name, a word or a short phrase."""

import re
from functools import partial

from probewidgets.core.parsing.prose import FILLER, bare, fold, plain, sentences, words
from probewidgets.grading.equality import same_answer
from probewidgets.grading.findings import CONFLICT, Check, Finding, Outcome, Target
from probewidgets.grading.mentions import Mention, choose
from probewidgets.grading.overlap import overlap, places_of, stems

MAX_RIVALS = 500

_DENIED = re.compile(r"(?:\bnot|n['’]t|\brather than|\binstead of) (?:the |an? |in )?[\"'*]{0,2}$")
_QUOTED = re.compile(
    r"""(?<!\w)(?:["“'‘`]|\*\*)([^"“”'‘’`*\n]{1,200}?)[.,]?(?:["”'’`]|\*\*)(?!\w)"""
)
# "A", "I" and small letters may be words or stray marks, so what follows must set them apart.
_LONE_LETTER = re.compile(
    r"(?<![\w'’-])(?:[^\W\d_](?=[\"'”’*)]|[.,!]|$| is\b)|[B-HJ-Z](?=\s))", re.M
)
_NAME = re.compile(r"\b[A-Z][a-z]{1,30}\b")
_NAME_IN_PLACE = re.compile(r"(?:\b([a-z]{1,20}) )?\b([A-Z][a-z]{1,30})\b(?=(?: ([a-z]{1,20}))?)")
_SEPARATOR = r"(?:,? or|, and|,) (?:an? |the )?"
_LISTING = re.compile(rf"\b\w{{1,30}}(?:{_SEPARATOR}\w{{1,30}}\b){{1,500}}")
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_SIGNED = re.compile(r"\w[+#]+$|\b[A-Z]{1,2}-$")
"""In "C++" and "A-" the sign is part of the name."""
_ASKS_SPELLING = (
    r"\b(?:letters|string|spell\w{0,3}|backwards?|reversed?|anagram|unscramble|"
    r"plural|singular|tense|(?:de|en)(?:code|crypt)|cipher)\b"
)
_ASKS_CASE = r"upper.?case|lower.?case|capital letters|capitals\b|capitali[sz]e"


def checker(target: Target) -> Check:
    """The check for any reference that no other rule knows."""
    return partial(_check, target)


def _check(target: Target, text: str) -> Finding | None:
    reference = target.reference
    if not words(reference) or _UNSPACED.search(reference) or _SIGNED.search(reference):
        return _literally(target, text, fold(reference) in fold(text))
    if target.asks(_ASKS_CASE) and plain(reference) in target.plain_question:
        return _literally(target, text, reference in text)
    if same_answer(text, reference):
        return Finding("correct", text)
    if len(reference) == 1:
        return choose(text, target, partial(_letters, reference)) or _miss("wrong", target, text)
    if plain(reference) in target.plain_question and (rivals := _rivals(target)):
        return choose(text, target, partial(_named, reference, rivals)) or _miss(
            "wrong", target, text
        )
    # Where the answer is a spelling, or rearranges the question's words, nothing may differ.
    own = plain(reference).split()
    rearranges = len(own) > 2 and set(own) <= set(target.plain_question.split())
    strict = target.exact or rearranges or target.asks(_ASKS_SPELLING)
    said = words(text) if strict else stems(text)
    wanted = [word.text for word in (words(reference) if strict else stems(reference))]
    wanted = wanted[1:] if wanted[0] in ("the", "a", "an") and wanted[1:] and not strict else wanted
    if places := places_of(said, wanted):
        return _found(target, text, places)
    return _miss("wrong" if strict else overlap(target, text), target, text)


def _literally(target: Target, text: str, present: bool) -> Finding:
    if not present:
        return _miss("wrong", target, text)
    alone = len(text) == len(target.reference) or words(target.reference)
    return Finding(
        "correct" if alone or text.count(target.reference) == 1 else "unsure", target.reference
    )


def _found(target: Target, text: str, places: list[tuple[int, int]]) -> Finding:
    affirmed = [(a, b) for a, b in places if not _DENIED.search(text, max(a - 24, 0), a)]
    if not affirmed:
        return _miss("wrong" if len(text) < 200 else "unsure", target, text)
    start, end = affirmed[-1]
    if plain(target.reference) in target.plain_request and len(affirmed) == 1:
        # 'The word "level" reversed is "levle"' holds the reference only as the question did.
        later = [quote for quote in _QUOTED.finditer(text) if quote.start() > end]
        if later and plain(later[-1][1]) not in target.plain_question:
            return Finding("wrong", later[-1][1])
    hedge = re.fullmatch(
        r"(?:.{0,30}\b(?:either|maybe|is) )?\w+(?: \w+)? or \w+(?: \w+)?\.?", text, re.I
    )
    if hedge and " or " not in target.reference and len(text) < 200:
        return Finding("unsure", text, CONFLICT)
    return Finding("correct", text[start:end])


def _miss(outcome: Outcome, target: Target, text: str) -> Finding:
    """The answer is taken to be the last new quotation, or else what the first sentence adds."""
    asked = target.plain_question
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
    tail = re.match(r".*(?:\bis|\bare|:) (.{1,80})$", sentence[-300:].strip())
    ends_with_it = tail and (not new or new[-1].end > len(sentence.rstrip()) - len(tail[1]))
    if tail and ends_with_it and len(sentence.split()) > 4:
        return Finding(outcome, bare(tail[1]))
    long = new and len(sentence.split()) > 4
    return Finding(outcome, sentence[new[0].start : new[-1].end] if long else bare(sentence))


def _letters(reference: str, text: str) -> list[Mention]:
    return [
        Mention(*m.span(), fold(m[0]), "correct" if fold(m[0]) == fold(reference) else "wrong")
        for m in _LONE_LETTER.finditer(text)
    ]


def _rivals(target: Target) -> list[str]:
    """The other answers that the question offers: what it lists, quotes or names alongside."""
    reference, question = fold(target.reference), target.question
    groups = [re.split(_SEPARATOR, listed[0]) for listed in _LISTING.finditer(question)]
    groups.append([quote[1] for quote in _QUOTED.finditer(question)])
    rivals = [item for group in groups if reference in map(fold, group) for item in group]
    if _NAME.fullmatch(target.reference):
        rivals += _fellow_names(target)
    return [rival for rival in dict.fromkeys(rivals) if fold(rival) != reference][:MAX_RIVALS]


def _fellow_names(target: Target) -> list[str]:
    """Names that stand beside the same words as the reference, or as one of those names."""
    common = set(re.findall(r"\b[a-z]+\b", target.question)) | FILLER
    beside: dict[str, set[str]] = {}
    for before, name, after in _NAME_IN_PLACE.findall(target.question):
        if name.lower() not in common:
            beside.setdefault(name, set()).update({f"{before}_", f"_{after}"} - {"_"})
    places = beside.get(target.reference, set())
    for _ in range(2):
        places = places.union(*(own for own in beside.values() if own & places))
    is_offered = plain(target.reference) in target.plain_request
    subjects = [] if is_offered else _NAME.findall(target.request)
    return [name for name, own in beside.items() if own & places and name not in subjects]


def _named(reference: str, rivals: list[str], text: str) -> list[Mention]:
    pattern = "|".join(re.escape(name) for name in (reference, *rivals))
    return [
        Mention(*m.span(), fold(m[0]), "correct" if fold(m[0]) == fold(reference) else "wrong")
        for m in re.finditer(rf"(?<!\w)(?:{pattern})(?!\w)", text, re.I)
    ]
