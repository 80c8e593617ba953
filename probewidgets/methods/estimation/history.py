"""Surrogates from earlier models' scores: a matrix of cases by models, with NaN for gaps."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit, softmax

from probewidgets.methods.estimation.committee import Committee
from probewidgets.methods.estimation.logistic import Logistic
from probewidgets.methods.estimation.mixture import Mixture, fit
from probewidgets.methods.estimation.quadrature import Quadrature
from probewidgets.methods.estimation.regressions import RegressionCheck
from probewidgets.methods.estimation.surrogate import Floats, evenly

_FACTORS = 14
"""Principal components of the ways in which earlier models disagree."""
_BUMPS = 5
_ABILITIES = 12
"""Levels of ability, each with a Gaussian of its own in the prior."""
_BEYOND = 2.5
"""How far past the best and the worst earlier model the abilities reach, in logits."""
_CASES_PER_FIT = 500
_MIN_CASES_PER_FIT = 100
_MIN_MODELS_FITTED = 6
_MAX_MODELS_FITTED = 48
_DEPARTURES = (0.15, 0.07, 0.03)
"""The prior chances that the model follows its history loosely, not at all, or in reverse."""
_CANDIDATES = 20
_INTERVAL_WIDENING = 1.2


def quadrature_from_scores(scores: Floats) -> Quadrature:
    """The paper's score features: the mean and covariance of the earlier models."""
    mean = scores[~np.isnan(scores)].mean() + _ease(*_tally(_centred(scores)))
    features = np.nan_to_num(scores - mean[:, None], copy=False)
    features /= np.sqrt(max(1, scores.shape[1] - 1))
    return Quadrature(mean, features)


def committee_from_scores(scores: Floats) -> Committee:
    """Learn how a model's scores follow those of others, by treating each earlier one as new."""
    centred_scores = _centred(scores)
    basis = _Basis.of(centred_scores, float(np.nanmean(scores)))
    features = basis(centred_scores)
    typical, spread = np.zeros(features.shape[1]), np.full(features.shape[1], 0.3)
    typical[:2] = logit(np.clip(basis.overall, 0.02, 0.98)), 1
    spread[:3] = 0, 0.35, 0.15
    prior = _kinds_of_model(
        _fit_earlier_models(scores, centred_scores, basis, typical, spread), typical, spread
    )
    features, prior = np.hstack([features, _bumps(features[:, 1])]), _with_departures(prior, spread)
    logistic = Logistic(
        features, prior, _CANDIDATES, _INTERVAL_WIDENING, unlike=2, spot_checks=True
    )
    votes = _filled(scores, centred_scores)
    return Committee(logistic, votes, RegressionCheck.of(votes))


def _centred(scores: Floats) -> Floats:
    """Each score less its model's mean, so that a case is not hard because weak models tried it."""
    return np.asarray(scores - np.nanmean(scores, axis=0, dtype=float).astype(scores.dtype))


def _tally(centred_scores: Floats) -> tuple[Floats, Floats]:
    return np.nansum(centred_scores, axis=1, dtype=float), (~np.isnan(centred_scores)).sum(axis=1)


def _ease(sums: Floats, counts: Floats) -> Floats:
    return sums / np.maximum(counts, 1)


def _filled(scores: Floats, centred_scores: Floats) -> Floats:
    """The scores, with each gap filled from its model's mean and its case's ease."""
    sums, counts = _tally(centred_scores)
    expected = _ease(sums, counts + 1).astype(scores.dtype)[:, None] + np.nanmean(scores, axis=0)
    return np.where(np.isnan(scores), expected.clip(0, 1), scores)


def _difficulty(centred_scores: Floats, overall: float) -> Floats:
    """The logit of each case's pass rate, drawn towards the overall rate by one more model."""
    sums, counts = _tally(centred_scores)
    return np.asarray(logit(0.01 + 0.98 * (overall + _ease(sums, counts + 1)).clip(0, 1)))


def _curve(difficulty: Floats, centre: float, scale: float) -> Floats:
    """Three features of each case: a constant, its difficulty, and a curved function of it."""
    centred = difficulty - centre
    bend = 2 * np.sqrt((centred / scale) ** 2 + 0.5) - 2.3
    return np.column_stack([np.ones_like(centred), centred, bend])


def _disagreements(centred_scores: Floats) -> Floats:
    """What is left of each score after its model's and its case's mean. 0 in the gaps."""
    ease = _ease(*_tally(centred_scores)).astype(centred_scores.dtype)
    return np.nan_to_num(centred_scores - ease[:, None], copy=False)


