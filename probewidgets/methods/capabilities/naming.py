"""Names and descriptions by rule: the words that set a node apart, and its most central text."""

import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain, count

import numpy as np

from probewidgets.core.ports import Embed
from probewidgets.core.records import Maker
from probewidgets.methods.capabilities.annotating import Space, unit_length
from probewidgets.methods.capabilities.structure import HARD, Branch, Structure
from probewidgets.methods.capabilities.terms import Terms

MAX_NAME = 60

_TERMS = 3
_MEANING_WEIGHT = 10.0
"""The weight of a term's nearness to its node's centre, beside that of its frequency there."""
_OVERLAP_PENALTY = 3.0
"""The penalty for a term that means the same as one already chosen."""


def named(
    structure: Structure,
    space: Space,
    nodes: Iterable[int],
    phrases: Mapping[str, Maker],
    embed_terms: Embed | None,
) -> Structure:
    """Name and describe some nodes. `phrases` are the texts fit to be names, with their makers."""
    changed: dict[int, Branch] = {}
    keywords = _keywords(structure, space, nodes, embed_terms)
    # A name is read alone, as in a list of weaknesses, so no two nodes of a tree share one.
    taken = {_gist(b.name) for at, b in enumerate(structure.branches) if at not in keywords}
    for at, choices in keywords.items():
        branch = structure.branches[at]
        typical, *others = central(structure, space, at, 2)
        if branch.shaped:
            side = "Harder" if branch.id.endswith(HARD) else "Easier"
            names = [
                f"{side}: {words}" for words in choices or [structure.branches[branch.parent].name]
            ]
        elif typical in phrases and not (others and choices):
            names, branch = [short(typical)], replace(branch, named_by=phrases[typical])
        else:  # With no telling word, as in bare arithmetic, the typical question is the name.
            names = [words[:1].upper() + words[1:] for words in choices] or [short(typical)]
        numbered = (f"{names[0]} ({number})" for number in count(2))
        name = next(name for name in chain(names, numbered) if _gist(name) not in taken)
        taken.add(_gist(name))
        changed[at] = replace(branch, name=name, description=short(typical, 240, sentence=True))
    return structure.changed(changed)


def _gist(name: str) -> frozenset[str]:
    """A key under which names with the same terms, in any order, are equal."""
    return frozenset(name.lower().replace(": ", ", ").split(", "))


def central(structure: Structure, space: Space, at: int, most: int) -> list[str]:
    """A node's texts that lie nearest to its centre."""
    units, weights = np.unique(space.unit[structure.rows(at)], return_counts=True)
    vectors = space.vectors[units]
    order = np.argsort(-(vectors @ (weights.astype(np.float32) @ vectors)), kind="stable")
    return [space.texts[unit] for unit in units[order[:most]]]


def short(text: str, width: int = MAX_NAME, *, sentence: bool = False) -> str:
    """One line of at most `width` characters."""
    line = " ".join(text.split())
    line = line if sentence else line.rstrip(".") or line
    cut = textwrap.shorten(line[: 2 * width], width, placeholder="…")
    return line[: width - 1] + "…" if cut == "…" and len(line) > width else cut


def _keywords(
    structure: Structure, space: Space, nodes: Iterable[int], embed: Embed | None
) -> dict[int, list[str]]:
    """Each node's best terms as one text, and then a few second choices.

    Counts alone favour stock wording, such as "year-old" in medicine, so terms whose embedding is
    near the node's centre are preferred.
    """
    terms = Terms.of(structure, space)
    merits = {at: terms.distinctive(at, min(15 + structure.sizes[at] // 6, 400)) for at in nodes}
    texts = sorted({text for found in merits.values() for text in found})
    rows = {text: row for row, text in enumerate(texts)}
    meanings = embed(texts) if embed and texts else None
    if meanings is not None:
        meanings = unit_length(meanings - meanings.mean(axis=0, dtype=np.float64))
    keywords = {}
    for at, found in merits.items():
        worth = np.log(list(found.values()))
        alike: np.ndarray = np.zeros((len(found), len(found)))
        if meanings is not None:
            vectors = meanings[[rows[text] for text in found]]
            own = space.vectors[space.unit[structure.rows(at)], : vectors.shape[1]]
            centre = unit_length(own.sum(axis=0, keepdims=True))[0]
            worth, alike = worth + _MEANING_WEIGHT * vectors @ centre, vectors @ vectors.T
        keywords[at] = _choose(list(found), worth, alike)
    return keywords


def _choose(texts: list[str], worth: np.ndarray, alike: np.ndarray) -> list[str]:
    """The best few, none of which repeats another. Then the same with another last term."""
    chosen: list[int] = []
    left = list(range(len(texts)))
    while left and len(chosen) < _TERMS and sum(len(texts[c]) for c in chosen) < MAX_NAME / 2:
        overlap = alike[np.ix_(left, chosen)].max(axis=1, initial=0)
        chosen.append(left[int(np.argmax(worth[left] - _OVERLAP_PENALTY * overlap))])
        stems = _stems(texts[chosen[-1]])
        left = [term for term in left if not _stems(texts[term]) & stems]
    spare = sorted(left, key=lambda term: -worth[term])[:_TERMS]
    choices = [chosen, *([*(chosen[:-1] or chosen), term] for term in spare)]
    return [", ".join(texts[term] for term in choice) for choice in choices if choice]


def _stems(text: str) -> set[str]:
    return {word.lower().rstrip("s")[:5] for word in text.split() if word != "of"}
