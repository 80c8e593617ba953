import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import beta

from probewidgets.methods.capabilities import ranking
from probewidgets.methods.capabilities.findings import ALPHA, Tally
from probewidgets.methods.capabilities.splitting import grow
from probewidgets.methods.capabilities.structure import Structure


def even_tree(count, fan, depth):
    def split(rows, level):
        return np.arange(len(rows)) * fan // len(rows) if level < depth else None

    return Structure.of([str(row) for row in range(count)], grow(count, split))


TREE = even_tree(2_000, 5, 3)
NOISE = {
    "binary": lambda rng: (rng.random(2_000) < 0.6).astype(float),
    "rare failures": lambda rng: (rng.random(2_000) < 0.98).astype(float),
    "wins and ties": lambda rng: rng.choice([0, 0.5, 1], 2_000, p=[0.1, 0.8, 0.1]),
    "skewed fractions": lambda rng: rng.beta(8, 1, 2_000),
    "rare zeros": lambda rng: np.where(rng.random(2_000) < 0.02, 0, 0.9),
}


@pytest.mark.parametrize("kind", NOISE)
def test_noise_gives_any_finding_in_at_most_one_run_of_twenty(kind):
    rng = np.random.default_rng(0)
    tallies = [Tally(TREE, NOISE[kind](rng)) for _ in range(100)]
    assert np.mean([bool(t.weaknesses(t.means[0])) for t in tallies]) <= ALPHA
    assert np.mean([bool(t.mirror.weaknesses(1 - t.means[0])) for t in tallies]) <= ALPHA


def test_the_papers_rule_finds_weaknesses_in_noise():
    rng = np.random.default_rng(0)
    tallies = [Tally(TREE, NOISE["binary"](rng)) for _ in range(30)]
    assert np.mean([bool(t.paper_weaknesses(t.means[0])) for t in tallies]) > 0.5


def test_binary_bounds_are_clopper_and_pearsons():
    tally = Tally(TREE, NOISE["binary"](np.random.default_rng(1)))
    sums, counts = tally.sums[1:], tally.counts[1:]
    exact = beta.isf(ALPHA * counts / counts.sum(), sums + 1, counts - sums)
    assert tally.ceilings[1:] == pytest.approx(np.nan_to_num(exact, nan=1), abs=1e-6)


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_a_weakness_is_reported_at_its_own_level(depth):
    scores = (np.random.default_rng(2).random(2_000) < 0.85).astype(float)
    scores[TREE.rows(depth)] = 0
    tally = Tally(TREE, scores)
    assert TREE.depths[depth] == depth
    assert tally.weaknesses(tally.means[0]) == [depth]


def test_steady_fractions_need_a_smaller_gap_than_right_or_wrong():
    scores = np.random.default_rng(3).normal(0.8, 0.03, 2_000)
    scores[TREE.rows(2)] -= 0.12
    tally = Tally(TREE, scores)
    assert tally.weaknesses(tally.means[0]) == [2]


@pytest.mark.parametrize("score", [0, 0.7, 1, np.nan])
def test_equal_scores_give_no_finding(score):
    tally = Tally(TREE, np.full(2_000, score, float))
    assert tally.weaknesses(tally.means[0]) == tally.mirror.weaknesses(1 - tally.means[0]) == []


def test_paired_margins_hold_the_true_difference():
    rng = np.random.default_rng(4)
    held = []
    for _ in range(20):
        first = rng.random(2_000) < 0.6
        second = first | (rng.random(2_000) < 0.25)
        _, difference, margin = Tally(TREE, 1.0 * first).minus(Tally(TREE, 1.0 * second))
        held.append(np.abs(difference + 0.4 * 0.25) <= margin)
    assert np.mean(held) >= 0.94


@given(st.integers(1, 400), st.integers(2, 9), st.floats(0.01, 1), st.integers(0, 99))
def test_the_weakest_are_few_disjoint_and_in_order(count, fan, share, seed):
    tree, rng = even_tree(count, fan, 3), np.random.default_rng(seed)
    scores = np.where(rng.random(count) < 0.2, np.nan, rng.random(count))
    means, scored = ranking.smoothed(tree, scores, None), Tally(tree, scores).counts
    found = ranking.weakest(tree, means, scored, share)
    cases = [case for at in found for case in tree.cases(at)]
    assert len(found) <= 25
    assert bool(found) == bool(scored[0])
    assert len(cases) == len(set(cases))
    assert list(means[found]) == sorted(means[found])


@pytest.mark.parametrize("share", [0.05, 0.2, 0.5, 1])
def test_the_weakest_hold_about_the_share_that_was_asked(share):
    scores = NOISE["binary"](np.random.default_rng(5))
    found = ranking.weakest(TREE, ranking.smoothed(TREE, scores, None), TREE.sizes, share)
    assert TREE.sizes[found].sum() / 2_000 == pytest.approx(share, rel=0.1)
