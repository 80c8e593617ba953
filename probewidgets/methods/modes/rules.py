"""Short rules over a table's columns, and how to fit one that separates two kinds of row."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd

from probewidgets.core.conditions import Condition as Condition
from probewidgets.core.conditions import Mask, described
from probewidgets.core.frames import TEXT
from probewidgets.core.records import Json
from probewidgets.core.statistics import g_statistic
from probewidgets.methods.modes.regions import is_numeric

_MOST_CONDITIONS = 3
_MOST_CUTS = 120
_MOST_CATEGORIES = 60


@dataclass(frozen=True)
class Rule:
    """A region of a task, or of the data. With no conditions it is the whole task."""

    task: str | None
    conditions: tuple[Condition, ...] = ()

    def covers(self, parameters: Mapping[str, Json]) -> bool:
        return all(
            c.column in parameters and c.allows(parameters[c.column]) for c in self.conditions
        )

    def to_json(self) -> Json:
        return {"task": self.task, "conditions": [asdict(each) for each in self.conditions]}

    @classmethod
    def from_json(cls, fields: Json) -> "Rule":
        return cls(fields["task"], tuple(Condition(**each) for each in fields["conditions"]))

    def __str__(self) -> str:
        conditions = described(self.conditions) if self.conditions else ""
        if self.task is None:
            return conditions
        return f"{self.task}, where {conditions}" if conditions else f"any {self.task} question"


def fit(
    table: pd.DataFrame, ours: Mask, passed: Mask, *, penalty: float, cover: float
) -> tuple[Condition, ...]:
    """Add or refit one column's condition at a time, while the G statistic gains `penalty`."""
    table, ours = table[ours | passed], ours[ours | passed]
    if ours.all() or not ours.any():
        return ()
    chosen: dict[str, Condition] = {}
    reached = 0.0
    for _ in range(2 * _MOST_CONDITIONS):
        options = []
        for name in table if len(chosen) < _MOST_CONDITIONS else list(chosen):
            others = [condition.mask(table) for key, condition in chosen.items() if key != name]
            allowed = np.logical_and.reduce([np.ones(len(table), bool), *others])
            if best := _best_condition(table[name], ours, allowed, penalty, cover):
                options.append((best[0] - reached - (1e-6 if name in chosen else penalty), *best))
        if not options or max(gain for gain, *_ in options) <= 0:
            break
        _, reached, condition = max(options, key=lambda option: option[0])
        chosen[condition.column] = condition
    return tuple(chosen.values())


def _best_condition(
    column: "pd.Series[Json]", ours: Mask, allowed: Mask, penalty: float, cover: float
) -> tuple[float, Condition] | None:
    name, numeric = str(column.name), is_numeric(column)
    values = column[allowed] if numeric else column[allowed].astype(TEXT)
    counts = pd.Series(ours[allowed], values.index).groupby(values).agg(["sum", "size"])
    if len(counts) < 2 or (not numeric and len(counts) > _MOST_CATEGORIES):
        return None
    if not numeric:
        counts = counts.iloc[
            np.argsort(-(counts["sum"] / counts["size"]).to_numpy(), kind="stable")
        ]
    hits, sizes = (np.append(0, counts[each].cumsum()) for each in ("sum", "size"))
    cuts = np.unique(np.linspace(0, len(counts), _MOST_CUTS + 1).round().astype(int))
    first, last = (cuts[each] for each in np.triu_indices(len(cuts), 1))
    inside = hits[last] - hits[first]
    scores = g_statistic(inside, sizes[last] - sizes[first], ours.sum(), len(ours))
    # Each further bound or category has to earn its place.
    scores -= penalty * ((first > 0) & (last < len(counts)) if numeric else 0.2 * (last - 1))
    usable = (inside >= cover * ours.sum()) & (last - first < len(counts))
    usable &= numeric | ((first == 0) & (last <= 4))
    if not usable.any():
        return None
    best = int(np.argmax(np.where(usable, scores, -np.inf)))
    kept = counts.index[first[best] : last[best]].tolist()
    if not numeric:
        return float(scores[best]), Condition(name, values=sorted(kept))
    low, high = kept[0] if first[best] else None, kept[-1] if last[best] < len(counts) else None
    return float(scores[best]), Condition(name, low, high)
