"""Writing probes: from tasks, by the helper, or by changes with a known answer."""

import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random

import pandas as pd

from probewidgets import grading, tasks
from probewidgets.core import frames
from probewidgets.core.paths import AnyPath, writing
from probewidgets.core.ports import Propose, WriteProbes
from probewidgets.core.records import Case, Json, ProbeRequest, Proposal
from probewidgets.errors import InputError, ProbeWarning, require_count
from probewidgets.methods.probes.changes import CHANGES, Change
from probewidgets.methods.probes.changes.data import StudyData
from probewidgets.methods.probes.changes.kinds import final_answer
from probewidgets.methods.probes.changes.own import chosen_changes
from probewidgets.methods.probes.supplying import supply
from probewidgets.methods.probes.training import fresh_cases
from probewidgets.models.revisions import revision_of
from probewidgets.study.asking import requests_for
from probewidgets.study.verbs.choosing import chosen_cases, every_case, proved_probes
from probewidgets.study.workspace import Verbs, Workspace
from probewidgets.tools.resolving import look_ups
from probewidgets.tools.sandbox import run_python
from probewidgets.writers.training import write_chats

_UNGUIDED_EXAMPLES = 1_000


class Probing(Verbs):
    """Turning a finding into new cases."""

    def training_data(self, source: object, path: AnyPath, *, count: int = 100) -> pd.DataFrame:
        """Write new verified cases like those of a weakness or a mode, as chat JSON Lines.

        None of them repeats another, a case of the data or a probe already asked. They come from
        the study's tasks, or else from the helper. With neither, they are word problems of the
        data with new numbers. The tested model is not called.

        Parameters
        ----------
        source
            A capability node, a failure mode, any result or frame, ids, or a list of these.
        path
            The file to write. The assistant's reply in each line is the bare reference.
        count
            How many to write. A warning says so if fewer could be made.

        Returns
        -------
        pandas.DataFrame
            The cases written, with the evidence for each reference.
        """
        workspace, count = self._workspace, require_count("count", count)
        write = _Supplier(workspace, {"new numbers": CHANGES["new numbers"]})
        anchors = chosen_cases(workspace, source)
        with writing(path) as file:
            pass  # A path that cannot be used is refused before any call is paid for.
        cases, shortfall = fresh_cases(
            write,
            anchors,
            count,
            seed=workspace.seed,
            held_out=frames.to_cases(every_case(workspace)),
            wordings=write.wordings,
        )
        if not cases:
            hint = "" if workspace.helper else " Give the study a helper to write them."
            raise InputError(f"There is no training data to write. {shortfall}{hint}")
        write_chats(cases, file, final_answer)
        if len(cases) < count:
            warnings.warn(
                f"Wrote {len(cases)} of {count} cases. {shortfall}", ProbeWarning, stacklevel=2
            )
        return frames.from_cases(cases)


def changes_to_make(workspace: Workspace, given: object) -> tuple[dict[str, Change], Json]:
    """The changes that `search(changes=...)` asks for, and what tells that search from others."""
    if workspace.tasks:
        raise InputError(
            "changes= applies to cases of data, and this study's probes come from its tasks. "
            "Leave `changes` out."
        )
    listed = list(given) if isinstance(given, list | tuple) else [given]
    changes = chosen_changes(listed)
    names = [getattr(each, "__name__", each if isinstance(each, str) else "") for each in listed]
    # A function that was edited must not replay the probes that it made before.
    return changes, [names, [revision_of(each) for each in listed if callable(each)]]


def proposer(
    workspace: Workspace, changes: Mapping[str, Change] | None = None, *, by_helper: bool = True
) -> Propose:
    """The helper with its tools if there is one, or else changes with a known answer."""
    # Here, since a study of tasks never needs them, and their schemas are slow to build.
    from probewidgets.methods.probes.deriving import Deriver
    from probewidgets.methods.probes.proposing import Changer, Writer

    tools = look_ups(workspace.tools)
    changer = Changer(_study_data(workspace), workspace.rubric, changes or CHANGES)
    if workspace.helper is None or not by_helper:
        return _KeepingProofs(changer, workspace)
    derive = Deriver(workspace.helper, run_python, tools, changer.data.labels)
    writer = Writer(changer, derive, grading.same_answer, workspace.helper_is_model)
    return _KeepingProofs(writer, workspace)


