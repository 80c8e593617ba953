"""What a person passes to an edit: a mode, some cases or a text."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeAlias

import pandas as pd

from probewidgets.core.edits import OVERRULE
from probewidgets.core.records import Json
from probewidgets.errors import InputError
from probewidgets.methods.modes.evidence import Key
from probewidgets.methods.modes.mode import Mode
from probewidgets.methods.modes.state import State

Cases: TypeAlias = str | pd.DataFrame | Iterable[str | Key]


def look_up(state: State, mode: Mode | str) -> Mode:
    """The mode with that id, or the one that it was merged into."""
    found = state.modes.get(state.curation.resolve(id_of(mode)))
    if found is None:
        known = ", ".join(list(state.modes)[:30]) or "none yet"
        raise InputError(f"There is no mode {id_of(mode)!r}. Pass an id from the cards: {known}.")
    return found


def id_of(mode: object) -> str:
    return mode.id if isinstance(mode, Mode) else str(mode)


def named_cases(cases: Cases) -> list[Json]:
    """Cases as the log keeps a call: each an id, or an id and a repeat."""
    if isinstance(cases, pd.DataFrame):
        if "id" not in cases:
            raise InputError("That frame has no id column. Pass rows of modes.to_frame().")
        cases = zip(cases["id"], cases["repeat"], strict=True) if "repeat" in cases else cases["id"]
    listed = cases if isinstance(cases, Iterable) and not isinstance(cases, str) else [cases]
    named = [[str(c[0]), int(c[1])] if isinstance(c, tuple | list) else [str(c)] for c in listed]
    if not named:
        raise InputError("No cases were given. Pass ids, or rows of modes.to_frame().")
    return sorted(named)


def keys_of(state: State, named: Sequence[Json]) -> list[Key]:
    repeats = defaultdict(list)
    for key in state.evidence.failures:
        repeats[key[0]].append(key)
    keys = []
    for id, *repeat in named:
        if not (found := [key for key in repeats[id] if not repeat or key[1] == repeat[0]]):
            raise InputError(
                f"Case {id!r} is not among the failures. Take ids from modes.to_frame()."
            )
        keys += found
    return list(dict.fromkeys(keys))


def failed_key(state: State, id: str) -> Key:
    """The case's one failure, or the one that it had until it was overruled."""
    overruled = (edit.call for edit in state.entries if edit.kind == OVERRULE)
    cleared = {call["repeat"] for call in overruled if call["id"] == id and call["score"] == 1}
    repeats = sorted(cleared | {repeat for case, repeat in state.evidence.failures if case == id})
    if len(repeats) > 1:
        raise InputError(
            f"Case {id!r} failed in repeats {', '.join(map(str, repeats))}. Say which one: "
            f"not_a_failure({(id, repeats[0])!r})."
        )
    return id, repeats[0] if repeats else 0
