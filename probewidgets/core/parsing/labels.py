"""Recognises a reference column that is a set of class labels, and reads labels in a text."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from probewidgets.core.parsing.amounts import as_amount
from probewidgets.core.parsing.dates import FINDERS, whole
from probewidgets.core.parsing.prose import bare, fold
from probewidgets.core.parsing.values import TRUTH
from probewidgets.core.records import Case

MAX_LABELS = 2_000
MAX_LENGTH = 80
MAX_WORDS = 8
MAX_UNSEEN = 0.2
"""The share of answers that occur only once estimates the chance that the next one is new (Good,
1953, "The population frequencies of species"). In a closed set of labels it is small."""

ASKS_ORDER = (
    r"\b(?:sort|order(?:ed)? (?:the|these|them|by|from)|(?<!any )(?:in|\w+(?:ing|al|ic)) order"
    r"|arrang|revers|sequence|rank|ascending|descending|alphabeti|chronolog|starting (?:from|with)"
    r"|beginning with|\w{1,12}est (?:first|to \w{1,12}st\b)|from \w+ to \w+(?:est|st)\b)"
)
_SAMPLE = 40
_MAX_NAMED = 2_000
_PIECE = re.compile(r"[^\W_]+[+#]*")
_SEPARATOR = re.compile(r"[,;|\n]")
_NOTATION = re.compile(r"[\\=^{}\[\]]|^\W*[^\W\d_]\W*$|^[\W\d]*$|^[A-J](?:, ?[A-J])+$")
"""Formulas, literals, the letters of options, and text with no letter."""


def label_key(text: str) -> str:
    """A label without its letter case and separators."""
    return "".join(_PIECE.findall(fold(text)))


@dataclass(frozen=True)
class Labels:
    """The labels of a column, each in the column's own spelling."""

    names: tuple[str, ...]
    several: bool = False
    """Whether a case can have several labels at once."""

    def __str__(self) -> str:
        return f"{'a set from' if self.several else 'one of'} {len(self.names):,} labels"

    @cached_property
    def by_key(self) -> dict[str, str]:
        return {label_key(name): name for name in self.names}

    @property
    def is_yes_no(self) -> bool:
        return self.by_key.keys() <= TRUTH.keys()

    def named(self, text: str) -> tuple[str, ...] | None:
        """The labels that a text is, in alphabetical order. None if it is anything more."""
        if len(text) > _MAX_NAMED:
            return None
        if name := self.by_key.get(label_key(text)):
            return (name,)
        found = {self.by_key.get(label_key(part), "") for part in _parts(text)}
        return tuple(sorted(found)) if found and all(found) else None

    def mentions(self, text: str) -> list[tuple[int, int, str]]:
        """The start, end and name of each label in a text. Of two that overlap, the longer."""
        pieces = list(_PIECE.finditer(text))
        keys = [fold(piece[0]) for piece in pieces]
        found, at = [], 0
        while at < len(keys):
            ends = range(min(at + self._longest, len(keys)), at, -1)
            end = next((end for end in ends if "".join(keys[at:end]) in self.by_key), None)
            if end:
                name = self.by_key["".join(keys[at:end])]
                found.append((pieces[at].start(), pieces[end - 1].end(), name))
            at = end or at + 1
        return found

    @cached_property
    def _longest(self) -> int:
        """The most words that a label may be written in. "NotSpam" may come as two."""
        return max(len(_PIECE.findall(name)) for name in self.names) + 2


def distinct(cases: Iterable[Case]) -> list[Case]:
    """Each case that has a reference once, however many models or repeats answered it."""
    return list({(c.fingerprint, c.reference): c for c in cases if c.reference}.values())


def labels_among(cases: Sequence[Case], *, forced: bool = False) -> Labels | None:
    """The labels of `distinct` cases: their references, if they are short and keep recurring.

    With `forced`, any references are taken as labels.
    """
    sample = cases[:: len(cases) // _SAMPLE + 1]
    openings = (_SEPARATOR.split(case.reference[0], maxsplit=1)[0] for case in sample)
    if not forced and sum(map(_may_be_label, openings)) <= len(sample) / 2:
        return None
    cells = Counter(bare(cell) for case in cases for cell in case.reference)
    parts = {cell: _parts(cell) for cell in cells if label_key(cell)}
    # A comma separates labels, and is not part of one, if some part occurs with different others.
    sets = {frozenset(map(label_key, each)) for each in parts.values()}
    several = max(Counter(key for each in sets for key in each).values(), default=0) > 1
    spelled: Counter[str] = Counter()
    for cell, each in parts.items():
        spelled.update(dict.fromkeys(each if several else [cell], cells[cell]))
    names = {label_key(name): name for name, _ in reversed(spelled.most_common())}
    labels = Labels(tuple(sorted(names.values())), several) if names else None
    if forced or labels is None:
        return labels
    closed = _is_closed(Counter(map(label_key, spelled.elements())), labels)
    return labels if closed and not _is_copied(sample, labels) else None


def _parts(text: str) -> list[str]:
    return [bare(part) for part in _SEPARATOR.split(text.strip("[] ")) if label_key(part)]


def _is_closed(counts: Counter[str], labels: Labels) -> bool:
    """Whether the answers are a fixed set: few occur only once, and nearly all look like labels."""
    unseen = sum(count == 1 for count in counts.values()) / counts.total()
    if not 1 < len(counts) <= MAX_LABELS or unseen > MAX_UNSEEN:
        return False
    others = sum(counts[key] for key, name in labels.by_key.items() if not _may_be_label(name))
    return others <= counts.total() / 20


def _may_be_label(name: str) -> bool:
    if len(name) > MAX_LENGTH or name.count(" ") >= MAX_WORDS or _NOTATION.search(name):
        return False
    return not as_amount(name) and not any(whole(find, name) for find in FINDERS)


def _is_copied(sample: Sequence[Case], labels: Labels) -> bool:
    """Whether the answers are items that each question lists for itself, to pick from or sort."""
    listed = [{name for *_, name in labels.mentions(case.question[-2_000:])} for case in sample]
    right = [set(labels.named(case.reference[0]) or ()) for case in sample]
    if not all(map(set.issubset, right, listed)):
        return False
    if labels.several and all(re.search(ASKS_ORDER, case.question, re.I) for case in sample):
        return True
    return all(len(names) > 1 for names in listed) and len(set(map(frozenset, listed))) > 1
