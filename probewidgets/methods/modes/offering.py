"""Which of the cards that a split made is offered a new failure."""

from collections import Counter
from collections.abc import Mapping, Sequence

from probewidgets.methods.modes import words
from probewidgets.methods.modes.evidence import Failure, Key

_MAX_COMPARED = 200
"""A new failure is compared with at most this many members of each card."""


def best_matches(
    newcomers: Sequence[Key], cards: Sequence[Sequence[Key]], failures: Mapping[Key, Failure]
) -> list[int]:
    """For each newcomer, the card whose members share most traits with it; the first on a tie."""
    if len(cards) == 1 or not newcomers:
        return [0] * len(newcomers)
    some = [members[:_MAX_COMPARED] for members in cards]
    counts = [Counter(trait for key in keys for trait in _traits(failures[key])) for keys in some]

    def best(traits: set[str]) -> int:
        shares = [
            sum(count[trait] for trait in traits) / max(1, len(keys))
            for count, keys in zip(counts, some, strict=True)
        ]
        return shares.index(max(shares))

    return [best(_traits(failures[key])) for key in newcomers]


def _traits(failure: Failure) -> set[str]:
    """What a split can go by: the task, the clues, and the words of the account."""
    clues = (name for clue in failure.clues for name in (clue.name, clue.finer))
    named = {f"task {failure.attempt.case.task}", *filter(None, clues)}
    return named | set(words.content_words(failure.account))
