"""ProEval as published: a Gaussian process on the scores, written in weight space."""

from dataclasses import dataclass

import numpy as np

from probewidgets.estimation.surrogate import Answers, Belief, Floats, Order, Rows
from probewidgets.statistics import Z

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

    def informative(self, answers: Answers, order: Order) -> Rows:
        """Bayesian quadrature: each pick takes the most from the variance of the mean."""
        return self._pick(answers, order, hunting=False)

    def failing(self, answers: Answers, order: Order) -> Rows:
        """Superlevel sets: the most uncertain of the cases that may well fail."""
        return self._pick(answers, order, hunting=True)

    def _pick(self, answers: Answers, order: Order, *, hunting: bool) -> Rows:
        features, centre = self.features, self.features.mean(axis=0)
        failure = 1 - self.posterior(answers)[0]
        covariance = covariance_given(features[np.r_[answers.rows, order.pending]], NOISE)
        variance = np.einsum("ik,ik->i", features @ covariance, features)
        free = np.isin(np.arange(len(features)), order.free)
        picks = np.empty(order.count, dtype=np.intp)
        for turn in range(order.count):
            if hunting:
                reach = failure + Z * np.sqrt(variance.clip(0)) - FAILURE_LEVEL
                # Once no case reaches the level, the one that comes nearest is next.
                merit = np.where(reach >= 0, variance, reach)
            else:
                merit = (features @ (covariance @ centre)) ** 2 / (variance + NOISE)
            picks[turn] = row = np.where(free, merit, -np.inf).argmax()
            free[row] = False
            learned = covariance @ features[row] / np.sqrt(variance[row] + NOISE)
            covariance -= np.outer(learned, learned)
            variance -= (features @ learned) ** 2
        return picks
