"""A tree's figures and names, read again from the study after each edit."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from probewidgets.core import frames
from probewidgets.core.edits import Edit, EditLog
from probewidgets.core.results import Result
from probewidgets.methods.capabilities import renames
from probewidgets.methods.capabilities.building import UnscoredTree
from probewidgets.methods.capabilities.findings import Tally
from probewidgets.methods.capabilities.shading import ScoredStructure
from probewidgets.methods.capabilities.structure import Rows, Structure

Value = TypeVar("Value")

CROSSED = {"modes": ["mode", "name"], "labels": ["category", "label"]}
"""The findings by which a node counts its failures, and the columns that tell them apart."""


@dataclass(frozen=True, kw_only=True)
class Sources:
    """What a tree needs of its study."""

    model: str
    pass_mark: float
    cases: pd.DataFrame
    scores: Callable[[], pd.DataFrame]
    """Cases by models, from random samples alone."""
    attempts: Callable[[], pd.DataFrame]
    """The attempts behind this model's scores."""
    attempts_of: Callable[[str], pd.DataFrame]
    """Those behind another model's."""
    verdict_log: EditLog
    name_log: EditLog
    place: Callable[[Any], Rows]
    modes: Callable[[bool], Result | None]
    labels: Callable[[bool], Result | None]
    """Each takes whether to work them out, if the user has not yet asked for them."""
    search: Callable[[object, int], Result] | None
    """None when the model cannot be called."""


@dataclass(frozen=True, eq=False)
class State:
    """What a tree and its nodes share."""

    unscored_tree: UnscoredTree
    shading: ScoredStructure
    sources: Sources
    _kept: dict[str, tuple[int, Any]] = field(default_factory=dict)

    def _cached_until_edit(self, name: str, log: EditLog, read: Callable[[], Value]) -> Value:
        """What `read` gave last, unless there was an edit since, or it gave None."""
        edits = log.revision()
        if name not in self._kept or self._kept[name][0] != edits or self._kept[name][1] is None:
            self._kept[name] = edits, read()
        value: Value = self._kept[name][1]
        return value

    @property
    def structure(self) -> Structure:
        """With the names given by hand."""
        return self._named[0]

    @property
    def lapsed(self) -> list[Edit]:
        return self._named[1]

    @property
    def _named(self) -> tuple[Structure, list[Edit]]:
        log, tree_options = self.sources.name_log, self.unscored_tree.tree_options.key
        return self._cached_until_edit(
            "names",
            log,
            lambda: renames.renamed(self.shading.structure, log.entries(), tree_options),
        )

    @property
    def tallies(self) -> dict[str, Tally]:
        """By model, this one first."""

        def read() -> dict[str, Tally]:
            scores = self.sources.scores()
            models = list(dict.fromkeys([self.sources.model, *scores]))
            scores = scores.reindex(index=self._ids, columns=models)
            return {m: Tally(self.shading.structure, scores[m].to_numpy(float)) for m in models}

        return self._cached_until_edit("scores", self.sources.verdict_log, read)

    @property
    def tally(self) -> Tally:
        return self.tallies[self.sources.model]

    @cached_property
    def _ids(self) -> pd.Index:
        return pd.Index(self.shading.structure.case_ids)

    def homes(self, table: pd.DataFrame) -> Rows:
        """The leaf of each row's case, or -1 for a probe."""
        rows = self._ids.get_indexer(pd.Index(table["id"]))
        return np.where(rows < 0, -1, self.shading.structure.home[rows])

    def under(self, at: int, homes: Rows) -> np.ndarray:
        return np.asarray((homes >= at) & (homes < self.shading.structure.ends[at]))

    def table(self) -> tuple[pd.DataFrame, Rows]:
        """A row per attempt, and one per case that has none, with the leaf of each."""

        def read() -> tuple[pd.DataFrame, Rows]:
            attempts, cases = self.sources.attempts(), self.sources.cases
            attempts = attempts[attempts["id"].isin(self._ids)]
            unasked = cases[~cases["id"].isin(attempts["id"])]
            table = frames.conform(pd.concat([attempts, unasked], ignore_index=True))
            return table, self.homes(table)

        return self._cached_until_edit("table", self.sources.verdict_log, read)

    def attempts_of(self, model: str) -> tuple[pd.DataFrame, Rows]:
        """Another model's attempts at the tree's cases, with the leaf of each."""
        attempts = self.sources.attempts_of(model)
        attempts = attempts[attempts["id"].isin(self._ids)].reset_index(drop=True)
        return attempts, self.homes(attempts)

    def frame(self, at: int) -> pd.DataFrame:
        table, homes = self.table()
        return table[self.under(at, homes)].reset_index(drop=True)

    def crossed(self, kind: str, *, compute: bool) -> pd.DataFrame | None:
        """The failures of the tree's cases with their `modes` or `labels`, and their `home`."""

        def read() -> pd.DataFrame | None:
            if (result := getattr(self.sources, kind)(compute)) is None:
                return None
            columns = CROSSED[kind]
            table = result.to_frame().dropna(subset=columns)
            table = table[["id", "repeat", *columns]].assign(home=self.homes(table))
            return pd.DataFrame(table[table["home"] >= 0])

        return self._cached_until_edit(kind, self.sources.verdict_log, read)
