"""Mode ids: new ones, and those that a new clustering takes over."""

from collections import Counter
from collections.abc import Mapping, Sequence

from probewidgets.core.ports import ResultStore
from probewidgets.methods.modes.clustering import VERSION
from probewidgets.methods.modes.evidence import Key

_COUNTER = "modes/ids"


def new_ids(result_store: ResultStore, count: int) -> list[str]:
    """Ids that no mode of this model has ever had, also in another kernel."""
    if not count:
        return []
    counter = result_store.update(
        _COUNTER, lambda old: {"version": VERSION, "used": (old["used"] if old else 0) + count}
    )
    return [f"m{number + 1}" for number in range(counter["used"] - count, counter["used"])]


def matches(
    groups: Sequence[Sequence[Key]], modes: Mapping[str, Sequence[Key]], shared: set[Key]
) -> dict[int, str]:
    """For each group that is mostly the same `shared` failures as one of the modes, that mode."""
    mode_of = {key: mode for mode, keys in modes.items() for key in keys if key in shared}
    sizes = Counter(mode_of.values())
    found = {}
    for number, keys in enumerate(groups):
        known = [mode_of.get(key) for key in keys if key in shared]
        for mode, count in Counter(filter(None, known)).most_common(1):
            # More than half of the mode, so that no two groups can claim it.
            if 2 * count > sizes[mode] and 2 * count >= len(known):
                found[number] = mode
    return found
