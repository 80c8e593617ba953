"""Differences between two models' scores on the same cases."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from probewidgets.core.statistics import bonett_price

FALSE_DISCOVERY_RATE = 0.05
_LEAST_CHANGED = 6
"""With fewer changed cases, no outcome has a two-sided p under 0.05."""


@dataclass(frozen=True, slots=True)
class Difference:
    """The mean change in score, with its 95% interval and its p-value against no change."""

    value: float
    low: float
    high: float
    size: int
    changed: int
    p: float

    @classmethod
    def of(cls, changes: ArrayLike) -> "Difference":
        """From each case's change in score."""
        # Round first: the test ignores the size of a change, so it would count a rounding error.
        change = np.asarray(changes, dtype=float).round(9)
        size, total = len(change), float(change.sum())
        value = total / size if size else math.nan
        low, high = map(float, bonett_price(total, change @ change, size))
        return cls(value, low, high, size, int(np.count_nonzero(change)), _p(change[change != 0]))


def _p(changes: np.ndarray) -> float:
    """The sign-flip test: exact for changes of one size, or else in its normal form.

    For right-or-wrong scores it is the exact form of McNemar's test. See McNemar (1947), "Note on
    the sampling error of the difference between correlated proportions or percentages".
    """
    from scipy.special import bdtr, ndtr

    sizes = np.abs(changes)
    if len(np.unique(sizes)) <= 1:
        tail = bdtr(min((changes > 0).sum(), (changes < 0).sum()), len(changes), 0.5)
    else:  # With a correction for continuity, as the sum moves in steps.
        tail = ndtr((sizes.min() - abs(changes.sum())) / math.sqrt(changes @ changes))
    # No outcome is rarer than that of all cases changing one way.
    return min(1.0, 2 * max(float(tail), 0.5 ** len(changes)))


@dataclass(frozen=True, slots=True)
class Node:
    """A capability node that no model's scores shaped. Parents come before their children."""

    id: str
    name: str
    parent: str | None
    cases: Sequence[str]


def moved_nodes(nodes: Sequence[Node], change: "pd.Series[float]") -> list[tuple[Node, Difference]]:
    """The nodes that changed beyond chance, worst first.

    One that merely moved along with a listed ancestor is left out. The correction for testing many
    nodes is that of Benjamini and Hochberg (1995), "Controlling the False Discovery Rate".
    """
    from scipy.stats import false_discovery_control

    by_id = change.dropna().to_dict()
    differences = {n.id: Difference.of([by_id[c] for c in n.cases if c in by_id]) for n in nodes}
    tested = [n.id for n in nodes if n.parent and differences[n.id].changed >= _LEAST_CHANGED]
    adjusted = false_discovery_control([differences[id].p for id in tested]) if tested else []
    found = {id for id, p in zip(tested, adjusted, strict=True) if p <= FALSE_DISCOVERY_RATE}
    listed_above: dict[str | None, Difference | None] = {None: None}
    moved = []
    for node in nodes:
        above, own = listed_above[node.parent], differences[node.id]
        listed = node.id in found and (above is None or not own.low <= above.value <= own.high)
        listed_above[node.id] = own if listed else above
        if listed:
            moved.append((node, own))
    return sorted(moved, key=lambda pair: pair[1].value)
