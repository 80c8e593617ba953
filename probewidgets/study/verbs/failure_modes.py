"""The verb that groups failures into modes."""

from dataclasses import replace
from functools import partial
from typing import Literal

from probewidgets.core.results import Result
from probewidgets.errors import require_count
from probewidgets.methods.modes import Mode, Modes, assembling, clustering
from probewidgets.methods.modes.evidence import Evidence, Key
from probewidgets.methods.modes.grouping import Options
from probewidgets.methods.modes.state import Sources
from probewidgets.study.verbs import mode_helper, probing, rechecking
from probewidgets.study.verbs.mode_evidence import EvidenceReader
from probewidgets.study.workspace import Verbs, Workspace

EXPLAINED = 300


class FailureModes(Verbs):
    """The verb that groups failures into modes."""

    def failure_modes(
        self,
        *,
        topic: float = 0.0,
        fineness: float = 1.0,
        method: Literal["mechanism", "hdbscan", "paper"] = "mechanism",
        limit: int | None = EXPLAINED,
    ) -> Modes:
        """Group the failures so far by how they went wrong. It never calls the tested model.

        A helper, if the study has one, explains the failures, proposes modes with definitions,
        and checks every failure against them. Otherwise rules and clustering make the modes.

        Parameters
        ----------
        topic : float
            How much the subject of a question counts beside the error, from 0 to 1. Above 0,
            the failures are clustered as with ``method="hdbscan"``.
        fineness : float
            Above 1 gives more and smaller modes, and below 1 fewer. From 0.1 to 10.
        method : {"mechanism", "hdbscan", "paper"}
            With ``"hdbscan"`` the helper names clusters of its explanations, and checks no
            member. ``"paper"`` is ProbeLLM's recipe, which embeds each question with its mismatch.
        limit : int or None
            The helper explains a random sample of this many failures, or with None all. It sorts
            the others from their texts, which costs less.

        Returns
        -------
        Modes
            Shows as cards. Its edits are kept in the study, and outlast any new clustering.
        """
        if limit is not None:
            require_count("limit", limit, at_least=0)
        return modes_of(self._workspace, Options(topic, fineness, method), limit)


def modes_of(
    workspace: Workspace, options: Options | None = None, limit: int | None = EXPLAINED
) -> Modes:
    """The modes of all failures so far. Without options, those last used."""
    if options is None:
        last = clustering.latest(workspace.result_store)
        options = last.options if last else Options()
    workspace.catch_up()
    sources = _sources(workspace, limit)
    return Modes(sources, *sources.regroup(options))


def stored(workspace: Workspace) -> list[Result]:
    """The modes as last clustered, with their edits. Failures since then are unassigned."""
    if (found := clustering.latest(workspace.result_store)) is None:
        return []
    sources = _sources(workspace, EXPLAINED)
    return [Modes(sources, sources.evidence(), found)]


def _failing(workspace: Workspace) -> set[Key]:
    attempts = workspace.attempts(extract=False)
    failed = attempts[attempts["score"] < workspace.pass_mark]
    return set(zip(failed["id"], failed["repeat"], strict=True))


def _sources(workspace: Workspace, limit: int | None) -> Sources:
    offline = workspace.offline()  # Looking must never spend.
    read = EvidenceReader(offline)
    helper = None if workspace.is_offline else workspace.helper

    def regroup(options: Options) -> tuple[Evidence, clustering.Clustering]:
        evidence, stopped = read(), None
        if helper:
            evidence, stopped = mode_helper.explain_and_sort(
                workspace, read, evidence, options, limit
            )
        found = assembling.cluster(
            evidence,
            options,
            mode_helper.sorter(workspace, evidence, options),
            result_store=workspace.result_store,
            embed=lambda texts: workspace.embed(texts),  # Most studies never need the embedder.
            helper=helper,
        )
        return evidence, replace(found, stopped=stopped or found.stopped)

    def explain(mode: Mode, budget: int, fix: str | None) -> Result:
        from probewidgets.study.verbs import explaining  # That verb builds on this one.

        return explaining.explain(workspace, mode, budget, fix)

    return Sources(
        model=workspace.model,
        seed=workspace.seed,
        log=workspace.log,
        result_store=workspace.result_store,
        overrule=workspace.overrule,
        edit_case=lambda *edit: workspace.case_edits().add(workspace.log, *edit),
        case_edits=lambda: workspace.case_edits().logged,
        evidence=read,
        failing=lambda: offline.once(_failing),
        regroup=regroup,
        find=partial(mode_helper.find, workspace),
        spending=partial(mode_helper.spending, workspace),
        explain=explain,
        has_helper=helper is not None,
        tasks=workspace.tasks,
        evaluate=workspace.evaluate if workspace.live else None,
        write_probes=partial(probing.write_probes, workspace),
        confirm_steps=partial(workspace.steps, "confirm"),
        confirmed=lambda: workspace.offline().steps("confirm").read(),
        recheck=partial(rechecking.recheck, workspace),
    )
