"""The verb that groups failures into modes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal

from probewidgets.core import frames
from probewidgets.core.records import Attempt
from probewidgets.core.results import Result
from probewidgets.grading import is_stock_reason
from probewidgets.methods.attribution.rules import diagnose
from probewidgets.methods.modes import Modes, assembling, clustering
from probewidgets.methods.modes.evidence import Clue, Evidence, Failure, Key, key_of
from probewidgets.methods.modes.grouping import Options
from probewidgets.methods.modes.state import Sources
from probewidgets.study.verbs import attributing, probing, rechecking
from probewidgets.study.workspace import Verbs, Workspace


class FailureModes(Verbs):
    """The verb that groups failures into modes."""

    def failure_modes(
        self,
        *,
        topic: float = 0.0,
        fineness: float = 1.0,
        method: Literal["mechanism", "paper"] = "mechanism",
    ) -> Modes:
        """Group the failures so far by how they went wrong. It never calls the tested model.

        Parameters
        ----------
        topic : float
            How much the subject of a question counts beside the error, from 0 to 1.
        fineness : float
            Above 1 gives more and smaller modes, and below 1 fewer. From 0.1 to 10.
        method : {"mechanism", "paper"}
            ``"paper"`` is ProbeLLM's recipe, which embeds each question with its mismatch.

        Returns
        -------
        Modes
            Shows as cards. Its edits are kept in the study, and outlast any new clustering.
        """
        return modes_of(self._workspace, Options(topic, fineness, method))


def modes_of(workspace: Workspace, options: Options | None = None) -> Modes:
    """The modes of all failures so far. Without options, those last used."""
    if options is None:
        last = clustering.latest(workspace.result_store)
        options = last.options if last else Options()
    workspace.catch_up()
    sources = _sources(workspace)
    evidence = sources.evidence()
    return Modes(sources, evidence, sources.cluster(evidence, options))


def stored(workspace: Workspace) -> list[Result]:
    """The modes as last clustered, with their edits. Failures since then are unassigned."""
    if (found := clustering.latest(workspace.result_store)) is None:
        return []
    sources = _sources(workspace)
    return [Modes(sources, sources.evidence(), found)]


def _sources(workspace: Workspace) -> Sources:
    def cluster(evidence: Evidence, options: Options) -> clustering.Clustering:
        return assembling.cluster(
            evidence,
            options,
            result_store=workspace.result_store,
            embed=lambda texts: workspace.embed(texts),  # Most studies never need the embedder.
            helper=None if workspace.is_offline else workspace.helper,
        )

    return Sources(
        model=workspace.model,
        seed=workspace.seed,
        log=workspace.log,
        result_store=workspace.result_store,
        overrule=workspace.overrule,
        evidence=partial(_evidence, workspace.offline(), {}),  # Looking must never spend.
        cluster=cluster,
        tasks=workspace.tasks,
        evaluate=workspace.evaluate if workspace.live else None,
        write_probes=partial(probing.write_probes, workspace),
        confirm_steps=partial(workspace.steps, "confirm"),
        confirmed=lambda: workspace.offline().steps("confirm").read(),
        recheck=partial(rechecking.recheck, workspace),
    )


def _evidence(workspace: Workspace, known: dict[Key, Failure]) -> Evidence:
    """`known` keeps the diagnoses between calls, so that overruling one verdict redoes no other."""
    attempts = workspace.attempts()
    scored = frames.to_attempts(attempts[attempts["score"].notna()])
    attributed = _attributed(workspace)
    failures = {}
    for attempt in scored:
        if attempt.failed(workspace.pass_mark):
            key = key_of(attempt)
            if key not in known or known[key].attempt != attempt:
                known[key] = _failure(attempt)
            failures[key] = _informed(known[key], attributed.get(key, ()))
    passes = [attempt for attempt in scored if key_of(attempt) not in failures]
    lapsed = {edit.number for edit in workspace.lapsed_overrules()}
    unscored = set(attempts.loc[attempts["score"].isna(), "id"])
    return Evidence(failures, passes, set(workspace.sample()["id"]), lapsed, unscored)


def _failure(attempt: Attempt) -> Failure:
    diagnosis, verdict = diagnose(attempt), attempt.verdict
    return Failure(
        attempt,
        clues=tuple(Clue(s.name, s.feedback, s.span, s.finer, s.vague) for s in diagnosis.symptoms),
        labels=tuple(finding.label for finding in diagnosis.findings if finding.label),
        written=None if is_stock_reason(verdict.feedback or "") else verdict.feedback,
        relation=diagnosis.relation,
        numbers=diagnosis.numbers,
    )


def _attributed(workspace: Workspace) -> dict[Key, list[dict[str, Any]]]:
    """What a judge or a person has said in `study.attribute()`, a row per label."""
    rows = defaultdict(list)
    for attribution in attributing.stored(workspace):
        table = attribution.to_frame()[["id", "repeat", "label", "feedback", "labelled_by"]]
        for row in frames.rows_of(table[table["labelled_by"] != "rule"]):
            rows[row["id"], row["repeat"]].append(row)
    return rows


def _informed(failure: Failure, rows: Sequence[dict[str, Any]]) -> Failure:
    if not rows:
        return failure
    labels = tuple(row["label"] for row in rows if "label" in row)
    feedback = rows[0].get("feedback", "")
    by_rule = any(clue.feedback in feedback for clue in failure.clues[:1])
    written = failure.written if by_rule else feedback or failure.written
    if rows[0]["labelled_by"] == "person":
        named = tuple(Clue(label, feedback) for label in labels[:1])
        return replace(failure, clues=(*named, *failure.clues), labels=labels, written=written)
    return replace(failure, labels=tuple(dict.fromkeys(failure.labels + labels)), written=written)
