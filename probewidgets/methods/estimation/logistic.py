"""The default surrogate: Bayesian logistic regression on features of the cases.

The prior is a mixture, with one part for each kind of model that the tested one might be.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, softmax

from probewidgets.core.statistics import Z
from probewidgets.methods.estimation.mixture import Mixture
from probewidgets.methods.estimation.quadrature import covariance_given
from probewidgets.methods.estimation.surrogate import Answers, Belief, Floats, PickRequest, Rows

UNLIKE_ABOVE = 0.8
"""The posterior probability above which the model is taken not to follow its history."""
_OPTIMISM = 1.0
"""Standard deviations in favour of unexplored cases, when hunting failures."""
_ANSWER_VARIANCE = 4.0
"""The variance of one answer as a measurement of its logit: 1 / (p(1 - p)) at p = 0.5."""
_EPSILON = 1e-9
_GRID = np.linspace(-4, 4, 41)


@dataclass(frozen=True, slots=True)
class Logistic:
    """The chance that the model gets case i right is `expit(features[i] @ weights)`."""

    features: Floats
    prior: Mixture
    candidates: int
    """Each pick is the best of this many random cases. More would trust the features too far."""
    widening: float
    """The interval is widened by this factor, to allow for what the features fail to capture."""
    unlike: int = 0
    """How many of the prior's last parts stand for a model that does not follow its history."""
    spot_checks: bool = False
    """Whether some picks are random. If not, a case whose score looks certain is never asked."""

    def posterior(self, answers: Answers) -> tuple[Mixture, float]:
        """The posterior over the weights, and the dispersion of the scores."""
        seen = self.features[answers.rows]
        posterior = self.prior.given(seen, answers.scores)
        dispersion = answers.dispersion(posterior.shares @ expit(posterior.means @ seen.T))
        if dispersion < 1:
            posterior = self.prior.given(seen, answers.scores, 1 / dispersion)
        return posterior, dispersion

    def belief(self, answers: Answers) -> Belief:
        """Estimate the accuracy from the known scores and the predicted mean of the other cases.

        The interval combines two uncertainties about those other cases: that of their expected
        score, and the chance variation of their real scores around it.
        """
        posterior, dispersion = self.posterior(answers)
        doubt = None
        if self.unlike_share(posterior) > UNLIKE_ABOVE:
            doubt = (
                "The model does not behave like its history: it fails other cases than earlier "
                "models did. The estimate has stopped relying on them, and saves few cases."
            )
        posterior = posterior.likely()
        rest = np.delete(self.features, answers.rows, axis=0)
        means, gradients, noise = _mean_score(posterior, rest)
        rates, normal, exact = _distribution(
            posterior, means, gradients, self.features[answers.rows], dispersion
        )
        (middle,) = _quantiles(rates, normal, [0.5])
        ends = middle + self.widening * (_quantiles(rates, exact, [0.025, 0.975]) - middle)
        luck = Z * np.sqrt(dispersion * posterior.shares @ noise / len(rest))
        low, high = expit(middle) + np.hypot(expit(ends) - expit(middle), luck) * [-1, 1]
        # A continuity correction of half a case. If every score so far is 0, the other cases may
        # all score 0 too, and likewise for 1.
        low = max(0, low - 0.5 / len(rest)) if answers.scores.any() else 0
        high = min(1, high + 0.5 / len(rest)) if (answers.scores < 1).any() else 1
        totals = answers.scores.sum() + len(rest) * np.array([expit(middle), low, high])
        accuracy, low, high = (totals / len(self.features)).tolist()
        return Belief(accuracy, low, high, doubt)

    def informative(self, answers: Answers, request: PickRequest) -> Rows:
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
            return loads, dispersion * posterior.shares @ spread + _EPSILON

        covariance = covariance_given(*describe(request.pending))
        free = request.free.copy()
        for turn in range(request.count):
            left, number = len(free) - turn, len(answers.rows) + len(request.pending) + turn
            by_chance = self.spot_checks and _is_spot_check(number)
            places = request.rng.integers(left, size=1 if by_chance else self.candidates)
            loads, noise = describe(free[places])
            shared = loads @ covariance
            variance = (shared * loads).sum(axis=1) + noise
            best = ((shared @ total + noise / len(rest)) ** 2 / variance).argmax()
            covariance -= np.outer(shared[best], shared[best] / variance[best])
            free[[places[best], left - 1]] = free[[left - 1, places[best]]]
        return free[::-1][: request.count]

    def failing(self, answers: Answers, request: PickRequest) -> Rows:
        """The likeliest failures, with a bonus for cases unlike those already picked."""
        posterior = self.posterior(answers)[0].likely()
        merit = np.full(len(self.features), -np.inf)
        merit[request.free] = logit(
            self.failure_chances(posterior)[request.free].clip(_EPSILON, 1 - _EPSILON)
        )
        covariance = np.tensordot(posterior.shares, posterior.covariances, 1)
        centred = self.features - self.features.mean(axis=0)
        variance = np.einsum("ik,ik->i", centred @ covariance, centred)
        # Until something fails, the prior's guesses count for less with each pass.
        optimism = _OPTIMISM * (1 + len(answers.rows) / 2 * np.all(answers.scores > 0.5))
        picks = np.empty(request.count, dtype=np.intp)
        for turn in range(request.count):
            picks[turn] = row = (merit + optimism * np.sqrt(variance.clip(0))).argmax()
            merit[row] = -np.inf
            learned = covariance @ centred[row] / np.sqrt(variance[row] + _ANSWER_VARIANCE)
            covariance -= np.outer(learned, learned)
            variance -= (centred @ learned) ** 2
        return picks

    def failure_chances(self, posterior: Mixture) -> Floats:
        return np.asarray(posterior.shares @ expit(-posterior.means @ self.features.T))

    def unlike_share(self, posterior: Mixture) -> float:
        """The chance that the model does not follow its history."""
        return float(posterior.shares[len(posterior.shares) - self.unlike :].sum())


