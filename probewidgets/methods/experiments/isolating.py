"""Finds the smallest set of parts whose removal brings the right answer.

This is delta debugging (Zeller and Hildebrandt, 2002, "Simplifying and Isolating Failure-Inducing
Input"), with second tries, since a model can fail by chance where it usually passes.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import TypeAlias

from probewidgets.methods.experiments.parts import Part
from probewidgets.methods.experiments.trials import Experiment

Parts: TypeAlias = tuple[Part, ...]
Cures: TypeAlias = Callable[[Parts], Experiment[bool]]
"""Whether the case passes without these parts. Each call asks the model anew."""

MAX_REMOVALS = 24
"""Sets that are tried before giving up on finding any whose removal helps."""


def any_cure(spare: Parts, needed: Parts, likely: Parts, cures: Cures) -> Experiment[Parts]:
    """Some parts whose removal helps, or none.

    `needed` parts probably hold the answer, so they are removed one at a time. `spare` parts are
    the rest, and `likely` those of them whose kind has misled in other failures.
    """
    alone = [(part,) for part in needed if part.kind != "question"][:3]
    sentences = [(part,) for part in needed if part.kind == "question"][: MAX_REMOVALS // 3]
    likeliest = [likely, *alone, spare]
    removals = (*likeliest, *likeliest, *sentences, *islice(_groups(spare), 1, None))
    for parts in islice(filter(None, removals), MAX_REMOVALS):
        if (yield from cures(parts)):
            return parts
    return ()


def smallest_cure(parts: Parts, cures: Cures) -> Experiment[Parts]:
    """The smallest subset of `parts` whose removal still helps."""
    found = yield from _halving(parts, (), cures)
    for part in found if len(found) > 1 else ():  # One may have stayed in by bad luck.
        rest = tuple(other for other in found if other != part)
        if rest and (yield from cures(rest)):
            found = rest
    return found


def _halving(parts: Parts, gone: Parts, cures: Cures) -> Experiment[Parts]:
    """The fewest of `parts` that must go as well as `gone`."""
    if len(parts) == 1:
        return parts
    left, right = _halves(parts)
    for half in (left, right, left, right):
        if (yield from cures((*gone, *half))):
            return (yield from _halving(half, gone, cures))
    # Each half holds a part that misleads by itself.
    left = yield from _halving(left, (*gone, *right), cures)
    return (*left, *(yield from _halving(right, (*gone, *left), cures)))


def _halves(parts: Sequence[Part]) -> tuple[Parts, Parts]:
    """Cut between two kinds of part if there are several, and otherwise in the middle."""
    cuts = [at for at in range(1, len(parts)) if parts[at].kind != parts[at - 1].kind]
    cut = min(cuts, key=lambda at: abs(2 * at - len(parts)), default=len(parts) // 2)
    return tuple(parts[:cut]), tuple(parts[cut:])


def _groups(parts: Parts) -> Iterator[Parts]:
    """All of the parts, then their halves, then their quarters: one of them may be needed."""
    level = [parts] if parts else []
    while level:
        yield from level
        level = [half for group in level if len(group) > 1 for half in _halves(group)]
