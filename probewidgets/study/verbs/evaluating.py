"""The verb that asks the model the data's questions."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial

import pandas as pd

from probewidgets.core.records import Case, ProbeRequest
from probewidgets.core.results import Result, watch
from probewidgets.errors import CapReached, InputError, require_count
from probewidgets.methods.evaluation import Evaluation, Sources, Trial
from probewidgets.study.checking import check_rules, grading_of
from probewidgets.study.verbs.probing import proposer
from probewidgets.study.workspace import Verbs, Workspace

MAX_REPEATS = 1_000


class Evaluating(Verbs):
    """The verb that asks the model the data's questions."""

    def evaluate(self, budget: int | None = None, *, repeats: int | None = None) -> Evaluation:
        """Ask the model all of the cases, or a random sample, and grade its answers.

        Stored answers are replayed for free, and failed calls are asked again. When a cap is
        reached, the result holds the random sample answered so far, and says why it stopped.

        Parameters
        ----------
        budget
            How many answers to get: one for each case and repeat. A larger budget extends the same
            sample.
        repeats
            How often to ask each case, to see how steady the model is. By default each is asked
            once, and any further repeats that the study holds count too.
        """
        sources = _sources(self._workspace)
        times = 1 if repeats is None else _require_repeats(repeats)
        if repeats is not None:
            sources = replace(sources, attempts=partial(_first_repeats, sources.attempts, times))
        size = None if budget is None else require_count("budget", budget, at_least=times) // times
        planned = min(size or sources.size, sources.size)
        evaluation = Evaluation(sources, planned)
        with (
            closing(self._workspace.draw(size, times)) as attempts,
            watch("Evaluating", planned, evaluation) as progress,
        ):
            evaluation._collect(attempts, progress)
            if self._workspace.helper is not None:
                check_rules(self._workspace, evaluation.to_frame())
        return evaluation


def _require_repeats(repeats: object) -> int:
    if (times := require_count("repeats", repeats)) > MAX_REPEATS:
        raise InputError(f"repeats={times} is too many. Pass at most {MAX_REPEATS:,}.")
    return times


def _first_repeats(attempts: Callable[[], pd.DataFrame], count: int) -> pd.DataFrame:
    rows = attempts()
    return rows[rows.groupby("id")["repeat"].rank(method="first") <= count].reset_index(drop=True)


def try_cases(workspace: Workspace, cases: Sequence[Case]) -> Trial:
    """Ask a person's own questions. Where one has no reference, the helper may derive it."""
    stopped = None
    try:
        proposals = proposer(workspace)([ProbeRequest("user", (case,), 0) for case in cases], ())
        cases = [proposal.case or case for proposal, case in zip(proposals, cases, strict=True)]
        with (
            closing(workspace.evaluate(cases)) as attempts,
            watch("Asking", len(cases)) as progress,
        ):
            for done, _ in enumerate(attempts, 1):
                progress(done)
    except CapReached as cap:
        stopped = str(cap)
    sources = replace(_sources(workspace), attempts=workspace.offline().attempts)
    return Trial(sources, {case.id for case in cases}, stopped)


def _sources(workspace: Workspace) -> Sources:
    return Sources(
        model=workspace.model,
        size=len(workspace.setup.store.cases.ids()),
        helper_is_model=workspace.helper_is_model,
        pass_mark=workspace.pass_mark,
        # Looking at a result must never spend, as a judge that is still owed a verdict would.
        attempts=workspace.offline().sample,
        spending=workspace.spending,
        log=workspace.log,
        overrule=workspace.overrule,
        lapsed=workspace.lapsed_overrules,
        grading=partial(grading_of, workspace),
        labels=lambda: workspace.setup.labels,
    )


def stored(workspace: Workspace) -> list[Result]:
    """The model's attempts that may enter a rate, if there are any."""
    evaluation = Evaluation(_sources(workspace))
    return [evaluation] if len(evaluation.to_frame()) else []
