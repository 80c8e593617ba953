"""The paper's method, against a Gaussian process written out as in a textbook."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime
from scipy.spatial.distance import cdist
from sklearn.gaussian_process.kernels import Matern

import probewidgets as pw
from probewidgets.errors import ProbeWarning
from probewidgets.methods.estimation.kernels import quadrature_from_points
from probewidgets.methods.estimation.surrogate import Answers
from probewidgets.methods.estimation.tuning import Encoder, tune

NOISE = 0.3


def dense(mean, kernel, rows, scores):
    gain = kernel[:, rows] @ np.linalg.inv(kernel[np.ix_(rows, rows)] + NOISE * np.eye(len(rows)))
    return mean + gain @ (scores - mean[rows]), kernel - gain @ kernel[rows]


@pytest.fixture
def graded():
    """Fractional scores, so that no two cases tie."""
    rng = np.random.default_rng(1)
    scores = (rng.random((60, 1)) + rng.random((60, 9))) / 2
    return scores[:, 1:], scores[:, 0]


@pytest.mark.parametrize("goal", ["accuracy", "failures"])
def test_picks_equal_those_of_the_dense_process(graded, goal):
    history, truth = graded
    sampler = pw.Sampler(pd.DataFrame(history), method="paper", goal=goal)
    rows = []
    for _ in range(15):
        mean, covariance = dense(history.mean(axis=1), np.cov(history), rows, truth[rows])
        variance = np.diag(covariance)
        if goal == "accuracy":
            merit = covariance.sum(axis=0) ** 2 / (variance + NOISE)
        else:
            merit = np.where(1 - mean + 1.96 * np.sqrt(variance) >= 0.5, variance, -1)
        merit[rows] = -np.inf
        rows.append(merit.argmax())
        assert sampler.ask(1) == rows[-1:]
        sampler.tell({rows[-1]: truth[rows[-1]]})


def test_a_batch_equals_its_picks_one_by_one(graded):
    one, other = (pw.Sampler(pd.DataFrame(graded[0]), method="paper") for _ in range(2))
    assert one.ask(12) == [other.ask(1)[0] for _ in range(12)]


def test_estimate_equals_that_of_the_dense_process(graded):
    history, truth = graded
    sampler, rows = pw.Sampler(pd.DataFrame(history), method="paper"), list(range(0, 60, 4))
    sampler.tell(dict(zip(rows, truth[rows], strict=True)))
    mean, covariance = dense(history.mean(axis=1), np.cov(history), rows, truth[rows])
    estimate, half = sampler.estimate(), 1.959964 * np.sqrt(covariance.mean())
    assert estimate.accuracy == pytest.approx(mean.mean(), abs=1e-6)
    assert estimate.interval == pytest.approx((mean.mean() - half, mean.mean() + half), abs=1e-6)


@pytest.mark.parametrize(("size", "tolerance"), [(80, 1e-6), (600, 5e-3)])
def test_matern_process_equals_the_dense_one(size, tolerance):
    rng = np.random.default_rng(0)
    points, rows = rng.normal(0, 0.5, (size, 3)), np.arange(1, 60, 2)
    prior, scores = np.full(size, 0.5), (points[rows, 0] > 0).astype(float)
    mean, covariance = dense(prior, Matern(nu=2.5)(points), rows, scores)
    belief = quadrature_from_points(points, prior).belief(Answers(rows, scores))
    assert belief.accuracy == pytest.approx(mean.mean(), abs=tolerance)
    half = 1.959964 * np.sqrt(covariance.mean())
    assert belief.high - belief.accuracy == pytest.approx(half, abs=tolerance)


def test_it_abstains_while_its_deviation_is_large(cases, word_embedder):
    questions = cases.set_index("id")["question"]
    sampler = pw.Sampler(None, questions=questions, method="paper", embedder=word_embedder)
    sampler.tell(dict.fromkeys(sampler.ask(5), 1))
    with pytest.warns(ProbeWarning, match="abstains"):
        sampler.estimate()


def test_tuning_follows_the_gradient_of_the_marginal_likelihood():
    rng = np.random.default_rng(0)
    vectors, scores, weights = rng.normal(size=(9, 3)), rng.random((9, 4)), rng.normal(size=(4, 16))

    def loss(flat):
        return Encoder(flat.reshape(4, 16)).loss(vectors, scores)[0]

    gradient = Encoder(weights).loss(vectors, scores)[1]
    assert gradient.ravel() == pytest.approx(approx_fprime(weights.ravel(), loss), abs=1e-6)


def test_tuning_finds_the_direction_that_makes_cases_hard():
    rng = np.random.default_rng(0)
    vectors = rng.normal(0, 0.3, (400, 12))
    scores = (rng.logistic(size=(400, 6)) < 8 * vectors[:, :1]).astype(float)
    scores[:150, :3] = scores[150:300, 3:] = np.nan
    points, mean = tune(vectors[:300], scores[:300], rng)(vectors[300:])
    assert np.corrcoef(mean, vectors[300:, 0])[0, 1] > 0.85
    gaps = cdist(vectors[300:, :1], vectors[300:, :1])
    assert np.corrcoef(cdist(points, points).ravel(), gaps.ravel())[0, 1] > 0.7
