"""A study's cases and attempts as frames: graded, and with a person's edits laid over them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd

from probewidgets.core import frames
from probewidgets.store import Store, StoredEdits
from probewidgets.study.case_edits import CaseEdits
from probewidgets.study.marking import StudyGrader
from probewidgets.study.overruling import Overrules


@dataclass(frozen=True)
class Reader:
    """Reads the study file for a `Workspace`. It keeps nothing between calls."""

    grader: StudyGrader
    model: str
    """The workspace's own model."""

    def data(self) -> pd.DataFrame:
        """The user's cases, with the corrected references."""
        return CaseEdits(self.grader).with_references(self._store.cases.data())

    def cases(self, ids: Sequence[str]) -> pd.DataFrame:
        """These cases and probes, with the corrected references."""
        return CaseEdits(self.grader).with_references(self._store.cases.shown(ids))

    def attempts(
        self,
        models: Sequence[str],
        cases: Callable[[tuple[str, ...]], pd.DataFrame],
        *,
        drawn_only: bool,
        extract: bool,
    ) -> pd.DataFrame:
        """Model by model, in the order of the data, and then the probes.

        `cases` gives what the method of that name does, and may reuse an earlier reading.
        """
        parts = [self._graded(model, drawn_only=drawn_only, extract=extract) for model in models]
        asked = cases(tuple(pd.concat(part["id"] for part in parts).unique().tolist()))
        joined = pd.concat((_with_cases(part, asked) for part in parts), ignore_index=True)
        return frames.conform(frames.under(joined, self.grader.setup.pass_mark))

    def scores(self, models: Sequence[str]) -> pd.DataFrame:
        """Case ids by models: the scores that may enter a rate, with repeats averaged, or NaN."""
        columns = {}
        for model in models:
            self.grader.catch_up(model)
            drawn = self.overrules(model).apply(self._store.attempts.drawn_scores(model))
            columns[model] = frames.case_scores(drawn)
        ids = pd.Index(self._store.cases.ids(), dtype=frames.TEXT, name="id")
        return pd.DataFrame({name: scores.reindex(ids) for name, scores in columns.items()}, ids)

    def overrules(self, model: str) -> Overrules:
        """A model's overruled verdicts, and those that edits of cases imply."""
        setup = self.grader.setup
        log = StoredEdits(setup.store.database, model)
        return Overrules(log, setup.store.attempts, model, setup.pass_mark, CaseEdits(self.grader))

    def _graded(self, model: str, *, drawn_only: bool, extract: bool) -> pd.DataFrame:
        self.grader.catch_up(model)
        if extract and model == self.model:  # Only its own failures are explained.
            self.grader.extract(model)
        return self.overrules(model).apply(self._store.attempts.frame(model, drawn_only=drawn_only))

    @property
    def _store(self) -> Store:
        """The store, once it is sure that no other study has put other data into it."""
        store = self.grader.setup.store
        store.data_version.require(self.model)
        return store


def _with_cases(attempts: pd.DataFrame, cases: pd.DataFrame) -> pd.DataFrame:
    """Attempts with their cases' columns. What an attempt has of its own comes first."""
    own = [name for name in cases if name != "id" and name in attempts]
    joined = cases.drop(columns=own).merge(attempts, on="id")
    for name in set(own).intersection(frames.INPUT_COLUMNS):
        given = joined["id"].map(cases.set_index("id")[name])
        joined[name] = joined[name].where(joined[name].notna(), given)
    return joined
