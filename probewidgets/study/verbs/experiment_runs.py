"""The stored runs of `study.explain`, and the cards that they make."""

from collections.abc import Mapping
from dataclasses import dataclass

from probewidgets.core.records import Case, Json, digest
from probewidgets.methods.experiments.examining import mark_of
from probewidgets.methods.experiments.findings import Findings
from probewidgets.methods.experiments.groups import Group, account, groups_of
from probewidgets.methods.experiments.result import effect_on_others
from probewidgets.methods.modes.evidence import Cause, Failure, Key
from probewidgets.study.trials import with_system
from probewidgets.study.workspace import Workspace

_PREFIX = "explain/"


@dataclass(frozen=True)
class StoredRun:
    findings: Findings
    cases: dict[str, Case]
    planned: int
    budget: int


def key_of(start: str, fix: str | None, seed: int) -> str:
    return _PREFIX + digest(start, fix, seed)


def read(workspace: Workspace, key: str) -> dict[str, Json]:
    """A run's document. It is empty if the run was made on a function that has been replaced.

    The new function takes over the old one's name, and with it the documents.
    """
    document = workspace.result_store.get(key) or {}
    identity, models = document.get("identity"), workspace.setup.store.model_table
    return document if identity is None or models.name_of(identity) == workspace.model else {}


def stored(workspace: Workspace) -> dict[str, StoredRun]:
    """By key, oldest first. What was found about a case that has since changed is left out."""
    runs, edits = {}, workspace.case_edits()
    for key in workspace.result_store.keys(_PREFIX):
        if not (document := read(workspace, key)):
            continue
        findings = Findings.from_json(document)
        tried = (id for r in findings.reaches.values() for id in (*r.failures, *r.passes))
        stored = workspace.setup.store.cases.by_id([*findings.by_id, *tried])
        corrected = map(edits.corrected, stored.values())
        cases = {case.id: with_system(case, document["system"]) for case in corrected}
        findings.by_id = {
            id: finding
            for id, finding in findings.by_id.items()
            if id in cases and finding.mark == mark_of(cases[id])
        }
        runs[key] = StoredRun(findings, cases, document["planned"], document["budget"])
    return runs


def causes(workspace: Workspace, failures: Mapping[Key, Failure]) -> list[Cause]:
    """A card for each group of proved causes, over all runs."""
    merged = Findings()
    for run in stored(workspace).values():
        merged.by_id |= {id: found for id, found in run.findings.by_id.items() if found.change}
        merged.reaches |= run.findings.reaches
    cards: list[Cause] = []
    for group in groups_of(merged):
        accounts = {finding.id: account(finding) for finding in group.findings}
        if reasons := {key: accounts[key[0]] for key in failures if key[0] in accounts}:
            identity = f"experiment/{digest(group.shared.text if group.shared else group.name)}"
            # One text may be the cause in two ways, as a line of the prompt and as a passage.
            if group.shared and any(card.identity == identity for card in cards):
                identity = f"experiment/{digest(group.shared.to_json())}"
            description, fix = _description_and_fix(group)
            cards.append(Cause(identity, group.name, description, reasons, "experiment", fix=fix))
    return cards


def _description_and_fix(group: Group) -> tuple[str, str]:
    if group.shared is None or group.reach is None:
        return (
            "Each has a cause of its own, and the change brought the right answer repeatedly.",
            "",
        )
    said = effect_on_others(group.shared, group.reach)
    return (
        f"Each passed repeatedly {group.shared.words}. {said}".strip(),
        "Remove it, or reword it.",
    )
