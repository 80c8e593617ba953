"""The topics of cases, the bandit that chooses among them, and how varied a set of cases is."""

import math
import textwrap
import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from probewidgets.core.frames import TEXT
from probewidgets.core.records import Case
from probewidgets.errors import InputError
from probewidgets.methods.estimation.surrogate import Floats

MOST_TOPICS = 200
_USUAL_COLUMNS = ("topic", "subject", "category", "task", "capability")
_MOST_CLUSTERS = 12


def topic_column(cases: pd.DataFrame, wanted: str | None) -> str | None:
    """The column that holds the topics: the one asked for, or one with a usual name."""
    if wanted is None:
        names = {str(name).lower(): str(name) for name in cases}
        usual = (names[name] for name in _USUAL_COLUMNS if name in names)
        return next((name for name in usual if 1 < _distinct(cases[name]) <= MOST_TOPICS), None)
    if not isinstance(wanted, str) or wanted not in cases:
        raise InputError(
            f"topics={wanted!r:.60} is no column of the data. Pass one of {list(cases.columns)}."
        )
    if not 0 < (count := _distinct(cases[wanted])) <= MOST_TOPICS:
        raise InputError(
            f"The column {wanted!r} has {count:,} different values. Pass one with 1 to "
            f"{MOST_TOPICS}, or leave topics= out to group the questions by meaning."
        )
    return wanted


def _distinct(column: "pd.Series[str]") -> int:
    return column.dropna().astype(TEXT).nunique()


@dataclass(frozen=True)
class Topics:
    """Tells the topic of any case."""

    given: Mapping[str, str]
    """By case id."""
    names: list[str]
    centres: Floats

    @classmethod
    def of(
        cls, cases: Sequence[Case], vectors: Floats, given: Mapping[str, str], seed: int
    ) -> "Topics":
        """From the topics that the data gives, or else by clustering these cases."""
        labels = [given.get(case.id) for case in cases]
        if not any(labels):
            labels = list(_cluster([case.question for case in cases], vectors, seed))
        names = sorted({label for label in labels if label})
        centres = [vectors[[label == name for label in labels]].mean(axis=0) for name in names]
        return cls(given, names, np.array(centres))

    def __call__(self, case: Case, vector: Floats, inherited: str | None = None) -> str:
        """Its own topic, or that of the case that it was made from, or else the nearest."""
        known = self.given.get(case.id) or self.given.get(case.parent or "") or inherited
        return known or self.names[np.linalg.norm(self.centres - vector, axis=1).argmin()]


def _cluster(texts: Sequence[str], vectors: Floats, seed: int) -> list[str]:
    """K-means, with each cluster named by the words that set it apart."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.feature_extraction.text import CountVectorizer

    count = min(_MOST_CLUSTERS, max(1, round(math.sqrt(len(texts) / 2))))
    with warnings.catch_warnings():
        # Equal questions give fewer distinct points than clusters, which does no harm.
        warnings.simplefilter("ignore", ConvergenceWarning)
        clusters = KMeans(count, n_init=3, random_state=seed % 2**32).fit_predict(vectors)
    split = CountVectorizer(stop_words="english", token_pattern=r"[^\W\d_]{3,30}").build_analyzer()
    words = [sorted(set(split(text))) for text in texts]
    overall = Counter(word for listed in words for word in listed)
    names: dict[int, str] = {}
    for cluster in np.unique(clusters):
        inside = Counter(word for row in np.flatnonzero(clusters == cluster) for word in words[row])
        telling = Counter({word: uses**2 / overall[word] for word, uses in inside.items()})
        name = ", ".join(word for word, _ in telling.most_common(3))
        if not name:  # With no words, as in bare arithmetic, a question stands for the rest.
            name = f"like {textwrap.shorten(texts[(clusters == cluster).argmax()], 40)!r}"
        names[cluster] = f"{name} ({len(names) + 1})" if name in names.values() else name
    return [names[cluster] for cluster in clusters]


def upper_confidence_arm(
    arms: Collection[str],
    pulls: Iterable[tuple[str, bool | None]],
    failures_at_half_reward: float = math.inf,
) -> str:
    """Choose the next topic by the bandit rule UCB1, with a failure as the reward.

    A case that has no score yet counts as a try, but does not change the topic's failure rate. That
    rate counts for less as the topic's failures add up. See Auer, Cesa-Bianchi and Fischer (2002),
    "Finite-time Analysis of the Multiarmed Bandit Problem".
    """
    outcomes: dict[str, list[bool | None]] = {}
    for arm, failed in pulls:
        outcomes.setdefault(arm, []).append(failed)
    total = sum(map(len, outcomes.values()))

    def bound(arm: str) -> float:
        if arm not in outcomes:
            return math.inf
        known = [failed for failed in outcomes[arm] if failed is not None]
        worth = sum(known) / max(1, len(known)) / (1 + sum(known) / failures_at_half_reward)
        return worth + math.sqrt(math.log(total) / len(outcomes[arm]))

    return max(arms, key=bound)


def entropy(topics: Iterable[str]) -> float:
    """Shannon's entropy in bits. NaN for no topics."""
    counts = np.array(list(Counter(topics).values()))
    return (
        float(counts @ np.log2(counts.sum() / counts) / counts.sum()) if len(counts) else math.nan
    )


class Volume:
    """log₂ det(I + G) for the Gram matrix G of unit vectors, as they are added one by one."""

    def __init__(self, width: int) -> None:
        self._inverse = np.eye(width)

    def add(self, vector: Floats) -> float:
        """What this vector adds: 1 if it is at right angles to all before, towards 0 for a copy."""
        along = self._inverse @ vector
        growth = 1 + float(along @ vector)
        self._inverse -= np.outer(along, along / growth)
        return math.log2(growth)
