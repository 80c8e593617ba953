"""Ask and tell: the sampler for people who run the cases themselves."""

import math
from collections.abc import Mapping
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from probewidgets.errors import InputError, require_count
from probewidgets.methods.estimation.estimate import Estimate
from probewidgets.methods.estimation.picks import ReportedScores
from probewidgets.methods.estimation.pool import Pool


class AskAndTell:
    """Hands out cases, and keeps the scores that come back."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._scores: dict[Any, float | None] = {}
        self._pending: dict[Any, None] = {}

    def ask(self, n: int = 10) -> list[Any]:
        """Choose the next cases to run.

        Parameters
        ----------
        n
            How many. Picks improve with each `tell`, so about ten at a time is best.

        Returns
        -------
        list
            `n` ids, as they were given, that were neither asked for nor told before. Fewer when
            the cases run out.
        """
        ids = self._pool.pick(require_count("n", n, at_least=0), self._scores, self._pending)
        self._pending.update(dict.fromkeys(ids))
        return ids

    def tell(self, scores: "Mapping[Any, float | None] | pd.Series[Any]") -> None:
        """Report results. If one is refused, none is taken.

        Parameters
        ----------
        scores
            From id to a score between 0 and 1, or to None or NaN for a call that failed. A second
            score for a case replaces the first. Cases that were not asked for are welcome, unless
            they were chosen for their outcome.
        """
        if not isinstance(scores, Mapping | pd.Series):
            raise InputError(
                f"tell() got a {type(scores).__name__}. Pass a dict or a Series from id to score."
            )
        checked = {self._known(id): _score(id, score) for id, score in scores.items()}
        if len(checked) < len(scores):
            raise InputError(
                "tell() got several scores for one case. Average the repeats first, as with "
                "scores.groupby(level=0).mean()."
            )
        self._scores.update(checked)
        for id in checked:
            self._pending.pop(id, None)

    def estimate(self) -> Estimate:
        """The accuracy on all cases, from the scores told so far.

        Returns
        -------
        Estimate
            With `.accuracy`, and `.interval` as (low, high) at 95%. Later scores don't change it.
        """
        estimate = Estimate(self._pool, ReportedScores(dict(self._scores)))
        estimate._warn()
        return estimate

    def __repr__(self) -> str:
        return (
            f"Sampler for {self._pool.goal}, guided by {self._pool.prior}: {len(self._scores):,} "
            f"of {len(self._pool):,} cases told, {len(self._pending):,} awaited"
        )

    def _known(self, id: Any) -> Any:
        if id not in self._pool.row_of:
            raise InputError(
                f"There is no case {id!r:.60}. Use the ids as ask() gives them, such as "
                f"{self._pool.prior.ids[0]!r:.60}."
            )
        return self._pool.prior.ids[self._pool.row_of[id]]


def _score(id: Any, score: Any) -> float | None:
    number = isinstance(score, Real | Decimal | np.bool_)
    if score is None or score is pd.NA or (number and math.isnan(score)):
        return None
    if not number or not 0 <= score <= 1:
        raise InputError(
            f"The score {score!r:.60} for case {id!r:.60} is impossible. Pass a number from 0 "
            "(wrong) to 1 (right), or None for a call that failed."
        )
    return float(score)
