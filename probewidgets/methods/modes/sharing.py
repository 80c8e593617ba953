"""Carries edits to another copy of a study, whose modes may have other ids."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from probewidgets.core.edits import OVERRULE, UNDO, Edit, in_force
from probewidgets.core.records import Json, digest
from probewidgets.errors import InputError
from probewidgets.methods.modes.clustering import VERSION
from probewidgets.methods.modes.curation import PREFIX, Effect, Pin
from probewidgets.methods.modes.ids import matches, new_ids
from probewidgets.methods.modes.state import Sources, State

LARGEST_FILE = 100_000_000
_FORMAT = "probewidgets mode edits"


class Entry(BaseModel):
    identity: str
    number: int
    kind: str
    call: dict[str, Json]
    effect: Effect


class _File(BaseModel):
    format: Literal["probewidgets mode edits"]
    version: Literal[1]
    edits: list[Entry]


def own_edits(entries: Sequence[Edit]) -> list[Edit]:
    """The entries that bear on modes: their edits, overruled verdicts, and the undoing of those."""
    kept: dict[int, Edit] = {}
    for edit in entries:
        undoes = edit.kind == UNDO and edit.call["edit"] in kept
        if undoes or edit.kind.startswith(PREFIX) or edit.kind == OVERRULE:
            kept[edit.number] = edit
    return list(kept.values())


def write(entries: Sequence[Edit], path: Path) -> None:
    """Write the edits as JSON. Of overruled verdicts, only those that stand are written."""
    modes_only = own_edits([edit for edit in entries if edit.kind != OVERRULE])
    edits = [*modes_only, *(edit for edit in in_force(entries) if edit.kind == OVERRULE)]
    listed = [
        {
            "identity": _identity(e),
            "number": e.number,
            "kind": e.kind,
            "call": e.call,
            "effect": e.effect,
        }
        for e in edits
    ]
    file = _File.model_validate({"format": _FORMAT, "version": 1, "edits": listed})
    path.write_text(file.model_dump_json(indent=1, exclude_unset=True), encoding="utf-8")


def apply(entries: Sequence[Entry], state: State, sources: Sources) -> list[Edit]:
    """Record the file's edits that the log lacks, and return them."""
    here = {_identity(edit): edit for edit in state.entries}
    ids = _local_ids(entries, here, state, sources)
    numbers: dict[int, int] = {}
    scored = {(attempt.case.id, attempt.repeat) for attempt in state.evidence.attempts}
    made = []
    for entry in entries:
        call, edit = entry.call, here.get(entry.identity)
        if edit is None and entry.kind == OVERRULE:
            if (call["id"], call["repeat"]) not in scored:
                continue
            edit = sources.overrule(call["id"], call["score"], repeat=call["repeat"])
            made += [] if edit.repeated else [edit]
        elif edit is None:
            call = {"edit": numbers[call["edit"]]} if entry.kind == UNDO else _renamed(call, ids)
            effect = _translated(entry.effect, ids) | {"copy_of": entry.identity}
            edit = sources.log.record(entry.kind, call, effect, again=True)
            made.append(edit)
        numbers[entry.number] = edit.number
    return made


def read(path: Path) -> list[Entry]:
    """The edits in a file, all of them sound."""
    advice = "Pass a file that modes.export_edits() wrote."
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise InputError(f"{path} is over {LARGEST_FILE:,} bytes. {advice}")
        entries = _File.model_validate_json(path.read_bytes()).edits
    except (OSError, ValidationError) as error:
        raise InputError(f"{path} cannot be read as edits of modes. {advice}") from error
    earlier: set[int] = set()
    for entry in entries:
        if not _is_sound(entry, earlier):
            raise InputError(f"Edit {entry.number} in {path} is damaged. {advice}")
        earlier.add(entry.number)
    return entries


def _is_sound(entry: Entry, earlier: set[int]) -> bool:
    """Checked before any is recorded: the log is append-only, so a bad entry would stay."""
    match entry.call:
        case {"edit": int(number)} if entry.kind == UNDO:
            return number in earlier
        case {"id": str(), "repeat": int(), "score": score} if entry.kind == OVERRULE:
            return score is None or (isinstance(score, int | float) and 0 <= score <= 1)
    return entry.kind.startswith(PREFIX) and entry.effect.version <= VERSION


def _identity(edit: Edit) -> str:
    return edit.effect.get("copy_of") or digest(
        edit.time, edit.author, edit.number, edit.kind, edit.call
    )


def _local_ids(
    entries: Sequence[Entry], here: dict[str, Edit], state: State, sources: Sources
) -> dict[str, str]:
    """Each of the file's modes is the one it was here before, one with its failures, or new."""
    ids: dict[str, str] = {}
    pins: dict[str, Pin] = {}
    for entry in entries:
        theirs = entry.effect
        pins |= theirs.pins
        if entry.identity in here and entry.kind.startswith(PREFIX):
            ours = Effect.model_validate(here[entry.identity].effect)
            ids |= zip(
                [*theirs.touched, *theirs.starts], [*ours.touched, *ours.starts], strict=False
            )
    unknown = [mode for mode in pins if mode not in ids]
    cards = {
        mode: card.members
        for mode, card in state.curation.cards.items()
        if mode not in ids.values()
    }
    shared = {key for pin in pins.values() for key in pin.members} & set(state.evidence.failures)
    for at, mode in matches([pins[mode].members for mode in unknown], cards, shared).items():
        ids[unknown[at]] = mode
    named = (
        mode for e in entries for mode in (*e.effect.touched, *e.effect.starts, *e.effect.pins)
    )
    missing = [mode for mode in dict.fromkeys(named) if mode not in ids]
    return ids | dict(zip(missing, new_ids(sources.result_store, len(missing)), strict=True))


def _translated(effect: Effect, ids: dict[str, str]) -> dict[str, Json]:
    fields = effect.to_json()
    for name in fields.keys() & {"starts", "pins"}:
        fields[name] = {ids[mode]: pin for mode, pin in fields[name].items()}
    return _renamed(fields, ids)


def _renamed(fields: dict[str, Json], ids: dict[str, str]) -> dict[str, Json]:
    def local(value: Json) -> Json:
        return (
            [local(each) for each in value]
            if isinstance(value, list)
            else ids.get(str(value), value)
        )

    naming_modes = ("mode", "into", "to", "others", "absorbs", "sources")
    return {name: local(value) if name in naming_modes else value for name, value in fields.items()}
