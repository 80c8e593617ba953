"""Sentences and words."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise
from string import ascii_letters, digits
from typing import NamedTuple

from probewidgets.core.parsing.numerals import ORDINALS, WORD_VALUES

_SENTENCE_END = re.compile(
    r"[\n。！？]|(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b[ap]\.m\.)(?<!\b(?:Mr|Dr|St|Jr|vs|Ms)\.)(?<!\be\.g\.)"
    r"(?<!\b(?:Jan|Feb|Aug|Sep|Oct|Nov|Dec|Mrs)\.)(?<!\bi\.e\.)[\"”*]{0,2} "
)
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
UNSPACED = re.compile(f"[{_UNSPACED}]")
"""Scripts in which spaces do not set words apart. There, each character counts as a word."""
_WORD = re.compile(
    rf"\d+(?:[.,]\d+){{0,8}}|[a-z]{{2,12}}+(?=[A-Z][a-z])|[^\W\d_{_UNSPACED}]+|[^\W\d_]"
)
_ENDING = re.compile(r"(?<=\w{3})(?:ies|es|s|ing|ed|e|y)$")
_ROMAN = {"ii": 2, "iii": 3, "iv": 4, "vi": 6, "vii": 7, "viii": 8, "ix": 9, "xi": 11, "xii": 12}
_IRREGULAR = """wrote:writ written:writ sang:sing sung:sing won:win sank:sink sunk:sink built:build
    made:mak began:begin begun:begin fell:fall held:hold led:lead ran:run died:die mt:mount"""
_USUAL = {name: str(n) for name, n in (WORD_VALUES | ORDINALS | _ROMAN).items()}
_USUAL |= dict(pair.split(":") for pair in _IRREGULAR.split())
# Unicode does not take these letters apart.
_UNACCENTED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_LOOKALIKES = (
    dict.fromkeys(map(ord, "\u00ad\u200b\u2060\ufeff"), "")
    | dict.fromkeys(map(ord, "\u2010\u2011"), "-")
    | {ord(usual) + 0xFEE0: usual for usual in ascii_letters + digits}
)

_WRAPPERS = (
    *((mark, mark) for mark in ("**", "__", "*", "```", "`", '"', "'", "$$", "$")),
    *(("“", "”"), ("‘", "’"), ("\\(", "\\)"), ("\\[", "\\]")),
)
_OPENERS = {left[0] for left, _ in _WRAPPERS}

FILLER = frozenset(
    """a an the of in on at to for from by with as and or is are was were be been being it its s
    this that these those they their he she his her there has have had do does did will would can
    could which who whom what when where how into than then so i you we also about""".split()
)


class Word(NamedTuple):
    """A word, folded for comparing, and its place in the text."""

    text: str
    start: int
    end: int


def regular(text: str) -> str:
    """With no invisible characters, and with the usual hyphen, letters and digits for wide ones."""
    return text if text.isascii() else text.translate(_LOOKALIKES)


def fold(text: str) -> str:
    """Without letter case, accents or invisible characters."""
    if text.isascii():
        return text.lower()
    parts = unicodedata.normalize("NFKD", text.casefold().translate(_UNACCENTED))
    kept = "".join(part for part in parts if unicodedata.category(part) not in ("Mn", "Cf"))
    return unicodedata.normalize("NFC", kept)


def words(text: str) -> list[Word]:
    """The runs of letters, and the numbers, in a text."""
    return [Word(fold(found[0]), *found.span()) for found in _WORD.finditer(text)]


@lru_cache(maxsize=16)
def stems(text: str) -> tuple[Word, ...]:
    """The words without their English endings, and with numbers in figures."""
    return tuple([Word(stem(m[0]), m.start(), m.end()) for m in _WORD.finditer(text)])


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """One word of `stems`."""
    word = fold(word)
    return word if word in FILLER else _USUAL.get(word) or _ENDING.sub("", word.replace(",", ""))


@lru_cache(maxsize=16)
def plain(text: str) -> str:
    """Only the words, folded, with a space on each side of each, so that `in` finds phrases."""
    return f" {' '.join(_WORD.findall(fold(text)))} "


@lru_cache(maxsize=4)
def sentences(text: str) -> list[tuple[int, int]]:
    """The start and end of each sentence or line."""
    cuts = [0, *(found.end() for found in _SENTENCE_END.finditer(text)), len(text)]
    return [(a, b) for a, b in pairwise(cuts) if text[a:b].strip()]


def bare(text: str) -> str:
    """An answer without the emphasis, quotes, maths delimiters and full stop around it."""
    text = text.strip().removesuffix(".").strip()
    for left, right in _WRAPPERS if text[:1] in _OPENERS else ():
        inner = text[len(left) : -len(right)]
        if text.startswith(left) and text.endswith(right) and inner.strip() and left not in inner:
            text = inner.strip().removesuffix(".")
    return text
