"""Short rules that say where a mode holds, and how to fit one to a task's attempts."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from probewidgets.core.conditions import Condition as Condition
from probewidgets.core.conditions import Mask, described
from probewidgets.core.conditions.inputs import Inputs
from probewidgets.core.conditions.learning import Learner
from probewidgets.core.records import Case, Json

_LEAST_LOG_ODDS = 2.0
"""A rule must be about seven times as likely as no rule, after its conditions are paid for."""
_MOST_FITTED = 4_000


@dataclass(frozen=True)
class Rule:
    """A region of a task, or of the data. With no conditions it is the whole task."""

    task: str | None
    conditions: tuple[Condition, ...] = ()

    def covers(self, cases: Sequence[Case]) -> Mask:
        """Which cases are of its task, and meet its conditions."""
        inside = np.array([case.task == self.task for case in cases], bool)
        if self.conditions:
            own = Inputs.of([case for case in cases if case.task == self.task])
            inside[inside.copy()] = own.mask(*self.conditions)
        return inside

    def to_json(self) -> Json:
        return {"task": self.task, "conditions": [asdict(each) for each in self.conditions]}

    @classmethod
    def from_json(cls, fields: Json) -> "Rule":
        return cls(fields["task"], tuple(map(_condition, fields["conditions"])))

    def __str__(self) -> str:
        conditions = described(self.conditions) if self.conditions else ""
        if self.task is None:
            return conditions
        return f"{self.task}, where {conditions}" if conditions else f"any {self.task} question"


def _condition(fields: Json) -> Condition:
    values = fields.get("values")
    return Condition(**fields | {"values": values and tuple(values)})


def fit(cases: Sequence[Case], ours: Mask, passed: Mask, *, cover: float) -> tuple[Condition, ...]:
    """The conditions that best set our failures apart from passes, and hold for `cover` of them."""
    rng, rows = np.random.default_rng(0), []
    for side in (ours, passed):
        rows += rng.permutation(np.flatnonzero(side))[: _MOST_FITTED // 2].tolist()
    if not ours.any() or not passed.any():
        return ()
    learner = Learner(Inputs.of([cases[row] for row in rows]))
    rivals = learner.rivals(ours[rows], np.ones(len(rows), bool), cover=cover)
    return rivals[0].conditions if rivals and rivals[0].score > _LEAST_LOG_ODDS else ()
