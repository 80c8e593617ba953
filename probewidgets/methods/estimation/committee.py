"""Hunting failures with a history: a weighted vote of the earlier models."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import logit, softmax

from probewidgets.methods.estimation.logistic import UNLIKE_ABOVE, Logistic
from probewidgets.methods.estimation.regressions import RegressionCheck
from probewidgets.methods.estimation.surrogate import Answers, Belief, Floats, PickRequest, Rows

_AGREEMENT = 0.4
_PASSES_BEFORE_EXPLORING = 20


@dataclass(frozen=True, slots=True)
class Committee:
    """The logistic surrogate, with a better ranking of the hardest cases.

    The regression ranks those mostly by noise, so the earlier models vote instead: the more of them
    failed a case, the harder it is. A model's vote weighs more if it is strong, or if it has failed
    the same cases as the tested model.
    """

    logistic: Logistic
    votes: Floats
    """The earlier models' scores, with their gaps filled."""
    regressions: RegressionCheck

    def belief(self, answers: Answers) -> Belief:
        belief = self.logistic.belief(answers)
        doubt = belief.doubt or self.regressions.warning(answers, belief.accuracy)
        return replace(belief, doubt=doubt)

    def informative(self, answers: Answers, request: PickRequest) -> Rows:
        return self.logistic.informative(answers, request)

    def failing(self, answers: Answers, request: PickRequest) -> Rows:
        """The likeliest failures, by the vote, until the model proves unlike its history."""
        chances = 1 - np.einsum("im,m->i", self.votes, self._weights(answers))
        posterior = self.logistic.posterior(answers)[0]
        # Mix in the regression only once the model is clearly unlike its history. The hardest
        # cases' votes are so close that a little noise would reorder them.
        if (unlike := self.logistic.unlike_share(posterior)) > UNLIKE_ABOVE:
            chances = (1 - unlike) * chances + unlike * self.logistic.failure_chances(posterior)
        recent = answers.scores[-_PASSES_BEFORE_EXPLORING:]
        if len(recent) == _PASSES_BEFORE_EXPLORING and recent.min() > 0.5:
            # The model passes even the hard cases, so about half of the picks are made at random.
            chances[request.rng.choice(request.free, request.rng.binomial(request.count, 0.5))] = (
                np.inf
            )
        # Cases with the same votes differ only by rounding errors, and keep the pool's order.
        return request.free[
            np.argsort(-chances[request.free].round(9), kind="stable")[: request.count]
        ]

    def _weights(self, answers: Answers) -> Floats:
        abilities = logit(self.votes.mean(axis=0, dtype=float).clip(0.01, 0.99))
        merit = abilities / max(abilities.std(), 0.3)
        if count := len(answers.rows):
            agreement = (answers.scores - answers.scores.mean()) @ self.votes[answers.rows]
            # Damped, so that in a long run no one model takes the whole vote.
            merit += _AGREEMENT * agreement / np.sqrt(1 + count / 50)
        return np.asarray(softmax(merit))
