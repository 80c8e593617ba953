"""The search tree. It changes only by applying stored steps, so a replay rebuilds it exactly."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from probewidgets.core.records import Case, Json
from probewidgets.errors import StoreError

VERSION = 1
OWN = "own"
"""The branch of a person's own questions."""
PROBES_PER_DIG = 12
"""How many probes go to a node that a person points at."""
MAX_REJECTIONS_PER_NODE = 4
"""How many proposals in a row may be rejected before a probe is no longer changed."""

Regime: TypeAlias = Literal["macro", "micro"]
REGIMES: tuple[Regime, Regime] = ("macro", "micro")


@dataclass(slots=True)
class Tally:
    """The totals of a subtree. A visit counts as soon as it is chosen, before it has an answer."""

    visits: int = 0
    failures: int = 0
    reward: float = 0.0


@dataclass(eq=False, repr=False, slots=True)
class Node:
    """One test, or (with no case) a branch of the root: a task or a set of cases."""

    id: str
    parent: "Node | None" = None
    case: Case | None = None
    label: str = ""
    """A branch's name, or how a probe was made."""
    regime: Regime = "macro"
    number: int | None = None
    """Its place in the budget. None for a branch, and for a seed that was answered before."""
    status: str | None = None
    """None until its answer is stored as a step."""
    failed: bool | None = None
    reward: float = 0.0
    children: list["Node"] = field(default_factory=list)
    promising_children: dict["Node", None] = field(default_factory=dict)
    """The children that failed or have children, so that selection need not scan the passes."""
    seeds: int = 0
    """How many of its children were answered before the search."""
    width: int = 0
    """Children that it has, or that are being written for it."""
    tallies: dict[Regime, Tally] = field(default_factory=lambda: {r: Tally() for r in REGIMES})
    """Of the tests at and below it."""
    outcomes: Counter[bool | None] = field(default_factory=Counter)
    """For a branch, how many of its tests failed (True) and passed (False)."""
    rejections_in_a_row: int = 0
    exhausted: set[Regime] = field(default_factory=set)
    """The regimes that can make nothing new from it."""
    dropped: bool = False
    branch: "Node" = field(init=False)

    def __post_init__(self) -> None:
        self.branch = self.parent.branch if self.parent and self.case else self

    def lineage(self) -> Iterator["Node"]:
        """Itself and its ancestors, up to the root."""
        node: Node | None = self
        while node is not None:
            yield node
            node = node.parent

    def visit(self, regime: Regime, times: int = 1) -> None:
        for node in self.lineage():
            node.tallies[regime].visits += times


def reward_of(node: Node) -> float:
    """How much an answer tells, from 0 to 1. See the table in docs/methods/search.md.

    A micro probe whose outcome differs from its parent's tells most. Others tell less as failures
    pile up in their branch.
    """
    if node.failed is None or node.parent is None:
        return 0.0
    failures, passes = node.branch.outcomes[True], node.branch.outcomes[False]
    if node.regime == "macro":
        return float((1 + failures) ** -0.5)
    if node.failed != node.parent.failed:
        return 1.0
    return min(1.0, 0.1 + passes / (1 + failures + passes)) if node.failed else 0.1


