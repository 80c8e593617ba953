"""Differences between two models' scores on the same cases."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from probewidgets.statistics import Z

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
        """Bonett and Price's interval: one better case and one worse case are added."""
        change = np.asarray(changes, dtype=float)
        size, total, squares = len(change), float(change.sum()), float(change @ change)
        centre = total / (size + 2)
        half = Z * math.sqrt(((squares + 2) / (size + 2) - centre**2) / (size + 2))
        value = total / size if size else math.nan
        low, high = max(-1, min(centre - half, value)), min(1, max(centre + half, value))
        return cls(value, low, high, size, int(np.count_nonzero(change)), _p(change))


def _p(change: np.ndarray) -> float:
    """McNemar's exact test; for fractional scores, the normal form of the sign-flip test."""
    from scipy.special import bdtr, ndtr

    moved = change[change != 0]
    if (np.abs(moved) == 1).all():
        return min(1.0, 2 * float(bdtr(min((moved > 0).sum(), (moved < 0).sum()), len(moved), 0.5)))
    return 2 * float(ndtr(-abs(moved.sum()) / math.sqrt(moved @ moved)))


@dataclass(frozen=True, slots=True)
class Region:
    """A capability node that no model's scores shaped. Parents come before their children."""

    id: str
    name: str
    parent: str | None
    cases: Sequence[str]


def moved_regions(
    regions: Sequence[Region], change: "pd.Series[float]"
) -> list[tuple[Region, Difference]]:
    """The regions that changed beyond chance, by Benjamini and Hochberg's rule, worst first.

    One that merely moved along with a listed ancestor is left out.
    """
    from scipy.stats import false_discovery_control

    differences = {r.id: Difference.of(change.reindex(list(r.cases)).dropna()) for r in regions}
    tested = [r.id for r in regions if r.parent and differences[r.id].changed >= _LEAST_CHANGED]
    adjusted = false_discovery_control([differences[id].p for id in tested]) if tested else []
    found = {id for id, p in zip(tested, adjusted, strict=True) if p <= FALSE_DISCOVERY_RATE}
    listed_above: dict[str | None, Difference | None] = {None: None}
    moved = []
    for region in regions:
        above, own = listed_above[region.parent], differences[region.id]
        listed = region.id in found and (above is None or not own.low <= above.value <= own.high)
        listed_above[region.id] = own if listed else above
        if listed:
            moved.append((region, own))
    return sorted(moved, key=lambda pair: pair[1].value)
