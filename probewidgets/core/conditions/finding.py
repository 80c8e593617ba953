"""Finds conditions, alone or in pairs, under which failures are more common than chance allows.

This is subgroup discovery by sequential covering (Lavrač et al., 2004, "Subgroup Discovery with
CN2-SD"): take the strongest condition, set its cases aside, and look again. Each must pass Fisher's
exact test, with Bonferroni's correction for every condition or pair that could have been chosen.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from probewidgets.core.conditions.condition import Condition, Mask
from probewidgets.core.conditions.features import Features
from probewidgets.core.statistics import g_statistic

if TYPE_CHECKING:
    from probewidgets.core.conditions.candidates import Candidates

ALPHA = 0.05
"""The chance of any finding where failures have nothing to do with the input is at most this."""
_PARENTS = 12
"""The strongest single conditions, to which a second is added."""
_TESTED = 20
_TWIN_OVERLAP = 0.8


@dataclass(frozen=True)
class Found:
    """Conditions that hold together."""

    conditions: tuple[Condition, ...]
    twins: tuple[Condition, ...] = ()
    """Others that pick nearly the same cases, so that the data cannot tell which matters."""


class Finder:
    """Searches one table of cases, for any number of outcomes."""

    def __init__(self, features: Features) -> None:
        self.features = features

    @cached_property
    def _candidates(self) -> "Candidates":
        from probewidgets.core.conditions.candidates import Candidates

        return Candidates(self.features)

    def find(self, failed: ArrayLike, *, most: int = 12, alpha: float = ALPHA) -> list[Found]:
        """The most telling first. `failed` is from 0 to 1 for each case, or NaN to leave it out."""
        losses = np.asarray(failed, dtype=float)
        known = ~np.isnan(losses)
        if not known.any() or np.ptp(losses[known]) == 0 or not self._candidates.conditions:
            return []
        losses, left = np.where(known, losses, 0), known.copy()
        found: list[Found] = []
        while len(found) < most and (best := self._best(losses, left, known, alpha)):
            inside = self.features.mask(*best)
            found.append(Found(best, self._twins(best, inside & known, known)))
            left &= ~inside
        return found

    def _best(
        self, losses: np.ndarray, left: Mask, known: Mask, alpha: float
    ) -> tuple[Condition, ...] | None:
        conditions = self._candidates.conditions
        count = len(conditions)
        singles = self._strengths(losses, left[None], left)[0]
        parents = _strongest_of_each(conditions, singles)
        if not parents:
            return None
        within = np.array([left & self.features.mask(conditions[at]) for at in parents])
        # A pair is charged what the best of so many second conditions would gain by chance.
        pairs = self._strengths(losses, within, left) - 2 * math.log(count)
        strengths = np.vstack([singles, pairs])
        for place in np.argsort(-strengths, axis=None, kind="stable")[:_TESTED]:
            row, at = divmod(int(place), count)
            chosen = (conditions[parents[row - 1]], conditions[at]) if row else (conditions[at],)
            parts = [self.features.mask(condition) for condition in chosen]
            inside = np.logical_and.reduce(parts)
            level = alpha / 2 / count ** len(chosen)
            tests = [(left, level), (known, level)]
            if row:  # Each half of a pair must matter among the cases that meet the other.
                tests += [(left & part, alpha / count) for part in parts]
            if all(_p_value(losses[among], inside[among]) < most for among, most in tests):
                return _joined(chosen)
        return None

    def _strengths(self, losses: np.ndarray, within: Mask, left: Mask) -> np.ndarray:
        """For each row of `within`, how strongly it and each condition set failures apart."""
        sizes, hits = np.split(self._candidates.totals(np.vstack([within, within * losses])), 2)
        return g_statistic(hits, sizes, losses[left].sum(), left.sum())

    def _twins(
        self, chosen: tuple[Condition, ...], inside: Mask, known: Mask
    ) -> tuple[Condition, ...]:
        both, sizes = self._candidates.totals(np.array([inside, known], float))
        overlap = both / (sizes + inside.sum() - both)
        near = np.where(overlap >= _TWIN_OVERLAP, overlap, 0)
        conditions = self._candidates.conditions
        others = (conditions[at] for at in _strongest_of_each(conditions, near))
        return tuple(c for c in others if _topic(c) not in map(_topic, chosen))[:3]


def _topic(condition: Condition) -> object:
    """What the cuts of one column, in one direction, have in common."""
    return condition.column, condition.word, condition.values, condition.low is None


def _strongest_of_each(conditions: list[Condition], strengths: np.ndarray) -> list[int]:
    best: dict[object, int] = {}
    for at in np.argsort(-strengths, kind="stable"):
        if strengths[at] <= 0 or len(best) == _PARENTS:
            break
        best.setdefault(_topic(conditions[at]), int(at))
    return list(best.values())


def _p_value(losses: np.ndarray, inside: Mask) -> float:
    """One-sided. Partial failures are rounded against the finding."""
    from scipy.stats import hypergeom

    hits, every = math.floor(losses[inside].sum() + 1e-9), math.ceil(losses.sum() - 1e-9)
    return float(hypergeom.sf(hits - 1, len(losses), every, inside.sum())) if hits else 1.0


def _joined(chosen: tuple[Condition, ...]) -> tuple[Condition, ...]:
    """Two bounds on one column are one range."""
    lows = [c.low for c in chosen if c.low is not None]
    highs = [c.high for c in chosen if c.high is not None]
    if lows and highs and chosen[0].column == chosen[1].column:
        return (Condition(chosen[0].column, lows[0], highs[0]),)
    return chosen
