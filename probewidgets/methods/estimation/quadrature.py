"""ProEval as published (arXiv 2604.23099): a Gaussian process on the scores.

It is written as Bayesian linear regression on features, so its cost is linear in the number of
cases. See Rasmussen and Williams (2006), "Gaussian Processes for Machine Learning", chapter 2.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from probewidgets.core.statistics import Z
from probewidgets.methods.estimation.surrogate import Answers, Belief, Floats, PickRequest, Rows

NOISE = 0.3
ABSTAIN_ABOVE = 0.05
FAILURE_LEVEL = 0.5


def covariance_given(features: Floats, noise: Floats | float) -> Floats:
    """The covariance of standard normal weights, once cases with these features are observed."""
    prior = np.eye(features.shape[1])
    return np.linalg.inv(prior + (features.T / noise) @ features) if len(features) else prior


@dataclass(frozen=True, slots=True)
class Quadrature:
    """The process with this mean and the kernel `features @ features.T`."""

    mean: Floats
    features: Floats

    def posterior(self, answers: Answers) -> tuple[Floats, Floats]:
        """The posterior mean of each case, and the covariance of the weights."""
        seen = self.features[answers.rows]
        covariance = covariance_given(seen, NOISE)
        weights = covariance @ seen.T @ (answers.scores - self.mean[answers.rows]) / NOISE
        return self.mean + self.features @ weights, covariance

    def belief(self, answers: Answers) -> Belief:
        expected, covariance = self.posterior(answers)
        centre = self.features.mean(axis=0)
        accuracy, deviation = expected.mean(), np.sqrt(centre @ covariance @ centre)
        doubt = None
        if deviation > ABSTAIN_ABOVE:
            doubt = (
                f"The paper's method abstains, as its deviation is above {ABSTAIN_ABOVE}. "
                "Answer more cases."
            )
        value, low, high = np.clip(accuracy + Z * deviation * np.array([0, -1, 1]), 0, 1).tolist()
        return Belief(value, low, high, doubt)

    def informative(self, answers: Answers, request: PickRequest) -> Rows:
        """Bayesian quadrature: each pick is the case that most reduces the mean's variance."""
        centre = self.features.mean(axis=0)

        def merit(covariance: Floats, variance: Floats) -> Floats:
            return np.asarray((self.features @ (covariance @ centre)) ** 2 / (variance + NOISE))

        return self._one_by_one(merit, answers, request)

    def failing(self, answers: Answers, request: PickRequest) -> Rows:
        """The paper's superlevel-set rule: the most uncertain of the cases that may well fail."""
        failure = 1 - self.posterior(answers)[0]

        def merit(_: Floats, variance: Floats) -> Floats:
            reach = failure + Z * np.sqrt(variance.clip(0)) - FAILURE_LEVEL
            # Once no case reaches the level, the one that comes nearest is next.
            return np.where(reach >= 0, variance, reach)

        return self._one_by_one(merit, answers, request)

    def _one_by_one(
        self, merit: Callable[[Floats, Floats], Floats], answers: Answers, request: PickRequest
    ) -> Rows:
        """The best cases by `merit`, given the weights' covariance and the cases' variances.

        Neither depends on a score, so each pick updates them before it has been asked.
        """
        features = self.features
        covariance = covariance_given(features[np.r_[answers.rows, request.pending]], NOISE)
        variance = np.einsum("ik,ik->i", features @ covariance, features)
        free = np.isin(np.arange(len(features)), request.free)
        picks = np.empty(request.count, dtype=np.intp)
        for turn in range(request.count):
            picks[turn] = row = np.where(free, merit(covariance, variance), -np.inf).argmax()
            free[row] = False
            learned = covariance @ features[row] / np.sqrt(variance[row] + NOISE)
            covariance -= np.outer(learned, learned)
            variance -= (features @ learned) ** 2
        return picks
