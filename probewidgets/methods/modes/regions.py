"""Where attempts lie in a task's parameters."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from probewidgets.core.conditions.inputs import INSTANCE, Inputs
from probewidgets.core.frames import TEXT
from probewidgets.core.records import Attempt, Json
from probewidgets.methods.modes import density
from probewidgets.methods.modes.density import NOISE, Labels, Points
from probewidgets.methods.modes.evidence import Evidence, key_of
from probewidgets.methods.modes.rules import fit

_MIN_REGION_SIZE = 5


def parameters_of(attempts: Sequence[Attempt]) -> pd.DataFrame:
    """A column for each parameter that can matter."""
    table = pd.DataFrame([dict(a.case.parameters) for a in attempts], index=range(len(attempts)))
    return table.drop(columns=INSTANCE, errors="ignore")


def is_numeric(column: "pd.Series[Json]") -> bool:
    return pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column)


def positions(attempts: Sequence[Attempt]) -> Points:
    """Coordinates from 0 to 1. Few values are spaced evenly, as they are often levels."""
    columns: list[np.ndarray] = [np.zeros((len(attempts), 0))]
    for _, column in parameters_of(attempts).items():
        if is_numeric(column):
            values = column.astype(float)
            values = values.rank(method="dense") if values.nunique() <= 12 else values
            scaled = (values - values.min()) / (values.max() - values.min() or 1)
            columns.append(scaled.fillna(0).to_numpy()[:, None])
        elif (texts := column.astype(TEXT)).nunique() <= 30:
            columns.append(0.5 * pd.get_dummies(texts).to_numpy(dtype=float))
    return np.hstack(columns)


def separate_regions(members: Sequence[Attempt], evidence: Evidence) -> list[Labels]:
    """The rows of each region of the failures. They are one region unless passes lie between."""
    whole = [np.arange(len(members))]
    if len(members) < 2 * _MIN_REGION_SIZE:
        return whole
    others = evidence.by_task[members[0].case.task]
    everything = positions([*members, *others])
    points, around = everything[: len(members)], everything[len(members) :]
    if not points.size:
        return whole
    labels = density.dense_groups(
        points, max(_MIN_REGION_SIZE, len(members) // 10), reach=0.15, share=1
    )
    cores = [points[labels == number] for number in np.unique(labels[labels != NOISE])]
    if len(cores) < 2:
        return whole
    between = _in_box(around, np.vstack(cores))
    for core in cores:
        between &= ~_in_box(around, core)
    failed = np.array([key_of(attempt) in evidence.failures for attempt in others])
    if between.sum() < _MIN_REGION_SIZE or failed[between].mean() > 0.2:
        return whole
    if _share_a_condition(members, [a for a, lost in zip(others, failed, strict=True) if not lost]):
        return whole
    distances = [np.linalg.norm(points - core.mean(axis=0), axis=1) for core in cores]
    nearest = np.argmin(distances, axis=0)
    return [np.flatnonzero(nearest == number) for number in np.unique(nearest)]


def _share_a_condition(members: Sequence[Attempt], passes: Sequence[Attempt]) -> bool:
    """Whether one rule holds for the failures and few passes, as for the multiples of a number."""
    cases = [attempt.case for attempt in (*members, *passes)]
    ours = np.arange(len(cases)) < len(members)
    conditions = fit(cases, ours, ~ours, cover=0.95)
    return bool(conditions) and bool(ours[Inputs.of(cases).mask(*conditions)].mean() >= 0.95)


def _in_box(points: Points, corners: Points) -> np.ndarray:
    return np.asarray(
        ((points >= corners.min(axis=0)) & (points <= corners.max(axis=0))).all(axis=1)
    )
