"""Pairs each of a mode's outlying failures with the pass that is most like it."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from probewidgets.core.records import Attempt
from probewidgets.methods.modes.evidence import Evidence, Failure
from probewidgets.methods.modes.regions import positions

_MOST_PASSES = 5000
_MOST_FAILURES = 150


class Contrasts:
    """Finds the pairs. Cases are compared by wording and parameters, which a diff can show."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence

    def of(self, members: Sequence[Failure], count: int = 2) -> list[tuple[Failure, Attempt]]:
        """The failures that come nearest to passing, each with a pass of its own."""
        # Members are listed from the centre out.
        outer = members[-_MOST_FAILURES:]
        passes, vectors = self._passes
        if not outer or not passes:
            return []
        likeness = (self._wording([f.attempt for f in outer]) @ vectors.T).toarray()
        row_of = {attempt.case.id: at for at, attempt in enumerate(passes)}
        for task in {failure.attempt.case.task for failure in outer} - {None}:
            rows = [at for at, f in enumerate(outer) if f.attempt.case.task == task]
            columns = [at for at, attempt in enumerate(passes) if attempt.case.task == task]
            points = positions(
                [*(outer[at].attempt for at in rows), *(passes[at] for at in columns)]
            )
            likeness[np.ix_(rows, columns)] += 3 - _distances(
                points[: len(rows)], points[len(rows) :]
            )
        for row, failure in enumerate(outer):
            # A probe and its parent differ by one change, which is the best evidence of all.
            if failure.attempt.case.parent in row_of:
                likeness[row, row_of[failure.attempt.case.parent]] += 0.5
        pairs: list[tuple[Failure, Attempt]] = []
        while len(pairs) < count and likeness.max() > 0:
            row, column = np.unravel_index(likeness.argmax(), likeness.shape)
            pairs.append((outer[row], passes[column]))
            likeness[row, :] = likeness[:, column] = 0
        return pairs

    @cached_property
    def _passes(self) -> tuple[list[Attempt], Any]:
        parents = {failure.attempt.case.parent for failure in self._evidence.failures.values()}
        passes = [attempt for attempt in self._evidence.passes if attempt.case.question]
        stride = len(passes) // _MOST_PASSES + 1
        kept = [a for at, a in enumerate(passes) if not at % stride or a.case.id in parents]
        if not kept:
            return [], None
        from sklearn.feature_extraction.text import TfidfVectorizer

        self._vectorizer = TfidfVectorizer(token_pattern=r"\w+|\S", sublinear_tf=True)
        return kept, self._vectorizer.fit_transform([a.case.question[:2000] + "." for a in kept])

    def _wording(self, attempts: Sequence[Attempt]) -> Any:
        return self._vectorizer.transform([a.case.question[:2000] for a in attempts])


def _distances(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    from scipy.spatial.distance import cdist

    return (
        np.minimum(2 * cdist(ours, theirs), 2) if ours.size else np.zeros((len(ours), len(theirs)))
    )
