"""The verb that proves causes by experiment."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import closing, suppress
from functools import partial
from itertools import chain, zip_longest
from typing import Any

import pandas as pd

from probewidgets.core import frames
from probewidgets.core.records import Case, Json, digest
from probewidgets.core.results import Result, watch
from probewidgets.errors import InputError, StoreError, cannot_call, require_count
from probewidgets.methods.experiments import Explanation, Sources
from probewidgets.methods.experiments.changes import Change
from probewidgets.methods.experiments.findings import Findings
from probewidgets.methods.experiments.parts import Part
from probewidgets.methods.experiments.run import Run
from probewidgets.methods.modes import Mode, Modes
from probewidgets.methods.probes.changes.reordering import reorder_options
from probewidgets.study.trials import Trials, with_system
from probewidgets.study.verbs import choosing, experiment_runs, failure_modes, probing
from probewidgets.study.workspace import Verbs, Workspace

MAX_FIX = 4_000
_MIN_UNSEEN_FAILURES = 10


class Explaining(Verbs):
    """The verb that proves causes by experiment."""

    def explain(self, start: Any = None, *, budget: int, fix: str | None = None) -> Explanation:
        """Find out why cases fail, by asking the model again with parts of the input changed.

        It needs no helper. Running it again replays for free, and a larger budget carries on.

        Parameters
        ----------
        start
            The failures to examine: modes, one mode, a node, a slice, a frame or ids. By default
            all of them. Each mode's central failures come first.
        budget
            The most answers of the model to use. Allow about 12 for each failure.
        fix
            A line to add to the system prompt. If given, no cause is looked for: the line is tried
            on the failures, and on passes to see what it breaks. A card's own `fix` is tried only
            on failures that it was not written from.
        """
        return explain(self._workspace, start, budget, fix)


def explain(
    workspace: Workspace, start: object, budget: int, fix: str | None = None
) -> Explanation:
    budget = require_count("budget", budget)
    if fix is not None and not (isinstance(fix, str) and 0 < len(fix.strip()) <= MAX_FIX):
        raise InputError(f"The fix must be a text of 1 to {MAX_FIX:,} characters.")
    if not workspace.live:
        return _reopened(workspace, start, budget, fix)
    trials, unseen, spent = Trials(workspace), None, 0
    if fix and isinstance(start, Mode) and start.basis == "definition" and fix == start.fix:
        unseen, spent = _unseen(workspace, start, budget)
        if not unseen:
            raise InputError(
                f"The fix was written from these failures, and none of {spent} fresh probes like "
                "them failed, so there is nothing to test it on. Evaluate or search further."
            )
    attempts = workspace.attempts().dropna(subset="score")
    failing = set(attempts.loc[attempts["score"] < workspace.pass_mark, "id"])
    name, chosen = _chosen(workspace, start, failing)
    key = experiment_runs.key_of(name, fix, workspace.seed)
    before = experiment_runs.read(workspace, key)
    passing = set(workspace.sample().dropna(subset="score")["id"]) - failing
    plan = {
        "failures": _in_stable_order(before.get("failures", ()), unseen or chosen, failing),
        "other_failures": _in_stable_order(
            before.get("other_failures", ()), _shuffled(failing), failing
        ),
        "passes": _in_stable_order(before.get("passes", ()), _shuffled(passing), passing),
    }
    if not plan["failures"]:
        raise InputError(
            "There is no failure to explain. Run study.evaluate() or study.search() first, "
            "or pass cases that this model has failed."
        )
    cases = {c.id: with_system(c, trials.system) for c in _cases(workspace)}
    sources = Sources(
        cases,
        plan["failures"],
        plan["failures" if fix else "other_failures"],
        plan["passes"],
        workspace.pass_mark,
        trials.ask,
        trials.sent,
        reorder_options,
        {task.name: task for task in workspace.tasks},
    )
    findings, planned = Findings(), 0 if fix else len(plan["failures"])
    extend = partial(explain, workspace, start, fix=fix)
    result = Explanation(
        workspace.model, findings, cases, planned=planned, budget=budget, extend=extend
    )
    run, result._running = Run(sources, findings, budget - spent), True
    with watch("Experimenting", budget, result) as progress:
        try:
            if fix:
                line = Change("add", (Part("system", fix.strip()),))
                run.try_change(line, progress)
            else:
                run.explain(progress)
        finally:
            result._running = False
            facts = {"system": trials.system, "planned": planned, "budget": budget}
            facts["identity"] = trials.identity
            _store_run(workspace, key, plan | facts | findings.to_json(), before)
    return result


def stored(workspace: Workspace) -> list[Result]:
    """The runs so far, less what they found about cases that have changed since."""
    return [_shown(workspace, run) for run in experiment_runs.stored(workspace).values()]


def _reopened(workspace: Workspace, start: object, budget: int, fix: str | None) -> Explanation:
    """With no model to call, the stored run, unless the budget asks for more of it."""
    key = experiment_runs.key_of(_chosen(workspace, start, ())[0], fix, workspace.seed)
    run = experiment_runs.stored(workspace).get(key)
    if run is None or (run.findings.stopped and budget > run.budget):
        raise cannot_call(workspace.model, "Experiments need new answers")
    return _shown(workspace, run)


def _shown(workspace: Workspace, run: experiment_runs.StoredRun) -> Explanation:
    findings, cases = run.findings, run.cases
    return Explanation(workspace.model, findings, cases, planned=run.planned, budget=run.budget)


def _store_run(workspace: Workspace, key: str, document: Json, before: Json) -> None:
    """A rerun with a smaller budget must not replace what a larger one found."""
    if document["answers"] >= before.get("answers", 0) or document["stopped"] is None:
        with suppress(StoreError):  # A read-only file still replays.
            workspace.result_store.put(key, document)


def _cases(workspace: Workspace) -> list[Case]:
    return frames.to_cases(choosing.every_case(workspace))


def _chosen(workspace: Workspace, start: object, failing: Collection[str]) -> tuple[str, list[str]]:
    """A name for the start that outlasts changes to the modes, and its cases' ids in order."""
    if isinstance(start, Mode):
        return start.id, start.to_frame()["id"].tolist()
    if start is not None and not isinstance(start, Modes):
        ids = [case.id for case in choosing.chosen_cases(workspace, start)]
        return digest(sorted(ids)), ids
    shown = [start] if start else failure_modes.stored(workspace.offline())
    modes = [mode for each in shown if isinstance(each, Modes) for mode in each]
    in_turn = chain.from_iterable(zip_longest(*(mode.to_frame()["id"] for mode in modes)))
    dismissed = {id for each in shown for id in _dismissed(each.to_frame())}
    return "all", [id for id in (*in_turn, *_shuffled(failing)) if id not in dismissed]