def _study_data(workspace: Workspace) -> StudyData:
    model, labels = workspace.tested, workspace.setup.labels

    def reaches_model(probe: Case, parent: Case) -> bool:
        """A function that takes no `contexts`, for one, would never see a passage move."""
        if model is None or probe.question != parent.question:
            return True
        new, old = requests_for(model, [probe, parent], workspace.setup.store)
        return new != old and (probe.earlier == parent.earlier or model.takes_turns)

    cases = frames.to_cases(workspace.cases().dropna(subset="question"))
    columns = model.columns if model else ()
    return StudyData(cases, labels.names if labels else (), reaches_model, columns)


@dataclass(frozen=True)
class _KeepingProofs:
    """Where a person's question is a probe with a proved reference, that probe is proposed."""

    propose: Propose
    workspace: Workspace

    @property
    def writes_new(self) -> bool:
        return self.propose.writes_new

    def __call__(self, requests: Sequence[ProbeRequest], seen: Collection[str]) -> list[Proposal]:
        own = {at: r.anchors[0] for at, r in enumerate(requests) if r.origin == "user"}
        proved = proved_probes(self.workspace, list(own.values()))
        kept = {at: proved[case.id] for at, case in own.items() if case.id in proved}
        rest = iter(self.propose([r for at, r in enumerate(requests) if at not in kept], seen))
        return [
            Proposal(kept[at], "your own question") if at in kept else next(rest)
            for at in range(len(requests))
        ]


def write_probes(workspace: Workspace) -> WriteProbes:
    """Fresh cases by the surest means that the study has for the anchors."""
    # Callers tell fresh cases by their questions.
    rewording = {name: each for name, each in CHANGES.items() if not each.keeps_question}
    return _Supplier(workspace, rewording)


@dataclass
class _Supplier:
    """The `WriteProbes` port: from tasks where they apply, and else by the helper or by changes."""

    workspace: Workspace
    changes: Mapping[str, Change]

    def __call__(
        self,
        anchors: Sequence[Case],
        count: int,
        *,
        seed: int,
        topic: str | None = None,
        avoid: Collection[str] = (),
    ) -> list[Case]:
        family = self.workspace.tasks
        names = {task.name for task in family}
        if from_tasks := [case for case in anchors if case.task in names]:
            return tasks.draw_near(family, from_tasks, count, seed, {*self._questions, *avoid})
        if family and not anchors:
            on_topic = {
                case.task for case in self._data if topic and topic in (case.task, case.capability)
            }
            family = [task for task in family if task.name in on_topic] or family
            drawn = tasks.draw(
                family, count, seed, origin="generated", avoid={*self._questions, *avoid}
            )
            return Random(seed).sample(drawn, min(count, len(drawn)))
        anchors = anchors or Random(seed).sample(
            self._data, min(len(self._data), _UNGUIDED_EXAMPLES)
        )
        return supply(self._propose, anchors, count, seed=seed, topic=topic, avoid=avoid)

    def wordings(self, case: Case) -> list[str]:
        """Every way in which the case's task puts it."""
        posed = [
            task.case(case.parameters, wording=wording)
            for task in self.workspace.tasks
            if task.name == case.task
            for wording in range(task.wordings)
        ]
        return [case.question, *(other.question for other in posed if other)]

    @cached_property
    def _data(self) -> list[Case]:
        return frames.to_cases(self.workspace.cases())

    @cached_property
    def _questions(self) -> set[str]:
        return {case.question for case in self._data}

    @cached_property
    def _propose(self) -> Propose:
        return proposer(self.workspace, self.changes)
