"""Probes from a task: macro goes far from what was asked, and micro changes a failure."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from probewidgets.core.ports import Task
from probewidgets.core.records import Attempt, Case, Json, Origin
from probewidgets.methods.search.axes import Axes, Axis, Point
from probewidgets.methods.search.seeds import Seeds
from probewidgets.methods.search.selection import Choice
from probewidgets.methods.search.suspecting import Experimenter, Suspicion, suspicion_of, suspicions
from probewidgets.methods.search.tree import Node, Tree

CANDIDATES = 24
"""Of this many random points, macro takes the one that is farthest from those already asked."""
MAX_TESTS_COMPARED = 512
"""Distances are taken to this many of a branch's latest tests."""
TRIES = 40
MAX_ENUMERATED = 20_000
"""A task with no more questions than this is searched to its last one."""
STEP = 0.04
"""The usual size of a small change, as a share of a parameter's range."""
REWORDING_SHARE = 0.15
BISECTING_SHARE = 0.25
"""The least share of changes that head for a pass. It rises where most probes fail."""
REFIT_GROWTH = 1.6
"""Hypotheses are fitted anew whenever a branch's tests since its first failure have grown by this
factor. So fitting takes ever less time per probe."""

Candidate = tuple[Point, int, str]
"""A point, a wording, and how it was reached."""


