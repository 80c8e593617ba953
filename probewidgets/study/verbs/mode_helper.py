"""The helper's part in failure modes: explaining, sorting, and an account of what that cost."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from probewidgets.core.edits import in_force
from probewidgets.core.records import Json
from probewidgets.core.wording import counted
from probewidgets.errors import CapReached
from probewidgets.methods.attribution.judging import PER_PROMPT, Judgements
from probewidgets.methods.modes import clustering, defining
from probewidgets.methods.modes.checking import Checker, Checks, Examples
from probewidgets.methods.modes.curation import Curation
from probewidgets.methods.modes.definitions import Definition, Proposed, written_by_people
from probewidgets.methods.modes.evidence import Evidence, Failure
from probewidgets.methods.modes.grouping import Options
from probewidgets.methods.modes.sorting import Sorter
from probewidgets.study.verbs import attributing
from probewidgets.study.verbs.allowance import Allowance
from probewidgets.study.workspace import Workspace

_SPENT = "modes/spent"
_FOR_EXPLAINING = 0.6
"""Of what the caps have left. Explanations that could not then be sorted would make no card."""


def sorter(workspace: Workspace, evidence: Evidence, options: Options) -> Sorter:
    """With the definitions that people have written for any model of the file."""
    logs = (Workspace(workspace.setup, None, model).log for model in workspace.models())
    by_people = written_by_people(edit for log in logs for edit in in_force(log.entries()))
    proposed = Proposed(workspace.shared_result_store, options.fineness)
    checks = Checks(workspace.result_store)
    return Sorter(evidence, checks, by_people, proposed if options.by_definitions else None)


def explain_and_sort(
    workspace: Workspace,
    read: Callable[[], Evidence],
    evidence: Evidence,
    options: Options,
    limit: int | None,
) -> tuple[Evidence, str | None]:
    """The evidence with the helper's explanations, and why its work is unfinished, if it is."""
    judged = Judgements(workspace.result_store, attributing.latest_taxonomy(workspace))
    attempts = [failure.attempt for failure in _explainable(evidence)]
    before = sum(judged.of(attempt) is not None for attempt in attempts)
    with _billed(workspace, "explaining") as bill:
        stopped = attributing.judge_within_caps(
            workspace, judged, attempts, limit=limit, share=_FOR_EXPLAINING
        )
        bill["failures"] = sum(judged.of(attempt) is not None for attempt in attempts) - before
    if bill["failures"]:
        evidence = read()
    moved: Mapping[str, Examples] = {}
    if last := clustering.latest(workspace.result_store):
        curation = Curation(last, evidence.failures, workspace.log.entries())
        moved = defining.examples(curation, last, evidence.failures)
    try:
        if checker := _checker(workspace, moved):
            with _billed(workspace, "sorting"):
                sorter(workspace, evidence, options).sort(
                    checker, lambda texts: workspace.embed(texts), options.fineness
                )
    except CapReached as cap:
        stopped = f"The helper did not sort every failure, so rules grouped the rest. {cap}"
    return evidence, stopped


def find(
    workspace: Workspace,
    definition: Definition,
    failures: Sequence[Failure],
    moved: Mapping[str, Examples],
) -> defining.Found:
    """The failures that fit a definition: by the helper's check, or else by resemblance."""
    if (checker := _checker(workspace, moved)) is None:
        alike = defining.resembling(definition.text, failures, workspace.embed)
        return defining.Found(alike, "resemblance", [])
    checks, stopped = Checks(workspace.result_store), ""
    try:
        with _billed(workspace, "sorting"):
            checks.run(checker, failures, [definition])
    except CapReached as cap:
        stopped = f" {cap}"
    members = [failure.key for failure in failures if checks.fit(failure, [definition])]
    left = [failure.key for failure in failures if checks.unchecked(failure, [definition])]
    why = f"The helper left {counted(len(left), 'failure')} unchecked against the definition."
    return defining.Found(members, "definition", left, why + stopped if left else None)


def spending(workspace: Workspace, evidence: Evidence) -> str | None:
    """What the helper has cost for this model's modes, and what explaining the rest would."""
    if not (spent := workspace.result_store.get(_SPENT)):
        return None
    bills = [spent[stage] for stage in ("explaining", "sorting") if stage in spent]
    failures = _explainable(evidence)
    left = sum(not failure.explained for failure in failures)
    total = _price(sum(bill["calls"] for bill in bills), sum(bill["cost"] for bill in bills))
    text = (
        f"The helper has explained {len(failures) - left:,} of the {len(failures):,} failures "
        f"that rules leave open. These modes took {total}."
    )
    if left:
        bill = spent.get("explaining", {})
        times = left / bill["failures"] if bill.get("failures") else 0
        price = _price(
            round(times * bill.get("calls", 0)) or -(-left // PER_PROMPT),
            times * bill.get("cost", 0),
        )
        text += f" failure_modes(limit=None) would explain the other {left:,} in about {price}."
    return text


def _price(calls: int, cost: float) -> str:
    dollars = f"${cost:,.2f}" if cost >= 0.005 else "under $0.01"
    return counted(calls, "call") + (f" ({dollars})" if cost else "")


def _explainable(evidence: Evidence) -> list[Failure]:
    return [
        failure
        for failure in evidence.failures.values()
        if not failure.is_settled
        and (failure.attempt.response is not None or failure.attempt.trace)
    ]


def _checker(workspace: Workspace, moved: Mapping[str, Examples]) -> Checker | None:
    helper, replaying = workspace.helper, workspace.offline().helper
    if helper is None or replaying is None or workspace.is_offline:
        return None
    return Checker(helper, replaying, moved)


@contextmanager
def _billed(workspace: Workspace, stage: str) -> Iterator[dict[str, float]]:
    """Adds what is spent within it, and whatever is put in the bill, to the stage's totals."""
    allowance = Allowance(workspace)
    bill: dict[str, float] = {}

    def added(old: Json | None) -> Json:
        before = (old or {}).get(stage, {})
        totals = before | {name: before.get(name, 0) + value for name, value in bill.items()}
        return (old or {}) | {"version": 1, stage: totals}

    try:
        yield bill
    finally:
        bill["calls"], bill["cost"] = allowance.spent()
        if bill["calls"]:
            workspace.result_store.update(_SPENT, added)
