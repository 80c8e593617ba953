"""Starts, extends and reopens the runs of `estimate` and `discover`."""

from collections.abc import Iterator

from probewidgets.errors import InputError
from probewidgets.estimation.discovery import Discovery, Setting, Strategy
from probewidgets.estimation.estimate import Estimate
from probewidgets.estimation.generation import MOST_GENERATED
from probewidgets.estimation.picks import Asked
from probewidgets.estimation.pool import Pool
from probewidgets.estimation.priors import require_choice
from probewidgets.estimation.runs import Exhausted
from probewidgets.estimation.topics import topic_column
from probewidgets.records import Json
from probewidgets.results import watch
from probewidgets.study.hunting import Hunt
from probewidgets.study.picking import Picking, record_of, stored_prior
from probewidgets.study.workspace import Workspace


def estimate(picking: Picking, budget: int | None, precision: float | None) -> Estimate:
    workspace, record = picking.workspace, picking.record("estimate")
    pool = Pool(picking.pinned_prior(record), picking.method, "accuracy", workspace.seed)
    asked = _asked(workspace)
    result = Estimate(pool, asked, workspace.model)
    result._state.budget = budget

    def plan(steps: list[Json]) -> list[Json]:
        # Later answers teach the surrogate less, so the rounds grow, to keep a server busy.
        if ids := pool.pick(max(10, len(steps) // 10), asked.scores()):
            return [{"id": id} for id in ids]
        raise Exhausted("Every case has been asked, but some got no score. See .to_frame().")

    def enough() -> bool:
        return result._within(precision) if precision else result.size == len(pool)

    with watch("Estimating", min(budget or len(pool), len(pool)), result) as progress:
        picking.run(record, asked, result._state, pool.row_of).play(plan, progress, enough=enough)
        if precision and not result.stopped and not enough():
            result._state.stopped = f"The budget ran out before precision={precision} was reached."
    return result


def discover(picking: Picking, budget: int, strategy: Strategy, topics: str | None) -> Discovery:
    require_choice("strategy", strategy, Strategy)
    if strategy != "pool" and budget > MOST_GENERATED:
        raise InputError(
            f"budget={budget} is more than one run may generate. Pass at most {MOST_GENERATED}, "
            "and use another seed for more."
        )
    workspace, column = picking.workspace, topic_column(picking.data, topics)
    record = picking.record("discover", strategy=strategy, topics=column)
    asked = _asked(workspace)
    result = Discovery(asked, _setting(workspace, strategy, column))
    result._state.budget = budget
    hunt = Hunt(picking, asked, {step["id"] for step in record.read()}, strategy, column)
    with watch("Discovering", budget, result) as progress:
        run = picking.run(record, asked, result._state, picking.data.index)
        run.play(hunt.plan, progress, taken=result._take)
    return result


def estimates(workspace: Workspace) -> Iterator[Estimate]:
    for options, steps in workspace.runs("estimate"):
        record = record_of(workspace, "estimate", options, steps)
        if (reached := record.reached()) and (prior := stored_prior(record)):
            pool = Pool(prior, options["method"], "accuracy", options["seed"])
            asked = _asked(workspace)
            asked.restore([step["id"] for step in reached if step["id"] in pool.row_of])
            result = Estimate(pool, asked, workspace.model)
            result._state.stopped = record.note().get("stopped")
            yield result


def discoveries(workspace: Workspace) -> Iterator[Discovery]:
    for options, steps in workspace.runs("discover"):
        record = record_of(workspace, "discover", options, steps)
        if reached := record.reached():
            asked = _asked(workspace)
            asked.restore([step["id"] for step in reached])
            result = Discovery(asked, _setting(workspace, options["strategy"], options["topics"]))
            result._take(reached)
            result._state.stopped = record.note().get("stopped")
            yield result


def _asked(workspace: Workspace) -> Asked:
    """Looking at a result must never spend, as a judge that is still owed a verdict would."""
    return Asked(workspace.offline().attempts, workspace.log)


def _setting(workspace: Workspace, strategy: Strategy, column: str | None) -> Setting:
    return Setting(
        strategy, workspace.model, workspace.pass_mark, column, workspace.helper_is_model
    )
