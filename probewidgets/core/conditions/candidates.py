"""Every single condition worth trying, laid out so that all can be counted at once."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from probewidgets.core.conditions.condition import QUESTION, TOOLS, Condition
from probewidgets.core.conditions.features import Features
from probewidgets.core.conditions.measures import MEASURES
from probewidgets.core.frames import TEXT

LEAST = 5
"""Cases on each side of a condition."""
MAX_CUTS = 40
MAX_VALUES = 500
"""Of a text column's values, the commonest are tried."""
MAX_WORDS = 20_000

_Block = tuple[list[Condition], Any, Any]
"""Conditions, a matrix of cases by bins, and one of bins by conditions."""


class Candidates:
    """A case lies in one bin of each column, and a condition is a set of bins."""

    def __init__(self, features: Features) -> None:
        blocks = list(_blocks(features))
        self.conditions = [condition for conditions, _, _ in blocks for condition in conditions]
        self._bins = sparse.hstack([bins for _, bins, _ in blocks], format="csr")
        self._sets = sparse.block_diag([sets for _, _, sets in blocks], format="csr")

    def totals(self, weights: np.ndarray) -> np.ndarray:
        """For each row of weights on the cases, their sum under each condition."""
        return np.asarray((sparse.csr_array(weights) @ self._bins).toarray() @ self._sets)


def _blocks(features: Features) -> Iterator[_Block]:
    for name, column in features.own.items():
        # A column that few cases have, such as a note on each failure, may follow the outcome.
        if column.notna().mean() < 0.95:
            continue
        if pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column):
            yield _ranges(str(name), column.to_numpy(float, na_value=np.nan))
        elif pd.api.types.is_scalar(column.dropna().iloc[0]):
            yield _values(str(name), column)
    for name in MEASURES:
        yield _ranges(name, features.column(name).to_numpy())
    for name in (TOOLS, QUESTION):
        places, matrix = features.words(name)
        sizes = np.diff(matrix.indptr)
        usable = [w for w, at in places.items() if LEAST <= sizes[at] <= len(features) - LEAST]
        words = sorted(usable, key=lambda word: (-sizes[places[word]], word))[:MAX_WORDS]
        bins = matrix[:, np.array([places[word] for word in words], int)]
        yield [Condition(name, word=word) for word in words], bins, _identity(len(words))


def _values(name: str, column: "pd.Series[Any]") -> _Block:
    texts = column.astype(TEXT)
    counts = texts.value_counts()
    values = counts.index[counts.between(LEAST, len(column) - LEAST)][:MAX_VALUES]
    conditions = [Condition(name, values=(value,)) for value in values]
    return (
        conditions,
        _one_hot(values.get_indexer(pd.Index(texts)), len(values)),
        _identity(len(values)),
    )


def _ranges(name: str, values: np.ndarray) -> _Block:
    """`column ≥ x` and `column ≤ x`, at cuts that are evenly spaced among the cases."""
    known = np.isfinite(values)
    ordered = np.sort(values[known])
    cuts = np.unique(ordered)
    if len(cuts) > MAX_CUTS:
        places = np.linspace(0, len(ordered) - 1, MAX_CUTS + 1).astype(int)
        # The rare values at the low end of a count, such as 1, must stay apart from 0.
        cuts = np.union1d(ordered[places], cuts[:3])
    below = np.searchsorted(ordered, cuts)
    usable = (below >= LEAST) & (len(ordered) - below >= LEAST)
    cuts, before = cuts[usable], ordered[below[usable] - 1]
    conditions = [Condition(name, low=float(cut)) for cut in cuts]
    conditions += [Condition(name, high=float(value)) for value in before]
    bins = np.where(known & bool(len(cuts)), np.searchsorted(cuts, values, side="right"), -1)
    above = np.tri(len(cuts) + 1, len(cuts), -1)
    return (
        conditions,
        _one_hot(bins, len(cuts) + 1),
        sparse.csr_array(np.hstack([above, 1 - above])),
    )


def _one_hot(bins: np.ndarray, count: int) -> Any:
    """A case whose bin is -1 lies in none."""
    rows = np.flatnonzero(bins >= 0)
    cells = np.ones(len(rows), np.float32), (rows, bins[rows])
    return sparse.csc_array(cells, shape=(len(bins), count))


def _identity(size: int) -> Any:
    return sparse.eye_array(size, format="csr")
