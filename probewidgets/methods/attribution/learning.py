"""A light classifier that learns labels from a person's corrections."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from probewidgets.core.records import Attempt
from probewidgets.core.statistics import Rate
from probewidgets.methods.attribution.notes import Note

MIN_CORRECTIONS = 6
FOLDS = 5
_TAIL = 400
"""Characters that are read from the end of each question and response."""


@dataclass(frozen=True, slots=True)
class LabelSuggestions:
    """Suggestions for the uncorrected rows, and how well the corrections predict each other."""

    suggestions: Mapping[int, tuple[str, float]]
    """The label and its probability, by row."""
    accuracy: Rate
    """How often the suggestion for a held-out correction is one of the person's labels."""
    baseline: Rate
    """The same for always suggesting the commonest label."""


def features(attempts: Sequence[Attempt], notes: Sequence[Note]) -> Any:
    """TF-IDF rows. The notes are those from before any correction, which must not leak in."""
    from scipy.sparse import hstack
    from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer

    by_rules = [
        f"{note.account} {' '.join(note.labels)} {attempt.verdict.status}"
        for attempt, note in zip(attempts, notes, strict=True)
    ]
    views = (
        (1.0, by_rules),
        (1.0, [note.feedback or "" for note in notes]),
        (0.5, [(attempt.response or "")[-_TAIL:] for attempt in attempts]),
        (0.5, [attempt.case.question[-_TAIL:] for attempt in attempts]),
    )
    counts = HashingVectorizer(
        n_features=2**16, ngram_range=(1, 2), alternate_sign=False, norm=None
    )
    weighted = TfidfTransformer(sublinear_tf=True)
    return hstack(
        [w * weighted.fit_transform(counts.transform(texts)) for w, texts in views]
    ).tocsr()


def can_learn(corrected: Mapping[int, Sequence[str]], cases: Sequence[str]) -> bool:
    """Whether there are enough corrections, with more than one label among them."""
    labels = {label for labels in corrected.values() for label in labels}
    return len({cases[row] for row in corrected}) >= MIN_CORRECTIONS and len(labels) > 1


def learn(
    rows: Any, corrected: Mapping[int, Sequence[str]], cases: Sequence[str]
) -> LabelSuggestions:
    """Fit on the corrections. Repeats of a case are held out together, and count once."""
    ids = list(dict.fromkeys(cases[row] for row in corrected))
    fold_of = {case: at % FOLDS for at, case in enumerate(ids)}
    hits: dict[str, list[tuple[bool, bool]]] = {}
    for fold in range(FOLDS):
        held = [row for row in corrected if fold_of[cases[row]] == fold]
        rest = {row: labels for row, labels in corrected.items() if fold_of[cases[row]] != fold}
        [(commonest, _)] = Counter(name for names in rest.values() for name in names).most_common(1)
        for row, (label, _) in predict(rows, rest, held).items():
            hits.setdefault(cases[row], []).append(
                (label in corrected[row], commonest in corrected[row])
            )
    means = np.array([np.mean(pairs, axis=0) for pairs in hits.values()])
    others = [row for row in range(len(cases)) if row not in corrected]
    return LabelSuggestions(
        predict(rows, corrected, others), Rate.of(means[:, 0]), Rate.of(means[:, 1])
    )


def predict(
    rows: Any, known: Mapping[int, Sequence[str]], wanted: list[int]
) -> dict[int, tuple[str, float]]:
    """For each wanted row, the likeliest label and its probability, by logistic regression."""
    from sklearn.linear_model import LogisticRegression

    taught = [(row, label) for row, labels in known.items() for label in labels]
    labels = [label for _, label in taught]
    if len(set(labels)) == 1 or not wanted:
        return dict.fromkeys(wanted, (labels[0], 1.0))
    examples = rows[[row for row, _ in taught]]
    used = np.unique(examples.indices)
    model = LogisticRegression(C=10, max_iter=200).fit(examples[:, used], labels)
    chances = model.predict_proba(rows[wanted][:, used])
    return {
        row: (str(model.classes_[chance.argmax()]), float(chance.max()))
        for row, chance in zip(wanted, chances, strict=True)
    }
