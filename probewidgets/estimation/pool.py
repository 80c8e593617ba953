"""The cases to pick from, with a surrogate over them."""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np

from probewidgets.estimation.priors import Method, Prior, require_choice
from probewidgets.estimation.surrogate import Answers, Belief, Order, Rows, Surrogate

Goal: TypeAlias = Literal["accuracy", "failures"]
Scores: TypeAlias = Mapping[Any, float | None]
"""By id, in the order of asking. None stands for a call that gave no score."""


class Pool:
    """Translates between ids and a surrogate's rows. It keeps no answers."""

    def __init__(self, prior: Prior, method: Method, goal: Goal, seed: int) -> None:
        require_choice("method", method, Method)
        require_choice("goal", goal, Goal)
        self.prior, self.method, self.goal, self.seed = prior, method, goal, seed
        self.row_of = {id: row for row, id in enumerate(prior.ids)}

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
        rng = np.random.default_rng([abs(self.seed), len(taken)])
        choose = self._surrogate.informative if self.goal == "accuracy" else self._surrogate.failing
        rows = choose(self.answers(scores), Order(count, free, self._rows(pending), rng))
        return [self.prior.ids[row] for row in rows]

    def belief(self, answers: Answers) -> Belief:
        if not len(answers.rows):
            return Belief(float("nan"), 0.0, 1.0)
        if len(answers.rows) == len(self):
            exact = float(answers.scores.mean())
            return Belief(exact, exact, exact)
        return self._surrogate.belief(answers)

    def _rows(self, ids: Collection[Any]) -> Rows:
        return np.array([self.row_of[id] for id in ids], dtype=np.intp)
