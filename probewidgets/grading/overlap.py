"""How far a response has a phrase's words, when it lacks the very phrase."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import accumulate

from probewidgets.core.parsing.amounts import amounts_in
from probewidgets.core.parsing.numerals import ORDINALS, WORD_VALUES
from probewidgets.core.parsing.prose import FILLER, Word, plain, sentences, words
from probewidgets.grading.findings import Outcome, Target

MAX_WORDS = 12
"""A reference with more content words can be put in too many ways for a rule to call it missed."""

_ROMAN = {"ii": 2, "iii": 3, "iv": 4, "vi": 6, "vii": 7, "viii": 8, "ix": 9, "xi": 11, "xii": 12}
_DIGITS = {name: str(number) for name, number in (WORD_VALUES | ORDINALS | _ROMAN).items()}
_USUAL = _DIGITS | {"mt": "mount"}
_IDLE = FILLER | frozenset(
    """st nd rd th sir dr mr jr ltd limited inc approximately around almost nearly
    roughly estimated typically usually located situated form type kind period each""".split()
)
_ENDING = re.compile(r"(?<=\w{3})(?:ies|es|s|ing|ed|e|y)$")
_SUFFIXES = frozenset("a n an ian al ial ic ion ive ly er or um us ism ist".split())
_NAME = re.compile(r"\b[A-Z][a-z]{1,20}(?: (?:of |and |the ){0,2}[A-Z][a-z]{1,20}){1,6}\b")
_DENIALS = frozenset(("not", "no", "never", "non"))


@lru_cache(maxsize=16)
def stems(text: str) -> tuple[Word, ...]:
    """The words without their endings, and with numbers in figures."""
    return tuple(Word(_stem(word.text), word.start, word.end) for word in words(text))


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    if word in _IDLE:
        return word
    return _USUAL.get(word) or _ENDING.sub("", word.replace(",", ""))


def places_of(said: Sequence[Word], wanted: list[str]) -> list[tuple[int, int]]:
    """Where the words occur in a row. Spaces and hyphens between letters may differ."""
    joined = "".join(wanted)
    is_score = len(joined) < 5 and joined.isdigit()  # 3-1 is not 31.
    letters = "".join(word.text for word in said)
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
    """Correct if one sentence has the words that matter, and unsure if many of them occur."""
    outcome = _by_words(target, text)
    if outcome == "correct" and not _figures_in_order(target.reference, text):
        return "unsure"
    return "unsure" if outcome == "wrong" and _nearly_initials(target, text) else outcome


def _figures_in_order(reference: str, text: str) -> bool:
    """Whether a ratio or a score, such as 3:4, is the right way round. True of anything else."""
    if not re.fullmatch(r"\d+(?:[-–:]\d+)+", reference):
        return True
    said = (word.text for word in stems(text))
    return all(word.text in said for word in stems(reference))


def _by_words(target: Target, text: str) -> Outcome:
    asked = {word.text for word in stems(target.question)}
    content = [word.text for word in stems(target.reference) if word.text not in _IDLE]
    keys = list(dict.fromkeys(word for word in content if word not in asked)) or content
    said = {word.text for word in stems(text)} - _IDLE
    if not keys:
        return "wrong"
    if letter := re.search(r"\b[A-Z]$", target.reference):
        # In "Vitamin A" and "Charles I" the letter is the answer.
        return (
            "unsure" if re.search(rf"(?<![\w.] )\b{letter[0]}\b", text) or "1" in said else "wrong"
        )
    if len(keys) > MAX_WORDS:
        return "correct" if said >= set(keys) else "unsure"
    is_name = all(w[0].isupper() or w in _IDLE for w in re.findall(r"\w+", target.reference))
    if _initials(target.reference, text) or (is_name and _same_person(target, content, text)):
        return "correct"
    close = [key for key in keys if key in said or any(_akin(key, word) for word in said)]
    needed = {key for key in keys if key[0].isdigit() or key in _DENIALS}
    is_list = re.search(",.+,|,.+ and ", target.reference) is not None
    if close and said >= needed and _in_one_sentence(keys, content, text, is_name):
        # In a list, or in a reply of a few words, the word that differs may be the point.
        brief = len(said - asked) <= len(keys) + 1 and said - asked - set(content)
        return "unsure" if (is_list or brief) and len(close) < len(keys) else "correct"
    if _without_qualifier(target, text):
        return "correct"
    new = said - asked
    share = len(close) / len(keys)
    if new and new <= set(content):
        # A surname, or half of a description, is how people answer. Half of a place name is not.
        suffices = content[-1] in new and target.asks(r"\bwho") if is_name else share >= 0.5
        is_one = not re.search(",| and ", target.reference)
        return "correct" if suffices and said >= needed and is_one else "unsure"
    if not said >= needed and any(word[0].isdigit() for word in new):
        return "unsure" if share > 0.7 or _about(target.reference, text) else "wrong"
    if is_name and len(content) == 2 and share == 0.5:
        return "unsure" if keys[-1] in close and target.asks(r"\bwho\b") else "wrong"
    enough = 0.5 if is_name or len(keys) < 3 else 1 / 3
    return "unsure" if share >= enough else "wrong"


def _in_one_sentence(keys: list[str], content: list[str], text: str, is_name: bool) -> bool:
    """Three in four of a name's words, or two in three of a description's."""
    if len(keys) == 1 and len(content) > 2:
        return False
    for start, end in sentences(text)[:40]:
        here = {word.text for word in stems(text) if start <= word.start < end}
        hits = sum(key in here or any(_derived(key, word) for word in here) for key in keys)
        if hits / len(keys) >= (3 / 4 if is_name else 2 / 3):
            return True
    return False


def _without_qualifier(target: Target, text: str) -> bool:
    """Whether it has plain "Lyon" for "Lyon, France", or "Nile" for "Nile (river)"."""
    place = (
        r"|, [A-Z][^,]{1,30}(?:, [A-Z][^,]{1,30})?"
        if target.asks(r"\b(?:where|city|town)\b")
        else ""
    )
    parts = re.fullmatch(rf"([^,(]{{3,60}})(?: \([^()]{{1,60}}\){place})", target.reference)
    if not parts or plain(parts[1]) in target.plain_question:
        return False
    places = places_of(stems(text), [word.text for word in stems(parts[1])])
    return any(not re.match(", [A-Z]", text[end : end + 3]) for _, end in places)


def _same_person(target: Target, name: list[str], text: str) -> bool:
    """The surname after any of the given names, or after a short form or an initial of one."""
    name = name[:-1] if name[2:] and name[-1].isdigit() else name
    if len(name) < 2 or not target.asks(r"\bwho"):
        return False
    said = [word.text for word in stems(text)]
    before = (
        w for at, word in enumerate(said) if word == name[-1] for w in said[max(at - 2, 0) : at]
    )
    return any(
        word not in _IDLE and (word[:3] == given[:3] or word == given[0])
        for word in before
        for given in name[:-1]
    )


def _derived(a: str, b: str) -> bool:
    """Whether one word is the other with an ending, as in "Cephalopoda" and "cephalopod"."""
    short, long = sorted((a, b), key=len)
    return len(short) > 5 and long.startswith(short) and long[len(short) :] in _SUFFIXES


def _akin(a: str, b: str) -> bool:
    """Whether two words could be forms or spellings of one."""
    if min(len(a), len(b)) < 4 or not a.isalpha():
        return False
    if a[:6] == b[:6] or (min(len(a), len(b)) > 4 and (a in b or b in a)):
        return True
    alike = a[0] == b[0] and abs(len(a) - len(b)) < 3
    return alike and SequenceMatcher(None, a[:40], b[:40]).ratio() > 0.8


def _initials(reference: str, text: str) -> bool:
    """Whether one side is the other's initials, as "UK" is for "the United Kingdom"."""
    short = re.sub(r"^the |\.", "", reference, flags=re.I)
    if re.fullmatch("[A-Z]{2,6}", short):
        spelled = r" (?:of |and |the ){0,2}".join(f"{letter}[a-z]{{1,20}}" for letter in short)
        return len(short) > 2 and re.search(rf"\b{spelled}\b", text) is not None
    initials = "".join(re.findall(r"\b([A-Z])[a-z]", short))
    return len(initials) > 1 and initials in re.findall(r"\b[A-Z]{2,6}\b", text.replace(".", ""))


