"""One node of a capability tree."""

from dataclasses import dataclass

import pandas as pd

from probewidgets.core.records import Maker
from probewidgets.core.statistics import Rate
from probewidgets.methods.capabilities.findings import MIN_SCORED
from probewidgets.methods.capabilities.state import CROSSED, State
from probewidgets.methods.capabilities.structure import Branch


@dataclass(frozen=True, repr=False)
class Node:
    """Cases that test one capability. Its name and figures follow later edits."""

    _state: State
    _at: int

    @property
    def _branch(self) -> Branch:
        return self._state.structure.branches[self._at]

    @property
    def id(self) -> str:
        """The same for the same cases, in every run and for every model of the study."""
        return self._state.shading.structure.branches[self._at].id

    @property
    def name(self) -> str:
        return self._branch.name

    @property
    def named_by(self) -> Maker:
        """`rule`, `model`, `person`, or `source` for a value in the data."""
        return self._branch.named_by

    @property
    def description(self) -> str:
        """By the helper, or else the node's most central annotation."""
        return self._branch.description

    @property
    def parent(self) -> "Node | None":
        return Node(self._state, self._branch.parent) if self._at else None

    @property
    def children(self) -> list["Node"]:
        return [Node(self._state, at) for at in self._state.shading.structure.children[self._at]]

    @property
    def size(self) -> int:
        """How many cases it holds, with or without a score."""
        return int(self._state.shading.structure.sizes[self._at])

    @property
    def scored(self) -> int:
        """How many of them the accuracy rests on."""
        return int(self._state.tally.counts[self._at])

    @property
    def accuracy(self) -> float:
        """The mean score; NaN when no case has one."""
        return float(self._state.tally.means[self._at])

    @property
    def interval(self) -> tuple[float, float]:
        """The accuracy's 95% interval, for this node taken alone."""
        low, high = self._state.tally.intervals
        return float(low[self._at]), float(high[self._at])

    def to_frame(self) -> pd.DataFrame:
        """A row per attempt at its cases, and one per case that was not asked. No probes."""
        return self._state.frame(self._at)

    def failure_modes(self) -> pd.DataFrame:
        """The modes of its failures, commonest first: `mode`, `name`, `failures`."""
        return self._crossed("modes")

    def error_labels(self) -> pd.DataFrame:
        """The labels of its failures, commonest first: `category`, `label`, `failures`."""
        return self._crossed("labels")

    def _crossed(self, kind: str) -> pd.DataFrame:
        table = self._state.crossed(kind, compute=True)
        assert table is not None
        own = table[self._state.under(self._at, table["home"].to_numpy())]
        return own.value_counts(CROSSED[kind]).rename("failures").reset_index()

    def __repr__(self) -> str:
        rate = Rate(self.accuracy, *self.interval, self.scored)
        cases = "" if self.scored == self.size else f", of {self.size:,} in all"
        thin = "; too little data" if self.scored < MIN_SCORED else ""
        return f"Node({self.id} {self.name!r}: {rate}{cases}{thin})"
