"""The words and short phrases that set a node apart."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from probewidgets.methods.capabilities.annotating import Space
from probewidgets.methods.capabilities.structure import Floats, Structure

_READ_PER_LEAF = 150
_WORD = re.compile(r"\\[A-Za-z]+|[^\W\d_]+(?:-[^\W\d_]+)?|[^\w\s]")
_FILLER = """
    according analyze analyzing answer applying approximately assume assuming based best called
    calculate calculating choose compute concepts consider correct describe describes determine
    determining does did evaluating example explain false following given identify identifying
    information involving just known let like likely make makes need needed performing properties
    principles question refers related respectively said says select specific statement statements
    suppose term true understanding use used uses using value values various want wants x-x
"""
_SUBJECTS = frozenset({"interest", "system", "amount", "fire", "bill", "side"})
"""scikit-learn counts these among its stop words."""


@dataclass(frozen=True, eq=False)
class Terms:
    structure: Structure
    texts: list[str]
    counts: Any
    """A sparse matrix of how many of each node's cases use each term."""

    @classmethod
    def of(cls, structure: Structure, space: Space) -> "Terms":
        from scipy.sparse import csr_array
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

        filler = (ENGLISH_STOP_WORDS - _SUBJECTS) | set(_FILLER.split())
        columns: dict[str, int] = {}
        cells: list[tuple[int, int, float]] = []
        for leaf in structure.leaves:
            units, weights = np.unique(space.unit[structure.rows(leaf)], return_counts=True)
            every = -(-len(units) // _READ_PER_LEAF)
            scaled = weights[::every] * weights.sum() / weights[::every].sum()
            for unit, weight in zip(units[::every], scaled.tolist(), strict=True):
                terms = dict.fromkeys(_terms(space.words[unit], filler))
                cells += [(leaf, columns.setdefault(term, len(columns)), weight) for term in terms]
        table, size = np.array(cells).reshape(-1, 3), len(structure.branches)
        own = csr_array((table[:, 2], table[:, :2].T.astype(int)), (size, max(1, len(columns))))
        pairs = np.array([(up, leaf) for leaf in structure.leaves for up in structure.path(leaf)])
        above = csr_array((np.ones(len(pairs)), pairs.T), (size, size))
        return cls(structure, list(columns), above @ own)

    def distinctive(self, at: int, most: int) -> dict[str, float]:
        """The merit of terms that are common in a node and rare in its siblings, best first."""
        sizes, own = self.structure.sizes, self._uses(at)
        used = np.flatnonzero((own > 0) & (own >= min(2, own.max())))
        share = own[used] / sizes[at]

        def lift(around: int) -> Floats:
            elsewhere = (self._uses(around)[used] - own[used] + 1) / (sizes[around] - sizes[at] + 2)
            return np.asarray(np.clip(np.log(share / elsewhere), 0.01, 3))

        # The whole tree has a say, so that a name still tells its subject when read alone.
        merit = share**0.8 * (2 * lift(self.structure.branches[at].parent) + lift(0))
        best = np.argsort(-merit, kind="stable")[:most]
        counts = {self.texts[term]: own[term] for term in used[best]}
        # "integers" is better said as "positive integers" if that is how it mostly comes.
        longer = {
            word: text
            for text in reversed(counts)
            for word in text.split()
            if word != text and counts[text] > 0.55 * counts.get(word, np.inf)
        }
        merits: dict[str, float] = {}
        for text, worth in zip(counts, merit[best].tolist(), strict=True):
            merits.setdefault(longer.get(text, text), worth)
        return merits

    def _uses(self, at: int) -> Floats:
        row = np.zeros(self.counts.shape[1])
        span = slice(self.counts.indptr[at], self.counts.indptr[at + 1])
        row[self.counts.indices[span]] = self.counts.data[span]
        return row


def _terms(text: str, filler: frozenset[str]) -> Iterator[str]:
    """Words that carry meaning, pairs of them, and the likes of "law of cosines"."""
    words = [word if word.isupper() else word.lower() for word in _WORD.findall(text[:1_000])]
    kept = [
        word if 2 < len(word) <= 24 and word[0] != "\\" and word.lower() not in filler else ""
        for word in words
    ]
    yield from filter(None, kept)
    yield from (f"{first} {second}" for first, second in pairwise(kept) if first and second)
    for first, link, last in zip(kept, words[1:], kept[2:], strict=False):
        if first and last and link == "of":
            yield f"{first} of {last}"
