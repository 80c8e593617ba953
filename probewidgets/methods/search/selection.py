"""Where the next probe goes: ProbeLLM's selection, with a choice of scores."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from probewidgets.core.records import Json
from probewidgets.methods.search.tree import REGIMES, Node, Regime, Tally, Tree

BETA = 1.0
"""The weight of exploration in the paper's score."""
WIDTH = 3
"""How many variants a failure gets before selection goes on to those variants."""
WIDTH_OF_A_PASS = 2
"""A pass that has survived one change is nearer to failing, so further changes go on from there."""
MAX_CHILDREN_COMPARED = 96
"""Only this many of a node's latest children are scored, so a huge tree is no slower."""


def upper_bound(tally: Tally, parent: Tally) -> float:
    """The paper's score: the failure rate, and a bonus for what has had few visits."""
    visits = max(1, tally.visits)
    return tally.failures / visits + BETA * math.sqrt(math.log(max(1, parent.visits)) / visits)


def fair_share(tally: Tally, parent: Tally) -> float:
    """The default score: the mean reward, divided by the number of visits.

    Always taking the highest gives each subtree visits in proportion to its mean reward. The
    paper's score gives nearly all of them to the first weakness found.
    """
    return (tally.reward + 1) / (tally.visits + 1) ** 2


@dataclass(frozen=True, slots=True)
class Strategy:
    score: Callable[[Tally, Tally], float]
    regimes: tuple[Regime, ...] = REGIMES


STRATEGIES = {
    "balanced": Strategy(fair_share),
    "paper": Strategy(upper_bound),
    "macro": Strategy(fair_share, ("macro",)),
    "micro": Strategy(fair_share, ("micro",)),
}


@dataclass(frozen=True, slots=True)
class Choice:
    """A node to expand.

    A micro step on a branch has no parent probe, so it varies a case that was answered before the
    search. `dig` is the id of the node that a person asked to dig into, if that led here.
    """

    node: Node
    regime: Regime
    dig: str | None = None

    def move(self, **fields: Json) -> Json:
        """The JSON that a step stores for this choice. `fields` say what came of it."""
        dig = {"dig": self.dig} if self.dig else {}
        return {"parent": self.node.id, "regime": self.regime, **dig, **fields}


class SearchSpace(Protocol):
    """What one branch can grow from: a task, or a set of cases."""

    name: str

    @property
    def changes_passes(self) -> bool:
        """Whether micro also starts from passes."""

    def has_seeds(self, tree: Tree) -> bool:
        """Whether it holds cases, answered before the search, that are not in the tree yet."""

    def expand(
        self, tree: Tree, choices: Sequence[Choice], seen: set[str], rng: np.random.Generator
    ) -> Iterator[Json]:
        """A move or an `UnwrittenProbe` for each choice. Adds new questions to `seen`."""


class Selector:
    """Chooses nodes to expand."""

    def __init__(
        self, tree: Tree, search_spaces: Mapping[str, SearchSpace], strategy: Strategy
    ) -> None:
        self.tree, self.search_spaces, self.strategy = tree, search_spaces, strategy

    def select(self, top: Node) -> tuple[Node, Regime] | None:
        """Choose a regime, then walk down by score to the first node with room for a child."""
        regimes = [regime for regime in REGIMES if self._can_grow(top, regime)]
        if not regimes:
            return None
        regimes = [regime for regime in regimes if regime in self.strategy.regimes] or regimes
        both = Tally(sum(tally.visits for tally in top.tallies.values()))
        regime = max(regimes, key=lambda regime: self.strategy.score(top.tallies[regime], both))
        node = top
        while not self._has_room(node, regime) and (
            children := self._growing_children(node, regime)
        ):
            above = node.tallies[regime]
            node = max(
                children,
                key=lambda child: self.strategy.score(_tally_with_own_test(child, regime), above),
            )
        return node, regime

    def select_many(self, count: int) -> list[Choice]:
        """Choices for one wave.

        Each counts for the next as a visit that found nothing, which spreads the wave over the
        tree. That is a virtual loss (Chaslot, Winands and van den Herik, 2008, "Parallel
        Monte-Carlo Tree Search").
        """
        choices: list[Choice] = []
        digs = +self.tree.digs
        while len(choices) < count:
            choice = self._dig(digs) or self._free_choice()
            if choice is None:
                break
            choices.append(choice)
            choice.node.visit(choice.regime)
            choice.node.width += 1
        for choice in choices:
            choice.node.visit(choice.regime, -1)
            choice.node.width -= 1
        return choices

    def _free_choice(self) -> Choice | None:
        found = self.select(self.tree.root)
        return Choice(*found) if found else None

    def _dig(self, digs: dict[str, int]) -> Choice | None:
        for id, left in reversed(digs.items()):
            top = self.tree.nodes[id]
            if not left or top.branch.id not in self.search_spaces:
                continue
            if any(node.dropped for node in top.lineage()):
                continue
            # A person may point at any probe, even one that search itself would not change.
            direct = top.case is not None and "micro" not in top.exhausted
            found = None if direct and top.width < WIDTH else self.select(top)
            if found or direct:
                digs[id] -= 1
                return Choice(*(found or (top, "micro")), dig=id)
        return None

    def _expandable(self, node: Node, regime: Regime) -> bool:
        if node is self.tree.root or regime in node.exhausted:
            return False
        if node.case is None:
            return regime == "macro" or self.search_spaces[node.id].has_seeds(self.tree)
        if regime == "macro" or node.failed is None:
            return False
        return node.failed or self.search_spaces[node.branch.id].changes_passes

    def _has_room(self, node: Node, regime: Regime) -> bool:
        if not self._expandable(node, regime):
            return False
        if node.case is not None:
            return node.width < (WIDTH if node.failed else WIDTH_OF_A_PASS)
        if regime == "macro":
            return True
        # A branch takes one more seed for every `WIDTH` micro visits.
        chosen_in_this_wave = node.width - len(node.children)
        return (node.seeds + chosen_in_this_wave) * WIDTH <= node.tallies["micro"].visits

    def _can_grow(self, node: Node, regime: Regime) -> bool:
        if node.dropped or (node.parent is self.tree.root and node.id not in self.search_spaces):
            return False
        if self._expandable(node, regime):
            return True
        if regime == "macro" and node is not self.tree.root:
            return False
        return any(self._can_grow(child, regime) for child in self._latest(node))

    def _latest(self, node: Node) -> Iterator[Node]:
        """The children that might grow, newest first."""
        any_child = node is self.tree.root or self.search_spaces[node.branch.id].changes_passes
        return reversed(node.children) if any_child else reversed(node.promising_children)

    def _growing_children(self, node: Node, regime: Regime) -> list[Node]:
        children = []
        for child in self._latest(node):
            if self._can_grow(child, regime):
                children.append(child)
                if len(children) == MAX_CHILDREN_COMPARED and node is not self.tree.root:
                    break
        return children[::-1]


def _tally_with_own_test(node: Node, regime: Regime) -> Tally:
    """A node's tally in a regime, with its own test added if the tally leaves that out.

    It does for a seed, and for a probe of the other regime.
    """
    tally = node.tallies[regime]
    if node.case is None or (node.regime == regime and node.number is not None):
        return tally
    failed = bool(node.failed)
    return Tally(tally.visits + 1, tally.failures + failed, tally.reward + failed)
