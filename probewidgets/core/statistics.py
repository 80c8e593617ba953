"""Rates and their intervals."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Z = 1.959964
"""Standard deviations on each side of a 95% interval."""


def wilson(mean: ArrayLike, size: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Wilson's 95% interval, elementwise; (0, 1) where the size is 0.

    Scores between 0 and 1 vary no more than binary ones with the same mean, so the interval holds
    for them too.

    See Wilson (1927), "Probable Inference, the Law of Succession, and Statistical Inference".
    """
    count = np.asarray(size, dtype=float)
    share = np.where(count > 0, np.asarray(mean, dtype=float), 0.5)
    centre = (count * share + Z**2 / 2) / (count + Z**2)
    half = Z * np.sqrt(count * share * (1 - share) + Z**2 / 4) / (count + Z**2)
    return np.clip(centre - half, 0, share), np.clip(centre + half, share, 1)


def bonett_price(
    total: ArrayLike, squares: ArrayLike, size: ArrayLike
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The 95% interval of a mean paired difference, from the sums of the changes and their squares.

    One better and one worse case are added, so that it is not too narrow where few cases differ.
    See Bonett and Price (2012), "Adjusted Wald Confidence Interval for a Difference of Binomial
    Proportions Based on Paired Data".
    """
    count = np.add(size, 2.0)
    centre = np.divide(total, count)
    half = Z * np.sqrt((np.add(squares, 2) / count - centre**2) / count)
    return np.maximum(centre - half, -1), np.minimum(centre + half, 1)


def g_statistic(
    hits: np.ndarray, sizes: np.ndarray, all_hits: float, total: float
) -> NDArray[np.float64]:
    """The G-test's statistic for each region against the rest of the cases, one-sided.

    It is twice the log of the likelihood ratio of two rates of hits to one, and 0 for a region
    whose rate is no higher than that of all.
    """
    from scipy.special import xlogy

    def likelihood(k: ArrayLike, n: ArrayLike) -> NDArray[np.float64]:
        k = np.clip(k, 0, n)  # Sums of partial scores may be off by a rounding error.
        rest = np.subtract(n, k)
        return np.asarray(xlogy(k, k) + xlogy(rest, rest) - xlogy(n, n))

    split = likelihood(hits, sizes) + likelihood(all_hits - hits, total - sizes)
    return np.where(hits * total > all_hits * sizes, 2 * (split - likelihood(all_hits, total)), 0.0)


@dataclass(frozen=True, slots=True)
class Rate:
    """A mean score with its denominator and 95% interval. `value` is NaN when `size` is 0."""

    value: float
    low: float
    high: float
    size: int

    @classmethod
    def of(cls, scores: ArrayLike) -> "Rate":
        """The rate of one score per case. Missing scores are left out."""
        values = np.asarray(scores, dtype=float)
        values = values[~np.isnan(values)]
        mean = float(values.mean()) if len(values) else float("nan")
        low, high = wilson(mean, len(values))
        return cls(mean, float(low), float(high), len(values))

    def __str__(self) -> str:
        if not self.size:
            return "no scored cases"
        return f"{self.value:.2f} [{self.low:.2f}, {self.high:.2f}] of {self.size:,}"
