"""The verb that asks the model the data's questions."""

from contextlib import closing

from probewidgets.errors import require_count
from probewidgets.evaluation import Evaluation, Source
from probewidgets.results import Result, watch
from probewidgets.study.workspace import Verbs, Workspace


class Evaluating(Verbs):
    """The verb that asks the model the data's questions."""

    def evaluate(self, budget: int | None = None) -> Evaluation:
        """Ask the model all of the cases, or a random sample, and grade its answers.

        Stored answers are replayed for free, and failed calls are asked again. When a cap is
        reached, the result holds the random sample answered so far, and says why it stopped.

        Parameters
        ----------
        budget
            How many cases to ask. A larger budget extends the same sample.
        """
        source = _source(self._workspace)
        wanted = source.size if budget is None else require_count("budget", budget)
        planned = min(wanted, source.size)
        evaluation = Evaluation(source, planned)
        with (
            closing(self._workspace.draw(budget)) as attempts,
            watch("Evaluating", planned, evaluation) as progress,
        ):
            evaluation._collect(attempts, progress)
        return evaluation


def _source(workspace: Workspace) -> Source:
    return Source(
        model=workspace.model,
        size=len(workspace.setup.store.cases.ids()),
        pass_mark=workspace.pass_mark,
        helper_is_model=workspace.helper_is_model,
        # Looking at a result must never spend, as a judge that is still owed a verdict would.
        sample=workspace.offline().sample,
        spending=workspace.spending,
        log=workspace.log,
        overrule=workspace.overrule,
        lapsed=workspace.lapsed_overrules,
    )


def stored(workspace: Workspace) -> list[Result]:
    """The model's attempts that may enter a rate, if there are any."""
    evaluation = Evaluation(_source(workspace))
    return [evaluation] if len(evaluation.to_frame()) else []
