"""What `estimate` and `discover` share: their options, the history, and the record of a run."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import get_args

import pandas as pd

from probewidgets import readers
from probewidgets.core import frames
from probewidgets.core.likeness import Likeness
from probewidgets.core.ports import Steps
from probewidgets.core.records import Case, Json, digest
from probewidgets.core.wording import listing
from probewidgets.errors import InputError, cannot_call, require_choice
from probewidgets.methods.estimation import tables
from probewidgets.methods.estimation.picks import State, StudyScores
from probewidgets.methods.estimation.priors import Kind, Method, Prior, PriorInputs
from probewidgets.methods.estimation.runs import Record, Run
from probewidgets.study.verbs.embedding import likeness_of
from probewidgets.study.workspace import Workspace


@dataclass
class Picking:
    """One run of `estimate` or `discover`, with the user's options."""

    workspace: Workspace
    history: object
    prior: Kind
    method: Method
    elsewhere: object

    def __post_init__(self) -> None:
        require_choice("prior", self.prior, get_args(Kind))
        require_choice("method", self.method, get_args(Method))
        self.elsewhere = _loaded(self.elsewhere)

    @cached_property
    def data(self) -> pd.DataFrame:
        cases = self.workspace.cases()
        return cases.set_axis(pd.Index(cases["id"].tolist(), dtype=object))

    @cached_property
    def earlier_models(self) -> pd.DataFrame:
        """The history's scores, without the tested model's: those would make an estimate exact."""
        given, own = self.history, self.workspace.model
        if isinstance(given, str) and given in self.workspace.models():
            given = [given]
        if given is not None and not isinstance(given, list | tuple):
            table = tables.history_table(_loaded(given)).drop(columns=own, errors="ignore")
            if table.columns.empty:
                raise InputError(
                    f"history= has no scores of a model other than the tested one, {own!r}. If "
                    "they are of an earlier version, give it another name. Or leave history= out."
                )
            return table.set_axis(table.index.astype(frames.TEXT))
        others = self.workspace.scores().drop(columns=own, errors="ignore")
        others = others.dropna(axis=1, how="all")
        if unknown := [name for name in given or () if name not in list(others)]:
            raise InputError(
                f"history= names {unknown[0]!r}, which is no other model with scores in this "
                f"study. Pass a table of scores{listing(', or any of', others.columns)}."
            )
        return tables.history_table(others if given is None else others[list(given)])

    @cached_property
    def questions(self) -> "pd.Series[str]":
        """Questions by id. A model that cannot be called has only those it has a score on."""
        questions = self.data["question"]
        if self.workspace.live:
            return questions
        answered = questions.index.isin(frames.case_scores(self.workspace.sample()).index)
        return questions[answered]

    def new_prior(self) -> Prior:
        workspace, history = self.workspace, self.earlier_models
        if self.questions.empty and not workspace.live:
            raise cannot_call(workspace.model, "Picking cases needs new answers")
        if self.history is None:
            history = history.loc[:, history.reindex(self.questions.index).notna().any()]
        likeness, ids = self.likeness, self.questions.index.tolist()
        whole = None if likeness.is_plain else lambda: likeness(self.cases(ids))
        known = PriorInputs(self.questions, history, self.elsewhere, workspace.model, whole)
        return known.prior(self.prior, likeness.embed, workspace.seed)

    @cached_property
    def likeness(self) -> Likeness:
        return likeness_of(self.workspace, self.data)

    def record(self, verb: str, **options: Json) -> Record:
        options |= {"prior": self.prior, "method": self.method}
        if self.history is not None:
            options["history"] = _fingerprint(self.earlier_models)
        if self.elsewhere is not None:
            options["elsewhere"] = _fingerprint(tables.score_table(self.elsewhere, "elsewhere"))
        # The seed is among the options, so that a reopened study finds each run's documents.
        options["seed"] = self.workspace.seed
        record = _record(self.workspace, verb, options, self.workspace.steps(verb, **options))
        # An edited function keeps the old function's name and stored notes, but starts with no
        # steps.
        if record.note()["reach"] and not record.read():
            record.amend(reach=0, stopped=None)
        return record

    def cases(self, ids: Sequence[str]) -> list[Case]:
        return frames.to_cases(self.data.loc[list(ids)])

    def run(self, record: Record, asked: StudyScores, state: State, allowed: Container[str]) -> Run:
        def data(ids: Sequence[str]) -> list[Case]:
            return self.cases([id for id in ids if id in allowed])

        return Run(record, self.workspace.evaluate, data, asked, state)


def records(workspace: Workspace, verb: str) -> list[tuple[dict[str, Json], Record]]:
    """Each stored run of a verb, with its options."""
    return [
        (options, _record(workspace, verb, options, steps))
        for options, steps in workspace.runs(verb)
    ]


def asked_of(workspace: Workspace) -> StudyScores:
    """The model's attempts, read offline so that showing a result never calls a judge."""
    return StudyScores(workspace.offline().attempts, workspace.log)


def _record(workspace: Workspace, verb: str, options: dict[str, Json], steps: Steps) -> Record:
    return Record(steps, workspace.result_store, f"{verb}/{digest(options)}")


def _loaded(table: object) -> object:
    return readers.load(table) if isinstance(table, str | PathLike) else table


def _fingerprint(table: pd.DataFrame) -> str:
    return digest(list(table.columns), int(pd.util.hash_pandas_object(table).sum()))