class TaskSpace:
    """The `SearchSpace` of one task. With `within`, macro keeps to the region of those cases."""

    changes_passes = False

    def __init__(
        self,
        id: str,
        name: str,
        task: Task,
        *,
        answered: Sequence[Attempt],
        within: Sequence[Case],
        reword: bool,
        pass_mark: float,
    ) -> None:
        self.id, self.name, self.task = id, name, task
        self.space = Axes(task.space)
        self.wordings = task.wordings if reword else 1
        scored = [attempt for attempt in answered if attempt.verdict.score is not None]
        self._earlier = [(attempt.case, attempt.failed(pass_mark)) for attempt in scored]
        starts = {case.id for case in within or [attempt.case for attempt in scored]}
        self._seeds = Seeds(a for a in scored if a.failed(pass_mark) and a.case.id in starts)
        self._positions: dict[str, list[float] | None] = {}
        self._low, self._high = self._region(within)
        corners = self.space.at(self._low), self.space.at(self._high)
        self._experimenter = Experimenter(task, self.space, self.wordings, *corners)
        self._fitted: tuple[list[tuple[str, bool]], list[Suspicion]] = ([], [])

    def has_seeds(self, tree: Tree) -> bool:
        return self._seeds.any_left(tree)

    def expand(
        self, tree: Tree, choices: Sequence[Choice], seen: set[str], rng: np.random.Generator
    ) -> Iterator[Json]:
        tests = self._tests(tree)
        explored = self._rows(case for case, _ in tests)
        passes = self._rows(case for case, failed in tests if failed is False)
        failing = sum(bool(failed) for _, failed in tests) / max(1, len(tests))
        seeds = self._seeds.left(tree)
        suspected = self._suspicions(tree) if any(c.regime == "micro" for c in choices) else []
        for choice in choices:
            if choice.regime == "micro" and choice.node.case is None:
                if (seed := next(seeds, None)) is None:
                    continue
                move, choice = Seeds.add_to_tree(seed, choice, tree)
                yield move
            if choice.node.case is None:
                candidates = self._macro_candidates(explored, rng)
            else:
                candidates = self._micro_candidates(choice.node, suspected, passes, failing, rng)
            found = self._first_new(candidates, choice.regime, seen)
            if found is None:
                yield choice.move(spent=True)
                continue
            case, change = found
            seen.add(case.fingerprint)
            explored = np.vstack([explored, self._rows([case])])
            parent = choice.node.id if choice.node.case else None
            yield choice.move(case=replace(case, parent=parent).to_json(), change=change)

    def _first_new(
        self, candidates: Iterable[Candidate], origin: Origin, seen: set[str]
    ) -> tuple[Case, str] | None:
        for point, wording, change in candidates:
            case = self.task.case(self.space.parameters(point), wording=wording, origin=origin)
            if case is not None and case.fingerprint not in seen:
                return case, change
        return None

    def _macro_candidates(
        self, explored: NDArray[np.float64], rng: np.random.Generator
    ) -> Iterator[Candidate]:
        for _ in range(TRIES):
            drawn = rng.uniform(self._low, self._high, (CANDIDATES, len(self._low)))
            points = [self.space.at(row) for row in drawn.tolist()]
            rows = np.array([self.space.positions(point) for point in points])
            # In a small grid every point soon has a neighbour at distance 0. A sum over all
            # neighbours still tells which has been asked least.
            crowding = (self.space.distances(rows, explored, wrap=True) + 1e-4) ** -3
            for index in np.argsort(crowding.sum(axis=1), kind="stable"):
                yield points[index], int(rng.integers(self.wordings)), "new ground"
        if self.space.size * self.wordings <= MAX_ENUMERATED:
            spans = zip(self.space.at(self._low), self.space.at(self._high), strict=True)
            for point in itertools.product(*(range(low, high + 1) for low, high in spans)):
                yield from ((point, wording, "new ground") for wording in range(self.wordings))

    def _micro_candidates(
        self,
        node: Node,
        suspected: Sequence[Suspicion],
        passes: NDArray[np.float64],
        failing: float,
        rng: np.random.Generator,
    ) -> Iterator[Candidate]:
        assert node.case is not None
        point = self.space.point(node.case.parameters)
        if point is None:
            return
        wording = self._wording_of(node.case, point)
        # Where nearly everything fails, a pass tells more than one more failure would.
        suspicion = suspicion_of(node.case, suspected)
        if suspicion and rng.random() > failing**4:
            for moved, worded, purpose in self._experimenter.probes(point, wording, suspicion, rng):
                yield moved, worded, f"{self._difference(point, moved)} ({purpose})"
        # Children that passed show that the failing region is small, so the next stays closer.
        step = STEP / 2 ** min(4, sum(child.failed is False for child in node.children))
        for attempt in range(TRIES):
            if self.wordings > 1 and rng.random() < REWORDING_SHARE:
                other = (wording + int(rng.integers(1, self.wordings))) % self.wordings
                yield point, other, "reworded"
            elif node.failed and rng.random() < max(BISECTING_SHARE, failing**2):
                moved = self._toward_pass(point, passes, rng)
                yield moved, wording, self._difference(point, moved)
            elif self.space.axes:
                moved = self._nudge(point, step * (1 + attempt / 8), rng)
                yield moved, wording, self._difference(point, moved)

    def _nudge(self, point: Point, step: float, rng: np.random.Generator) -> Point:
        which = int(rng.integers(len(point)))
        axis, index = self.space.axes[which], point[which]
        if axis.is_seed or not axis.is_ordered:
            moved = axis.at(rng.random())
        else:
            shift = rng.normal(0, step)
            moved = axis.at(axis.position(index) + shift)
            if moved == index:
                moved = min(axis.size - 1, max(0, index + (1 if shift > 0 else -1)))
        return (*point[:which], moved, *point[which + 1 :])

    def _toward_pass(
        self, point: Point, passes: NDArray[np.float64], rng: np.random.Generator
    ) -> Point:
        """Halfway to the nearest pass. With none, toward the first values, often the easiest."""
        here = self.space.positions(point)
        if len(passes):
            goal = passes[self.space.distances(np.array([here]), passes)[0].argmin()].tolist()
            share = 0.5
        else:
            goal, share = [0.0] * len(point), rng.uniform(0.5, 1)
        return tuple(
            index if axis.is_seed else _between(axis, u, v, share, rng)
            for axis, index, u, v in zip(self.space.axes, point, here, goal, strict=True)
        )

    def _difference(self, before: Point, after: Point) -> str:
        return ", ".join(
            "another instance"
            if axis.is_seed
            else f"{axis.name}: {axis.values[old]} → {axis.values[new]}"
            for axis, old, new in zip(self.space.axes, before, after, strict=True)
            if old != new
        )

    def _wording_of(self, case: Case, point: Point) -> int:
        for wording in range(1, self.task.wordings):
            worded = self.task.case(self.space.parameters(point), wording=wording)
            if worded is not None and worded.question == case.question:
                return wording
        return 0

    def _tests(self, tree: Tree) -> list[tuple[Case, bool | None]]:
        """The latest questions of this task, from before the search and in it, and which failed."""
        grown = tree.branch_tests[self.id][-MAX_TESTS_COMPARED:]
        tests = [(node.case, node.failed) for node in grown if node.case]
        earlier = (pair for pair in self._earlier if pair[0].id not in tree.nodes)
        return [*itertools.islice(earlier, MAX_TESTS_COMPARED - len(tests)), *tests]

    def _suspicions(self, tree: Tree) -> list[Suspicion]:
        """The hypotheses for this task's failures, fitted again only as the tests grow in number.

        Which tests they are fitted to depends on the tree alone, so a search that was interrupted
        goes on the same way.
        """
        earlier = (pair for pair in self._earlier if not _is_probe(tree.nodes.get(pair[0].id)))
        tests = list(itertools.islice(earlier, MAX_TESTS_COMPARED // 2))
        grown = tree.branch_tests[self.id]
        first = next((at for at, node in enumerate(grown) if node.failed), len(grown))
        if any(failed for _, failed in tests):
            first = 0
        since = max(1, len(grown) - first)  # The tests since the first failure.
        # Rounded down to the last size at which a fit was due.
        since = int(4 * REFIT_GROWTH ** int(math.log(since / 4, REFIT_GROWTH))) if since >= 4 else 1
        tests += [
            (node.case, node.failed)
            for node in grown[max(0, first + since - MAX_TESTS_COMPARED) : first + since]
            if node.case and node.number is not None and node.failed is not None
        ]
        if (key := [(case.id, failed) for case, failed in tests]) != self._fitted[0]:
            self._fitted = key, suspicions(tests)
        return self._fitted[1]

    def _rows(self, cases: Iterable[Case]) -> NDArray[np.float64]:
        rows = []
        for case in cases:
            if case.id not in self._positions:
                point = self.space.point(case.parameters)
                self._positions[case.id] = None if point is None else self.space.positions(point)
            if (row := self._positions[case.id]) is not None:
                rows.append(row)
        return np.array(rows, dtype=float).reshape(len(rows), len(self.space.axes))

    def _region(self, cases: Sequence[Case]) -> tuple[list[float], list[float]]:
        """The box around some cases, with a margin in which its edge can be found."""
        rows, axes = self._rows(cases), self.space.axes
        low, high = [0.0] * len(axes), [1.0] * len(axes)
        for which, axis in enumerate(axes):
            if len(rows) and axis.is_ordered and not axis.is_seed:
                margin = max(2 * STEP, 1 / axis.size)
                low[which] = max(0.0, rows[:, which].min() - margin)
                high[which] = min(1.0, rows[:, which].max() + margin)
        return low, high


def _is_probe(node: Node | None) -> bool:
    return node is not None and node.number is not None


def _between(axis: Axis, start: float, goal: float, share: float, rng: np.random.Generator) -> int:
    if not axis.is_ordered:
        return axis.at(goal if rng.random() < share else start)
    # The jitter decides between two neighbouring values, whose midpoint is a tie.
    return axis.at(start + (goal - start) * (share + rng.uniform(-0.05, 0.05)))
