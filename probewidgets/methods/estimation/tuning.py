"""Tuned embeddings: a small layer over the embedding, trained on other benchmarks' results."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit

from probewidgets.methods.estimation.kernels import WIDTH, matern
from probewidgets.methods.estimation.quadrature import NOISE
from probewidgets.methods.estimation.surrogate import Floats

_STEPS = 300
_BATCH = 64
_RATE = 0.01
_DECAY = 0.1


@dataclass(frozen=True, slots=True)
class Encoder:
    """Maps embeddings to the kernel's points, and to the prior mean, which is their average."""

    weights: Floats
    """A row per dimension of the embedding, then one for the bias."""

    def __call__(self, vectors: Floats) -> tuple[Floats, Floats]:
        points = expit(vectors @ self.weights[:-1] + self.weights[-1])
        return points, points.mean(axis=1)

    def loss(self, vectors: Floats, scores: Floats) -> tuple[float, Floats]:
        """The negative log marginal likelihood per score, less a constant, and its gradient.

        Each column of `scores` is a model, and one draw from the process.
        """
        points, mean = self(vectors)
        distances, models = cdist(points, points), scores.shape[1]
        kernel = matern(distances) + NOISE * np.eye(len(points))
        inverse, misses = np.linalg.inv(kernel), scores - mean[:, None]
        pulls = inverse @ misses
        loss = (np.sum(misses * pulls) + models * np.linalg.slogdet(kernel)[1]) / 2

        scaled = np.sqrt(5) * distances
        by_pair = (pulls @ pulls.T - models * inverse) * (5 / 3) * (1 + scaled) * np.exp(-scaled)
        by_point = by_pair.sum(axis=1, keepdims=True) * points - by_pair @ points
        by_point -= pulls.sum(axis=1, keepdims=True) / WIDTH
        by_input = by_point * points * (1 - points) / scores.size
        return float(loss) / scores.size, np.vstack([vectors.T @ by_input, by_input.sum(axis=0)])


def tune(vectors: Floats, scores: Floats, rng: np.random.Generator) -> Encoder:
    """Train by Adam on small batches of cases, with the models that answered a whole batch.

    See Kingma and Ba (2015), "Adam: A Method for Stochastic Optimization".
    """
    weights = rng.normal(0, 0.5, (vectors.shape[1] + 1, WIDTH))
    momentum, energy = np.zeros_like(weights), np.zeros_like(weights)
    known = ~np.isnan(scores)
    for step in range(1, _STEPS + 1):
        answered = np.flatnonzero(known[:, rng.integers(known.shape[1])])
        rows = rng.choice(answered, min(_BATCH, len(answered)), replace=False)
        gradient = Encoder(weights).loss(vectors[rows], scores[rows][:, known[rows].all(axis=0)])[1]
        momentum += 0.1 * (gradient - momentum)
        energy += 0.001 * (gradient**2 - energy)
        direction = momentum / (1 - 0.9**step) / (np.sqrt(energy / (1 - 0.999**step)) + 1e-9)
        weights -= _RATE * (direction + _DECAY * weights)
    return Encoder(weights)
