"""Surrogates from points in a space of embeddings, through a Matérn kernel."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.spatial.distance import cdist, pdist

from probewidgets.methods.estimation.logistic import Logistic
from probewidgets.methods.estimation.mixture import Mixture
from probewidgets.methods.estimation.quadrature import Quadrature
from probewidgets.methods.estimation.surrogate import Floats, evenly

WIDTH = 16
INDUCING_POINTS = 256
_FEATURES = 32
_AMPLITUDES = (0.15, 0.6, 1.6)
"""How much the text may matter, in logits: hardly, somewhat or a great deal."""
_LEVELS = (-3.0, 0.0, 3.0)
"""The prior's guesses at the model's overall accuracy, in logits.

There are several, because Laplace's method fits one wide prior poorly when nearly all scores agree.
"""
_CANDIDATES = 4
_BLOCK = 10_000


def matern(distances: Floats) -> Floats:
    """The Matérn 5/2 kernel, at distances measured in length scales."""
    scaled = np.sqrt(5) * distances
    return np.asarray((1 + scaled + scaled**2 / 3) * np.exp(-scaled))


@dataclass(frozen=True, slots=True)
class Components:
    """Maps embeddings to their principal components, in units of the median distance."""

    centre: Floats
    axes: Floats

    @classmethod
    def of(cls, vectors: Floats) -> "Components":
        centre = vectors.mean(axis=0)
        centred = evenly(vectors, 5000) - centre
        axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :WIDTH]
        distances = pdist(evenly(centred, INDUCING_POINTS) @ axes)
        apart = distances[distances > 1e-5]
        return cls(centre, axes / (float(np.median(apart)) if len(apart) else 1))

    def __call__(self, vectors: Floats) -> Floats:
        return vectors @ self.axes - self.centre @ self.axes


@dataclass(frozen=True, slots=True)
class KernelFeatures:
    """Maps points to features whose dot products approximate the kernel.

    They are exact for the inducing points, and so for any pool that is no larger. See Williams and
    Seeger (2001), "Using the Nyström Method to Speed Up Kernel Machines".
    """

    inducing: Floats
    mixing: Floats

    @classmethod
    def of(cls, points: Floats, most: int = INDUCING_POINTS) -> "KernelFeatures":
        inducing = evenly(points, INDUCING_POINTS)
        values, directions = np.linalg.eigh(matern(cdist(inducing, inducing)))
        kept = np.flatnonzero(values > 1e-9)[::-1][:most]
        return cls(inducing, directions[:, kept] / np.sqrt(values[kept]))

    def __call__(self, points: Floats) -> Floats:
        blocks = np.split(points, range(_BLOCK, len(points), _BLOCK))
        return np.vstack([matern(cdist(block, self.inducing)) @ self.mixing for block in blocks])


def quadrature_from_points(points: Floats, mean: Floats) -> Quadrature:
    """The paper's Gaussian process, with a kernel on the cases' embeddings."""
    return Quadrature(mean, KernelFeatures.of(points)(points))


@dataclass(frozen=True, slots=True)
class TextFeatures:
    """Maps points, and a guess at how easy each case is, to the default surrogate's features."""

    kernel: KernelFeatures
    centre: Floats
    scale: Floats

    @classmethod
    def of(cls, points: Floats, hint: Floats) -> "TextFeatures":
        kernel = KernelFeatures.of(points, _FEATURES)
        sample = np.column_stack([evenly(hint, 5000), kernel(evenly(points, 5000))])
        variances = sample.var(axis=0)
        variances[1:] = variances[1:].sum()
        return cls(kernel, sample.mean(axis=0), np.sqrt(variances).clip(1e-3))

    def __call__(self, points: Floats, hint: Floats) -> Floats:
        standard = (np.column_stack([hint, self.kernel(points)]) - self.centre) / self.scale
        return np.column_stack([np.ones(len(points)), standard])


def logistic_from_features(features: Floats, slope: float = 0.2) -> Logistic:
    """The default surrogate on `TextFeatures`. `slope` is the weight expected of the hint."""
    rest = np.ones(features.shape[1] - 2)
    parts = list(product(_LEVELS, _AMPLITUDES))
    prior = Mixture(
        np.full(len(parts), 1 / len(parts)),
        np.array([np.r_[level, slope, 0 * rest] for level, _ in parts]),
        np.array([np.diag(np.r_[1.4, 0.2 + slope / 2, scale * rest] ** 2) for _, scale in parts]),
    )
    return Logistic(features, prior, _CANDIDATES, widening=1.05)
