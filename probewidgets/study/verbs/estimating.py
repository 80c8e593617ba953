"""The verbs that estimate accuracy and discover failures."""

from collections.abc import Sequence
from numbers import Real
from os import PathLike
from typing import TYPE_CHECKING, Literal, TypeAlias

import pandas as pd

from probewidgets.core.results import Result
from probewidgets.errors import InputError, require_count
from probewidgets.study.workspace import Verbs, Workspace

if TYPE_CHECKING:
    from probewidgets.methods.estimation.discovery import Discovery
    from probewidgets.methods.estimation.estimate import Estimate

Table: TypeAlias = pd.DataFrame | str | PathLike[str]


class Estimating(Verbs):
    """The verbs that estimate accuracy and discover failures.

    They import their method when they are called, as it loads SciPy.
    """

    def estimate(
        self,
        budget: int | None = None,
        *,
        precision: float | None = None,
        history: Table | Sequence[str] | None = None,
        prior: Literal["auto", "scores", "embeddings", "tuned", "none"] = "auto",
        method: Literal["default", "paper"] = "default",
        elsewhere: Table | None = None,
    ) -> "Estimate":
        """Estimate the accuracy on all the data from a few well-chosen cases.

        Parameters
        ----------
        budget
            The most cases to ask. A larger budget later extends the same run.
        precision
            Stop once both ends of the 95% interval are this near the estimate, such as 0.02.
        history
            Earlier models' scores on these cases: a frame of cases by models, a file that
            `pw.load` reads, or names of models in the study. By default, all the other models.
        prior, method, elsewhere
            As for `pw.Sampler`. `elsewhere` may also be a file.

        Returns
        -------
        Estimate
            With `.accuracy`, and `.interval` as (low, high) at 95%.
        """
        from probewidgets.study.verbs import estimate_runs
        from probewidgets.study.verbs.picking import Picking

        if budget is None and precision is None:
            raise InputError("Say when to stop: pass budget=60, or precision=0.02, or both.")
        if precision is not None and not (isinstance(precision, Real) and 0 < precision < 0.5):
            raise InputError(
                f"precision={precision!r} is not usable. Pass a share between 0 and 0.5, such as "
                "0.02 for two points each way."
            )
        budget = None if budget is None else require_count("budget", budget)
        picking = Picking(self._workspace, history, prior, method, elsewhere)
        estimate = estimate_runs.estimate(picking, budget, precision)
        estimate._warn()
        return estimate

    def discover(
        self,
        budget: int,
        *,
        strategy: Literal["pool", "generate", "topics"] = "pool",
        topics: str | None = None,
        history: Table | Sequence[str] | None = None,
        prior: Literal["auto", "scores", "embeddings", "tuned", "none"] = "auto",
        method: Literal["default", "paper"] = "default",
        elsewhere: Table | None = None,
    ) -> "Discovery":
        """Find as many failures as the budget allows. They join the study's failure modes.

        Parameters
        ----------
        budget
            The most cases to ask. A larger budget later extends the same run.
        strategy
            `"pool"` picks likely failures from the cases that the model has not been asked.
            `"generate"` writes new cases like its hardest ones. `"topics"` does so across topics,
            and returns to those that yield failures.
        topics
            The column that holds the topics. By default one named topic, subject, category or
            task, or else clusters of the questions.
        history, method
            As for `estimate`.
        prior, elsewhere
            As for `estimate`. They guide `"pool"`.

        Returns
        -------
        Discovery
            With `.failure_rate`, `.topic_entropy`, `.coverage` and `.to_frame()`.
        """
        from probewidgets.study.verbs import discovery_runs
        from probewidgets.study.verbs.picking import Picking

        budget = require_count("budget", budget)
        picking = Picking(self._workspace, history, prior, method, elsewhere)
        return discovery_runs.discover(picking, budget, strategy, topics)


def stored(workspace: Workspace) -> list[Result]:
    """Each stored estimate and discovery, as far as it got, with today's verdicts."""
    from probewidgets.study.verbs import discovery_runs, estimate_runs

    return [*estimate_runs.stored(workspace), *discovery_runs.stored(workspace)]
