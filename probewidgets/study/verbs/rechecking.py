"""Putting a model's failure modes to another model."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass

from probewidgets.core.ports import Steps, WriteProbes
from probewidgets.core.records import Case
from probewidgets.core.results import watch
from probewidgets.core.structured.objects import wrong_fields
from probewidgets.errors import CapReached, require_count
from probewidgets.methods.comparison.recheck import Plan, Recheck, Sources
from probewidgets.methods.modes import Mode
from probewidgets.study.verbs import probing
from probewidgets.study.workspace import Workspace

_MAX_CHANGED_SHARE = 0.05
"""A mode that has lost a larger share of the cases behind its fresh probes gets new probes."""


def recheck(
    workspace: Workspace, modes: Sequence[Mode], model: object, name: str | None, fresh: int
) -> Recheck:
    """Ask another model each mode's failures, and then fresh probes like them.

    In that order, a cap cuts the fresh probes short and not the old failures.
    """
    other = workspace.with_model(model, name)
    count = require_count("fresh", fresh, at_least=0) * other.live
    members = {m.id: {f.attempt.case.id: f.attempt.case for f in m._members} for m in modes}
    probes: dict[str, list[Case]] = {}
    stopped = None
    try:
        # As stored, since a failure's own case also holds what the first model retrieved.
        stored = workspace.setup.store.cases.by_id([id for ids in members.values() for id in ids])
        _ask(other, ([stored[id] for id in ids if id in stored] for ids in members.values()))
        supply = _FreshProbes.of(workspace)
        for mode, cases in members.items():
            probes[mode] = supply.for_mode(mode, list(cases.values()), count)
        _ask(other, probes.values())
        if workspace.live:
            _ask(workspace, probes.values())
    except CapReached as cap:
        stopped = str(cap)
    plans = []
    for each in modes:
        new = [case.id for case in probes.get(each.id, ())]
        # A fresh probe that the first model failed joins its modes, but is no old failure.
        old = [id for id in members[each.id] if id not in new]
        unwritten = count - len(new) if stopped else 0
        plans.append(Plan(each.id, each.name, old, new, unwritten, _fields_of(each)))
    pair = workspace.offline(), other.offline()
    sources = Sources(
        models=(workspace.model, other.model),
        pass_mark=workspace.pass_mark,
        attempts=lambda: (pair[0].attempts(), pair[1].attempts()),
        edits=workspace.log.revision,
    )
    return Recheck(plans, sources, stopped)


def _fields_of(mode: Mode) -> set[str]:
    """The JSON fields that a rule's card names, if every member has them wrong."""
    wrong = [wrong_fields(failure.attempt) for failure in mode._members]
    shared = set.intersection(*wrong) if wrong else set()
    return {name for name in shared if f"`{name}`" in (mode._card.heading.clue or "")}


@dataclass(frozen=True)
class _Run:
    """The stored fresh probes of one mode."""

    mode: str
    anchors: set[str] | None
    """The ids of the failures that they were made from. Files of format 1 do not say."""
    probes: list[Case]
    steps: Steps


@dataclass(frozen=True)
class _FreshProbes:
    """Each mode's fresh probes. They are stored, so all models meet the same and a rerun is free.

    A mode keeps its id through a split or a merge, so probes are matched to it by its members.
    """

    workspace: Workspace
    runs: list[_Run]
    write: WriteProbes
    asked: set[str]
    failed: set[str]

    @classmethod
    def of(cls, workspace: Workspace) -> "_FreshProbes":
        runs = [
            _Run(
                options["mode"],
                set(options["anchors"]) if "anchors" in options else None,
                [Case.from_json(step["case"]) for step in steps.read()],
                steps,
            )
            for options, steps in workspace.runs("recheck")
        ]
        attempts = workspace.attempts()
        asked = {*attempts["question"], *(case.question for run in runs for case in run.probes)}
        failed = set(attempts.loc[attempts["score"] < workspace.pass_mark, "id"])
        return cls(workspace, runs, probing.write_probes(workspace), asked, failed)

    def for_mode(self, mode: str, members: Sequence[Case], count: int) -> list[Case]:
        made = {case.id for run in self.runs for case in run.probes}
        anchors = [case for case in members if case.id not in made] or members
        run = next((r for r in self.runs if r.mode == mode and self._fits(r, anchors)), None)
        ids = sorted(case.id for case in anchors)
        store = run.steps if run else self.workspace.steps("recheck", mode=mode, anchors=ids)
        steps = store.read()[:count]
        if len(steps) < count:
            seed = self.workspace.seed + len(steps)
            cases = self.write(anchors, count - len(steps), seed=seed, avoid=self.asked)
            self.asked.update(case.question for case in cases)
            steps += store.write(len(steps), [{"version": 1, "case": c.to_json()} for c in cases])
        return [Case.from_json(step["case"]) for step in steps]

    def _fits(self, run: _Run, members: Sequence[Case]) -> bool:
        """Whether the mode has kept the run's anchors, and taken in no other mode's."""
        ids = {case.id for case in members}
        if run.anchors is None:
            same_tasks = {case.task for case in run.probes} == {case.task for case in members}
            return same_tasks and {case.parent for case in run.probes} <= {None, *ids}
        others = (r.anchors or () for r in self.runs if r.mode != run.mode)
        gained = (ids - run.anchors) & set().union(*others)
        lost = (run.anchors & self.failed) - ids
        return len(lost | gained) <= _MAX_CHANGED_SHARE * len(run.anchors)


def _ask(workspace: Workspace, groups: Iterable[Collection[Case]]) -> None:
    cases = list({case.id: case for group in groups for case in group}.values())
    if not workspace.live:  # A recording is rechecked on what it has answered.
        recorded = set(workspace.attempts()["id"])
        cases = [case for case in cases if case.id in recorded]
    with (
        watch(f"Rechecking on {workspace.model}", len(cases)) as progress,
        closing(workspace.evaluate(cases)) as attempts,
    ):
        for done, _ in enumerate(attempts, 1):
            progress(min(done, len(cases)))
