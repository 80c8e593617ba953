"""One wave of a search: select nodes, and expand each into a probe.

A move is the stored JSON for one expansion: the node, and its new probe or why none was made.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from probewidgets.core.ports import Propose
from probewidgets.core.records import Json, digest
from probewidgets.methods.search.case_space import UnwrittenProbe
from probewidgets.methods.search.selection import Choice, SearchSpace, Selector, Strategy
from probewidgets.methods.search.tree import Tree


@dataclass(frozen=True, slots=True)
class Planner:
    """Chooses probes. What it chooses depends only on its fields and on the tree."""

    search_spaces: dict[str, SearchSpace]
    strategy: Strategy
    propose: Callable[[], Propose]
    seen: set[str]
    """The questions that the study already has."""
    seed: str

    def select(self, tree: Tree, count: int) -> list[Choice]:
        """Up to `count` nodes to expand. None at all when nothing in the tree can be."""
        return Selector(tree, self.search_spaces, self.strategy).select_many(count)

    def expand(self, tree: Tree, choices: Sequence[Choice]) -> list[Json]:
        """The moves that add a probe below each chosen node, or say why none could be made."""
        by_branch: dict[str, list[Choice]] = {}
        for choice in choices:
            by_branch.setdefault(choice.node.branch.id, []).append(choice)
        rng = np.random.default_rng(int(digest(self.seed, tree.rounds), 16))
        moves = [
            move
            for branch, its_choices in by_branch.items()
            for move in self.search_spaces[branch].expand(tree, its_choices, self.seen, rng)
        ]
        return self._written(moves)

    def _written(self, moves: Sequence[Json]) -> list[Json]:
        """The moves, with each unwritten probe replaced by what the writer made of it."""
        requests = [move.request for move in moves if isinstance(move, UnwrittenProbe)]
        proposals = iter(self.propose()(requests, self.seen) if requests else ())
        return [
            move.move(next(proposals)) if isinstance(move, UnwrittenProbe) else move
            for move in moves
        ]
