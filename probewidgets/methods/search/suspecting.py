"""The conditions that may explain a task's failures, and probes that put them to the test.

Probes go where two rival hypotheses disagree (Seung, Opper and Sompolinsky, 1992, "Query by
Committee"), or inside one that is drawn by its odds, as in Thompson sampling.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from probewidgets.core.conditions import Condition, Mask, described
from probewidgets.core.conditions.inputs import Inputs, is_about_text
from probewidgets.core.conditions.learning import Hypothesis, Learner
from probewidgets.core.ports import Task
from probewidgets.core.records import Case
from probewidgets.methods.search.axes import Axes, Point

MAX_BUGS = 3
"""How many separate conditions are looked for in one task."""
GUIDED_SHARE_IF_LIKELY, GUIDED_SHARE_IF_UNLIKELY = 0.85, 0.5
"""The share of changes that hypotheses guide, by whether the best one is more likely than not."""
DISAGREEMENT_SHARE = 0.3
"""The share of guided changes that go where two hypotheses disagree."""
POOL_SIZE = 256
MAX_QUESTIONS_BUILT = 24
"""A condition on the text is checked on this many candidates, since each must be written out."""


@dataclass(frozen=True, slots=True)
class Suspicion:
    """Rival hypotheses about one bug, the best first, and the failures that the best explains."""

    rivals: list[Hypothesis]
    failures: frozenset[str]


def suspicions(tests: Sequence[tuple[Case, bool]]) -> list[Suspicion]:
    """By sequential covering: explain some failures, set them aside, and explain the others."""
    failed = np.array([outcome for _, outcome in tests], bool)
    if failed.all() or not failed.any():
        return []
    inputs = Inputs.of([case for case, _ in tests])
    learner, left = Learner(inputs), np.ones(len(tests), bool)
    found: list[Suspicion] = []
    while len(found) < MAX_BUGS and (rivals := learner.rivals(failed, left)):
        likely = rivals[0].score > 0
        inside = inputs.mask(*rivals[0].conditions) if likely else left
        ids = frozenset(tests[at][0].id for at in np.flatnonzero(inside & left & failed).tolist())
        found.append(Suspicion(rivals, ids))
        left = left & ~inside
    return found


def suspicion_of(case: Case, suspected: Sequence[Suspicion]) -> Suspicion | None:
    """The suspicion that explains a failure, even one that arrived after they were fitted."""
    if known := next((each for each in suspected if case.id in each.failures), None):
        return known
    inputs = Inputs.of([case])
    return next((each for each in suspected if inputs.mask(*each.rivals[0].conditions)[0]), None)


@dataclass(frozen=True, slots=True)
class Experimenter:
    """Changes a failure so as to test a suspicion, between the points `low` and `high`."""

    task: Task
    space: Axes
    wordings: int
    low: Point
    high: Point

    def probes(
        self, point: Point, wording: int, suspicion: Suspicion, rng: np.random.Generator
    ) -> Iterator[tuple[Point, int, str]]:
        """Points with their wordings, and what each would test. May give none."""
        rivals = suspicion.rivals
        if rng.random() > (
            GUIDED_SHARE_IF_LIKELY if rivals[0].score > 0 else GUIDED_SHARE_IF_UNLIKELY
        ):
            return
        # The log odds are halved, so that a rival is not given up on a few answers.
        odds = np.exp(np.array([each.score - rivals[0].score for each in rivals]) / 2)
        first = rivals[rng.choice(len(rivals), p=odds / odds.sum())].conditions
        second = None
        if rng.random() < DISAGREEMENT_SHARE:
            others = [each.conditions for each in rivals[:5] if each.conditions != first]
            is_edge = not others or rng.random() < 0.5
            second = _widened(first, rng) if is_edge else others[rng.integers(len(others))]
        pool = self._pool(point, rng)
        inputs = Inputs(
            {
                axis.name: [axis.values[index] for index in column]
                for axis, column in zip(self.space.axes, pool.T.tolist(), strict=True)
            }
        )
        rules = [first] if second is None else [first, second]
        masks = [inputs.mask(*(c for c in rule if not is_about_text(c))) for rule in rules]
        wordings = np.full(len(pool), wording)
        if any(is_about_text(condition) for rule in rules for condition in rule):
            pool = pool[np.logical_or.reduce(masks)][:MAX_QUESTIONS_BUILT]
            wordings = rng.integers(self.wordings, size=len(pool))
            masks = self._with_text(pool, wordings, rules)
        wanted, purpose = masks[0], f"testing {described(first)}"
        if second is not None and (disputed := masks[0] ^ masks[1]).any():
            wanted, purpose = disputed, f"{purpose}, against {described(second)}"
        for at in np.flatnonzero(wanted)[:MAX_QUESTIONS_BUILT]:
            yield tuple(pool[at].tolist()), int(wordings[at]), purpose

    def _pool(self, point: Point, rng: np.random.Generator) -> np.ndarray:
        """Changes of a point at every scale, so that some meet even a narrow condition."""
        here, shape = np.array(point), (POOL_SIZE, len(point))
        low, high = np.minimum(self.low, here), np.maximum(self.high, here)
        reach = np.log(np.maximum((high - low) / 2, 2))
        scales = np.where(
            rng.random((POOL_SIZE, 1)) < 0.5, rng.random(shape), rng.random((POOL_SIZE, 1))
        )
        # Equal scales give equal or opposite steps, which keep a difference or a sum as it is.
        steps = np.exp(scales * reach).astype(np.int64) * rng.choice([-1, 1], shape)
        near = here + np.clip(steps, low - here, high - here)
        anywhere = rng.integers(low, high, shape, endpoint=True)
        is_free = [axis.is_seed or not axis.is_ordered for axis in self.space.axes]
        moved = np.where((rng.random((POOL_SIZE, 1)) < 0.7) | is_free, anywhere, near)
        pool = np.where(rng.random(shape) < 0.1, here, moved)
        return np.asarray(pool[(pool != here).any(axis=1)])

    def _with_text(
        self, pool: np.ndarray, wordings: np.ndarray, rules: Sequence[Sequence[Condition]]
    ) -> list[Mask]:
        posed = [
            self.task.case(self.space.parameters(point), wording=wording)
            for point, wording in zip(pool.tolist(), wordings.tolist(), strict=True)
        ]
        exists = np.array([case is not None for case in posed], bool)
        inputs = Inputs.of([case for case in posed if case])
        masks = [exists.copy() for _ in rules]
        for mask, rule in zip(masks, rules, strict=True):
            mask[exists] = inputs.mask(*rule)
        return masks


def _widened(conditions: Sequence[Condition], rng: np.random.Generator) -> tuple[Condition, ...]:
    """A range ends at the last failure seen, so a wider one is always a rival."""
    place = int(rng.integers(len(conditions)))
    one = conditions[place]
    ends = [end for end in (one.low, one.high) if end is not None]
    if not ends:
        return tuple(conditions)
    margin = (ends[1] - ends[0] if len(ends) == 2 else abs(ends[0]) / 2) * rng.uniform(0.05, 0.5)
    margin = max(1, round(margin)) if all(isinstance(end, int) for end in ends) else margin
    low = None if one.low is None else one.low - margin
    high = None if one.high is None else one.high + margin
    return (*conditions[:place], replace(one, low=low, high=high), *conditions[place + 1 :])
