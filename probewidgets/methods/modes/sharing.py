"""Carries edits to another copy of a study, whose modes may have other ids."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from probewidgets.core.edits import CASE_EDITS, CORRECT, OVERRULE, RELABEL, UNDO, Edit, in_force
from probewidgets.core.records import Json, digest
from probewidgets.errors import InputError
from probewidgets.methods.modes import conflicts
from probewidgets.methods.modes.clustering import VERSION
from probewidgets.methods.modes.curation import PREFIX, Effect, Pin
from probewidgets.methods.modes.evidence import Evidence
from probewidgets.methods.modes.ids import matches, new_ids
from probewidgets.methods.modes.state import Sources, State

LARGEST_FILE = 100_000_000
_FORMAT = "probewidgets mode edits"
_OF_CASES = (OVERRULE, RELABEL, *CASE_EDITS)


class Entry(BaseModel):
    identity: str
    number: int
    kind: str
    call: dict[str, Json]
    effect: Effect
    author: str | None = None
    response: str | None = None
    """Of a verdict or a label correction: identifies the response that the person saw."""
    reference: list[str] = []
    """Of a corrected reference."""


class _File(BaseModel):
    format: Literal["probewidgets mode edits"]
    version: Literal[1]
    edits: list[Entry]


def own_edits(entries: Sequence[Edit]) -> list[Edit]:
    """The entries that bear on modes: edits of them, verdicts and cases, and their undoing."""
    kept: dict[int, Edit] = {}
    for edit in entries:
        undoes = edit.kind == UNDO and edit.call["edit"] in kept
        if undoes or edit.kind.startswith(PREFIX) or edit.kind in (OVERRULE, *CASE_EDITS):
            kept[edit.number] = edit
    return list(kept.values())


def write(entries: Sequence[Edit], path: Path) -> None:
    """Write the edits as JSON. Of those that change no mode, only the standing ones are written."""
    of_modes = own_edits([e for e in entries if e.kind not in (*_OF_CASES, conflicts.CONFLICT)])
    edits = [*of_modes, *(edit for edit in in_force(entries) if edit.kind in _OF_CASES)]
    listed = [
        {
            "identity": _identity(e),
            "number": e.number,
            "kind": e.kind,
            "call": e.call,
            "effect": e.effect,
            "author": e.effect.get("by") if e.effect.get("copy_of") else e.author,
            **{name: e.effect[name] for name in ("response", "reference") if name in e.effect},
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
    theirs = {entry.identity for entry in entries}
    # What the colleague's copy never had. An edit of theirs over one that it had is no conflict.
    ours = conflicts.LocalEdits(
        state, [e for e in in_force(state.entries) if _identity(e) not in theirs]
    )
    standing = _standing(entries)
    made = []
    for entry in entries:
        if edit := here.get(entry.identity):
            numbers[entry.number] = edit.number
        elif entry.kind in _OF_CASES:
            made += _apply_to_case(entry, ours, state.evidence, sources)
        else:
            undone = entry.kind == UNDO and numbers[entry.call["edit"]]
            call = {"edit": undone} if undone else _renamed(entry.call, ids)
            effect, conflict = ours.reconciled(_translated(entry.effect, ids))
            effect |= {"copy_of": entry.identity, "by": entry.author}
            made.append(sources.log.record(entry.kind, call, effect, again=True))
            numbers[entry.number] = made[-1].number
            if conflict and entry.number in standing:
                made.append(conflicts.record(sources.log, conflict))
    return made


def _standing(entries: Sequence[Entry]) -> set[int]:
    edits = [Edit(entry.number, "", "", entry.kind, entry.call, {}) for entry in entries]
    return {edit.number for edit in in_force(edits)}


def _apply_to_case(
    entry: Entry, ours: conflicts.LocalEdits, evidence: Evidence, sources: Sources
) -> list[Edit]:
    call, log = entry.call, sources.log
    if log.find(entry.kind, call):
        return []
    if conflict := ours.on_case(entry.kind, call, entry.reference):
        return [conflicts.record(log, conflict, copy_of=entry.identity)]
    if entry.kind == RELABEL or (entry.kind == OVERRULE and entry.response):
        # Like one made here, it holds only for the response that the person saw.
        effect = {"response": entry.response, "copy_of": entry.identity, "by": entry.author}
        return [log.record(entry.kind, call, effect)]
    if entry.kind == OVERRULE:  # Older files do not say which response that was.
        if (
            key := (call["id"], call["repeat"])
        ) in evidence.failures or key in evidence.passes_by_key:
            return [sources.overrule(call["id"], call["score"], repeat=call["repeat"])]
    elif call["id"] in evidence.failed or call["id"] in evidence.unscored:
        return [sources.edit_case(entry.kind, call, entry.reference)]
    return []


def read(path: Path) -> list[Entry]:
    """The edits in a file. Raises `InputError` if any is damaged."""
    advice = "Pass a file that modes.export_edits() wrote."
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise InputError(f"{path} is over {LARGEST_FILE:,} bytes. {advice}")
        # Unlike pydantic, `json` reads the byte order mark and UTF-16 that Windows may save.
        text = json.dumps(json.loads(path.read_bytes()))
        entries = _File.model_validate_json(text).edits
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc'])) or 'the file'}: {first['msg']}"
        raise InputError(f"{path} cannot be read as edits of modes ({cause}). {advice}") from error
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"{path} cannot be read as JSON ({error}). {advice}") from error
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
        case {
            "id": str(),
            "repeat": int(),
            "labels": list(labels),
            "grade": None | 0 | 1 | 2 | 3,
            "feedback": None | str(),
        } if entry.kind == RELABEL:
            return all(isinstance(label, str) for label in labels)
        case {"id": str()} if entry.kind in CASE_EDITS:
            return bool(entry.reference) or entry.kind != CORRECT
    return entry.kind.startswith(PREFIX) and entry.effect.version <= VERSION


def _identity(edit: Edit) -> str:
    return edit.effect.get("copy_of") or digest(
        edit.time, edit.author, edit.number, edit.kind, edit.call
    )


def _local_ids(
    entries: Sequence[Entry], here: dict[str, Edit], state: State, sources: Sources
) -> dict[str, str]:
    """This study's id for each of the file's modes.

    It is the id from an earlier `apply_edits`, or that of the mode with the same failures, or new.
    """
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
