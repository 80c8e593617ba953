"""Three ways to grow a tree. None of them sees a score."""

import warnings
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import pandas as pd

from probewidgets.core.frames import TEXT
from probewidgets.core.ports import Vectors
from probewidgets.methods.capabilities.annotating import unit_length
from probewidgets.methods.capabilities.structure import Group, Rows

Split: TypeAlias = Callable[[Rows, int], Rows | None]
"""Takes a node's rows and depth. Gives a label for each row, or None for a leaf."""

MAX_CHILDREN = 10
MAX_DEPTH = 4
MIN_CASES = 5
NOT_GIVEN = "(not given)"

_USUAL_CHILDREN = 7
_MAX_LISTED = 12
"""A node with at most this many distinct labels gets a child for each, without clustering."""
_CLEAR_AT_ROOT, _CLEAR_BELOW = 0.25, 0.55
"""Above these silhouettes, clusters count as well separated.

Free text scores about 0.1, and more in small nodes.
"""
_SAMPLE = 400
_DIMENSIONS = 128
_ANCHORS, _NEAREST, _ROUNDS = 2_000, 5, 4
_CHUNK = 4_096


def grow(count: int, split: Split) -> Group:
    """Split from the root down, until every node is a leaf."""
    root = Group(np.arange(count))
    waiting = [(root, 0)]
    while waiting:
        group, depth = waiting.pop()
        labels = split(group.rows, depth) if len(group.rows) > 1 else None
        if labels is not None and len(kinds := np.unique(labels)) > 1:
            group.children = [Group(group.rows[labels == kind]) for kind in kinds]
            waiting += [(child, depth + 1) for child in group.children]
    return root


def paper_tree(vectors: Vectors, weights: Rows, seed: int) -> Group:
    """EvalTree: at every node, the K-means of 2 to 10 clusters with the best cosine silhouette.

    See Rousseeuw (1987) for the silhouette, which measures how well clusters are separated.
    """
    from sklearn.metrics import silhouette_score

    def split(rows: Rows, _: int) -> Rows | None:
        points, best, chosen = vectors[rows], 0.0, None
        for k in range(2, min(MAX_CHILDREN, len(rows) - 1) + 1):
            labels = _kmeans(points, weights[rows], k, seed, tries=1)
            if labels.min() < labels.max():
                silhouette = silhouette_score(points, labels, metric="cosine")
                if silhouette > best:
                    best, chosen = silhouette, labels
        return chosen

    return grow(len(vectors), split)


def shallow_tree(vectors: Vectors, weights: Rows, seed: int) -> Group:
    """About √n leaves of √n cases, in at most four levels."""
    rng = np.random.default_rng(seed)
    plain = _reduced(vectors, rng)
    drawn = _averaged_with_neighbours(plain, rng)
    leaf = max(2 * MIN_CASES, np.sqrt(weights.sum()))

    def split(rows: Rows, depth: int) -> Rows | None:
        size = weights[rows].sum()
        are_labels = size >= MIN_CASES * len(rows)
        if depth == MAX_DEPTH or size < 2 * MIN_CASES:
            return None
        if are_labels and (len(rows) <= _MAX_LISTED or depth == MAX_DEPTH - 1):
            return np.arange(len(rows))
        points, clear = plain[rows], _CLEAR_BELOW if depth else _CLEAR_AT_ROOT
        k = _separated_cluster_count(
            points[rng.permutation(len(rows))[:_SAMPLE]], size // MIN_CASES, clear
        )
        if k is None:
            wanted = np.ceil(len(rows) / _USUAL_CHILDREN) if are_labels else round(size / leaf)
            if depth == MAX_DEPTH - 1 and wanted < 4:  # Too little to be worth a further level.
                return None
            points, k = drawn[rows], int(min(_USUAL_CHILDREN, wanted, len(rows)))
        if k < 2:
            return None
        labels = _kmeans(points, weights[rows], k, seed, tries=3 if depth else 8)
        return _merge_small_clusters(labels, points, weights[rows])

    return grow(len(vectors), split)


def own_tree(levels: pd.DataFrame) -> Group:
    """The user's hierarchy, from a row per case and a column per level."""
    values = level_values(levels)
    root = Group(np.arange(len(values)))
    groups = [root]
    for level in values.T:
        for group in groups:
            parts = pd.Series(group.rows).groupby(level[group.rows]).indices
            if group is root or set(parts) != {NOT_GIVEN}:
                group.children = [
                    Group(group.rows[at], path=(*group.path, str(value)))
                    for value, at in parts.items()
                ]
        groups = [child for group in groups for child in group.children]
    return root


