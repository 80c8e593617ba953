"""Cards from what stored searches tried: a change that breaks passes, or a confirmed trigger."""

from collections.abc import Mapping, Sequence, Set

from probewidgets.core.records import Case, ProbeOutcome, digest
from probewidgets.core.statistics import Rate
from probewidgets.methods.modes.evidence import Cause, Failure, Key
from probewidgets.methods.probes import triggers
from probewidgets.methods.probes.changes.own import subject_of
from probewidgets.methods.search.tree import Tree
from probewidgets.study.workspace import Workspace

_MIN_BROKEN_CASES = 2
"""A change gets a card once it has broken this many different cases."""
_MAX_QUOTED = 200


def causes(workspace: Workspace, failures: Mapping[Key, Failure]) -> list[Cause]:
    """The cards. Verdicts come from the study, not the search's steps, so they follow edits."""
    outcomes, parents = _tested(workspace, {id for id, _ in failures})
    if not outcomes:
        return []
    effect = "changes the label" if workspace.setup.labels else "makes the answer wrong"
    proved = triggers.confirmed(triggers.triggers_in(outcomes))
    return [
        *(_trigger_card(trigger, failures) for trigger in proved),
        *_change_cards(outcomes, parents, failures, effect),
    ]


def _tested(workspace: Workspace, failed: Set[str]) -> tuple[list[ProbeOutcome], dict[str, Case]]:
    """Each scored probe that a search made from a scored case, and by its id that case."""
    if workspace.tasks or not (searches := workspace.runs("search")):
        return [], {}
    scored = set(workspace.attempts().dropna(subset="score")["id"])
    outcomes, parents = {}, {}
    for _, steps in searches:
        for node in Tree(workspace.pass_mark, steps.read()).probes:
            above = node.parent
            if node.case and above and above.case and {node.id, above.id} <= scored:
                verdicts = node.id in failed, above.id in failed
                outcomes[node.id] = ProbeOutcome(node.case, node.label, *verdicts)
                parents[node.id] = above.case
    return list(outcomes.values()), parents


def _trigger_card(trigger: triggers.Trigger, failures: Mapping[Key, Failure]) -> Cause:
    members = {outcome.case.id for outcome in trigger.present}
    return Cause(
        f"trigger/{digest(trigger.text)}",
        f"Fails when {trigger.text}",
        "The helper suspected this, and wrote pairs of questions meant to differ in nothing else. "
        f"With it, {_share(trigger.present)} fail. Without it, {_share(trigger.absent)} do.",
        {key: f"Written so that {trigger.text}." for key in failures if key[0] in members},
        "experiment",
        named_by="model",
    )


def _change_cards(
    outcomes: Sequence[ProbeOutcome],
    parents: Mapping[str, Case],
    failures: Mapping[Key, Failure],
    effect: str,
) -> list[Cause]:
    on_passes = [o for o in outcomes if not o.parent_failed and subject_of(o.change)]
    cards = []
    for name in dict.fromkeys(outcome.change for outcome in on_passes):
        tries = [outcome for outcome in on_passes if outcome.change == name]
        others = [outcome for outcome in on_passes if outcome.change != name]
        broken = {o.case.id: parents[o.case.id] for o in tries if o.failed}
        if len({parent.id for parent in broken.values()}) < _MIN_BROKEN_CASES:
            continue
        beside = f" The other changes broke {_share(others)}." if others else ""
        description = (
            f"Made on cases that passed, it broke {_share(tries)}.{beside} The search chose these "
            "cases, and asked each once: Explain tells a steady failure from bad luck."
        )
        reasons = {
            key: _reason(failure.attempt.case, broken[key[0]], name)
            for key, failure in failures.items()
            if key[0] in broken
        }
        heading = f"{subject_of(name)} {effect}, in {len(broken) / len(tries):.0%} of tries"
        cards.append(Cause(f"change/{name}", heading, description, reasons, "rule"))
    return cards


def _reason(probe: Case, parent: Case, change: str) -> str:
    if probe.question == parent.question:
        return f"The same question passed without the {change}."
    return (
        f"It passed as: {parent.question[:_MAX_QUOTED]}{'…' * (len(parent.question) > _MAX_QUOTED)}"
    )


def _share(outcomes: Sequence[ProbeOutcome]) -> str:
    failed = [float(outcome.failed) for outcome in outcomes]
    rate = Rate.of(failed)
    return f"{sum(failed):,.0f} of {rate.size:,} (95% interval {rate.low:.0%} to {rate.high:.0%})"
