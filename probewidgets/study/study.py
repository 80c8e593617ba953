"""A study: making, opening and saving one."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import pandas as pd

from probewidgets.core.paths import AnyPath
from probewidgets.core.records import PASS_MARK
from probewidgets.core.wording import listing
from probewidgets.errors import InputError, require_count
from probewidgets.store import Store
from probewidgets.study import intake
from probewidgets.study.setup import Setup
from probewidgets.study.verbs.attributing import Attributing
from probewidgets.study.verbs.batching import Batching
from probewidgets.study.verbs.capabilities import Capabilities
from probewidgets.study.verbs.estimating import Estimating
from probewidgets.study.verbs.evaluating import Evaluating
from probewidgets.study.verbs.explaining import Explaining
from probewidgets.study.verbs.exporting import Exporting
from probewidgets.study.verbs.failure_modes import FailureModes
from probewidgets.study.verbs.overview import Reporting
from probewidgets.study.verbs.probing import Probing
from probewidgets.study.verbs.searching import Searching
from probewidgets.study.verbs.slicing import Slicing
from probewidgets.study.workspace import Workspace


class Study(
    Evaluating,
    Estimating,
    Capabilities,
    Slicing,
    Searching,
    Attributing,
    FailureModes,
    Explaining,
    Probing,
    Batching,
    Exporting,
    Reporting,
):
    """One model, some questions, and all that is found out about them.

    Making a study calls no model. Its verbs may be used in any order, and running one again
    replays its stored answers for free.

    Parameters
    ----------
    data
        What `load` takes, or a list of tasks.
    model
        A name recorded in the data, ``"provider/name"``, ``"local/<hub id or folder>"``, an
        `Endpoint`, or a function from question to answer. May be left out when the data records
        at most one.
    model_name
        The name to file a function's attempts under. With it, stored replies are reused whatever
        the function now does; without it, only for the same function object.
    helper
        A stronger model that writes probes, judges and names things. Given like `model`.
    grader
        A function, a `Judge`, or ``"tests"``. By default rules grade, and the helper judges what
        they are unsure of. ``"labels"``, ``"values"`` or ``"exact"`` tells the rules how to read
        the references. A dict of graders gives several metrics, of which the first is the score.
    embedder
        An `Endpoint`, its name, or a function from texts to vectors. By default a local model.
    tools
        What the helper may look facts up in: a folder of documents, ``"wikipedia"``, a SearXNG
        address, or a function.
    path
        The study file, made if it is missing. With None the study lives in memory until `save`.
    seed
        Fixes every random choice.
    pass_mark
        An attempt with a lower score is a failure.
    max_calls, max_cost
        Caps on all real calls, and dollars, that the file records, over roles, models and kernels.
    """

    def __init__(
        self,
        data: Any,
        *,
        model: Any = None,
        model_name: str | None = None,
        helper: Any = None,
        grader: Any = None,
        embedder: Any = None,
        tools: Sequence[Any] = (),
        path: AnyPath | None = None,
        seed: int = 0,
        pass_mark: float = PASS_MARK,
        max_calls: int | None = None,
        max_cost: float | None = None,
    ) -> None:
        seed = require_count("seed", seed, at_least=0)
        table = intake.table_of(data, seed, model_name if model is None else None)
        if model is None:
            model = _only_model(list(table["model"].dropna().unique()))
        setup = Setup(
            Store(None if path is None else _resolved(path)),
            tasks=intake.tasks_in(data),
            helper_spec=helper,
            grader_spec=grader,
            embedder_spec=embedder,
            tools=_listed(tools),
            seed=seed,
            pass_mark=pass_mark,
            max_calls=max_calls,
            max_cost=max_cost,
        )
        intake.take_in(setup.store, table)
        bound = Workspace(setup, None) if model is None else Workspace.of(setup, model, model_name)
        setup.remember(bound.model)
        self._workspace = bound

    @classmethod
    def open(
        cls,
        path: AnyPath,
        model: Any = None,
        *,
        helper: Any = None,
        grader: Any = None,
        embedder: Any = None,
        tools: Sequence[Any] = (),
        max_calls: int | None = None,
        max_cost: float | None = None,
    ) -> Self:
        """Open a study file. This needs no key, function or download, and runs no stored code.

        Parameters
        ----------
        model
            Which of the file's models to look at; by default the one it was last made with. A name
            in the file is never called: `with_model` gives a study that can ask new questions.
        helper, grader, embedder, tools
            As for `Study`. The file holds none of them.
        max_calls, max_cost
            Replace the caps that the file holds, for as long as this study is open.
        """
        file = _resolved(path)
        if not file.is_file() or not file.stat().st_size:
            raise InputError(f"There is no study at {file}. pw.Study(data, path=...) makes one.")
        setup = Setup.of_file(
            Store(file),
            helper_spec=helper,
            grader_spec=grader,
            embedder_spec=embedder,
            tools=_listed(tools),
            max_calls=max_calls,
            max_cost=max_cost,
        )
        stored = list(setup.store.model_table.kinds())
        if model is None:
            last = setup.reopened.get("model")
            model = last if last in stored else _only_model(stored)
        if model is None or (isinstance(model, str) and model in stored):
            return cls._around(Workspace(setup, None, model or ""))
        return cls._around(Workspace.of(setup, model))

    def with_model(self, model: Any, *, model_name: str | None = None) -> Self:
        """The same data, file, helper and caps, with another model."""
        return self._around(self._workspace.with_model(model, model_name))

    def save(self, path: AnyPath) -> Path:
        """Write the study to a new file, and keep it there from now on, with all later edits."""
        file, database = _resolved(path), self._workspace.setup.store.database
        if file != database.path:
            if file.exists():
                raise InputError(
                    f"{file} exists, and saving would replace its answers and edits. Choose "
                    "another path, or carry on with that file: pw.Study(data, path=...)."
                )
            database.move_to(file)
        return file

    def to_frame(self, *, all_models: bool = False) -> pd.DataFrame:
        """A row per attempt of this study's model, or of every model in the file.

        A study with no model gives a row per case.
        """
        workspace = self._workspace
        if not workspace.models():
            return workspace.cases()
        return workspace.attempts(all_models=all_models or not workspace.model)

    def __repr__(self) -> str:
        workspace = self._workspace
        store = workspace.setup.store
        place = store.database.path.name if store.database.path else "not saved"
        return f"Study({workspace.model or 'no model'}, {len(store.cases.ids()):,} cases, {place})"

    @classmethod
    def _around(cls, workspace: Workspace) -> Self:
        study = cls.__new__(cls)
        study._workspace = workspace
        return study


def _resolved(path: AnyPath) -> Path:
    return Path(path).expanduser().resolve()


def _listed(tools: Any) -> tuple[object, ...]:
    return tuple(tools) if isinstance(tools, list | tuple) else (tools,)


def _only_model(names: Sequence[str]) -> str | None:
    if len(names) > 1:
        raise InputError(f"{listing('Several models are recorded:', names)}. Pass one as model=.")
    return names[0] if names else None
