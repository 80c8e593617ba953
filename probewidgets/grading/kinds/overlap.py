"""Grading by shared words, for a response that does not hold the reference word for word."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import accumulate

from probewidgets.core.parsing.languages import ENGLISH
from probewidgets.core.parsing.prose import FILLER, Word, plain, sentences, stems
from probewidgets.grading.findings import Mention, Outcome, Target
from probewidgets.grading.stance import BRIEF, IDLE, stance

MAX_WORDS = 12
"""A reference with more content words can be put in too many ways for a rule to call it missed."""

_JOINED = re.compile(r"(?:,? and (?:the |also )?|, | (?=[A-Z]))\w{1,30}")


def places_of(said: Sequence[Word], wanted: list[str]) -> list[tuple[int, int]]:
    """Where the words occur in a row. Spaces and hyphens between letters may differ."""
    joined = "".join(wanted)
    is_score = len(joined) < 5 and joined.isdigit()  # 3-1 is not 31.
    letters = "".join([word.text for word in said])
    if joined not in letters:
        return []
    offsets = [0, *accumulate(len(word.text) for word in said)]
    ending_at = dict(zip(offsets[1:], said, strict=True))
    return [
        (first.start, last.end)
        for first, offset in zip(said, offsets, strict=False)
        if letters.startswith(joined, offset)
        and (last := ending_at.get(offset + len(joined)))
        and (not is_score or first.text == wanted[0])
    ]


def overlap(target: Target, text: str) -> Outcome:
    """Correct if it is the same name or has every word that matters. Unsure if it has many."""
    reference = target.reference
    idle = (IDLE - {"no", "right"}) | (target.language or ENGLISH).filler
    content = [word.text for word in stems(reference) if word.text not in idle]
    keys = list(dict.fromkeys(word for word in content if word not in target.asked)) or content
    said = {word.text for word in stems(text)} - idle
    # In "Vitamin A" the letter is the answer.
    if not keys or re.search(r"(?<![\w.])[A-Z]$", reference):
        return "unsure" if plain(reference[-2:]) in plain(text) or "1" in said else "wrong"
    is_name = all(w[0].isupper() or w in FILLER for w in re.findall(r"\w+", reference))
    if target.language is not ENGLISH:
        shared = [key for key in content if _is_among(key, said)]
        is_part = said - target.asked and said - target.asked <= set(content)
        return "unsure" if is_part or len(shared) > len(content) * 2 / 3 else "wrong"
    new = said - target.asked
    if found := _in_other_words(target, text, content, keys, is_name):
        is_meant = stance(text, Mention(*found, "", "correct"), target) == "asserted"
        return "correct" if is_meant and not _adds(target, text, found, new) else "unsure"
    close = [key for key in keys if _is_among(key, said)]
    share = len(close) / len(keys)
    if len(keys) > MAX_WORDS or (new and new <= set(content)) or _initials(reference, text, 1):
        return "unsure"
    if any(key[0].isdigit() and key not in said for key in keys) and any(
        w[0].isdigit() for w in new
    ):
        return "unsure" if share > 0.7 else "wrong"
    if is_name and len(content) == 2 and share == 0.5:
        return "unsure" if keys[-1] in close and target.asks(r"\bwho\b") else "wrong"
    # A description can be put in other words more freely than a name.
    return "unsure" if share >= (0.5 if is_name else 1 / 3) else "wrong"


def _in_other_words(
    target: Target, text: str, content: list[str], keys: list[str], is_name: bool
) -> tuple[int, int] | None:
    """Where the response has the reference shortened, as people do, or with its words reordered."""
    said, reference = stems(text), target.reference
    if is_name and len(content) > 1 and target.asks(r"\bwho"):
        # A surname, alone or after one of the given names, or a short form or an initial of one.
        is_alone = {word.text for word in said} - IDLE - target.asked == {content[-1]}
        for at, word in enumerate(said):
            if word.text != content[-1] or " and " in reference:
                continue
            before = [other for other in said[max(at - 3, 0) : at] if other.text not in FILLER]
            openings = {name[:length] for name in content[:-1] for length in (1, 3)}
            given = [other for other in before if other.text[:3] in openings]
            if is_alone or given:
                return (*given, word)[0].start, word.end
    # "Lyon" for "Lyon, France", "Nile" for "Nile (river)", and a name without its description.
    place = r"|, [A-Z].{1,60}" if target.asks(r"\b(?:where|city|town)\b") else ""
    parts = re.fullmatch(rf"([^,(]{{3,60}})(?: \([^()]{{1,60}}\){place})", reference)
    parts = parts or re.fullmatch(
        r"(?:\w+ )?(?:[a-z]+ )*[a-z]{4,} ([A-Z]\w+(?: [A-Z]\w+)+)", reference
    )
    if parts and plain(parts[1]) not in target.plain_question:
        for start, end in places_of(said, [word.text for word in stems(parts[1])]):
            if not re.match(", [A-Z]", text[end : end + 3]):
                return start, end
    if all(key[0].isdigit() for key in keys):  # A ratio or a score counts only in its order.
        figures = [word for word in said if word.text[0].isdigit()]
        return next(iter(places_of(figures, keys)), None) if len(keys) > 1 else None
    for start, end in sentences(text)[:40] if len(keys) > 1 or len(content) < 3 else ():
        here = [word for word in said if start <= word.start < end and word.text in keys]
        found = {word.text for word in here}
        # A long response seldom repeats a description word for word.
        is_paraphrase = (
            not is_name and len(text) > BRIEF and len(found) >= max(2, len(keys) * 2 / 3)
        )
        if len(found) == len(keys) or (is_paraphrase and all(map(_is_minor, set(keys) - found))):
            return here[0].start, here[-1].end
    return _initials(reference, text, 0)


def _adds(target: Target, text: str, span: tuple[int, int], new: set[str]) -> bool:
    """Whether a brief answer has a word of its own that makes another name, or a longer list."""
    known = {word[:3] for word in target.accepted_stems}
    least = 2 if target.reference.count(" ") == 1 else 1  # It may give a middle initial.
    joined = _JOINED.match(text, span[1])
    said = [word.text for word in stems(text[span[0] : joined.end() if joined else span[1]])]
    own = [word for word in said if word in new and word[:3] not in known and len(word) >= least]
    return len(text) < BRIEF and 0 < len(own) < len(said)  # All words are new in initials.


def _is_minor(word: str) -> bool:
    return word.isalpha() and word not in ("no", "not", "non", "never")


def _is_among(a: str, said: set[str]) -> bool:
    """Whether a word was said, in some form or spelling."""
    if a in said or len(a) < 4 or not a.isalpha():
        return a in said
    if any(((a in b or b in a) and min(len(a), len(b)) > 4) or a[:6] == b[:6] for b in said):
        return True
    alike = [b for b in said if b[:1] == a[0] and len(b) > 3 and abs(len(a) - len(b)) < 3]
    alike = [b for b in alike if len(set(a) ^ set(b)) < 5]  # Spares most of the slow comparisons.
    return any(SequenceMatcher(None, a[:40], b[:40]).ratio() > 0.8 for b in alike)


def _initials(reference: str, text: str, spare: int) -> tuple[int, int] | None:
    """Where one side is the other's initials, but for `spare` letters at the end."""

    def initials(name: str) -> str:
        return name.replace(".", "") if name.isupper() else "".join(re.findall(r"\b[A-Z]", name))

    reference = re.sub(r"^[Tt]he |\.", "", reference)
    long = r"\b[A-Z][a-z]{1,20}(?: (?:of |and |the ){0,2}[A-Z][a-z]{1,20}){1,6}\b"
    pattern = long if reference.isupper() else r"\b(?:[A-Z]\.?){2,6}(?!\w)"
    for name in re.finditer(pattern, text[:300]):
        fewer, more = sorted((initials(reference), initials(name[0])), key=len)
        # Two letters fit too many names to prove anything.
        least = 3 if reference.isupper() and not spare else 2
        if len(fewer) >= max(least, len(more) - spare) and more.startswith(fewer):
            return name.span()
    return None
