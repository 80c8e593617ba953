"""The cases to pick from, with a surrogate over them."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from probewidgets.errors import require_choice
from probewidgets.methods.estimation.priors import Method, Prior
from probewidgets.methods.estimation.surrogate import Answers, Belief, PickRequest, Rows, Surrogate

Goal: TypeAlias = Literal["accuracy", "failures"]
Scores: TypeAlias = Mapping[Any, float | None]
"""By id, in the order of asking. None stands for a call that gave no score."""


class Pool:
    """Translates between ids and a surrogate's rows. It keeps no answers."""

    def __init__(self, prior: Prior, method: Method, goal: Goal, seed: int) -> None:
        require_choice("method", method, get_args(Method))
        require_choice("goal", goal, get_args(Goal))
        self.prior, self.method, self.goal, self.seed = prior, method, goal, seed
        self.row_of = {id: row for row, id in enumerate(prior.ids)}
        # Cases that were added to the data together form a cohort. Picks made before then say
        # nothing about that cohort.
        self._cohorts = np.zeros(len(self), np.intp)
        for number, ids in enumerate(prior.added, 1):
            self._cohorts[self._rows([id for id in ids if id in self.row_of])] = number
        self._sizes = np.bincount(self._cohorts)

    def __len__(self) -> int:
        return len(self.row_of)

    @cached_property
    def _surrogate(self) -> Surrogate:
        return self.prior.surrogate(self.method)

    def answers(self, scores: Scores) -> Answers:
        scored = {id: score for id, score in scores.items() if score is not None}
        return Answers(self._rows(scored), np.array(list(scored.values()), dtype=float))

    def pick(self, count: int, scores: Scores, pending: Collection[Any] = ()) -> list[Any]:
        """Up to `count` new ids. They depend on the arguments and the seed alone."""
        taken = self._rows([*scores, *pending])
        free = np.delete(np.arange(len(self)), taken)
        if not (count := min(count, len(free))):
            return []
        rng = np.random.default_rng([self.seed, len(taken)])
        choose = self._surrogate.informative if self.goal == "accuracy" else self._surrogate.failing
        answers, awaited = self.answers(scores), self._rows(pending)
        requests = [
            PickRequest(quota, free[self._cohorts[free] == cohort], awaited, rng)
            for cohort, quota in enumerate(self._quotas(taken, count))
            if quota
        ]
        return [self.prior.ids[row] for request in requests for row in choose(answers, request)]

    def belief(self, answers: Answers) -> Belief:
        if not len(answers.rows):
            return Belief(float("nan"), 0.0, 1.0)
        if len(answers.rows) == len(self):
            exact = float(answers.scores.mean())
            return Belief(exact, exact, exact)
        belief = self._surrogate.belief(answers)
        behind = self._sizes / len(self) - self._counts(answers.rows) / len(answers.rows)
        if behind.max() * len(answers.rows) < 1:
            return belief
        # Some cohorts have too few picks. Widen the interval by the share of cases that is not
        # represented, which is the most that they could move the mean.
        missing = float(behind.clip(0).sum())
        return replace(
            belief,
            low=max(0.0, belief.low - missing),
            high=min(1.0, belief.high + missing),
            doubt="Cases joined the data after this run began, and have had too few of its picks, "
            "so the interval is wide. A larger budget asks them first.",
        )

    def _quotas(self, taken: Rows, count: int) -> list[int]:
        """How many of the next picks each cohort gets, to come nearest to its share of them all."""
        had = self._counts(taken)
        turns = [
            (np.arange(n, size) + 0.5) / size for n, size in zip(had, self._sizes, strict=True)
        ]
        cohorts = np.repeat(np.arange(len(had)), self._sizes - had)
        next_up = np.argsort(np.concatenate(turns), kind="stable")[:count]
        return list(np.bincount(cohorts[next_up]).tolist())

    def _counts(self, rows: Rows) -> Rows:
        return np.bincount(self._cohorts[rows], minlength=len(self._sizes))

    def _rows(self, ids: Collection[Any]) -> Rows:
        return np.array([self.row_of[id] for id in ids], dtype=np.intp)
