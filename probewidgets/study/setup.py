"""A study's configuration, which all of its models share."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from typing import Any

from probewidgets import grading, models
from probewidgets.core.parsing.labels import Labels
from probewidgets.core.ports import Helper, Task
from probewidgets.core.records import PASS_MARK, Json
from probewidgets.errors import InputError, ProbeWarning
from probewidgets.store import Store, StoredResults
from probewidgets.tasks import builtin_tasks
from probewidgets.tools.resolving import look_ups
from probewidgets.training import predictor_of

_KEY = "settings"


@dataclass(frozen=True)
class Setup:
    """What the user passed to `Study`, and the effects that are made from it."""

    store: Store
    tasks: Sequence[Task] = ()
    helper_spec: Any = None
    grader_spec: Any = None
    embedder_spec: Any = None
    tools: Sequence[object] = ()
    seed: int = 0
    pass_mark: float = PASS_MARK
    max_calls: int | None = None
    max_cost: float | None = None
    reopened: dict[str, Json] = field(default_factory=dict)
    """The stored settings, for a study that was opened from its file."""

    def __post_init__(self) -> None:
        if not (isinstance(self.pass_mark, Real) and 0 < self.pass_mark <= 1):
            raise InputError(f"pass_mark={self.pass_mark!r} is not usable. Pass a score in (0, 1].")
        # A mistake in any of these should show now, and not in the middle of a paid run.
        look_ups(self.tools)
        self.grader(offline=True, column=grading.Column())
        runner = self.runner
        if self.helper_model is not None:
            runner.check(self.helper_model)

    @classmethod
    def of_file(cls, store: Store, **given: Any) -> "Setup":
        """The settings that the file holds, and over them those that are given and not None."""
        stored = StoredResults(store.database).get(_KEY) or {}
        kept = {k: stored[k] for k in ("seed", "pass_mark", "max_calls", "max_cost") if k in stored}
        if stored.get("grader") in ("tests", *grading.RULES):
            kept["grader_spec"] = stored["grader"]
        if stored.get("tasks_are_builtin"):
            builtin = {task.name: task for task in builtin_tasks()}
            kept["tasks"] = [builtin[name] for name in stored["tasks"] if name in builtin]
        given = {name: value for name, value in given.items() if value is not None}
        return cls(store, reopened=stored, **kept | given)

    def remember(self, model: str | None) -> None:
        """Store what a reopened study needs. Keys, functions and tools stay out of the file."""
        builtin = bool(self.tasks) and all(task in builtin_tasks() for task in self.tasks)
        head = {"version": 1, "model": model, "tasks_are_builtin": builtin}
        result_store, settings = StoredResults(self.store.database), self.settings()
        before = result_store.get(_KEY) or {}
        for cap in ("max_calls", "max_cost"):
            if before.get(cap) is not None and settings[cap] is None:
                message = f"The study's file had {cap}={before[cap]}. Without it, that cap is gone."
                warnings.warn(message, ProbeWarning, stacklevel=3)
        result_store.put(_KEY, head | settings)

    def settings(self) -> dict[str, Json]:
        """How the study was made, as plain values."""
        return {
            "helper": self.helper_name,
            "grader": self._grader_name(),
            "embedder": self.reopened.get("embedder") or self.embedder(offline=True).name,
            "tasks": [task.name for task in self.tasks] or self.reopened.get("tasks", []),
            "seed": self.seed,
            "pass_mark": self.pass_mark,
            "max_calls": self.max_calls,
            "max_cost": self.max_cost,
        }

    @cached_property
    def runner(self) -> models.Runner:
        return models.Runner(self.store.ledger, max_calls=self.max_calls, max_cost=self.max_cost)

    @cached_property
    def helper_model(self) -> "models.Model | None":
        return None if self.helper_spec is None else models.resolve(self.helper_spec)

    @property
    def helper_name(self) -> str | None:
        return self.helper_model.name if self.helper_model else self.reopened.get("helper")

    def helper(self, *, offline: bool) -> Helper | None:
        if self.helper_model is None:
            return None
        return models.HelperModel(self.runner, self.helper_model, offline=offline)

    def grader(self, *, offline: bool, column: grading.Column | None = None) -> grading.Grader:
        column = column or self.column
        if isinstance(self.grader_spec, Mapping):
            graders = self.grader_spec.items()
            return grading.several(
                {name: self._grader(spec, offline, column) for name, spec in graders}
            )
        return self._grader(self.grader_spec, offline, column)

    def _grader(self, spec: object, offline: bool, column: grading.Column) -> grading.Grader:
        if callable(spec):
            if id(spec) not in self._function_graders:
                self._function_graders[id(spec)] = grading.resolve(spec, helper=None)
            return self._function_graders[id(spec)]

        def make_helper(spec: Any) -> Helper:
            return models.HelperModel(self.runner, models.resolve(spec), offline=offline)

        helper = self.helper(offline=offline)
        return grading.resolve(spec, helper=helper, make_helper=make_helper, column=column)

    @cached_property
    def column(self) -> grading.Column:
        """Read on first use, which comes after the data is stored."""
        return grading.Column(self.store.cases.answer_key)

    @property
    def labels(self) -> Labels | None:
        """The data's set of labels, if it has one or the grader insists on one."""
        if isinstance(spec := self.grader_spec, str) and spec in ("labels", "values"):
            return self.column.as_labels if spec == "labels" else None
        return self.column.labels

    @cached_property
    def _function_graders(self) -> dict[int, grading.Grader]:
        """The user's grader functions, each wrapped once.

        A grader's identity depends on the function's state, and grading may change that state.
        """
        return {}

    def embedder(self, *, offline: bool) -> models.Embedder:
        return models.embedder(self.embedder_spec, self.runner, offline=offline)

    @property
    def keeps_verdicts(self) -> bool:
        """Whether stored verdicts stand, because the grader that made them is not at hand."""
        return bool(self.reopened) and self.grader_spec is None

    @property
    def lacks_grader(self) -> bool:
        """Whether new answers would be graded by other means than the stored ones were."""
        return self.keeps_verdicts and self.reopened.get("grader", "rules") != "rules"

    def require_grader(self) -> None:
        """Refuse to make verdicts by other means than the stored ones were made."""
        if self.lacks_grader:
            raise InputError(
                f"This study was graded by {self.reopened['grader']}, which its file does "
                "not hold. Pass it again: pw.Study.open(path, grader=...)."
            )

    def _grader_name(self) -> str:
        if self.grader_spec is None:
            return str(self.reopened.get("grader", "rules"))
        if isinstance(self.grader_spec, grading.Judge):
            return "a judge with a rubric"
        if isinstance(self.grader_spec, Mapping):
            return f"the metrics {', '.join(self.grader_spec)}"
        if self.grader_spec not in ("tests", *grading.RULES) and (
            trained := predictor_of(self.grader_spec)
        ):
            return f"the fine-tuned judge {trained.name}"
        if isinstance(self.grader_spec, str):
            return self.grader_spec
        return f"the function {getattr(self.grader_spec, '__name__', 'given')}"
