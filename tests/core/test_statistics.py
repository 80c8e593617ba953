import numpy as np
import pytest
from scipy.stats import binomtest

from probewidgets.core.statistics import Rate


@pytest.mark.parametrize(("right", "size"), [(0, 5), (3, 10), (50, 50), (700, 1000)])
def test_the_interval_is_wilsons(right, size):
    rate = Rate.of([1] * right + [0] * (size - right) + [np.nan])
    assert rate.size == size
    expected = binomtest(right, size).proportion_ci(method="wilson")
    assert (rate.low, rate.high) == pytest.approx(tuple(expected), abs=1e-6)


def test_no_scores_claim_nothing():
    rate = Rate.of([])
    assert (rate.low, rate.high, str(rate)) == (0, 1, "no scored cases")
