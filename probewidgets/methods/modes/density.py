"""HDBSCAN on principal components, for any number of points.

See Campello, Moulavi and Sander (2013), "Density-Based Clustering Based on Hierarchical Density
Estimates".
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Points: TypeAlias = NDArray[np.float64]
Labels: TypeAlias = NDArray[np.intp]

NOISE = -1
COMPONENTS = 12
_MAX_FITTED = 3000
"""HDBSCAN sees at most this many points. The others join the cluster of their nearest."""
_SAME_CLUSTER_COSINE = 0.68
"""Two clusters are merged if the cosine between their centres is at least this."""
_JOINING_COSINE = 0.45
"""The least cosine with a cluster's centre at which an outlier joins it."""


def principal(vectors: NDArray[np.floating], count: int) -> Points:
    """The first `count` principal components, padded with zeros if there are fewer."""
    centred = np.asarray(vectors, dtype=float) - vectors.mean(axis=0)
    axes = np.linalg.svd(centred[:: len(centred) // _MAX_FITTED + 1], full_matrices=False)[2][
        :count
    ]
    return np.pad(centred @ axes.T, ((0, 0), (0, count - len(axes))))


def dense_groups(
    points: Points, smallest: int, *, reach: float = 0.05, share: float = 0.25
) -> Labels:
    """A cluster number for each point, or NOISE. Clusters nearer than `reach` stay together.

    A few loose families would hide the modes within them, so a cluster that holds more than
    `share` of the points yields to its parts, if it has any.
    """
    from hdbscan import HDBSCAN
    from scipy.spatial import KDTree

    if len(points) <= smallest:
        return np.full(len(points), NOISE)
    rng = np.random.default_rng(0)
    fitted = np.sort(rng.permutation(len(points))[:_MAX_FITTED])
    # Equal points have infinite density, which HDBSCAN cannot rank.
    jittered = points[fitted] + rng.normal(0, 1e-4, (len(fitted), points.shape[1]))
    labels: Labels = HDBSCAN(
        min_cluster_size=max(2, round(smallest * len(fitted) / len(points))),
        min_samples=min(smallest - 1, 5) or 1,
        max_cluster_size=max(4 * smallest, round(share * len(fitted))),
        cluster_selection_epsilon=reach,
        core_dist_n_jobs=1,
    ).fit_predict(jittered)
    if len(fitted) < len(points):
        labels = labels[KDTree(points[fitted]).query(points, eps=1)[1]]
    return labels


def directed_groups(points: Points, smallest: int) -> Labels:
    """Clusters of centred points by their directions, with the outliers that lie near them.

    Distance from the mean is ignored, since a long account of an error lies further out than a
    short account of the same error.
    """
    from scipy.sparse.csgraph import connected_components

    directions = _unit(points)
    labels = dense_groups(directions, smallest)
    if (labels == NOISE).all():
        return labels
    centres = _centres(directions, labels)
    # One error told in two stock phrasings makes two peaks of density, but one direction.
    merged = connected_components(centres @ centres.T >= _SAME_CLUSTER_COSINE)[1]
    labels = np.where(labels == NOISE, NOISE, merged[labels])
    cosines = directions @ _centres(directions, labels).T
    adopted = np.where(cosines.max(axis=1) >= _JOINING_COSINE, cosines.argmax(axis=1), NOISE)
    return np.where(labels == NOISE, adopted, labels)


def _centres(points: Points, labels: Labels) -> Points:
    return _unit(np.stack([points[labels == n].sum(axis=0) for n in range(labels.max() + 1)]))


def _unit(points: Points) -> Points:
    scaled: Points = points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-12)
    return scaled
