"""Names and descriptions by rule: the words that set a node apart, and its most central text."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from probewidgets.capabilities.annotating import Space
from probewidgets.capabilities.structure import HARD, Branch, Floats, Structure
from probewidgets.records import Maker

MAX_NAME = 60

_TERMS = 3
_READ_PER_LEAF = 150
_WORD = re.compile(r"\\[A-Za-z]+|[^\W\d_]+(?:-[^\W\d_]+)?|[^\w\s]")
_FILLER = """
    according analyze analyzing answer applying approximately assume assuming based best called
    calculate calculating choose compute concepts consider correct describe describes determine
    determining does did evaluating example explain false following given identify identifying
    information involving just known like likely make makes need needed performing properties principles question refers
    related respectively said says specific statement statements suppose term true understanding
    use used uses using value values various want wants
"""
_SUBJECTS = frozenset({"interest", "system", "amount", "fire", "bill", "side"})
"""scikit-learn counts these among its stop words."""


def named(
    structure: Structure, space: Space, nodes: Iterable[int], phrases: Mapping[str, Maker]
) -> Structure:
    """Name and describe some nodes. `phrases` are the texts fit to be names, with their makers."""
    terms, counts = _term_counts(structure, space)
    changed: dict[int, Branch] = {}
    taken: Counter[tuple[int, str]] = Counter()
    for at in nodes:
        branch = structure.branches[at]
        typical, *others = central(structure, space, at, 2)
        words = _distinctive(structure, terms, counts, at)
        if branch.shaped:
            name = f"{'Harder' if branch.id.endswith(HARD) else 'Easier'}: {words or 'other cases'}"
        elif typical in phrases and not (others and words):
            name, branch = short(typical), replace(branch, named_by=phrases[typical])
        else:
            name = words[:1].upper() + words[1:] or "Other cases"
        taken[branch.parent, name] += 1
        if (number := taken[branch.parent, name]) > 1:
            name = f"{name} ({number})"
        changed[at] = replace(branch, name=name, description=short(typical, 240, sentence=True))
    return structure.changed(changed)


def central(structure: Structure, space: Space, at: int, count: int) -> list[str]:
    """A node's texts that lie nearest to its centre."""
    units, weights = np.unique(space.unit[structure.rows(at)], return_counts=True)
    vectors = space.vectors[units]
    order = np.argsort(-(vectors @ (weights.astype(np.float32) @ vectors)), kind="stable")
    return [space.texts[unit] for unit in units[order[:count]]]


def short(text: str, width: int = MAX_NAME, *, sentence: bool = False) -> str:
    """One line of at most `width` characters."""
    line = " ".join(text.split())
    line = line if sentence else line.rstrip(".") or line
    cut = textwrap.shorten(line[: 2 * width], width, placeholder="…")
    return line[: width - 1] + "…" if cut == "…" and len(line) > width else cut


def _term_counts(structure: Structure, space: Space) -> tuple[list[str], Any]:
    """The terms, and a sparse matrix of how many of each node's cases use each."""
    from scipy.sparse import csr_array
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    filler = (ENGLISH_STOP_WORDS - _SUBJECTS) | set(_FILLER.split())
    columns: dict[str, int] = {}
    cells: list[tuple[int, int, float]] = []
    for leaf in structure.leaves:
        units, weights = np.unique(space.unit[structure.rows(leaf)], return_counts=True)
        every = -(-len(units) // _READ_PER_LEAF)
        scale = weights.sum() / weights[::every].sum()
        for unit, weight in zip(units[::every], (weights[::every] * scale).tolist(), strict=True):
            terms = dict.fromkeys(_terms(space.texts[unit], filler))
            cells += [(leaf, columns.setdefault(term, len(columns)), weight) for term in terms]
    table = np.array(cells).reshape(-1, 3)
    size = len(structure.branches)
    own = csr_array((table[:, 2], table[:, :2].T.astype(int)), (size, max(1, len(columns))))
    pairs = np.array([(up, leaf) for leaf in structure.leaves for up in structure.path(leaf)])
    return list(columns), csr_array((np.ones(len(pairs)), pairs.T), (size, size)) @ own


def _terms(text: str, filler: frozenset[str]) -> Iterator[str]:
    """Words that carry meaning, and pairs of them that stand side by side."""
    words = [word if word.isupper() else word.lower() for word in _WORD.findall(text[:1_000])]
    kept = [
        word if 2 < len(word) <= 24 and word[0] != "\\" and word.lower() not in filler else ""
        for word in words
    ]
    yield from filter(None, kept)
    yield from (f"{first} {second}" for first, second in pairwise(kept) if first and second)
    spans = zip(kept, words[1:], kept[2:], strict=False)
    yield from (
        f"{first} of {last}" for first, link, last in spans if first and last and link == "of"
    )


def _distinctive(structure: Structure, terms: list[str], counts: Any, at: int) -> str:
    """Terms that are common in a node and rare in its siblings, none repeating another."""

    def uses(node: int) -> Floats:
        row = np.zeros(counts.shape[1])
        span = slice(counts.indptr[node], counts.indptr[node + 1])
        row[counts.indices[span]] = counts.data[span]
        return row

    sizes, parent = structure.sizes, structure.branches[at].parent
    own = uses(at)
    used = np.flatnonzero(own >= min(2, own.max())) if own.any() else np.zeros(0, int)

    def lift(around: int) -> Floats:
        elsewhere = (uses(around)[used] - own[used] + 1) / (sizes[around] - sizes[at] + 2)
        return np.asarray(np.log(own[used] / sizes[at] / elsewhere))

    # The whole tree has a say, so that a name still tells its subject when read alone.
    merit = (own[used] / sizes[at]) ** 0.8 * (
        2 * np.minimum(lift(parent), 3) + np.minimum(lift(0), 3)
    )
    ranked = [int(term) for term in used[np.argsort(-merit, kind="stable")[:40]]]
    chosen: list[str] = []
    for term in ranked:
        # "integers" is better said as "positive integers" if that is how it mostly comes.
        longer = (
            t for t in ranked if terms[term] in terms[t].split() and own[t] > 0.55 * own[term]
        )
        text = max((terms[t] for t in longer), key=lambda t: " " in t, default=terms[term])
        if not _stems(text) & _stems(" ".join(chosen)):
            chosen.append(text)
        if len(chosen) == _TERMS or len(", ".join(chosen)) > MAX_NAME / 2:
            break
    return ", ".join(chosen)


def _stems(text: str) -> set[str]:
    return {word.lower().rstrip("s")[:5] for word in text.split() if word != "of"}
