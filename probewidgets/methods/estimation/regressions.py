"""Noticing that a model fails cases which its history says are easy.

The surrogate cannot be relied on for this. A model that has lost one skill still follows its
history on the other cases, so the surrogate goes on trusting that history.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtrc

from probewidgets.core.records import PASS_MARK
from probewidgets.methods.estimation.surrogate import Answers, Floats

_EASY_FROM = 0.9
"""A case is easy if the earlier models' mean score on it is at least this."""
_SIGNIFICANCE = 0.01


@dataclass(frozen=True, slots=True)
class RegressionCheck:
    """Compares the model's failures on easy cases with those of equally good earlier models."""

    easy: NDArray[np.bool_]
    accuracies: Floats
    slip_rates: Floats
    """For each earlier model, the share that it failed of the cases that the others found easy."""

    @classmethod
    def of(cls, scores: Floats) -> "RegressionCheck":
        """`scores` has a row per case and a column per earlier model, with no gaps."""
        totals, models = scores.sum(axis=1, dtype=float), scores.shape[1]
        slip_rates = []
        for own in scores.T:
            on_easy = own[totals - own >= _EASY_FROM * (models - 1)]
            # One more failure and one more pass keep a rate from few cases away from 0.
            slip_rates.append((np.sum(1 - on_easy, dtype=float) + 1) / (len(on_easy) + 2))
        easy = totals >= _EASY_FROM * models
        return cls(easy, scores.mean(axis=0, dtype=float), np.array(slip_rates))

    def warning(self, answers: Answers, accuracy: float) -> str | None:
        """A one-sided binomial test of the model's failures among the easy picks.

        Weak models fail easy cases too. So the rate to beat is the highest among the earlier
        models from the next weaker one upwards. With no weaker one there is nothing to test by.
        """
        weaker = self.accuracies[self.accuracies <= accuracy]
        if not len(weaker):
            return None
        expected = self.slip_rates[self.accuracies >= weaker.max()].max()
        scores = answers.scores[self.easy[answers.rows]]
        failed = int(np.sum(scores < PASS_MARK))
        if not failed or bdtrc(failed - 1, len(scores), expected) >= _SIGNIFICANCE:
            return None
        return (
            f"The model does not behave like its history: it fails {failed:,} of the "
            f"{len(scores):,} picks that nearly all earlier models passed. Something may have "
            "regressed. Read those failures, or run evaluate() and then pw.compare()."
        )
