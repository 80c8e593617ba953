"""The hand edits. Each appends to the log, and none clusters again."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias, get_args

import numpy as np
import pandas as pd

from probewidgets import edits
from probewidgets.edits import OVERRULE, UNDO, Edit
from probewidgets.errors import InputError
from probewidgets.modes import naming
from probewidgets.modes.clustering import Heading, new_ids
from probewidgets.modes.curation import PREFIX, Effect, Pin, Settings, Severity
from probewidgets.modes.density import principal
from probewidgets.modes.evidence import Failure, Key
from probewidgets.modes.mode import Mode
from probewidgets.modes.state import Sources, State
from probewidgets.records import Json
from probewidgets.results import Result

Cases: TypeAlias = str | pd.DataFrame | Iterable[str | Key]
LONGEST_NAME, LONGEST_NOTE, MOST_TAGS = 200, 20_000, 20


class Editing(Result):
    """The editing methods of `Modes`.

    A mode is given as its id or as a `Mode`. Cases are given as an id, a list of ids or of
    ``(id, repeat)``, or rows of a frame. Each method returns its `Edit`. A call that is already
    in the log changes nothing, unless ``again=True``.
    """

    _sources: Sources

    @abstractmethod
    def _now(self) -> State: ...

    def rename(self, mode: Mode | str, name: str, *, again: bool = False) -> Edit:
        """Give a mode a name of your own."""
        return self._set("rename", mode, Settings(name=_text("name", name, LONGEST_NAME)), again)

    def annotate(self, mode: Mode | str, note: str, *, again: bool = False) -> Edit:
        """Set a mode's note. An empty one removes it."""
        note = "" if note == "" else _text("note", note, LONGEST_NOTE)
        return self._set("annotate", mode, Settings(note=note), again)

    def tag(self, mode: Mode | str, *tags: str, again: bool = False) -> Edit:
        """Set a mode's tags, in place of those it had."""
        if len(tags) > MOST_TAGS:
            raise InputError(f"{len(tags)} tags are too many. A mode takes up to {MOST_TAGS}.")
        unique = dict.fromkeys(_text("tag", tag, LONGEST_NAME) for tag in tags)
        return self._set("tag", mode, Settings(tags=list(unique)), again)

    def set_severity(
        self, mode: Mode | str, severity: Severity | None, *, again: bool = False
    ) -> Edit:
        """Rate a mode ``"low"``, ``"medium"``, ``"high"`` or ``"critical"``; None clears it."""
        if severity not in (*get_args(Severity), None):
            raise InputError(
                f"severity={severity!r} is not known. Pass one of {get_args(Severity)}, or None."
            )
        return self._set("set_severity", mode, Settings(severity=severity), again)

    def dismiss(self, mode: Mode | str, *, again: bool = False) -> Edit:
        """Set a mode aside as uninteresting. Its failures still count as failures."""
        return self._set("dismiss", mode, Settings(dismissed=True), again)

    def restore(self, mode: Mode | str, *, again: bool = False) -> Edit:
        """Bring back a dismissed mode."""
        return self._set("restore", mode, Settings(dismissed=False), again)

    def merge(self, into: Mode | str, *others: Mode | str, again: bool = False) -> Edit:
        """Merge modes into the first, which keeps its name and gains their notes and tags."""

        def effect(state: State) -> Effect:
            target = look_up(state, into).id
            absorbed = sorted({look_up(state, other).id for other in others} - {target})
            if not absorbed:
                raise InputError(f"There is nothing to merge into {target}. Name another mode too.")
            return Effect(mode=target, absorbs=absorbed)

        return self._edit(
            "merge", {"into": _id(into), "others": sorted(map(_id, others))}, effect, again
        )

    def move(self, cases: Cases, to: Mode | str | None, *, again: bool = False) -> Edit:
        """Move failures to a mode, or with ``to=None`` out of any."""
        named = _named(cases)

        def effect(state: State) -> Effect:
            keys = _keys(state, named)
            target = None if to is None else look_up(state, to).id
            return Effect(mode=target, moves=keys, sources=_homes(state, keys))

        return self._edit("move", {"cases": named, "to": to and _id(to)}, effect, again)

    def accept(self, mode: Mode | str, *, again: bool = False) -> Edit:
        """Take in the new failures that are suggested for an edited mode."""

        def effect(state: State) -> Effect:
            found = look_up(state, mode)
            if not found._card.suggested:
                raise InputError(
                    f"No failures are suggested for {found.id}. Use move() to add some."
                )
            return Effect(mode=found.id, moves=found._card.suggested)

        return self._edit("accept", {"mode": _id(mode)}, effect, again)

    def create(self, cases: Cases, name: str | None = None, *, again: bool = False) -> Edit:
        """Start a new mode with these failures."""
        named = _named(cases)
        name = None if name is None else _text("name", name, LONGEST_NAME)
        return self._edit(
            "create",
            {"cases": named, "name": name},
            lambda now: self._start(now, [_keys(now, named)], name),
            again,
        )

    def split(self, mode: Mode | str, cases: Cases | None = None, *, again: bool = False) -> Edit:
        """Split these failures off a mode. With none given, split it where its members differ."""
        named = None if cases is None else _named(cases)

        def effect(state: State) -> Effect:
            found = look_up(state, mode)
            parts = _natural_parts(state, found)[1:] if named is None else [_keys(state, named)]
            if not parts or not set(parts[0]) < set(found._card.members):
                raise InputError(
                    f"{found.id} cannot be split like that. A split takes some of its "
                    f"{found.size} failures, but not all: see modes[{found.id!r}].to_frame()."
                )
            return self._start(state, parts, None)

        return self._edit("split", {"mode": _id(mode), "cases": named}, effect, again)

    def not_a_failure(self, case: str | Key, *, again: bool = False) -> Edit:
        """Overrule a verdict: the attempt counts as right in every figure of the study.

        If several repeats of the case failed, say which as ``(id, repeat)``.
        """
        id, repeat = case if isinstance(case, tuple | list) else _failed_key(self._now(), str(case))
        return self._told(self._sources.overrule(id, 1.0, repeat=repeat, again=again))

    def undo(self, edit: Edit | int, *, again: bool = False) -> Edit:
        """Undo an edit, given as the call's result or as its number in `history`."""
        return self._told(edits.undo(self._sources.log, edit, again=again))

    def redo(self, edit: Edit | int, *, again: bool = False) -> Edit:
        """Make an undone edit stand again."""
        number = edit.number if isinstance(edit, Edit) else edit
        log = self._sources.log
        undos = [e for e in log.entries() if e.kind == UNDO and e.call["edit"] == number]
        if not undos:
            raise InputError(f"Edit {number!r} has not been undone. See modes.history().")
        return self._told(
            [edits.undo(log, each, again=again) for each in undos if again or each is undos[0]][-1]
        )

    def _set(self, verb: str, mode: Mode | str, settings: Settings, again: bool) -> Edit:
        call = {"mode": _id(mode), **settings.model_dump(exclude_unset=True, exclude={"dismissed"})}
        return self._edit(
            verb, call, lambda now: Effect(mode=look_up(now, mode).id, settings=settings), again
        )

    def _edit(self, verb: str, call: Json, make: Callable[[State], Effect], again: bool) -> Edit:
        log = self._sources.log
        if not again and (known := log.find(PREFIX + verb, call)):
            return known
        state = self._now()
        effect = make(state)
        cards = {mode: state.curation.cards[mode] for mode in effect.touched}
        pins = {
            m: Pin(heading=c.heading, members=c.members) for m, c in cards.items() if not c.pinned
        }
        stored = effect.model_copy(update={"pins": pins}).to_json()
        return self._told(log.record(PREFIX + verb, call, stored, again=again))

    def _told(self, edit: Edit) -> Edit:
        self._changed()
        return edit

    def _start(self, state: State, parts: Sequence[list[Key]], name: str | None) -> Effect:
        namer = naming.Namer(state.evidence)
        starts = {}
        for mode, keys in zip(new_ids(self._sources.shelf, len(parts)), parts, strict=True):
            members = [state.evidence.failures[key] for key in keys]
            clue = None if any(f.written for f in members) else naming.shared_clue(members, 0.9)
            heading = Heading(name or namer.name(members, clue), "person" if name else "rule", clue)
            starts[mode] = Pin(heading=heading, members=keys)
        return Effect(starts=starts, sources=_homes(state, [key for keys in parts for key in keys]))


def look_up(state: State, mode: Mode | str) -> Mode:
    """The mode with that id, or the one that it was merged into."""
    found = state.modes.get(state.curation.resolve(_id(mode)))
    if found is None:
        known = ", ".join(list(state.modes)[:30]) or "none yet"
        raise InputError(f"There is no mode {_id(mode)!r}. Pass an id from the cards: {known}.")
    return found


def _id(mode: Mode | str) -> str:
    return mode.id if isinstance(mode, Mode) else str(mode)


def _text(what: str, value: object, longest: int) -> str:
    if not isinstance(value, str) or not 0 < len(value.strip()) <= longest:
        raise InputError(
            f"{what}={value!r:.60} is not usable. Pass text of 1 to {longest:,} characters."
        )
    return value.strip()


def _named(cases: Cases) -> list[Json]:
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


def _keys(state: State, named: Sequence[Json]) -> list[Key]:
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


def _failed_key(state: State, id: str) -> Key:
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


def _homes(state: State, keys: Sequence[Key]) -> list[str]:
    return sorted({mode for key in keys if (mode := state.curation.mode_of.get(key))})


def _natural_parts(state: State, mode: Mode) -> list[list[Key]]:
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
