"""Turns a network's log-odds into chances that mean what they say, by Platt scaling.

See Platt (1999), "Probabilistic Outputs for Support Vector Machines".
"""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

Scale: TypeAlias = Sequence[float]
"""A slope and an intercept."""

SURE_PASS, SURE_FAILURE, SURE_LABEL = 0.7, 0.85, 0.5
"""With less confidence, a judge says that it is unsure. A false failure misleads most."""


def fit(odds: np.ndarray, truth: np.ndarray) -> Scale:
    """With no examples, every chance is one half, which is sure of nothing.

    Platt's softened targets keep a few examples from making it certain.
    """
    from sklearn.linear_model import LogisticRegression

    if not len(truth):
        return 0.0, 0.0
    yes, no = truth.sum(), (~truth).sum()
    targets = np.where(truth, (yes + 1) / (yes + 2), 1 / (no + 2))
    model = LogisticRegression(C=10).fit(
        np.tile(odds, 2)[:, None],
        np.repeat([1, 0], len(odds)),
        sample_weight=np.concatenate([targets, 1 - targets]),
    )
    return float(model.coef_[0, 0]), float(model.intercept_[0])


def chances(odds: np.ndarray, scale: Scale) -> np.ndarray:
    from scipy.special import expit

    return np.asarray(expit(scale[0] * odds + scale[1]))
