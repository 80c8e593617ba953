"""Chooses the earlier models that resemble the new one, from their results elsewhere."""

import warnings

import numpy as np
import pandas as pd

from probewidgets.errors import InputError

_FEWEST = 3
_MOST_GROUPS = 6
_COMPONENTS = 3


def similar_models(elsewhere: pd.DataFrame, model: str, offered: list[str], seed: int) -> list[str]:
    """Those of `offered` that a Gaussian mixture groups with `model`, or else the nearest three."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.mixture import GaussianMixture

    names = [name for name in offered if name in elsewhere and name != model]
    if not names:
        raise InputError(
            f"elsewhere= has none of the history's models, such as {offered[0]!r}, so none can be "
            f"compared with {model!r}. Name the models alike in both tables."
        )
    if len(names) <= _FEWEST:
        return names
    shared = elsewhere.loc[elsewhere[model].notna(), [model, *names]].to_numpy(dtype=float)
    profiles = np.nan_to_num(shared - np.nanmean(shared, axis=1, keepdims=True))
    values, directions = np.linalg.eigh(profiles.T @ profiles / len(profiles))
    points = (directions * np.sqrt(values.clip(0)))[:, -_COMPONENTS:]
    with warnings.catch_warnings():
        # Models with equal results give fewer distinct points than groups, which does no harm.
        warnings.simplefilter("ignore", ConvergenceWarning)
        mixtures = [
            GaussianMixture(
                groups, covariance_type="spherical", reg_covar=1e-4, random_state=seed % 2**32
            ).fit(points)
            for groups in range(1, min(_MOST_GROUPS, len(points) // _FEWEST) + 1)
        ]
    groups = min(mixtures, key=lambda mixture: mixture.bic(points)).predict(points)
    chosen = groups[1:] == groups[0]
    if chosen.sum() < _FEWEST:
        chosen[np.argsort(np.linalg.norm(points[1:] - points[0], axis=1))[:_FEWEST]] = True
    return [name for name, kept in zip(names, chosen, strict=True) if kept]
