"""Starts, extends and reopens the runs of `study.estimate`."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import pandas as pd

from probewidgets.core.records import Json
from probewidgets.core.results import watch
from probewidgets.methods.estimation.estimate import Estimate
from probewidgets.methods.estimation.pool import Pool
from probewidgets.methods.estimation.priors import Prior
from probewidgets.methods.estimation.runs import VERSION, Exhausted, Record, current
from probewidgets.study.verbs.picking import Picking, asked_of, records
from probewidgets.study.workspace import Workspace


def estimate(picking: Picking, budget: int | None, precision: float | None) -> Estimate:
    workspace, record = picking.workspace, picking.record("estimate")
    pool = Pool(_prior_of_run(picking, record), picking.method, "accuracy", workspace.seed)
    asked = asked_of(workspace)
    result = Estimate(pool, asked, workspace.model, partial(_with_texts, workspace.offline()))
    result._state.budget, result._state.running = budget, True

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


def _with_texts(workspace: Workspace, model: str, scores: pd.DataFrame) -> pd.DataFrame:
    """An earlier model's attempts. A history from outside the study has only scores."""
    if model in workspace.models():
        sample = workspace.sample(model)
        return sample[sample["id"].isin(scores["id"])]
    return workspace.cases().drop(columns=["score", "status"]).merge(scores, on="id")


def stored(workspace: Workspace) -> Iterator[Estimate]:
    for options, record in records(workspace, "estimate"):
        if (reached := record.reached()) and (prior := _stored_prior(record)):
            pool = Pool(prior, options["method"], "accuracy", options["seed"])
            asked = asked_of(workspace)
            asked.restore([step["id"] for step in reached if step["id"] in pool.row_of])
            result = Estimate(
                pool, asked, workspace.model, partial(_with_texts, workspace.offline())
            )
            result._state.stopped = record.note().get("stopped")
            yield result


def _prior_of_run(picking: Picking, record: Record) -> Prior:
    """The prior that chose the run's picks, for as long as the cases are the same."""
    old = _stored_prior(record) if record.note()["reach"] else None
    if old and set(picking.questions.index) <= set(old.ids) <= set(picking.data.index):
        return old
    prior = picking.new_prior()
    if old:
        prior = replace(prior, added=[*old.added, sorted(set(prior.ids) - set(old.ids))])
    record.result_store.put(f"{record.key}/prior", {"version": VERSION, **prior.to_json()})
    return prior


def _stored_prior(record: Record) -> Prior | None:
    document = record.result_store.get(f"{record.key}/prior")
    return Prior.from_json(current(document)) if document else None