def _dismissed(table: pd.DataFrame) -> Iterable[str]:
    return table.loc[table["dismissed"].isin([True]), "id"]


def _unseen(workspace: Workspace, mode: Mode, budget: int) -> tuple[list[str], int]:
    """Failures that had no part in a card's suggested fix, and the answers spent to find them.

    They are the members that the helper did not read, and fresh probes like them that fail.
    """
    unread = [failure.key[0] for failure in mode._members if not failure.explained]
    if len(unread) >= _MIN_UNSEEN_FAILURES:
        return unread, 0
    anchors = [f.attempt.case for f in mode._members if f.attempt.case.origin == "data"]
    anchors = sorted(anchors or [f.attempt.case for f in mode._members], key=lambda case: case.id)
    probes = probing.write_probes(workspace)(anchors, budget // 4, seed=workspace.seed)
    with closing(workspace.evaluate(probes)) as attempts:
        failed = sorted(a.case.id for a in attempts if a.failed(workspace.pass_mark))
    return [*unread, *failed], len(probes)


def _shuffled(ids: Collection[str]) -> list[str]:
    return sorted(ids, key=digest)


def _in_stable_order(
    before: Sequence[str], now: Iterable[str], allowed: Collection[str]
) -> list[str]:
    """The earlier order and then the newcomers, so that a rerun asks what it asked before."""
    return [id for id in dict.fromkeys((*before, *now)) if id in allowed]
