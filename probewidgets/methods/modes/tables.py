"""The modes as frames: a row per failure, per mode or per edit."""

from collections.abc import Mapping, Sequence

import pandas as pd

from probewidgets.core import frames
from probewidgets.core.edits import UNDO, Edit, in_force
from probewidgets.core.records import Json
from probewidgets.methods.modes.confirming import Confirmation
from probewidgets.methods.modes.curation import PREFIX
from probewidgets.methods.modes.evidence import Key
from probewidgets.methods.modes.sharing import own_edits
from probewidgets.methods.modes.state import State

_SUMMARY = (
    "mode name size description basis fix boundary only_probing like note tags severity outcome "
    "inside inside_interval inside_size outside outside_interval outside_size"
).split()


def failures(state: State, keys: Sequence[Key]) -> pd.DataFrame:
    cards = state.curation.cards
    suggested = {key: mode for mode, card in cards.items() for key in card.suggested}
    modes = [state.curation.mode_of.get(key) for key in keys]
    rows = [state.evidence.failures[key] for key in keys]
    told = {name: [getattr(f, name) or None for f in rows] for name in ("quote", "mechanism")}
    table = frames.from_attempts(failure.attempt for failure in rows)
    explained = {n: pd.array(v, dtype=frames.TEXT) for n, v in told.items() if n not in table}
    return table.assign(
        **explained,
        mode=pd.array(modes, dtype=frames.TEXT),
        name=pd.array([mode and cards[mode].name for mode in modes], dtype=frames.TEXT),
        dismissed=[bool(mode and cards[mode].settings.dismissed) for mode in modes],
        suggested=pd.array([suggested.get(key) for key in keys], dtype=frames.TEXT),
    )


def summary(state: State, tested: Mapping[str, Sequence[Confirmation]]) -> pd.DataFrame:
    like = {other.id: into.id for into, other, _ in state.likely_merges}
    rows = [
        {name: getattr(mode, name) for name in ("name", "size", "description", "boundary")}
        | {name: getattr(mode, name) for name in ("basis", "fix", "note", "tags", "severity")}
        | {"mode": mode.id, "like": like.get(mode.id), "only_probing": mode._facts.only_probing}
        | (_tested_cells(tested[mode.id][0]) if mode.id in tested else {})
        for mode in state.active
    ]
    return pd.DataFrame(rows, columns=_SUMMARY)


def _tested_cells(test: Confirmation) -> dict[str, Json]:
    row: dict[str, Json] = {"outcome": test.outcome}
    if test.rule:
        row["boundary"] = str(test.rule)
    for side, rate in (("inside", test.inside), ("outside", test.outside)):
        row |= {
            side: rate.value,
            f"{side}_interval": (rate.low, rate.high),
            f"{side}_size": rate.size,
        }
    return row


def history(state: State) -> pd.DataFrame:
    rows = [
        (e.number, e.time, e.author, e.kind.removeprefix(PREFIX), dict(e.call), fate)
        for e, fate in history_of(state)
    ]
    return pd.DataFrame(rows, columns=["edit", "time", "author", "action", "arguments", "state"])


def history_of(state: State) -> list[tuple[Edit, str]]:
    """Each edit, and what has become of it."""
    standing = {edit.number for edit in in_force(state.entries)}
    reasons = dict.fromkeys(state.evidence.lapsed_overrules, "its response has changed")
    reasons |= dict.fromkeys(state.evidence.lapsed_case_edits, "its case has changed")
    reasons |= state.curation.lapsed
    lapsed = {number: f"no longer applies: {why}" for number, why in reasons.items()}
    return [
        (edit, lapsed.get(edit.number, "stands") if edit.number in standing else "undone")
        for edit in own_edits(state.entries)
        if edit.kind != UNDO
    ]
