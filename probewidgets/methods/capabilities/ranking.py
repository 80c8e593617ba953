"""The few nodes that best cover the weakest cases. Nothing here claims significance."""

import numpy as np

from probewidgets.methods.capabilities.structure import Floats, Structure

MAX_NODES = 25

_PRIOR_CASES = 60
"""How many scored cases it takes for a node's own mean to count as much as its expectation."""
_PARENT_CASES = 10
"""The same, where nothing but its parent says what to expect."""
_CANDIDATES = 800
_STEPS = 200
"""Sizes are rounded to this many steps up to the wanted share."""


def smoothed(structure: Structure, scores: Floats, expected: Floats | None) -> Floats:
    """Each node's mean score, shrunk towards its cases' expected scores, or else its parent's."""
    known = ~np.isnan(scores)
    counts, sums = structure.total(known), structure.total(np.where(known, scores, 0))
    if expected is not None:
        surprise = structure.total(np.where(known, scores - expected, 0))
        return structure.total(expected) / structure.sizes + surprise / (counts + _PRIOR_CASES)
    means = np.full(len(counts), sums[0] / max(1, counts[0]))
    for at, branch in enumerate(structure.branches[1:], 1):
        if structure.sizes[at] == structure.sizes[branch.parent]:
            means[at] = means[branch.parent]
        else:
            prior = _PARENT_CASES * means[branch.parent]
            means[at] = (sums[at] + prior) / (counts[at] + _PARENT_CASES)
    return means


def weakest(structure: Structure, means: Floats, scored: Floats, share: float) -> list[int]:
    """At most `MAX_NODES` disjoint nodes of about `share` of the cases, with the lowest mean."""
    sizes = structure.sizes
    usable = scored > 0
    usable[0] &= len(sizes) == 1
    leaves = structure.home[usable[structure.home]]
    if not len(leaves):
        return []
    # Consider only the weaker nodes. Otherwise a strong one could be taken because its size fits.
    usable &= means <= np.quantile(means[leaves], min(1, 2 * share), method="lower") + 1e-9
    step = max(1, share * sizes[0] / _STEPS)
    fitting = np.flatnonzero(usable & (sizes <= 2 * share * sizes[0]))
    if not len(fitting):
        return [int(min(np.flatnonzero(usable), key=lambda at: (means[at], sizes[at])))]
    nodes = np.sort(fitting[np.argsort(-sizes[fitting], kind="stable")[:_CANDIDATES]])
    steps = np.maximum(1, np.round(sizes[nodes] / step)).astype(int)
    after = np.searchsorted(nodes, structure.ends[nodes])
    taken = _knapsack(
        steps.tolist(), means[nodes].tolist(), after.tolist(), share * sizes[0] / step
    )
    return sorted(nodes[taken].tolist(), key=lambda at: means[at])


def _knapsack(sizes: list[int], means: list[float], after: list[int], wanted: float) -> list[int]:
    """Choose disjoint nodes with a low mean and a total size near `wanted`, by dynamic programming.

    The nodes are in depth-first order, so taking one skips its descendants, up to `after` it.
    """
    width = int(2 * wanted) + 2
    # The lowest sum of scores from a position on, by the number of nodes and their total size.
    best = np.full((len(sizes) + 1, MAX_NODES + 1, width), np.inf, np.float32)
    best[:, 0, 0] = 0
    for at in reversed(range(len(sizes))):
        best[at] = best[at + 1]
        rest = best[after[at], :-1, : width - sizes[at]]
        room = best[at, 1:, sizes[at] :]
        np.minimum(room, rest + np.float32(sizes[at] * means[at]), out=room)

    counts, totals = np.ogrid[: MAX_NODES + 1, 1:width]
    loss = best[0, :, 1:] / totals + 2 * (totals / wanted - 1) ** 2 + 1e-5 * counts
    count, total = divmod(int(loss.argmin()), width - 1)
    at, total, taken = 0, total + 1, []
    while count:
        if best[at, count, total] == best[at + 1, count, total]:
            at += 1
        else:
            taken.append(at)
            at, count, total = after[at], count - 1, total - sizes[at]
    return taken
