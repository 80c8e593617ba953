"""Starts, extends and reopens the runs of `study.discover`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

import numpy as np
import pandas as pd

from probewidgets.core import frames
from probewidgets.core.records import Case, Json
from probewidgets.core.results import watch
from probewidgets.errors import InputError, cannot_call, require_choice
from probewidgets.methods.estimation.discovery import Discovery, Setting, Strategy
from probewidgets.methods.estimation.generation import MOST_GENERATED, Generation
from probewidgets.methods.estimation.picks import StudyScores
from probewidgets.methods.estimation.pool import Pool
from probewidgets.methods.estimation.runs import Exhausted
from probewidgets.methods.estimation.topic_coverage import TopicCoverage
from probewidgets.methods.estimation.topics import topic_column
from probewidgets.study.verbs import probing
from probewidgets.study.verbs.picking import Picking, asked_of, records
from probewidgets.study.workspace import Workspace

_TOPIC_SAMPLE = 600
_MOST_ANCHORS = 400
"""New cases start from up to this many each of: failures, passes and earlier models' hardest."""


def discover(picking: Picking, budget: int, strategy: Strategy, topics: str | None) -> Discovery:
    require_choice("strategy", strategy, get_args(Strategy))
    if strategy != "pool" and budget > MOST_GENERATED:
        raise InputError(
            f"budget={budget} is more than one run may generate. Pass at most {MOST_GENERATED}, "
            "and use another seed for more."
        )
    workspace, column = picking.workspace, topic_column(picking.data, topics)
    record = picking.record("discover", strategy=strategy, topics=column)
    if topics is None and column == "capability":  # A run may be stored with clusters as topics.
        for options, stored_run in records(workspace, "discover"):
            if options["topics"] is None and options["strategy"] == strategy and stored_run.read():
                column, record = None, picking.record("discover", strategy=strategy, topics=None)
    asked = asked_of(workspace)
    result = Discovery(asked, _setting(workspace, strategy, column))
    result._state.budget, result._state.running = budget, True
    planner = _Planner(picking, asked, {step["id"] for step in record.read()}, strategy, column)
    with watch("Discovering", budget, result) as progress:
        run = picking.run(record, asked, result._state, picking.data.index)
        run.play(planner.plan, progress, taken=result._take)
    return result


def stored(workspace: Workspace) -> Iterator[Discovery]:
    for options, record in records(workspace, "discover"):
        if reached := record.reached():
            asked = asked_of(workspace)
            asked.restore([step["id"] for step in reached])
            result = Discovery(asked, _setting(workspace, options["strategy"], options["topics"]))
            result._take(reached)
            result._state.stopped = record.note().get("stopped")
            yield result


def _setting(workspace: Workspace, strategy: Strategy, column: str | None) -> Setting:
    return Setting(
        strategy, workspace.model, workspace.pass_mark, column, workspace.helper_is_model
    )


@dataclass
class _Planner:
    """Plans the rounds. A replay plans nothing, so it needs neither embedder nor helper."""

    picking: Picking
    asked: StudyScores
    own: set[str]
    """The picks of this run from before this call."""
    strategy: Strategy
    column: str | None

    def plan(self, steps: list[Json]) -> list[Json]:
        return self._from_pool(steps) if self.strategy == "pool" else self._generation.plan(steps)

    def _from_pool(self, steps: list[Json]) -> list[Json]:
        picking, pool = self.picking, self._pool
        scores = {**self._earlier_scores, **self.asked.scores()}
        size = 1 if picking.method == "paper" else max(5, len(steps) // 10)
        ids = pool.pick(size, {id: score for id, score in scores.items() if id in pool.row_of})
        if not ids:
            raise Exhausted(
                "Stopped because every case of the data has been asked. strategy='generate' or "
                "'topics' writes new ones."
            )
        if self._topic_coverage is None:
            return [{"id": id} for id in ids]
        before = [step["id"] for step in self._topic_coverage.unvisited(steps)]
        self._topic_coverage.visit(picking.cases([id for id in before if id in pool.row_of]))
        return self._topic_coverage.visit(picking.cases(ids))

    @cached_property
    def _pool(self) -> Pool:
        picking = self.picking
        return Pool(picking.new_prior(), picking.method, "failures", picking.workspace.seed)

    @cached_property
    def _earlier(self) -> pd.DataFrame:
        """The attempts from outside this run. A recording's stay hidden until they are picked."""
        attempts = self.picking.workspace.attempts()
        return attempts[~attempts["id"].isin(self.own) & self.picking.workspace.live]

    @cached_property
    def _earlier_scores(self) -> dict[str, float]:
        return {str(id): score for id, score in frames.case_scores(self._earlier).items()}

    @cached_property
    def _ease(self) -> "pd.Series[float]":
        """How much better than their own average the earlier models did on each case."""
        history = self.picking.earlier_models.reindex(self.picking.data.index)
        return (history - history.mean()).mean(axis=1).dropna()

    @cached_property
    def _topic_coverage(self) -> TopicCoverage | None:
        """None when the data has no question texts."""
        workspace, data = self.picking.workspace, self.picking.data
        if self.picking.likeness.is_plain:
            data = data[data["question"].fillna("") != ""]
        if data.empty:
            return None
        given = (
            data[self.column].dropna().astype(frames.TEXT)
            if self.column
            else pd.Series(dtype=frames.TEXT)
        )
        shuffled = data.index[np.random.default_rng(workspace.seed).permutation(len(data))]
        ids = list(given.drop_duplicates().index)
        if self.strategy != "pool" or len(given) < len(data):
            ids += list(shuffled[:_TOPIC_SAMPLE])
        tried: list[Case] = []
        if self.strategy != "pool":
            ids += [id for id in self._ease.nsmallest(_MOST_ANCHORS).index if id in data.index]
            scored = self._earlier.dropna(subset=["score", "question"])
            by_outcome = scored.groupby(scored["score"] < workspace.pass_mark)
            tried = frames.to_cases(by_outcome.tail(_MOST_ANCHORS))
        cases = {case.id: case for case in (*tried, *self.picking.cases(ids))}
        topics = {str(id): topic for id, topic in given.items()}
        if self.column in ("task", "capability"):  # Probes have these too.
            topics |= {case.id: own for case in tried if (own := getattr(case, self.column))}
        return TopicCoverage(list(cases.values()), topics, self.picking.likeness, workspace.seed)

    @cached_property
    def _generation(self) -> Generation:
        workspace = self.picking.workspace
        if not workspace.live:
            raise cannot_call(workspace.model, f"strategy={self.strategy!r} needs new answers")
        if self._topic_coverage is None:
            raise InputError(
                f"strategy={self.strategy!r} needs question texts, and the data has none. Add a "
                "question column, or pass strategy='pool'."
            )
        return Generation(
            self._topic_coverage,
            probing.write_probes(workspace),
            self.asked,
            earlier=self._earlier_scores,
            ease={str(id): ease for id, ease in self._ease.items()},
            used=frozenset(self._earlier["question"].dropna()),
            by_topic=self.strategy == "topics",
            by_helper=workspace.helper is not None and not workspace.tasks,
            paper=self.picking.method == "paper",
            pass_mark=workspace.pass_mark,
            seed=workspace.seed,
        )
