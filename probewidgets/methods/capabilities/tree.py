"""The capability tree that users hold."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
import pandas as pd

from probewidgets.core import edits
from probewidgets.core.edits import Edit
from probewidgets.core.frames import TEXT
from probewidgets.core.results import Result
from probewidgets.core.statistics import Rate
from probewidgets.errors import InputError, require_choice, require_text
from probewidgets.methods.capabilities import ranking, renames
from probewidgets.methods.capabilities.findings import MIN_SCORED, Tally
from probewidgets.methods.capabilities.node import Node
from probewidgets.methods.capabilities.state import State

_RULES = {"controlled": Tally.weaknesses, "paper": Tally.paper_weaknesses}


class CapabilityTree(Result):
    """Cases grouped by what they test, with the model's accuracy in each group.

    Iterate over it for its nodes, from the root down, or look one up: ``tree[id]``.

    Attributes
    ----------
    stopped : str or None
        What was left undone, for instance because a cap was reached.
    """

    def __init__(self, state: State, stopped: str | None = None) -> None:
        self._state = state
        self._selected: int | None = None
        notes = filter(None, [stopped, state.unscored_tree.unfinished])
        self.stopped = " ".join(notes) or None

    @property
    def root(self) -> Node:
        """The node of all cases."""
        return Node(self._state, 0)

    def __iter__(self) -> Iterator[Node]:
        return (Node(self._state, at) for at in range(len(self)))

    def __len__(self) -> int:
        return len(self._state.shading.structure.branches)

    def __getitem__(self, node: str | Node) -> Node:
        """The node with this id, or the only one with this name."""
        structure, key = self._state.structure, node.id if isinstance(node, Node) else node
        if isinstance(key, str) and key in structure.positions:
            return Node(self._state, structure.positions[key])
        named = [at for at, branch in enumerate(structure.branches) if branch.name == key]
        if len(named) != 1:
            found = f"{len(named)} nodes are named" if named else "No node has the id or name"
            raise InputError(f"{found} {key!r:.80}. Pass a node, or an id from tree.to_frame().")
        return Node(self._state, named[0])

    def weaknesses(
        self, threshold: float | None = None, *, rule: Literal["controlled", "paper"] = "controlled"
    ) -> list[Node]:
        """The nodes whose accuracy is low beyond chance: disjoint, and worst first.

        Parameters
        ----------
        threshold
            What counts as low. By default, the accuracy over all cases.
        rule
            With ``"controlled"`` the chance of even one false finding in the whole tree is at most
            5%. ``"paper"`` is EvalTree's rule, which tests each node alone.
        """
        return self._findings(self._state.tally, _checked(threshold), rule)

    def strengths(
        self, threshold: float | None = None, *, rule: Literal["controlled", "paper"] = "controlled"
    ) -> list[Node]:
        """The nodes whose accuracy is high beyond chance, best first. Mirrors `weaknesses`."""
        level = _checked(threshold)
        return self._findings(self._state.tally.mirror, None if level is None else 1 - level, rule)

    def _findings(self, tally: Tally, threshold: float | None, rule: str) -> list[Node]:
        require_choice("rule", rule, _RULES)
        found = _RULES[rule](tally, float(tally.means[0]) if threshold is None else threshold)
        return [Node(self._state, at) for at in sorted(found, key=lambda at: (tally.means[at], at))]

    def weakest(self, share: float = 0.2) -> list[Node]:
        """At most 25 disjoint nodes that hold about this share of the cases, worst first.

        They are ranked by smoothed scores, as the likeliest places for new failures. This claims
        no significance: every tree has a weakest fifth.
        """
        if not _is_share(share) or not share:
            raise InputError(f"share={share!r} is not usable. Pass a number in (0, 1], like 0.2.")
        tally, shading = self._state.tally, self._state.shading
        means = ranking.smoothed(shading.structure, tally.scores, shading.expected)
        found = ranking.weakest(shading.structure, means, tally.counts, share)
        return [Node(self._state, at) for at in found]

    def locate(self, frame: Any) -> list[list[str]]:
        """For each row, the ids of its nodes from the root down.

        Parameters
        ----------
        frame
            Cases from any source: a frame with a `question` or `capability` column, or the columns
            of the tree's hierarchy; a list of questions; or anything else that `load` takes.
        """
        structure = self._state.shading.structure
        homes = self._state.sources.place(frame).tolist()
        paths = {at: [structure.branches[up].id for up in structure.path(at)] for at in set(homes)}
        return [list(paths[at]) for at in homes]

    def rename(self, node: str | Node, name: str, *, again: bool = False) -> Edit:
        """Name a node for good, for every model of the study.

        A call that is already in the log changes nothing, unless `again` is set.
        """
        name = require_text("name", name, renames.MAX_LENGTH)
        log = self._state.sources.name_log
        given, name = node.id if isinstance(node, Node) else node, " ".join(name.split())
        if not again and (earlier := log.find(renames.KIND, {"node": given, "name": name})):
            return earlier
        effect = renames.effect_of(
            self._state.structure, self[node]._at, self._state.unscored_tree.tree_options.key
        )
        edit = log.record(renames.KIND, {"node": given, "name": name}, effect, again=again)
        self._changed()
        return edit

    def undo(self, edit: Edit | int, *, again: bool = False) -> Edit:
        """Take back a rename, given what `rename` returned or its number."""
        undone = edits.undo(self._state.sources.name_log, edit, again=again)
        self._changed()
        return undone

    @property
    def selection(self) -> pd.DataFrame:
        """The cases of the node that was last chosen in the explorer; empty until one is."""
        return (
            self.root.to_frame()[:0]
            if self._selected is None
            else self._state.frame(self._selected)
        )

    def to_frame(self, *, all_models: bool = False) -> pd.DataFrame:
        """A row per node, or per node and model of the study.

        `finding` is `weakness`, `strength`, `too little data` or missing. `shaped` marks the harder
        and easier parts of a leaf, which this model's scores drew, and which are never tested.
        """
        structure = self._state.structure
        branches = structure.branches
        nodes = pd.DataFrame(
            {
                "id": [branch.id for branch in branches],
                "parent": [branches[b.parent].id if at else None for at, b in enumerate(branches)],
                "depth": structure.depths,
                **{
                    name: [getattr(branch, name) for branch in branches]
                    for name in ("name", "description", "named_by", "shaped")
                },
                "size": structure.sizes,
            }
        )
        tallies = list(self._state.tallies.items())[: None if all_models else 1]
        parts = [nodes.assign(model=model, **_figures(tally)) for model, tally in tallies]
        return pd.concat(parts, ignore_index=True)

    def __repr__(self) -> str:
        structure, found = self._state.structure, self.weaknesses()
        lines = [
            f"CapabilityTree({len(self):,} nodes, {structure.depths.max()} deep, "
            f"{structure.sizes[0]:,} cases; accuracy {Rate.of(self._state.tally.scores)})",
            f"Weaknesses beyond chance: {len(found) or 'none'}",
            *(f"  {node!r}" for node in found[:5]),
            *(f"{edit!r} no longer fits any node." for edit in self._state.lapsed),
        ]
        return "\n".join([*lines, self.stopped] if self.stopped else lines)


def _figures(tally: Tally) -> dict[str, Any]:
    finding = np.where(tally.counts < MIN_SCORED, "too little data", np.array(None))
    finding[tally.weaknesses(tally.means[0])] = "weakness"
    finding[tally.mirror.weaknesses(tally.mirror.means[0])] = "strength"
    low, high = tally.intervals
    figures = {
        "scored": tally.counts.astype(int),
        "accuracy": tally.means,
        "low": low,
        "high": high,
    }
    return figures | {"finding": pd.array(finding, TEXT)}


def _is_share(value: Any) -> bool:
    is_number = isinstance(value, int | float | np.number) and not isinstance(value, bool)
    return is_number and bool(0 <= value <= 1)


def _checked(threshold: float | None) -> float | None:
    if threshold is not None and not _is_share(threshold):
        raise InputError(f"threshold={threshold!r} is not usable. Pass an accuracy from 0 to 1.")
    return threshold
