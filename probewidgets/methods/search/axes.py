"""The geometry of a task's parameters. A point is an index into the values of each."""

import json
import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from probewidgets.core.records import Json

Point: TypeAlias = tuple[int, ...]

HUGE_RANGE = 10_000
"""In a longer range, the number of digits matters as much as the value."""


class Axis:
    """One parameter, laid out from 0 to 1."""

    def __init__(self, name: str, values: Sequence[Json]) -> None:
        self.name, self.values = name, values
        self.is_seed = name == "seed"
        """A random seed only picks an instance, so near values are no more alike than far ones."""
        self.size = len(values)
        self.is_ordered = isinstance(values, range) or all(isinstance(v, Real) for v in values)
        if not isinstance(values, range):
            self._indices = {_key(value): index for index, value in enumerate(values)}

    def index(self, value: Json) -> int | None:
        if not isinstance(self.values, range):
            return self._indices.get(_key(value))
        return self.values.index(value) if type(value) is int and value in self.values else None

    def position(self, index: int) -> float:
        """Where an index lies, from 0 to 1.

        In a huge range it is the mean of a linear and a logarithmic scale, so that small values
        are tried too.
        """
        even = (index + 0.5) / self.size
        if self.size <= HUGE_RANGE or self.is_seed:
            return even
        return (even + math.log(index + 1) / math.log(self.size + 1)) / 2

    def at(self, position: float) -> int:
        """The index nearest a position, which may lie beyond either end."""
        if self.size <= HUGE_RANGE or self.is_seed:
            return min(self.size - 1, max(0, int(position * self.size)))
        return bisect_left(range(self.size - 1), position, key=self.position)


def _key(value: Json) -> str:
    """A key that is the same before and after a value is stored as JSON."""
    return json.dumps(value, sort_keys=True, default=str)


class Axes:
    """All the parameters of a task."""

    def __init__(self, space: Mapping[str, Sequence[Json]]) -> None:
        self.axes = [Axis(name, values) for name, values in space.items()]
        self.size = math.prod(axis.size for axis in self.axes)
        self._weights = np.array([not axis.is_seed for axis in self.axes], dtype=float)
        self._ordered = np.array([axis.is_ordered for axis in self.axes], dtype=bool)

    def point(self, parameters: Mapping[str, Json]) -> Point | None:
        """None where the task has changed, and no longer has these values."""
        indices = [axis.index(parameters.get(axis.name)) for axis in self.axes]
        return None if None in indices else tuple(index or 0 for index in indices)

    def parameters(self, point: Point) -> dict[str, Json]:
        return {axis.name: axis.values[i] for axis, i in zip(self.axes, point, strict=True)}

    def at(self, positions: Sequence[float]) -> Point:
        return tuple(axis.at(u) for axis, u in zip(self.axes, positions, strict=True))

    def positions(self, point: Point) -> list[float]:
        return [axis.position(index) for axis, index in zip(self.axes, point, strict=True)]

    def distances(
        self, these: NDArray[np.float64], those: NDArray[np.float64], *, wrap: bool = False
    ) -> NDArray[np.float64]:
        """The squared distance from each row of positions in `these` to each in `those`.

        `wrap` joins the two ends of each axis. Without that, the points farthest from all others
        would always be at the ends.
        """
        gaps = np.abs(these[:, None, :] - those[None, :, :])
        if wrap:
            gaps = np.minimum(gaps, 1 - gaps)
        gaps = np.where(self._ordered, gaps, 0.5 * (gaps > 0))
        return np.asarray(gaps**2 @ self._weights)
