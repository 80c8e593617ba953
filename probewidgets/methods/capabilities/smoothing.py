"""A model's expected score on any annotation, learned from its scores on similar ones."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from probewidgets.core.ports import Vectors
from probewidgets.methods.capabilities.annotating import Space
from probewidgets.methods.capabilities.structure import Floats, Structure

HARD_SHARE = 0.22
"""The share of all cases that count as hard when leaves are divided."""

_LANDMARKS = 1_000
_SHARPNESS = 2.0
_NOISE = 6.0
"""The variance of one score around its expected value, divided by that of the expected values."""
_MIN_PART = 5
_CHUNK = 4_096


@dataclass(frozen=True, eq=False)
class Smoother:
    """A Gaussian process over embeddings, approximated through a sample of them, the landmarks.

    That keeps its cost linear, and is known as the subset of regressors. See Rasmussen and Williams
    (2006), "Gaussian Processes for Machine Learning".
    """

    landmarks: Vectors
    weights: Floats
    mean: float

    def __call__(self, vectors: Vectors) -> Floats:
        parts = [near @ self.weights for _, near in _kernels(vectors, self.landmarks)]
        return np.asarray(np.clip(self.mean + np.concatenate(parts), 0, 1))


def fit(space: Space, scores: Floats, seed: int) -> tuple[Smoother, Floats]:
    """The smoother, and for each case its expected score with its own annotation left out.

    Leaving it out means that no case is called hard because it was itself failed.
    """
    known = ~np.isnan(scores)
    mean = float(scores[known].mean())
    counts = np.bincount(space.unit, known)
    sums = np.bincount(space.unit, np.where(known, scores - mean, 0))
    scored = np.random.default_rng(seed).permutation(np.flatnonzero(counts))
    landmarks = space.vectors[scored[:_LANDMARKS]]

    prior = next(_kernels(landmarks, landmarks))[1] + 1e-4 * np.eye(len(landmarks))
    precision, pull = _NOISE * prior, np.zeros(len(landmarks))
    for part, near in _kernels(space.vectors[scored], landmarks):
        pull += sums[scored[part]] @ near
        near *= np.sqrt(counts[scored[part], None])
        precision += near.T @ near
    root = np.linalg.inv(np.linalg.cholesky(precision))
    weights = root.T @ (root @ pull)

    expected = np.empty(len(counts))
    for part, near in _kernels(space.vectors, landmarks):
        # The closed form of leaving one out, where `counts * variance` is an annotation's leverage.
        variance = np.square(near.astype(np.float32) @ root.T.astype(np.float32)).sum(axis=1)
        others = np.maximum(1 - counts[part] * variance, 1e-3)
        expected[part] = (near @ weights - variance * sums[part]) / others
    return Smoother(landmarks, weights, mean), np.clip(mean + expected, 0, 1)[space.unit]


def _kernels(vectors: Vectors, landmarks: Vectors) -> Iterator[tuple[slice, Floats]]:
    for start in range(0, len(vectors), _CHUNK):
        part = slice(start, start + _CHUNK)
        # Computed from distances, not cosines: a vector equal to the mean is zero after centring.
        lengths = np.square(vectors[part]).sum(axis=1)[:, None] + np.square(landmarks).sum(axis=1)
        yield part, np.exp(_SHARPNESS * (vectors[part] @ landmarks.T - lengths / 2)).astype(float)


def hard_parts(structure: Structure, scores: Floats, expected: Floats) -> tuple[float, list[int]]:
    """The expected score under which a case is hard, and the leaves to split at that score.

    No leaf is split unless, within leaves, the expected scores predict the real ones beyond chance.
    """
    cut = float(np.quantile(expected, HARD_SHARE))
    known = ~np.isnan(scores)
    home = structure.home[known]

    def within(values: Floats) -> Floats:
        return np.asarray(values - np.bincount(home, values)[home] / np.bincount(home)[home])

    agreement = within(scores[known]) * within(expected[known])
    if agreement.sum() <= 2.5 * np.sqrt(np.square(agreement).sum()) + 1e-9:
        return cut, []
    hard = structure.total(expected < cut)
    smaller = np.minimum(hard, structure.sizes - hard)
    return cut, [at for at in structure.leaves if smaller[at] >= _MIN_PART]
