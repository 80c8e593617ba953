"""Where a mode splits, when a person does not say."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np

from probewidgets.methods.modes.density import principal
from probewidgets.methods.modes.evidence import Failure, Key
from probewidgets.methods.modes.mode import Mode
from probewidgets.methods.modes.state import State


def natural_parts(state: State, mode: Mode) -> list[list[Key]]:
    """Largest first: by task, else by finer clue, else in two where the map parts them."""

    def finer(failure: Failure) -> str | None:
        clue = failure.clue(mode._card.heading.clue)
        return clue.finer if clue else next((each.name for each in failure.clues), None)

    ways: list[Callable[[Failure], str | None]] = [lambda failure: failure.attempt.case.task]
    for way in [*ways, finer] if mode._card.heading.clue else ways:
        kinds = defaultdict(list)
        for failure in mode._members:
            kinds[way(failure)].append(failure.key)
        parts = sorted((keys for keys in kinds.values() if len(keys) > 1), key=len, reverse=True)
        if len(parts) > 1:
            return parts[:4]
    keys = mode._card.members
    if len(keys) < 2:
        return [keys]
    places = np.array([state.clustering.places.get(key, (0, 0)) for key in keys])
    # A mode's first principal axis runs across its disc; a merged one has several discs.
    along = principal(places, 1)[:, 0] if mode._card.absorbed else places[:, 0]
    order = np.argsort(along, kind="stable")
    return [[keys[at] for at in np.sort(half)] for half in np.array_split(order, 2)]
