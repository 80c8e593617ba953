"""Bayesian logistic regression whose prior, and so its posterior, is a mixture of Gaussians.

Each Gaussian is called a part. Its posterior is approximated by a Gaussian at its peak, which is
Laplace's method (Bishop, 2006, "Pattern Recognition and Machine Learning", section 4.5).
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from probewidgets.methods.estimation.surrogate import Floats

_MOST_STEPS = 40
_LONGEST_STEP = 2.0
_CONVERGED_STEP = 0.1


@dataclass(frozen=True, slots=True)
class Mixture:
    """Gaussians over the weights of the features, along the first axis of each array."""

    shares: Floats
    means: Floats
    covariances: Floats

    def given(self, features: Floats, scores: Floats, trust: float = 1) -> "Mixture":
        """The posterior, by Laplace's method on each part. A score counts as `trust` answers."""
        precisions = np.linalg.inv(self.covariances)
        weights, curvatures = fit(features, scores, trust, self.means, precisions)
        logits, moved = weights @ features.T, weights - self.means
        evidence = (
            trust * (scores * logits - np.logaddexp(0, logits)).sum(axis=1)
            - np.einsum("ck,ckl,cl->c", moved, precisions, moved) / 2
            - np.linalg.slogdet(curvatures @ self.covariances)[1] / 2
        )
        return Mixture(softmax(np.log(self.shares) + evidence), weights, np.linalg.inv(curvatures))

    def likely(self, least: float = 1e-3) -> "Mixture":
        """Without the parts that are too unlikely to matter."""
        kept = self.shares >= least
        shares = self.shares[kept]
        return Mixture(shares / shares.sum(), self.means[kept], self.covariances[kept])


def fit(
    features: Floats, scores: Floats, trust: float, means: Floats, precisions: Floats
) -> tuple[Floats, Floats]:
    """Newton's method: the most probable weights under each prior, and the Hessian there."""
    weights = means
    for _ in range(_MOST_STEPS):
        expected = expit(weights @ features.T)
        spread = trust * expected * (1 - expected)
        curvatures = precisions + (features.T * spread[:, None]) @ features
        slopes = (trust * (scores - expected) @ features)[..., None]
        steps = np.linalg.solve(curvatures, slopes - precisions @ (weights - means)[..., None])
        # A full Newton step overshoots where the logistic is flat, and can diverge.
        reach = np.abs(features @ steps).max(axis=1, initial=0)
        weights = weights + steps[..., 0] / np.maximum(1, reach / _LONGEST_STEP)
        if reach.max() < _CONVERGED_STEP:
            break
    return weights, curvatures