def _is_spot_check(number: int) -> bool:
    """Whether a pick is random: one in ten, then one in five, as a bias matters more later."""
    return number % (10 if number < 50 else 5) == 4


def _mean_score(posterior: Mixture, features: Floats) -> tuple[Floats, Floats, Floats]:
    """For each part: the mean score of these cases, its gradient, and their mean variance."""
    chances = expit(posterior.means @ features.T)
    spread = chances * (1 - chances)
    return chances.mean(axis=1), spread @ features / len(features), spread.mean(axis=1)


def _linearise(posterior: Mixture, roots: Floats, values: Floats, gradients: Floats) -> Floats:
    """A row for each quantity, such that the dot product of two rows is their covariance.

    That covariance has a share from within each part of the mixture, and one from between them.
    """
    between = values - posterior.shares @ values
    loads = np.concatenate([gradients @ roots, between[..., None]], axis=2)
    loads *= np.sqrt(posterior.shares)[:, None, None]
    return loads.swapaxes(0, 1).reshape(values.shape[1], len(loads) * loads.shape[2])


def _distribution(
    posterior: Mixture, means: Floats, gradients: Floats, seen: Floats, dispersion: float
) -> tuple[Floats, Floats, Floats]:
    """A grid of logits of the mean score, with its weights under Laplace's method and exactly.

    Each part is followed along the line on which the mean changes. When nearly all answers
    agree, the likelihood falls away on one side of it much faster than a Gaussian does.
    """
    means = means.clip(_EPSILON, 1 - _EPSILON)
    lines = np.einsum(
        "ckl,cl->ck", posterior.covariances, gradients / (means * (1 - means))[:, None]
    )
    deviations = np.sqrt((lines * gradients).sum(axis=1) / (means * (1 - means))).clip(_EPSILON)
    logits = posterior.means @ seen.T
    moves = _GRID[:, None, None] * (lines / deviations[:, None] @ seen.T)
    chances = expit(logits)
    quadratic = np.logaddexp(0, logits) + chances * moves * (1 + (1 - chances) * moves / 2)
    remainder = (quadratic - np.logaddexp(0, logits + moves)).sum(axis=2) / dispersion
    bell = -(_GRID[:, None] ** 2) / 2
    return (
        logit(means) + _GRID[:, None] * deviations,
        posterior.shares * softmax(bell, axis=0),
        posterior.shares * softmax(bell + remainder, axis=0),
    )


def _quantiles(values: Floats, weights: Floats, levels: list[float]) -> Floats:
    order = np.argsort(values, axis=None)
    ordered = weights.ravel()[order]
    return np.interp(levels, np.cumsum(ordered) - ordered / 2, values.ravel()[order])
