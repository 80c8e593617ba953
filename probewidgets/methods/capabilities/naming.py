"""Names and descriptions by rule: the words that set a node apart, and its most central text."""

import textwrap
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from probewidgets.core.ports import Embed
from probewidgets.core.records import Maker
from probewidgets.methods.capabilities.annotating import Space, unit_length
from probewidgets.methods.capabilities.structure import HARD, Branch, Structure
from probewidgets.methods.capabilities.terms import Terms

MAX_NAME = 60

_TERMS = 3
_MEANING = 10.0
"""How much a term gains from lying near its node's centre, against being frequent there."""
_OVERLAP = 3.0
"""How much it loses from meaning the same as one already chosen."""


def named(
    structure: Structure,
    space: Space,
    nodes: Iterable[int],
    phrases: Mapping[str, Maker],
    embed_terms: Embed | None,
) -> Structure:
    """Name and describe some nodes. `phrases` are the texts fit to be names, with their makers."""
    changed: dict[int, Branch] = {}
    taken: Counter[tuple[int, str]] = Counter()
    for at, words in _keywords(structure, space, nodes, embed_terms).items():
        branch = structure.branches[at]
        typical, *others = central(structure, space, at, 2)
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


def _keywords(
    structure: Structure, space: Space, nodes: Iterable[int], embed: Embed | None
) -> dict[int, str]:
    """Counts alone favour stock wording, such as "year-old" in medicine. Meaning corrects that."""
    terms = Terms.of(structure, space)
    merits = {at: terms.distinctive(at, min(15 + structure.sizes[at] // 6, 400)) for at in nodes}
    texts = [text for found in merits.values() for text in found]
    meanings = Space.of(texts, embed) if embed and texts else None
    keywords, start = {}, 0
    for at, found in merits.items():
        worth = np.log(list(found.values()))
        alike: np.ndarray = np.zeros((len(found), len(found)))
        if meanings:
            vectors = meanings.vectors[meanings.unit[start : (start := start + len(found))]]
            centre = space.vectors[space.unit[structure.rows(at)]].sum(axis=0, keepdims=True)
            worth, alike = worth + _MEANING * vectors @ unit_length(centre)[0], vectors @ vectors.T
        keywords[at] = _choose(list(found), worth, alike)
    return keywords


def _choose(texts: list[str], worth: np.ndarray, alike: np.ndarray) -> str:
    """The best few, none of which repeats another."""
    chosen: list[int] = []
    left = list(range(len(texts)))
    while left and len(chosen) < _TERMS and sum(len(texts[c]) for c in chosen) < MAX_NAME / 2:
        overlap = alike[np.ix_(left, chosen)].max(axis=1, initial=0)
        chosen.append(left[int(np.argmax(worth[left] - _OVERLAP * overlap))])
        stems = _stems(texts[chosen[-1]])
        left = [term for term in left if not _stems(texts[term]) & stems]
    return ", ".join(texts[term] for term in chosen)


def _stems(text: str) -> set[str]:
    return {word.lower().rstrip("s")[:5] for word in text.split() if word != "of"}
