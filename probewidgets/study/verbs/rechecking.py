"""Putting a model's failure modes to another model."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing

from probewidgets.core import frames
from probewidgets.core.ports import WriteProbes
from probewidgets.core.records import Attempt, Case
from probewidgets.core.results import watch
from probewidgets.errors import CapReached, require_count
from probewidgets.methods.comparison.recheck import ModeAttempts, Recheck
from probewidgets.methods.modes import Mode
from probewidgets.study.verbs import probing
from probewidgets.study.workspace import Workspace


def recheck(
    workspace: Workspace, modes: Sequence[Mode], model: object, name: str | None, fresh: int
) -> Recheck:
    """The old failures come first, so that a cap cuts into the fresh probes before them."""
    other = workspace.with_model(model, name)
    count = require_count("fresh", fresh, at_least=0) if other.live else 0
    members = {
        mode.id: list({f.attempt.case.id: f.attempt.case for f in mode._members}.values())
        for mode in modes
    }
    probes: dict[str, list[Case]] = {mode.id: [] for mode in modes}
    after: dict[str, list[Attempt]] = defaultdict(list)
    before: dict[str, list[Attempt]] = defaultdict(list)
    first = workspace.attempts()
    stopped = None
    try:
        _ask(other, members.values(), after)
        write, asked = probing.write_probes(workspace), set(first["question"])
        for mode, anchors in members.items():
            probes[mode] = _fresh(workspace, mode, anchors, count, write, asked)
            asked |= {case.question for case in probes[mode]}
        _ask(other, probes.values(), after)
        if workspace.live:
            _ask(workspace, probes.values(), before)
    except CapReached as cap:
        stopped = str(cap)
    # A fresh probe that the first model failed joins its modes, but is not one of the old failures.
    new = {case.id for cases in probes.values() for case in cases}
    old = {
        mode: [case.id for case in cases if case.id not in new and after[case.id]]
        for mode, cases in members.items()
    }
    retrials = [
        ModeAttempts(
            mode.id,
            mode.name,
            replayed=[attempt for id in old[mode.id] for attempt in after[id]],
            replayed_before=frames.to_attempts(first[first["id"].isin(old[mode.id])]),
            fresh=[attempt for case in probes[mode.id] for attempt in after[case.id]],
            fresh_before=[attempt for case in probes[mode.id] for attempt in before[case.id]],
            pass_mark=workspace.pass_mark,
        )
        for mode in modes
    ]
    return Recheck((workspace.model, other.model), retrials, stopped)


def _fresh(
    workspace: Workspace,
    mode: str,
    anchors: Sequence[Case],
    count: int,
    write: WriteProbes,
    asked: set[str],
) -> list[Case]:
    """Stored, so that every model rechecked meets the same probes and a rerun is free."""
    store = workspace.steps("recheck", mode=mode)
    steps = store.read()[:count]
    if len(steps) < count:
        cases = write(anchors, count - len(steps), seed=workspace.seed + len(steps), avoid=asked)
        steps += store.write(len(steps), [{"version": 1, "case": c.to_json()} for c in cases])
    return [Case.from_json(step["case"]) for step in steps]


def _ask(
    workspace: Workspace, groups: Iterable[Sequence[Case]], answers: dict[str, list[Attempt]]
) -> None:
    cases = [case for group in groups for case in group if not answers.get(case.id)]
    if not workspace.live:  # A recording is rechecked on what it has answered.
        recorded = set(workspace.attempts()["id"])
        cases = [case for case in cases if case.id in recorded]
    with (
        watch(f"Rechecking on {workspace.model}", len(cases)) as progress,
        closing(workspace.evaluate(cases)) as attempts,
    ):
        for done, attempt in enumerate(attempts, 1):
            answers[attempt.case.id].append(attempt)
            progress(min(done, len(cases)))
