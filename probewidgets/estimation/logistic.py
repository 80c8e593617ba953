"""The default surrogate: a process on the logit scale, averaged over kinds of model."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, ndtr

from probewidgets.estimation.mixture import Mixture
from probewidgets.estimation.quadrature import covariance_given
from probewidgets.estimation.surrogate import Answers, Belief, Floats, Order, Rows, highest

_UNLIKE_ABOVE = 0.8
_EDGE = 1e-9


@dataclass(frozen=True, slots=True)
class Logistic:
    """The chance that the model gets case i right is `expit(features[i] @ weights)`."""

    features: Floats
    prior: Mixture
    candidates: int
    """Each pick is the best of this many random cases. More would trust the features too far."""
    allowance: float
    """Stretches the interval, for what the features leave out."""
    optimism: float = 0
    """Standard deviations in favour of unexplored cases, when hunting failures."""
    unlike: int = 0
    """How many of the prior's last parts stand for a model that does not follow its history."""

    def posterior(self, answers: Answers) -> tuple[Mixture, float]:
        """The posterior over the weights, and the dispersion of the scores."""
        seen = self.features[answers.rows]
        posterior = self.prior.given(seen, answers.scores)
        dispersion = answers.dispersion(posterior.shares @ expit(posterior.means @ seen.T))
        if dispersion < 1:
            posterior = self.prior.given(seen, answers.scores, 1 / dispersion)
        return posterior, dispersion

    def belief(self, answers: Answers) -> Belief:
        """The scores that are known, plus the posterior of the mean of the rest."""
        posterior, dispersion = self.posterior(answers)
        doubt = None
        if self.unlike_share(posterior) > _UNLIKE_ABOVE:
            doubt = (
                "The model does not behave like its history: it fails other cases than earlier "
                "models did. The estimate has stopped relying on them, and saves few cases."
            )
        posterior = posterior.likely()
        rest = np.delete(self.features, answers.rows, axis=0)
        means, gradients, noise = _mean_score(posterior, rest)
        variances = np.einsum("ck,ckl,cl->c", gradients, posterior.covariances, gradients)
        variances += dispersion * noise / len(rest)
        middle, low, high = _quantiles(posterior.shares, means, variances, self.allowance)
        # Half a case on each side, as the rest score in whole cases. With no failure seen
        # there may be none, and likewise for passes.
        low = max(0, low - 0.5 / len(rest)) if answers.scores.any() else 0
        high = min(1, high + 0.5 / len(rest)) if (answers.scores < 1).any() else 1
        totals = answers.scores.sum() + len(rest) * np.array([middle, low, high])
        accuracy, low, high = (totals / len(self.features)).tolist()
        return Belief(accuracy, low, high, doubt)

    def informative(self, answers: Answers, order: Order) -> Rows:
        """Bayesian quadrature on the linearised posterior, among random candidates."""
        posterior, dispersion = self.posterior(answers)
        posterior = posterior.likely(0.01)
        roots = np.linalg.cholesky(posterior.covariances)
        rest = np.delete(self.features, answers.rows, axis=0)
        means, gradients, _ = _mean_score(posterior, rest)
        total = _linearise(posterior, roots, means[:, None], gradients[:, None])[0]

        def describe(rows: Rows) -> tuple[Floats, Floats]:
            chances = expit(posterior.means @ self.features[rows].T)
            spread = chances * (1 - chances)
            loads = _linearise(posterior, roots, chances, spread[..., None] * self.features[rows])
            return loads, dispersion * posterior.shares @ spread + _EDGE

        covariance = covariance_given(*describe(order.pending))
        free = order.free.copy()
        for left in range(len(free), len(free) - order.count, -1):
            places = order.rng.integers(left, size=self.candidates)
            loads, noise = describe(free[places])
            shared = loads @ covariance
            variance = (shared * loads).sum(axis=1) + noise
            best = ((shared @ total + noise / len(rest)) ** 2 / variance).argmax()
            covariance -= np.outer(shared[best], shared[best] / variance[best])
            free[[places[best], left - 1]] = free[[left - 1, places[best]]]
        return free[::-1][: order.count]

    def failing(self, answers: Answers, order: Order) -> Rows:
        """The likeliest failures."""
        return highest(self.failure_chances(self.posterior(answers)[0]), order)

    def failure_chances(self, posterior: Mixture) -> Floats:
        """Each case's chance of failing, with some benefit of the doubt for unexplored ones."""
        posterior = posterior.likely()
        logits = posterior.means @ self.features.T
        if self.optimism:
            covariance = np.tensordot(posterior.shares, posterior.covariances, 1)
            centred = self.features - self.features.mean(axis=0)
            logits -= self.optimism * np.sqrt(np.einsum("ik,ik->i", centred @ covariance, centred))
        return np.asarray(posterior.shares @ expit(-logits))

    def unlike_share(self, posterior: Mixture) -> float:
        """The chance that the model does not follow its history."""
        return float(posterior.shares[len(posterior.shares) - self.unlike :].sum())


def _mean_score(posterior: Mixture, features: Floats) -> tuple[Floats, Floats, Floats]:
    """For each part: the mean score of these cases, its gradient, and their mean variance."""
    chances = expit(posterior.means @ features.T)
    spread = chances * (1 - chances)
    return chances.mean(axis=1), spread @ features / len(features), spread.mean(axis=1)


def _linearise(posterior: Mixture, roots: Floats, values: Floats, gradients: Floats) -> Floats:
    """A row per quantity, such that dot products are covariances, within and between the parts."""
    between = values - posterior.shares @ values
    loads = np.concatenate([gradients @ roots, between[..., None]], axis=2)
    loads *= np.sqrt(posterior.shares)[:, None, None]
    return loads.swapaxes(0, 1).reshape(values.shape[1], len(loads) * loads.shape[2])


def _quantiles(shares: Floats, means: Floats, variances: Floats, stretch: float) -> list[float]:
    """The median and the stretched 95% interval of a mixture of logit-normal rates."""
    means = means.clip(_EDGE, 1 - _EDGE)
    centres = logit(means)
    deviations = (np.sqrt(variances) / (means * (1 - means))).clip(_EDGE, 10)
    grid = np.sort((centres + np.linspace(-4, 4, 65)[:, None] * deviations).ravel())
    below = ndtr((grid[:, None] - centres) / deviations) @ shares
    quantiles = np.interp([0.5, 0.025, 0.975], below, grid)
    return list(expit(quantiles[0] + stretch * (quantiles - quantiles[0])))
