"""The stored runs of `study.explain`."""

from dataclasses import dataclass

from probewidgets.core import frames
from probewidgets.core.records import Case, digest
from probewidgets.methods.experiments.examining import mark_of
from probewidgets.methods.experiments.findings import Findings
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


def stored(workspace: Workspace) -> list[StoredRun]:
    """Oldest first. What was found about a case that has since changed is left out."""
    runs = []
    for key in workspace.result_store.keys(_PREFIX):
        document = workspace.result_store.get(key) or {}
        findings = Findings.from_json(document)
        tried = (id for r in findings.reaches.values() for id in (*r.failures, *r.passes))
        shown = workspace.setup.store.cases.shown([*findings.by_id, *tried])
        cases = {c.id: with_system(c, document["system"]) for c in frames.to_cases(shown)}
        findings.by_id = {
            id: finding
            for id, finding in findings.by_id.items()
            if id in cases and finding.mark == mark_of(cases[id])
        }
        runs.append(StoredRun(findings, cases, document["planned"], document["budget"]))
    return runs
