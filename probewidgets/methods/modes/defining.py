"""A person's own definitions: finding their members, and the examples that hand moves give."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from probewidgets.core.ports import Embed
from probewidgets.methods.modes.checking import Examples
from probewidgets.methods.modes.clustering import Clustering
from probewidgets.methods.modes.curation import Curation
from probewidgets.methods.modes.evidence import Basis, Failure, Key

_MIN_COSINE = 0.5
"""The least cosine between a sentence and a failure's account, for a study with no helper."""


class Found(NamedTuple):
    """The members of a definition."""

    members: list[Key]
    basis: Basis
    unchecked: list[Key]
    stopped: str | None = None
    """Why some are unchecked."""


def examples(
    curation: Curation, found: Clustering, failures: Mapping[Key, Failure]
) -> dict[str, Examples]:
    """By a definition's identity, the failures that a person moved into its mode or out of it."""
    sorted_into = {
        key: found.headings[m].cause for m, keys in found.members.items() for key in keys
    }
    moved: dict[str, Examples] = defaultdict(Examples)
    for key, left in curation.by_hand.items():
        if key in failures:
            card = curation.cards.get(curation.mode_of.get(key, ""))
            now = card.heading.cause if card else None
            source = curation.cards.get(curation.resolve(left or ""))
            before = source.heading.cause if source else sorted_into.get(key)
            if now:
                moved[now].inside.append(failures[key])
            if before and before != now:
                moved[before].outside.append(failures[key])
    return dict(moved)


def resembling(sentence: str, failures: Sequence[Failure], embed: Embed) -> list[Key]:
    """The failures with an account or a clue that is worded like the sentence, nearest first."""
    told = {
        failure.key: [
            *filter(None, [failure.account]),
            *(c.name for c in failure.clues if not c.vague),
        ]
        for failure in failures
    }
    texts = list(dict.fromkeys(text for each in told.values() for text in each))
    if not texts:
        return []
    vectors = embed([sentence, *texts])
    cosine = dict(zip(texts, (vectors[1:] @ vectors[0]).tolist(), strict=True))
    nearest = {key: max(map(cosine.__getitem__, each)) for key, each in told.items() if each}
    return sorted((k for k in nearest if nearest[k] >= _MIN_COSINE), key=lambda k: -nearest[k])
