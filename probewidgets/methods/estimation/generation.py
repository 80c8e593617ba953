"""Plans new cases for `discover`.

Each is written to resemble a few hard cases, its anchors. A bandit rule may choose its topic.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from probewidgets.core.ports import WriteProbes
from probewidgets.core.records import Case, Json
from probewidgets.errors import CapReached
from probewidgets.methods.estimation import kernels
from probewidgets.methods.estimation.picks import StudyScores
from probewidgets.methods.estimation.quadrature import Quadrature
from probewidgets.methods.estimation.runs import Exhausted
from probewidgets.methods.estimation.surrogate import Answers, Floats, PickRequest, Surrogate
from probewidgets.methods.estimation.topic_coverage import TopicCoverage
from probewidgets.methods.estimation.topics import upper_confidence_arm

MOST_GENERATED = 10_000
_ANCHORS = 5
_ROUND = 4
_SHORTLIST = 30
"""Anchors are the best of this many random cases, so that they differ from round to round."""
_FAILURES_AT_HALF_REWARD = 6
"""A topic's failure rate counts half once it has given this many failures. Otherwise the first
topic that fails would take most of the budget."""
_MOST_CHANGES = 3
"""With no helper and no task, one case gets at most this many variants."""
_FREE_TRIES, _PAID_TRIES = 12, 2
"""Sets of anchors to try for one topic: with no helper, and with one."""


@dataclass
class Generation:
    """`plan` gives the steps of the next round."""

    topic_coverage: TopicCoverage
    write: WriteProbes
    asked: StudyScores
    earlier: Mapping[str, float]
    """The model's scores from outside this run."""
    ease: Mapping[str, float]
    """Earlier models' mean score on the cases that they tried."""
    used: frozenset[str]
    """The questions of probes from outside this run."""
    by_topic: bool
    by_helper: bool
    """Whether a helper writes the cases. It can carry a hard case over to another topic."""
    paper: bool
    pass_mark: float
    seed: int
    _empty_tries: int = 0
    _exhausted_topics: set[str | None] = field(default_factory=set)
    _features: dict[str, Floats] = field(default_factory=dict)

    def plan(self, steps: list[Json]) -> list[Json]:
        self.topic_coverage.visit(
            [Case.from_json(s["case"]) for s in self.topic_coverage.unvisited(steps)]
        )
        scores = {**self.earlier, **self.asked.scores()}
        known = {
            id: s for id, s in scores.items() if s is not None and id in self.topic_coverage.cases
        }
        avoid = {*self.used, *(step["case"]["question"] for step in steps)}
        planned: list[Json] = []
        while not planned:
            for turn, (topic, count) in enumerate(self._topic_counts(steps, known).items()):
                rng = np.random.default_rng([self.seed, len(steps), turn])
                try:
                    cases = self._write(topic, count, known, avoid, rng)
                except (CapReached, Exhausted):
                    if planned:
                        return planned  # It is paid for. The next round meets the same end.
                    raise
                avoid.update(case.question for case in cases)
                planned += [
                    {**facts, "case": case.to_json(), "arm": topic}
                    for case, facts in zip(cases, self.topic_coverage.visit(cases), strict=True)
                ]
        return planned

    def _topic_counts(
        self, steps: list[Json], known: Mapping[str, float]
    ) -> Mapping[str | None, int]:
        """How many cases to write on which topic. None stands for any."""
        size = 1 if self.paper else max(_ROUND, len(steps) // 25)
        arms = [
            topic
            for topic in sorted(set(self.topic_coverage.topics.values()))
            if topic not in self._exhausted_topics
        ]
        if None in self._exhausted_topics or not arms:
            raise self._exhausted()
        if not self.by_topic:
            return {None: size}
        pulls = [
            (step["arm"], known[step["id"]] < self.pass_mark if step["id"] in known else None)
            for step in steps
        ]
        for _ in range(size):
            pulls.append(
                (
                    upper_confidence_arm(
                        arms, pulls, math.inf if self.paper else _FAILURES_AT_HALF_REWARD
                    ),
                    None,
                )
            )
        return Counter[str | None](arm for arm, _ in pulls[len(steps) :])

    def _write(
        self,
        topic: str | None,
        count: int,
        known: Mapping[str, float],
        avoid: set[str],
        rng: np.random.Generator,
    ) -> list[Case]:
        for anchors in self._anchors(topic, known, rng):
            seed = int(rng.integers(2**31))
            if cases := self.write(anchors, count, seed=seed, topic=topic, avoid=avoid):
                self._empty_tries = 0
                return cases
            self._empty_tries += 1
            # Give up early, since each empty try has paid for a batch of rejected drafts.
            if self.by_helper and self._empty_tries > _PAID_TRIES:
                raise self._exhausted()
        self._exhausted_topics.add(topic)
        return []

    def _exhausted(self) -> Exhausted:
        if self.by_helper:
            return Exhausted(
                "Stopped because the helper wrote no further case that could be verified. Try a "
                "stronger helper, or strategy='pool'."
            )
        return Exhausted(
            "Stopped because no further case with a known answer can be made from these cases. "
            "Give the study a helper to write new ones, or try strategy='pool'."
        )

    def _anchors(
        self, topic: str | None, known: Mapping[str, float], rng: np.random.Generator
    ) -> Iterator[list[Case]]:
        """Sets of anchors to try in turn: known failures, then likely ones, then any case."""
        ids = list(self.topic_coverage.cases)
        scores = np.array([known.get(id, np.nan) for id in ids])
        answers = Answers(np.flatnonzero(scores >= 0), scores[scores >= 0])
        inside = np.array([topic in (None, self.topic_coverage.topics[id]) for id in ids])
        fresh = self._fresh()
        failed, untried = fresh & (scores < self.pass_mark), fresh & np.isnan(scores)
        groups = [
            failed & inside,
            failed & self.by_helper,
            untried & inside,
            *[inside] * _FREE_TRIES,
        ]
        if self.paper:
            groups[:3] = [(failed | untried) & (inside | self.by_helper)]
        surrogate = self._surrogate(ids)
        tries = [np.flatnonzero(group) for group in groups if group.any()]
        for turn, rows in enumerate(tries[: _PAID_TRIES if self.by_helper else _FREE_TRIES]):
            if turn or not self.paper:
                rows = rng.permutation(rows)[: _SHORTLIST if turn < 2 else _ANCHORS]
            best = surrogate.failing(
                answers, PickRequest(min(_ANCHORS, len(rows)), rows, rows[:0], rng)
            )
            yield [self.topic_coverage.cases[ids[row]] for row in best]

    def _fresh(self) -> NDArray[np.bool_]:
        """Which cases are still worth using as anchors.

        With no helper and no task, a new case is only a variant of an old one. Varying a variant,
        or one case many times over, would report one failure as many.
        """
        cases = self.topic_coverage.cases.values()
        changes = Counter(case.parent for case in cases)
        return np.array(
            [
                bool(self.by_helper or case.task)
                or (case.parent is None and changes[case.id] < _MOST_CHANGES)
                for case in cases
            ]
        )

    def _surrogate(self, ids: list[str]) -> Surrogate:
        """A surrogate over the embeddings of the data's cases and the generated ones together."""
        if new := [id for id in ids if id not in self._features]:
            components, text = self._space
            points = components(np.array([self.topic_coverage.vectors[id] for id in new]))
            features = text.kernel(points) if self.paper else text(points, self._hints(new))
            self._features.update(zip(new, features, strict=True))
        features = np.array([self._features[id] for id in ids])
        if self.paper:
            return Quadrature(np.full(len(ids), 0.5), features)
        return kernels.logistic_from_features(features, slope=1.0 if self.ease else 0.0)

    @cached_property
    def _space(self) -> tuple[kernels.Components, kernels.TextFeatures]:
        vectors = np.array(
            [self.topic_coverage.vectors[id] for id in self.topic_coverage.given_ids]
        )
        components = kernels.Components.of(vectors)
        return components, kernels.TextFeatures.of(
            components(vectors), self._hints(self.topic_coverage.given_ids)
        )

    def _hints(self, ids: list[str]) -> Floats:
        """A generated case is taken to be as easy as the case of the data that it comes from."""
        usual = float(np.mean(list(self.ease.values()) or 0))
        parents = (self.topic_coverage.cases[id].parent or id for id in ids)
        return np.array([self.ease.get(id, usual) for id in parents])