def _nearly_initials(target: Target, text: str) -> bool:
    """Whether initials spell the other side but for a letter, as "United States" does "USA"."""
    reference, text = target.reference.replace(".", ""), text[:300].replace(".", "")
    reference = re.sub(r"^the ", "", reference, flags=re.I)
    if re.fullmatch("[A-Z]{2,6}", reference):
        names = _NAME.findall(text.title() if text.islower() and text.count(" ") < 5 else text)
        pairs = [(reference, name, name) for name in names]
    else:
        pairs = [(short, reference, short) for short in re.findall(r"\b[A-Z]{2,6}\b", text)]
    asked = target.plain_question
    return any(_nearly_spells(name, short) for short, name, new in pairs if plain(new) not in asked)


def _nearly_spells(name: str, short: str) -> bool:
    initials = "".join(word.text[0] for word in words(name) if word.text not in FILLER).upper()
    fewer, more = sorted((initials, short), key=len)
    if len(fewer) < 2 or len(more) > len(fewer) + 1:
        return False
    return any(fewer == more[:at] + more[at + 1 :] for at in range(1, len(more) + 1))


def _about(reference: str, text: str) -> bool:
    """Whether a figure in the text falls in the reference's range, or near its rough figure."""
    figures = [abs(number.value) for number in amounts_in(reference)]
    if len(figures) == 2 and re.search(r"\d ?(?:[-–]|to|and) ?\d", reference):
        low, high = figures
    elif len(figures) == 1 and re.search("about|around|approx|almost|nearly|than|over", reference):
        low, high = figures[0] * 19 / 20, figures[0] * 21 / 20
    else:
        return False
    return any(low <= number.value <= high for number in amounts_in(text))
