"""The shape of a tree: its nodes, and the cases under each."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, field, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from probewidgets.core.records import Json, Maker, digest

Rows: TypeAlias = NDArray[np.intp]
Floats: TypeAlias = NDArray[np.float64]

ROOT = "all"
HARD, REST = "-hard", "-rest"
"""What the ids of a leaf's two parts add to its own."""


@dataclass(frozen=True, slots=True)
class Branch:
    """A node, without any figures."""

    id: str
    parent: int
    """The parent's position in `Structure.branches`; -1 for the root."""
    name: str = ""
    description: str = ""
    named_by: Maker = "rule"
    shaped: bool = False
    """Whether a model's scores chose its cases. If so, those scores cannot also test it."""


@dataclass(slots=True)
class Group:
    """A node while the tree is being grown."""

    rows: Rows
    children: list["Group"] = field(default_factory=list)
    path: tuple[str, ...] = ()
    """Its values in the user's own hierarchy."""


@dataclass(frozen=True, eq=False)
class Structure:
    """Nodes in depth-first order, so that a node and its descendants are one run of positions."""

    case_ids: Sequence[str]
    branches: Sequence[Branch]
    home: Rows
    """The position of each case's leaf."""

    @classmethod
    def of(cls, case_ids: Sequence[str], root: Group, unit: Rows | None = None) -> "Structure":
        """Flatten groups, larger siblings first. `unit` gives each case's row in the groups."""
        unit = np.arange(len(case_ids)) if unit is None else unit
        weight = np.bincount(unit)
        home = np.zeros(len(weight), np.intp)
        groups: list[tuple[Group, int]] = []
        waiting = [(root, -1)]
        while waiting:
            group, parent = waiting.pop()
            home[group.rows] = len(groups)
            ordered = sorted(group.children, key=lambda child: -weight[child.rows].sum())
            waiting += [(child, len(groups)) for child in reversed(ordered)]
            groups.append((group, parent))
        bare = cls(case_ids, [Branch("", parent) for _, parent in groups], home[unit])
        branches = [Branch(ROOT, -1, "All cases")]
        for at, (group, parent) in enumerate(groups[1:], 1):
            # An id stands for a set of cases, so that no edit can land on another node.
            id = "n" + digest(group.path or sorted(bare.cases(at)))[:9]
            name = group.path[-1] if group.path else ""
            branches.append(Branch(id, parent, name, named_by="source" if name else "rule"))
        return replace(bare, branches=branches)

    @cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.branches]
        for at, branch in enumerate(self.branches[1:], 1):
            children[branch.parent].append(at)
        return children

    @cached_property
    def leaves(self) -> list[int]:
        return [at for at, children in enumerate(self.children) if not children]

    @cached_property
    def ends(self) -> Rows:
        """The position after each node's last descendant."""
        ends = np.arange(1, len(self.branches) + 1)
        for at in reversed(range(len(ends))):
            if self.children[at]:
                ends[at] = ends[self.children[at][-1]]
        return ends

    @cached_property
    def depths(self) -> Rows:
        depths = np.zeros(len(self.branches), np.intp)
        for at, branch in enumerate(self.branches[1:], 1):
            depths[at] = depths[branch.parent] + 1
        return depths

    @cached_property
    def sizes(self) -> Rows:
        return self.total(np.ones(len(self.home))).astype(np.intp)

    @cached_property
    def positions(self) -> dict[str, int]:
        return {branch.id: at for at, branch in enumerate(self.branches)}

    @cached_property
    def _by_home(self) -> tuple[Rows, Rows]:
        order = np.argsort(self.home, kind="stable")
        return order, np.searchsorted(self.home[order], np.arange(len(self.branches) + 1))

    def rows(self, at: int) -> Rows:
        """The positions in `case_ids` of a node's cases."""
        order, starts = self._by_home
        return order[starts[at] : starts[self.ends[at]]]

    def cases(self, at: int) -> list[str]:
        """The ids of a node's cases."""
        return [self.case_ids[row] for row in self.rows(at).tolist()]

    def path(self, at: int) -> list[int]:
        """Positions from the root down to a node."""
        path = [at]
        while path[-1]:
            path.append(self.branches[path[-1]].parent)
        return path[::-1]

    def total(self, values: NDArray[np.generic]) -> Floats:
        """For each node, the sum of one value per case."""
        return self.gather(np.bincount(self.home, values.astype(float), len(self.branches)))

    def gather(self, own: NDArray[np.generic]) -> Floats:
        """For each node, the sum of one value per node over itself and its descendants."""
        running = np.concatenate([[0.0], np.cumsum(own, dtype=float)])
        return np.asarray(running[self.ends] - running[:-1])

    def largest(self, most: int) -> Rows:
        """The positions of the `most` largest nodes, in order. They include their ancestors."""
        return np.sort(np.argsort(-self.sizes, kind="stable")[:most])

    def changed(self, branches: Mapping[int, Branch]) -> "Structure":
        """The same, with the branches at some positions replaced."""
        return replace(self, branches=[branches.get(at, b) for at, b in enumerate(self.branches)])

    def divided(self, leaves: Iterable[int], first: NDArray[np.bool_]) -> "Structure":
        """The same, with a harder part (the cases marked in `first`) and the rest under leaves."""
        chosen = np.isin(np.arange(len(self.branches)), list(leaves))
        moved = np.arange(len(chosen)) + 2 * (np.cumsum(chosen) - chosen)
        branches = []
        for at, branch in enumerate(self.branches):
            branches.append(replace(branch, parent=int(moved[branch.parent]) if at else -1))
            ends = (HARD, REST) if chosen[at] else ()
            branches += [Branch(branch.id + end, int(moved[at]), shaped=True) for end in ends]
        return Structure(
            self.case_ids, branches, moved[self.home] + chosen[self.home] * (2 - first)
        )

    def to_json(self) -> dict[str, Json]:
        """All but the ids of the cases, which the study holds."""
        return {"branches": [astuple(b) for b in self.branches], "home": self.home.tolist()}

    @classmethod
    def from_json(cls, case_ids: Sequence[str], fields: Mapping[str, Json]) -> "Structure":
        branches = [Branch(*branch) for branch in fields["branches"]]
        return cls(case_ids, branches, np.array(fields["home"], np.intp))
