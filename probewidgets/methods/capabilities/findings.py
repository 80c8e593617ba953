"""Which nodes are weak beyond chance. Strengths are the weaknesses of `1 - scores`."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from probewidgets.core.statistics import Z, bonett_price, wilson
from probewidgets.methods.capabilities.structure import Floats, Structure

ALPHA = 0.05
MIN_SCORED = 5
"""A node with fewer scored cases is not tested, and says that it has too little data."""

_PAPER_CHILD = 20


@dataclass(frozen=True, eq=False)
class Tally:
    """One model's scores, summed over each node."""

    structure: Structure
    scores: Floats
    """One per case, NaN where there is none."""

    @cached_property
    def counts(self) -> Floats:
        return self.structure.total(~np.isnan(self.scores))

    @cached_property
    def sums(self) -> Floats:
        return self.structure.total(np.nan_to_num(self.scores))

    @cached_property
    def means(self) -> Floats:
        return np.clip(self.sums / np.where(self.counts > 0, self.counts, np.nan), 0, 1)

    @cached_property
    def intervals(self) -> tuple[Floats, Floats]:
        return wilson(self.means, self.counts)

    @cached_property
    def mirror(self) -> "Tally":
        """With right and wrong swapped, so that its weaknesses are this one's strengths."""
        return Tally(self.structure, 1 - self.scores)

    @cached_property
    def ceilings(self) -> Floats:
        """Upper bounds on the nodes' true rates that all hold together with 95% confidence.

        So they can be compared with any threshold, even one chosen after looking. The 5% risk is
        shared among nodes by their scored cases, a weighted Bonferroni correction. A node that is
        not tested gets infinity.
        """
        shaped = np.array([branch.shaped for branch in self.structure.branches])
        tested = (self.counts >= MIN_SCORED) & ~shaped
        tested[0] = False
        weights = np.where(tested, self.counts, 0)
        return np.where(tested, self._upper(ALPHA * weights / max(1, weights.sum())), np.inf)

    def _upper(self, alpha: Floats) -> Floats:
        """An upper confidence bound on each node's mean score.

        It is the bound of Gaffke (2005), "Three test statistics for a nonparametric one-sided
        hypothesis on the mean of a nonnegative variable", approximated by the beta distribution
        with the same mean and variance. For right-or-wrong scores it is exactly that of Clopper and
        Pearson (1934). For fractional scores it narrows with their spread, while still allowing for
        perfect scores that the sample missed.
        """
        from scipy.special import betainccinv

        # The lowest score in each node. A node and its descendants have consecutive positions.
        own = np.ones(len(self.counts) + 1)
        np.fmin.at(own, self.structure.home, self.scores)
        spans = np.column_stack([np.arange(len(self.counts)), self.structure.ends]).ravel()
        least = np.minimum.reduceat(own, spans)[::2]
        size, width = self.counts + 1, np.maximum(1 - least, 1e-6)
        mean = (self.sums + 1) / size
        squares = (self.structure.total(np.nan_to_num(self.scores) ** 2) + 1) / size
        variance = np.maximum(squares - mean**2, 1e-18) / (size + 1) / width**2
        centre = np.clip((mean - least) / width, 1e-9, 1 - 1e-9)
        strength = np.maximum(centre * (1 - centre) / variance - 1, 1)
        quantile = betainccinv(centre * strength, (1 - centre) * strength, alpha)
        return np.asarray(np.minimum(1, least + width * quantile))

    def weaknesses(self, threshold: float) -> list[int]:
        """Disjoint nodes whose rate is under a threshold, with a 5% risk for the whole tree.

        If a weak node holds smaller weak nodes, those are reported instead, unless its other cases
        are clearly weak as well.
        """
        children, counts, sums = self.structure.children, self.counts, self.sums
        found: list[list[int]] = [[] for _ in children]
        for at in reversed(range(len(children))):
            found[at] = inside = [node for child in children[at] for node in found[child]]
            if self.ceilings[at] < threshold:
                rest, rest_sum = counts[at] - counts[inside].sum(), sums[at] - sums[inside].sum()
                margin = Z * np.sqrt(rest * threshold * (1 - threshold))
                if not inside or rest < MIN_SCORED or rest_sum + margin < rest * threshold:
                    found[at] = [at]
        return found[0]

    def paper_weaknesses(self, threshold: float) -> list[int]:
        """EvalTree's rule, which tests each node alone and so finds some weaknesses in noise."""
        from scipy.special import betaincinv

        misses = self.counts - self.sums
        upper = np.where(misses > 1e-9, betaincinv(self.sums + 1, misses, 1 - ALPHA / 2), 1)
        found, waiting = [], [0]
        while waiting:
            at = waiting.pop()
            if self.counts[at] < MIN_SCORED:
                continue
            children = [
                c for c in self.structure.children[at] if not self.structure.branches[c].shaped
            ]
            large = [child for child in children if self.counts[child] >= _PAPER_CHILD]
            if (upper[[at, *large]] < threshold).all():
                found.append(at)
            else:
                waiting += children
        return found

    def minus(self, other: "Tally") -> tuple[Floats, Floats, Floats]:
        """On the cases that both have: their count, the mean difference, and its 95% margin.

        The margin is the longer side of the interval, which is the side that faces 0.
        """
        differences = self.scores - other.scores
        counts = self.structure.total(~np.isnan(differences))
        sums = self.structure.total(np.nan_to_num(differences))
        squares = self.structure.total(np.nan_to_num(differences) ** 2)
        low, high = bonett_price(sums, squares, counts)
        means = sums / np.maximum(counts, 1)
        return counts, np.where(counts > 0, means, np.nan), np.maximum(means - low, high - means)