def level_values(levels: pd.DataFrame) -> np.ndarray:
    """The cells as text. A whole number reads the same in a column that has gaps."""
    texts = levels.convert_dtypes().astype(TEXT).apply(lambda column: column.str.strip())
    return np.asarray(texts.replace("", None).fillna(NOT_GIVEN), object)


def _kmeans(points: Vectors, weights: Rows, k: int, seed: int, tries: int) -> Rows:
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    with warnings.catch_warnings():
        # Equal vectors give fewer clusters than were asked for, which is as it should be.
        warnings.simplefilter("ignore", ConvergenceWarning)
        model = KMeans(k, n_init=tries, random_state=seed % 2**32)
        return np.asarray(model.fit_predict(points, sample_weight=weights), np.intp)


def _separated_cluster_count(sample: Vectors, most: int, clear: float) -> int | None:
    """The number of well separated clusters in some points, if they have any."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from sklearn.metrics import silhouette_score

    if len(sample) < 3:
        return None
    merges, distances = linkage(sample, "ward"), np.maximum(1 - sample @ sample.T, 0)
    np.fill_diagonal(distances, 0)
    best, chosen = clear, None
    for k in range(2, min(MAX_CHILDREN, most, len(sample) - 1) + 1):
        labels = fcluster(merges, k, "maxclust")
        if labels.max() == k:
            silhouette = silhouette_score(distances, labels, metric="precomputed")
            if silhouette > best:
                best, chosen = silhouette, k
    return chosen


def _merge_small_clusters(labels: Rows, points: Vectors, weights: Rows) -> Rows | None:
    """Move the points of clusters too small for a rate to the nearest other cluster."""
    kept = np.flatnonzero(np.bincount(labels, weights) >= MIN_CASES)
    if len(kept) < 2:
        return None
    centres = unit_length(np.array([points[labels == label].sum(axis=0) for label in kept]))
    return np.where(np.isin(labels, kept), labels, kept[(points @ centres.T).argmax(axis=1)])


def _reduced(vectors: Vectors, rng: np.random.Generator) -> Vectors:
    """The leading principal components of centred vectors."""
    if vectors.shape[1] <= _DIMENSIONS:
        return vectors
    sample = vectors[rng.permutation(len(vectors))[:20_000]]
    return unit_length(vectors @ np.linalg.eigh(sample.T @ sample)[1][:, -_DIMENSIONS:])


def _averaged_with_neighbours(points: Vectors, rng: np.random.Generator) -> Vectors:
    """Average each point with its neighbours, so that cuts fall between topics, not through them.

    Neighbours are found through a fixed number of sampled points, the anchors, which keeps the cost
    linear. See Liu, He and Chang (2010), "Large Graph Construction for Scalable Semi-Supervised
    Learning".
    """
    from scipy.sparse import csr_array

    if len(points) < 500:
        return points
    anchors = points[rng.permutation(len(points))[: min(_ANCHORS, len(points) // 5)]]
    for _ in range(2):
        nearest, nearness = _nearest(points, anchors)
        starts = np.arange(0, nearest.size + 1, _NEAREST)
        # An anchor far behind the nearest one belongs to another topic, and gets next to no say.
        pull = np.exp(5 * (nearness - nearness.max(axis=1, keepdims=True))).ravel()
        links = csr_array((pull, nearest.ravel(), starts), (len(points), len(anchors)))
        anchors = unit_length(links.T @ points)
    for _ in range(_ROUNDS - 1):
        anchors = unit_length(links.T @ unit_length(links @ anchors))
    return unit_length(links @ anchors)


def _nearest(points: Vectors, anchors: Vectors) -> tuple[Rows, Vectors]:
    nearest = np.empty((len(points), _NEAREST), np.intp)
    nearness = np.empty(nearest.shape, np.float32)
    for start in range(0, len(points), _CHUNK):
        part = slice(start, start + _CHUNK)
        similar = points[part] @ anchors.T
        rows = np.arange(len(similar))
        for rank in range(_NEAREST):  # A few passes for the maximum beat a partial sort.
            best = nearest[part, rank] = similar.argmax(axis=1)
            nearness[part, rank] = similar[rows, best]
            similar[rows, best] = -2
    return nearest, nearness