class Tree:
    """Everything that the steps of one search say."""

    def __init__(self, pass_mark: float, steps: Iterable[Json] = ()) -> None:
        self.pass_mark = pass_mark
        self.root = Node("root")
        self.nodes: dict[str, Node] = {}
        self.order: list[Node] = []
        """Branches and tests, as they were added. Views read it while it grows."""
        self.probes: list[Node] = []
        """The tests that count against the budget."""
        self.branch_tests: defaultdict[str, list[Node]] = defaultdict(list)
        self.waves: list[list[Node]] = []
        """Probes that were chosen together, for as long as any of them awaits its answer."""
        self.rejected: list[Json] = []
        self.digs: Counter[str] = Counter()
        self.budgets: dict[int, Json] = {}
        """For a budget that was asked for, the last steering that changed it. Oldest first."""
        self.pause: Json = None
        """The last pause, unless the search has been resumed or stopped since."""
        self.steering: list[Json] = []
        self.spending: Counter[str] = Counter()
        self.writer = ""
        """A digest of the helper and the budget. When it changes, exhausted nodes are reopened."""
        self.rejected_in_a_row = 0
        """Rejected proposals since the last usable one."""
        self.steps = self.rounds = 0
        for step in steps:
            self.apply(step)

    def apply(self, step: Json) -> None:
        """Change the tree as one stored step says."""
        if step["version"] > VERSION:
            raise StoreError(
                f"This search has steps of version {step['version']}, and this release reads up "
                f"to {VERSION}. Upgrade probewidgets."
            )
        for id, name in step.get("branches", {}).items():
            if id not in self.nodes:
                self._add(
                    Node(id, self.root, label=name, exhausted={"macro"} if id == OWN else set())
                )
        if "moves" in step:
            self._expand(step["moves"])
        elif "writer" in step:
            self._change_writer(step["writer"])
        for id, status, score in step.get("answers", ()):
            self._back_up(self.nodes[id], status, score)
        if "steering" in step:
            self._steer(step["steering"])
        self.spending.update(step.get("spending", {}))
        self.waves = [wave for wave in self.waves if any(node.status is None for node in wave)]
        self.steps += 1

    def _add(self, node: Node) -> None:
        assert node.parent is not None
        node.parent.children.append(node)
        node.parent.width += 1
        self.nodes[node.id] = node
        self.order.append(node)

    def _change_writer(self, writer: str) -> None:
        self.writer, self.rejected_in_a_row = writer, 0
        for node in self.order:
            node.rejections_in_a_row = 0
            if node.id != OWN:
                node.exhausted.clear()

    def _expand(self, moves: list[Json]) -> None:
        self.rounds += 1
        self.waves.append([])
        for move in moves:
            parent, regime = self.nodes[move["parent"]], move["regime"]
            if "dig" in move:
                self.digs[move["dig"]] -= 1
            if "rejected" in move:
                self.rejected.append(move | {"after": len(self.probes)})
                self.rejected_in_a_row += 1
                parent.visit(regime)
                parent.rejections_in_a_row += 1
            if move.get("spent") or (
                parent.case and parent.rejections_in_a_row >= MAX_REJECTIONS_PER_NODE
            ):
                parent.exhausted.add("micro" if parent.case else regime)
            if "case" in move and move["case"]["id"] not in self.nodes:
                self._add_test(parent, move)

    def _add_test(self, parent: Node, move: Json) -> None:
        case = Case.from_json(move["case"])
        node = Node(case.id, parent, case, move["change"], move["regime"])
        self._add(node)
        self.branch_tests[node.branch.id].append(node)
        if parent.parent is not None:
            parent.parent.promising_children[parent] = None
        if "answer" in move:
            parent.seeds += 1
            self._back_up(node, *move["answer"])
            return
        node.number = len(self.probes)
        node.visit(node.regime)
        self.probes.append(node)
        self.waves[-1].append(node)
        parent.rejections_in_a_row = 0
        if case.origin != "data":
            self.rejected_in_a_row = 0

    def _back_up(self, node: Node, status: str, score: float | None) -> None:
        """Add an outcome to every ancestor, in place of any that the node had before."""
        failures, reward = bool(node.failed), node.reward
        outcomes = node.branch.outcomes
        if node.status is not None:
            outcomes[node.failed] -= 1
        node.status, node.failed = status, None if score is None else score < self.pass_mark
        node.reward = reward_of(node)
        outcomes[node.failed] += 1
        if node.failed and node.parent is not None:
            node.parent.promising_children[node] = None
        if node.number is not None:
            for ancestor in node.lineage():
                ancestor.tallies[node.regime].failures += bool(node.failed) - failures
                ancestor.tallies[node.regime].reward += node.reward - reward

    def _steer(self, steering: Json) -> None:
        self.steering.append(steering | {"after": len(self.probes)})
        if "budget" in steering:
            # A new dict, because other threads read it.
            others = {asked: s for asked, s in self.budgets.items() if asked != steering["asked"]}
            self.budgets = others | {steering["asked"]: steering}
        if steering["action"] in ("pause", "resume", "stop"):
            self.pause = self.steering[-1] if steering["action"] == "pause" else None
        if steering["action"] == "drop":
            self.nodes[steering["node"]].dropped = True
        if steering["action"] == "dig":
            self.digs[steering["node"]] = PROBES_PER_DIG
            for node in self.nodes[steering["node"]].lineage():
                node.dropped = False
