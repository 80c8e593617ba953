"""What is known about the cases before the model answers any, and how that is chosen."""

import base64
import io
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
import pandas as pd

from probewidgets.core.ports import Embed, Vectors
from probewidgets.core.records import Json
from probewidgets.core.wording import counted
from probewidgets.errors import InputError, require_choice
from probewidgets.methods.estimation import kernels, tables
from probewidgets.methods.estimation.history import committee_from_scores, quadrature_from_scores
from probewidgets.methods.estimation.sources import similar_models
from probewidgets.methods.estimation.surrogate import Floats, RandomSample, Surrogate, evenly
from probewidgets.methods.estimation.tuning import tune

Kind: TypeAlias = Literal["auto", "scores", "embeddings", "tuned", "none"]
Method: TypeAlias = Literal["default", "paper"]

MOST_EMBEDDED_UNASKED = 20_000
"""Larger pools are embedded only on request: it takes minutes, and saves few cases."""
_MOST_TUNING_CASES = 4_000


@dataclass(frozen=True)
class Prior:
    """All that a surrogate is built from. It is stored with a run, which then needs no embedder."""

    kind: Kind
    ids: list[Any]
    values: Floats
    """A row per case: earlier models' scores, or a guess at its ease and its reduced embedding."""
    sources: list[str] = field(default_factory=list)
    """The earlier models whose scores these are."""
    added: list[list[Any]] = field(default_factory=list)
    """The ids that joined the data after the run began: a list for each time that some did."""

    def surrogate(self, method: Method) -> Surrogate:
        paper = method == "paper"
        if self.kind == "none":
            return RandomSample(len(self.ids))
        if self.kind == "scores":
            return (quadrature_from_scores if paper else committee_from_scores)(self.values)
        hint, points = self.values[:, 0].astype(float), self.values[:, 1:].astype(float)
        if paper:
            mean = hint if self.kind == "tuned" else np.full(len(hint), 0.5)
            return kernels.quadrature_from_points(points, mean)
        if self.kind == "tuned":
            points = kernels.Components.of(points)(points)
        return kernels.logistic_from_features(kernels.TextFeatures.of(points, hint)(points, hint))

    @cached_property
    def accuracies(self) -> dict[str, tuple[float, int]]:
        """Each earlier model's mean score, and the number of cases behind it."""
        known = (column[~np.isnan(column)] for column in self.values.T)
        return {
            name: (float(scores.mean(dtype=float)), len(scores))
            for name, scores in zip(self.sources, known, strict=False)
        }

    def __str__(self) -> str:
        return {
            "scores": f"the scores of {counted(len(self.sources), 'earlier model')}",
            "embeddings": "the question texts",
            "tuned": "the question texts and results on other benchmarks",
            "none": "chance alone",
        }[self.kind]

    def to_json(self) -> dict[str, Json]:
        packed = io.BytesIO()
        np.savez_compressed(packed, values=self.values)
        values = base64.b64encode(packed.getvalue()).decode()
        fields = {"kind": self.kind, "ids": self.ids, "values": values, "sources": self.sources}
        return fields | ({"added": self.added} if self.added else {})

    @classmethod
    def from_json(cls, fields: dict[str, Json]) -> "Prior":
        with np.load(io.BytesIO(base64.b64decode(fields["values"]))) as packed:
            values = packed["values"]
        return cls(
            fields["kind"], fields["ids"], values, fields["sources"], fields.get("added", [])
        )


def brevity(texts: list[str]) -> Floats:
    """A weak hint of ease: longer questions tend to be harder."""
    return -np.log1p([len(text) for text in texts])


@dataclass(frozen=True, slots=True)
class PriorInputs:
    """What the user has."""

    questions: "pd.Series[Any]"
    """The pool: texts by id, missing where unknown."""
    history: pd.DataFrame | None = None
    elsewhere: object = None
    """Results on other benchmarks, as the user gave them."""
    model: str | None = None
    """The tested model's name in `elsewhere`."""
    vectors: Callable[[], Vectors] | None = None
    """Embeds the pool's cases whole, where they have more than their texts."""

    def prior(self, kind: Kind, embed: Embed, seed: int) -> Prior:
        """The prior of this kind. `auto` takes the most telling one that can be had."""
        require_choice("prior", kind, get_args(Kind))
        ids = self.questions.index.tolist()
        if not ids:
            raise InputError("There are no cases to pick from. Pass at least one.")
        history = self._history()
        if kind == "auto":
            kind = "scores" if len(history.columns) else self._kind_without_history()
        if kind == "none":
            return Prior(kind, ids, np.empty((len(ids), 0), dtype=np.float32))
        if kind == "scores":
            sources = self._sources(history, seed)
            return Prior(kind, ids, history[sources].to_numpy(dtype=np.float32), sources)
        if not (texts := self._texts()):
            raise InputError(
                f"prior={kind!r} needs the text of every question. Pass the texts, or prior='auto'."
            )
        if kind == "tuned":
            points, hint = self._tuned(texts, embed, seed)
        else:
            vectors = self.vectors() if self.vectors else embed(texts)
            points, hint = kernels.Components.of(vectors)(vectors), brevity(texts)
        return Prior(kind, ids, np.column_stack([hint, points]).astype(np.float32))

    def _history(self) -> pd.DataFrame:
        if self.history is None or self.history.columns.empty:
            return pd.DataFrame()
        history = self.history.reindex(self.questions.index)
        if history.columns[history.notna().any()].empty:
            raise InputError(
                f"history= has no score for any of the cases. Its ids look like "
                f"{self.history.index.tolist()[0]!r}, and the cases' like "
                f"{self.questions.index.tolist()[0]!r}. Index it by the cases' ids."
            )
        return history.loc[:, history.notna().any()]

    def _texts(self) -> list[str]:
        texts = self.questions.fillna("").tolist()
        return texts if all(texts) or self.vectors else []

    def _kind_without_history(self) -> Kind:
        if self.elsewhere is not None:
            return "tuned"
        return "embeddings" if 0 < len(self._texts()) <= MOST_EMBEDDED_UNASKED else "none"

    def _sources(self, history: pd.DataFrame, seed: int) -> list[str]:
        if history.columns.empty:
            raise InputError(
                "prior='scores' needs earlier models' scores. Pass history=, or prior='auto'."
            )
        if self.elsewhere is None:
            return list(history.columns)
        results = tables.score_table(self.elsewhere, "elsewhere")
        if self.model is None or self.model not in results:
            raise InputError(
                f"elsewhere= has no scores for the tested model, {self.model!r}, so sources like "
                f"it cannot be chosen. It has {list(results.columns[:5])}. Name the model as it "
                "is named there, or leave elsewhere= out."
            )
        return similar_models(results, self.model, list(history.columns), seed)

    def _tuned(self, texts: list[str], embed: Embed, seed: int) -> tuple[Floats, Floats]:
        table = pd.DataFrame() if self.elsewhere is None else self.elsewhere
        results = tables.score_table(table, "elsewhere")
        taught = tables.texts_in(table, results.index)
        if taught is None or not (usable := taught.notna() & results.notna().any(axis=1)).any():
            raise InputError(
                "Tuned embeddings are learned from other benchmarks. Pass elsewhere=, a table "
                "with a `question` column and a column of scores per model."
            )
        rows = evenly(np.flatnonzero(usable), _MOST_TUNING_CASES)
        scores = results.iloc[rows].dropna(axis=1, how="all").to_numpy(dtype=float)
        vectors = embed([str(text) for text in taught.iloc[rows]])
        return tune(vectors, scores, np.random.default_rng(seed))(embed(texts))