@dataclass(frozen=True, slots=True)
class _Basis:
    """Maps cases to features: a curve in their difficulty, then the ways that models differ."""

    overall: float
    centre: float
    scale: float
    factors: Floats
    overlap: Floats
    """The part of each factor that the curve explains, and that is taken out of it."""

    @classmethod
    def of(cls, centred_scores: Floats, overall: float) -> "_Basis":
        difficulty = _difficulty(centred_scores, overall)
        centre, scale = float(difficulty.mean()), max(float(difficulty.std()), 0.1)
        curve, rest = _curve(difficulty, centre, scale), _disagreements(centred_scores)
        explained = curve.T.astype(rest.dtype) @ rest
        overlap = np.linalg.pinv(curve.T @ curve, rcond=1e-6) @ explained
        directions = np.linalg.eigh(rest.T @ rest - explained.T @ overlap)[1]
        factors = directions[:, ::-1][:, : min(_FACTORS, centred_scores.shape[1] - 1)]
        return cls(overall, centre, scale, factors.astype(rest.dtype), overlap @ factors)

    def __call__(self, centred_scores: Floats) -> Floats:
        curve = _curve(_difficulty(centred_scores, self.overall), self.centre, self.scale)
        return np.hstack(
            [curve, _disagreements(centred_scores) @ self.factors - curve @ self.overlap]
        )


def _fit_earlier_models(
    scores: Floats, centred_scores: Floats, basis: _Basis, typical: Floats, spread: Floats
) -> Floats:
    """A row of weights per earlier model, fitted on features that leave its own scores out."""
    known = ~np.isnan(scores)
    models = np.flatnonzero(known.sum(axis=0) >= _MIN_CASES_PER_FIT)
    if len(models) < _MIN_MODELS_FITTED:
        return np.empty((0, len(typical)))
    precision = np.diag(1 / np.r_[3, 2 * spread[1:]] ** 2)
    weights = []
    for model in evenly(models, _MAX_MODELS_FITTED):
        rows = evenly(np.flatnonzero(known[:, model]), _CASES_PER_FIT)
        others = centred_scores[rows]
        others[:, model] = np.nan
        weights.append(fit(basis(others), scores[rows, model], 1, typical[None], precision)[0][0])
    return np.array(weights)


def _kinds_of_model(earlier_weights: Floats, typical: Floats, spread: Floats) -> Mixture:
    """The prior: a Gaussian for each level of ability, fitted to the earlier models near it.

    The levels are equally likely and reach well past the history, so that a better model is not
    pulled back to it. Far from any earlier model, the Gaussians are wider.
    """
    levels = earlier_weights[:, 0] if len(earlier_weights) else typical[0] + np.array([-1.0, 1.0])
    abilities, gap = np.linspace(
        levels.min() - _BEYOND, levels.max() + _BEYOND, _ABILITIES, retstep=True
    )
    means = np.tile(typical, (_ABILITIES, 1))
    covariances = np.tile(np.diag(spread**2), (_ABILITIES, 1, 1))
    if count := len(earlier_weights):
        width = max(0.1, 1.2 * levels.std() * count**-0.25)

        def near(at: Floats) -> Floats:
            distance = at.clip(levels.min(), levels.max())[:, None] - levels
            return np.asarray(softmax(-((distance / width) ** 2) / 2, axis=1))

        # Shrink towards the default weights, as if they were half an earlier model. That matters
        # where only one model is near.
        support = 1 / (near(abilities) ** 2).sum(axis=1, keepdims=True)
        means = (support * near(abilities) @ earlier_weights + typical / 2) / (support + 0.5)
        misses = earlier_weights - near(levels) @ earlier_weights
        misses[:, 0] = 0
        outside = np.abs(abilities[:, None] - levels).min(axis=1)
        caution = 0.1 + 8 / (count + 8) + 0.3 * outside
        covariances = misses.T @ misses / (count + 2) + caution[:, None, None] * covariances
    means[:, 0], covariances[:, 0, 0] = abilities, (0.6 * gap) ** 2
    return Mixture(np.full(_ABILITIES, 1 / _ABILITIES), means, covariances)


def _bumps(difficulty: Floats) -> Floats:
    """Features that let the pass rate stray from the curve within a band of difficulty.

    Without them, many answers would make the interval too narrow around a curve of the wrong shape.
    """
    span = max(float(np.ptp(difficulty)), 0.1)
    places = (difficulty[:, None] - difficulty.min()) / span * (_BUMPS - 1)
    return np.asarray(np.exp(-2 * (places - np.arange(_BUMPS)) ** 2))


def _with_departures(prior: Mixture, spread: Floats) -> Mixture:
    """Add weights for the bumps, and a part for each of `_DEPARTURES`.

    A loose follower is, say, a model that fumbles some easy cases, or has seen some hard ones.
    """
    size = len(spread)
    means = np.pad(prior.means, ((0, 3), (0, _BUMPS)))
    covariances = np.pad(prior.covariances, ((0, 3), (0, _BUMPS), (0, _BUMPS)))
    covariances[:-3, size:, size:] = 0.25**2 * np.eye(_BUMPS)
    means[-3, :2] = 0.6 * prior.means[:, 0].mean(), 0.6
    covariances[-3] = np.diag(np.r_[2, 0.3, 0.2, spread[3:] / 2, [1] * _BUMPS] ** 2)
    for part, slope, scale in ((-2, 0.0, 0.3), (-1, -0.5, 1.5)):
        means[part, 1] = slope
        covariances[part] = np.diag(np.r_[2.5, scale * spread[1:], [scale / 2] * _BUMPS] ** 2)
    return Mixture(np.r_[prior.shares * (1 - sum(_DEPARTURES)), _DEPARTURES], means, covariances)
