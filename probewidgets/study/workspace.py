"""Everything that a study's verbs compose: its data, its model and the ports."""

from collections.abc import Callable, Generator, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, TypeVar, cast

import pandas as pd

from probewidgets import models
from probewidgets.core import frames
from probewidgets.core.edits import Edit, EditLog
from probewidgets.core.ports import Embed, Helper, ResultStore, Steps, Task
from probewidgets.core.records import Attempt, Case, Json, Spending, digest
from probewidgets.core.wording import listing
from probewidgets.errors import InputError, require_count
from probewidgets.store import Store, StoredEdits, StoredResults, StoredSteps
from probewidgets.store.model_table import Kind
from probewidgets.study.asking import Asking
from probewidgets.study.case_edits import CaseEdits
from probewidgets.study.marking import StudyGrader
from probewidgets.study.reading import Reader
from probewidgets.study.setup import Setup

_RECORDED_BATCH = 16

Value = TypeVar("Value")


@dataclass(frozen=True)
class Workspace:
    """One model of a study. It holds configuration only: all else is read from the store."""

    setup: Setup
    tested: "models.Model | None"
    """None for a recording, a reopened study and a study with no model."""
    recording: str = ""
    """The name of the stored model, when there is none to call."""
    taken: frozenset[str] = frozenset()
    """The names of the models that `with_model` started from. This one must not take them over."""
    is_offline: bool = False

    @classmethod
    def of(cls, setup: Setup, model: Any, name: str | None = None) -> "Workspace":
        """A name that the data records, or that names no provider, means a stored model."""
        kinds = setup.store.model_table.kinds()
        if isinstance(model, str) and (kinds.get(model) == "recorded" or "/" not in model):
            if model in kinds:
                return cls(setup, None, model)
            raise InputError(
                f"model={model!r} is not known. Pass a function, a pw.Endpoint, or a name like "
                f"'openai/<name>'{listing(', or a recorded model:', kinds)}."
            )
        tested = models.resolve(model, name)
        setup.runner.check(tested)
        return cls(setup, tested)

    def with_model(self, model: object, name: str | None = None) -> "Workspace":
        """The same file, data, helper and caps, for another model."""
        other = Workspace.of(self.setup, model, name)
        if self.tested and other.tested and self.tested.identity == other.tested.identity:
            return self
        return replace(other, taken=self.taken | {self.model})

    def offline(self) -> "Workspace":
        """The same, but stored requests replay and new ones raise `ModelError`."""
        return self if self.is_offline else replace(self, is_offline=True)

    def once(self, read: Callable[..., Value], *arguments: Hashable) -> Value:
        """`read(self, *arguments)`. Offline, it is reused until something is written to the file.

        The sections of a report all read the same attempts, and each other's results.
        """
        if not self.is_offline:
            return read(self, *arguments)
        key, revision = (read, arguments), self.revision()
        kept = self._kept.get(key)
        if kept is None or kept[0] != revision:
            kept = self._kept[key] = revision, read(self, *arguments)
        return cast("Value", kept[1])

    def revision(self) -> object:
        """A value that changes whenever something is written to the file."""
        return self._store.database.revision()

    @cached_property
    def _kept(self) -> dict[Hashable, tuple[object, object]]:
        return {}

    # Configuration

    @property
    def seed(self) -> int:
        return self.setup.seed

    @property
    def pass_mark(self) -> float:
        return self.setup.pass_mark

    @property
    def tasks(self) -> Sequence[Task]:
        """Empty unless the data is a list of tasks. Then `cases()` is a seeded draw from them."""
        return self.setup.tasks

    @property
    def tools(self) -> Sequence[object]:
        """`Study(tools=...)` as the user gave it."""
        return self.setup.tools

    @property
    def runner(self) -> models.Runner:
        return self.setup.runner

    @cached_property
    def helper(self) -> Helper | None:
        return self.setup.helper(offline=self.is_offline)

    @property
    def helper_is_model(self) -> bool:
        return self.setup.helper_name == (self.tested.name if self.tested else self.model)

    @cached_property
    def embed(self) -> Embed:
        return self.setup.embedder(offline=self.is_offline)

    @property
    def embedder_name(self) -> str:
        """Tells one embedding space from another."""
        return self.setup.embedder(offline=True).name

    @cached_property
    def grader(self) -> StudyGrader:
        return StudyGrader(self.setup, self.setup.grader(offline=self.is_offline))

    @property
    def rubric(self) -> str | None:
        """Set when a judge grades everything by a rubric."""
        return self.grader.grader.rubric

    @property
    def model(self) -> str:
        """The name under which the model's attempts are filed. Empty if there is no model."""
        if self.tested is None:
            return self.recording
        model_table = self._store.model_table
        return model_table.name_of(self.tested.identity) or model_table.free_name(
            self.tested.name, _kind(self.tested), self.taken
        )

    @property
    def live(self) -> bool:
        """Whether the model can be called."""
        return self.tested is not None and not self.is_offline

    @property
    def batch_size(self) -> int:
        """How many requests keep the model busy."""
        return self.tested.batch_size if self.tested else _RECORDED_BATCH

    def describe(self) -> dict[str, Json]:
        """How the study was made: `model`, `models` (settings by name), `path` and the rest."""
        path = self._store.database.path
        return {
            "model": self.model,
            "models": {name: self._store.model_table.description(name) for name in self.models()},
            "path": path and path.name,
            **self.setup.settings(),
        }

    # What is stored

    @property
    def log(self) -> EditLog:
        return StoredEdits(self._store.database, self.model)

    @property
    def shared_log(self) -> EditLog:
        """Edits that hold for every model of the file."""
        return StoredEdits(self._store.database)

    @property
    def result_store(self) -> ResultStore:
        """Documents of this model."""
        return StoredResults(self._store.database, self.model)

    @property
    def shared_result_store(self) -> ResultStore:
        """Documents of the whole file, which no model's scores shaped."""
        return StoredResults(self._store.database)

    def steps(self, verb: str, **options: Json) -> Steps:
        """The steps stored for this model, verb, options (start included) and the study's seed."""
        return StoredSteps.of(self._store.database, self._claim(), verb, options, self.seed)

    def runs(self, verb: str) -> list[tuple[dict[str, Json], Steps]]:
        """(options, steps) of each stored run of a verb for this model, oldest first."""
        begun = StoredSteps.begun(self._store.database, self.model, verb)
        return [(dict(steps.options), steps) for steps in begun]

    def spending(self) -> list[Spending]:
        """All real calls in the file, by role and model."""
        return self._store.ledger.spending()

    def models(self) -> list[str]:
        """This model, then the others in the file, except functions that have been replaced."""
        kinds, own = self._store.model_table.kinds(), self.model
        others = [name for name, kind in kinds.items() if kind != "earlier" and name != own]
        return [own, *others] if own else others

    def cases(self) -> pd.DataFrame:
        """The data: a row per case, no probes, in the user's order, with the standard columns."""
        return frames.conform(self._reader.data().assign(repeat=0, status="unscored"))

    def catch_up(self) -> None:
        """Grade the responses that still lack a verdict. Reading attempts does so too."""
        self.grader.catch_up(self.model)

    def attempts(self, *, all_models: bool = False, extract: bool = True) -> pd.DataFrame:
        """The model's attempts, of any origin, graded, with overruled verdicts applied.

        Without `extract`, imported failures are not searched for their answers, which is slow.
        """
        names = self.models() if all_models else [self.model]
        return self.once(Workspace._frame, tuple(names), False, extract).copy()

    def sample(self, model: str | None = None, *, extract: bool = True) -> pd.DataFrame:
        """The attempts that may enter a rate: those recorded in the data or drawn at random."""
        name = self.model if model is None else model
        # Where that is all of them, one reading serves this and `attempts`.
        drawn_only = not self._store.attempts.all_drawn(name)
        return self.once(Workspace._frame, (name,), drawn_only, extract).copy()

    def scores(self) -> pd.DataFrame:
        """Case ids by models, this one first: each one's `sample`, repeats averaged, or NaN."""
        return self._reader.scores(self.models())

    def overrule(
        self, id: str, score: float | None, *, repeat: int = 0, again: bool = False
    ) -> Edit:
        """The `Overrule` port: an edit of kind `overrule` in `log`, so `edits.undo` reverts it."""
        return self._reader.overrules(self.model).add(id, score, repeat, again=again)

    def lapsed_overrules(self) -> list[Edit]:
        """The overrules that no longer apply, because their response is gone or has changed."""
        return self._reader.overrules(self.model).lapsed()

    def case_edits(self) -> CaseEdits:
        """The corrected references and the cases left out, as they stand now."""
        return CaseEdits(self.grader)

    # Asking the model

    def drawn_cases(self, budget: int | None) -> list[Case]:
        """All the data, or the start of one seeded shuffle of it that every model shares."""
        data = self._reader.data()
        if self._store.model_table.kinds().get(self.model) == "recorded":
            data = data[data["id"].isin(self._store.attempts.drawn_scores(self.model)["id"])]
        # Also with no budget: a run that stops early must leave a random sample behind.
        order = data["id"].map(lambda case: digest(self.seed, case)).sort_values().index
        size = None if budget is None else require_count("budget", budget)
        return frames.to_cases(data.loc[order[:size]])

    def draw(self, budget: int | None, repeats: int = 1) -> Generator[Attempt, None, None]:
        """Like `evaluate`, on `drawn_cases`, each asked `repeats` times. They join `sample`."""
        return self._answer(self.drawn_cases(budget), drawn=True, repeats=repeats)

    def evaluate(self, cases: Sequence[Case]) -> Generator[Attempt, None, None]:
        """The `Evaluate` port. Stores new cases; leaves unverified and disputed ones unscored."""
        return self._answer(cases, drawn=False)

    def _answer(
        self, cases: Sequence[Case], *, drawn: bool, repeats: int = 1
    ) -> Generator[Attempt, None, None]:
        self._store.data_version.require(self.model)
        name, model = self._claim(), self.tested if self.live else None
        edited, overrules = self.case_edits(), self._reader.overrules(name)
        if model:
            edited.note_new_probes(cases)
        by_id, overruled = {case.id: edited.as_stored(case) for case in cases}, overrules.verdicts()
        asking = Asking(self.setup, self.grader, name, model, by_id, overruled, drawn, repeats)
        return edited.follow(asking.attempts(), overrules)

    def _claim(self) -> str:
        """The model's name. If the model may be called, the name is also registered in the file."""
        if self.tested is None or self.is_offline:
            return self.model
        tested = self.tested
        return self._store.model_table.claim(
            tested.name, _kind(tested), tested.identity, tested.description, self.taken
        )

    def _frame(self, names: Sequence[str], drawn_only: bool, extract: bool) -> pd.DataFrame:
        cases = partial(self.once, Workspace._cases_with_ids)
        return self._reader.attempts(names, cases, drawn_only=drawn_only, extract=extract)

    def _cases_with_ids(self, ids: Sequence[str]) -> pd.DataFrame:
        return self._reader.cases(ids)

    @property
    def _reader(self) -> Reader:
        return Reader(self.grader, self.model)

    @property
    def _store(self) -> Store:
        return self.setup.store


class Verbs:
    """A group of a study's verbs."""

    _workspace: Workspace


def _kind(model: "models.Model") -> Kind:
    return "function" if model.anonymous else "called"
