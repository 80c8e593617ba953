"""The hand edits. Each appends to the log, and none clusters again."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import get_args

from probewidgets.core import edits
from probewidgets.core.edits import CORRECT, LEAVE_OUT, UNDO, Edit
from probewidgets.core.frames import references
from probewidgets.core.records import Json
from probewidgets.core.results import Result
from probewidgets.errors import InputError, require_choice, require_text
from probewidgets.methods.modes import naming
from probewidgets.methods.modes.arguments import (
    Cases,
    failed_key,
    id_of,
    keys_of,
    look_up,
    named_cases,
)
from probewidgets.methods.modes.clustering import Heading
from probewidgets.methods.modes.curation import PREFIX, Effect, Pin, Settings, Severity
from probewidgets.methods.modes.evidence import Failure, Key
from probewidgets.methods.modes.ids import new_ids
from probewidgets.methods.modes.mode import Mode
from probewidgets.methods.modes.splitting import natural_parts
from probewidgets.methods.modes.state import Sources, State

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
        return self._set(
            "rename", mode, Settings(name=require_text("name", name, LONGEST_NAME)), again
        )

    def annotate(self, mode: Mode | str, note: str, *, again: bool = False) -> Edit:
        """Set a mode's note. An empty one removes it."""
        note = "" if note == "" else require_text("note", note, LONGEST_NOTE)
        return self._set("annotate", mode, Settings(note=note), again)

    def tag(self, mode: Mode | str, *tags: str, again: bool = False) -> Edit:
        """Set a mode's tags, in place of those it had."""
        if len(tags) > MOST_TAGS:
            raise InputError(f"{len(tags)} tags are too many. A mode takes up to {MOST_TAGS}.")
        unique = dict.fromkeys(require_text("tag", tag, LONGEST_NAME) for tag in tags)
        return self._set("tag", mode, Settings(tags=list(unique)), again)

    def set_severity(
        self, mode: Mode | str, severity: Severity | None, *, again: bool = False
    ) -> Edit:
        """Rate a mode ``"low"``, ``"medium"``, ``"high"`` or ``"critical"``; None clears it."""
        require_choice("severity", severity, (*get_args(Severity), None))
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
            "merge", {"into": id_of(into), "others": sorted(map(id_of, others))}, effect, again
        )

    def move(self, cases: Cases, to: Mode | str | None, *, again: bool = False) -> Edit:
        """Move failures to a mode, or with ``to=None`` out of any."""
        named = named_cases(cases)

        def effect(state: State) -> Effect:
            keys = keys_of(state, named)
            target = None if to is None else look_up(state, to).id
            return Effect(mode=target, moves=keys, sources=_homes(state, keys))

        return self._edit("move", {"cases": named, "to": to and id_of(to)}, effect, again)

    def accept(self, mode: Mode | str, *, again: bool = False) -> Edit:
        """Take in the new failures that are suggested for an edited mode."""

        def effect(state: State) -> Effect:
            found = look_up(state, mode)
            if not found._card.suggested:
                raise InputError(
                    f"No failures are suggested for {found.id}. Use move() to add some."
                )
            return Effect(mode=found.id, moves=found._card.suggested)

        return self._edit("accept", {"mode": id_of(mode)}, effect, again)

    def create(self, cases: Cases, name: str | None = None, *, again: bool = False) -> Edit:
        """Start a new mode with these failures."""
        named = named_cases(cases)
        name = None if name is None else require_text("name", name, LONGEST_NAME)
        return self._edit(
            "create",
            {"cases": named, "name": name},
            lambda now: self._start(now, [keys_of(now, named)], name),
            again,
        )

    def split(self, mode: Mode | str, cases: Cases | None = None, *, again: bool = False) -> Edit:
        """Split these failures off a mode. With none given, split it where its members differ."""
        named = None if cases is None else named_cases(cases)

        def effect(state: State) -> Effect:
            found = look_up(state, mode)
            parts = natural_parts(state, found)[1:] if named is None else [keys_of(state, named)]
            if not parts or not set(parts[0]) < set(found._card.members):
                raise InputError(
                    f"{found.id} cannot be split like that. A split takes some of its "
                    f"{found.size} failures, but not all: see modes[{found.id!r}].to_frame()."
                )
            return self._start(state, parts, None)

        return self._edit("split", {"mode": id_of(mode), "cases": named}, effect, again)

    def not_a_failure(self, case: str | Key, *, again: bool = False) -> Edit:
        """Overrule a verdict: the attempt counts as right in every figure of the study.

        If several repeats of the case failed, say which as ``(id, repeat)``.
        """
        id, repeat = case if isinstance(case, tuple | list) else failed_key(self._now(), str(case))
        return self._announced(self._sources.overrule(id, 1.0, repeat=repeat, again=again))

    def correct_reference(self, case: str, answer: Json = None, *, again: bool = False) -> Edit:
        """Replace a case's reference. Every model's responses to it are graded again.

        `answer` is the right answer, a list of accepted ones, a JSON object, or the list of
        expected tool calls. By default it is the one that a "Check the test" card suggests.
        """
        # An empty list is an answer: no items, or no calls.
        given = () if answer is None else references(answer) or ("[]",)
        answers = [require_text("answer", each, LONGEST_NOTE) for each in given]
        call = {"id": str(case), "answer": answers or None}
        if not again and (known := self._sources.log.find(CORRECT, call)):
            return known
        failures = (f for key, f in self._now().evidence.failures.items() if key[0] == call["id"])
        answers = answers or [f.right_answer for f in failures if f.right_answer][:1]
        if not answers:
            raise InputError(f"No answer is suggested for case {call['id']!r}. Give the right one.")
        return self._announced(self._sources.edit_case(CORRECT, call, answers))

    def leave_out(self, case: str, *, again: bool = False) -> Edit:
        """Leave a faulty case out of every figure, for every model. Its attempts stay, unscored."""
        call = {"id": str(case)}
        if not again and (known := self._sources.log.find(LEAVE_OUT, call)):
            return known
        return self._announced(self._sources.edit_case(LEAVE_OUT, call, ()))

    def undo(self, edit: Edit | int, *, again: bool = False) -> Edit:
        """Undo an edit, given as the call's result or as its number in `history`."""
        return self._announced(edits.undo(self._sources.log, edit, again=again))

    def redo(self, edit: Edit | int, *, again: bool = False) -> Edit:
        """Make an undone edit stand again."""
        number = edit.number if isinstance(edit, Edit) else edit
        log = self._sources.log
        undos = [e for e in log.entries() if e.kind == UNDO and e.call["edit"] == number]
        if not undos:
            raise InputError(f"Edit {number!r} has not been undone. See modes.history().")
        # A rerun must match its first call, and leave alone what was undone since.
        for each in undos if again else undos[:1]:
            made = edits.undo(log, each, again=again)
        return self._announced(made)

    def _set(self, verb: str, mode: Mode | str, settings: Settings, again: bool) -> Edit:
        call = {
            "mode": id_of(mode),
            **settings.model_dump(exclude_unset=True, exclude={"dismissed"}),
        }
        return self._edit(
            verb, call, lambda now: Effect(mode=look_up(now, mode).id, settings=settings), again
        )

    def _edit(self, verb: str, call: Json, make: Callable[[State], Effect], again: bool) -> Edit:
        log = self._sources.log
        if not again and (known := log.find(PREFIX + verb, call)):
            return known
        state = self._now()
        with (
            self._sources.result_store.transaction()
        ):  # A new mode's id is used up only with its edit.
            effect = make(state)
            pins = {
                mode: Pin(heading=card.heading, members=card.members)
                for mode in effect.touched
                if not (card := state.curation.cards[mode]).pinned
            }
            stored = effect.model_copy(update={"pins": pins}).to_json()
            edit = log.record(PREFIX + verb, call, stored, again=again)
        return self._announced(edit)

    def _announced(self, edit: Edit) -> Edit:
        self._changed()
        return edit

    def _start(self, state: State, parts: Sequence[list[Key]], name: str | None) -> Effect:
        namer = naming.Namer(state.evidence)
        starts = {}
        for mode, keys in zip(new_ids(self._sources.result_store, len(parts)), parts, strict=True):
            members = [state.evidence.failures[key] for key in keys]
            heading = _heading(members, namer)
            if name:
                heading = Heading(name, "person", heading.clue, basis="hand")
            starts[mode] = Pin(heading=heading, members=keys)
        return Effect(starts=starts, sources=_homes(state, [key for keys in parts for key in keys]))


def _homes(state: State, keys: Sequence[Key]) -> list[str]:
    return sorted({mode for key in keys if (mode := state.curation.mode_of.get(key))})


def _heading(members: Sequence[Failure], namer: naming.Namer) -> Heading:
    """For failures that a person set apart. It claims no more than is known of them."""
    if any(failure.written for failure in members):
        return Heading(namer.name(members), vague=namer.is_loose(members))
    clue = naming.shared_clue(members, 0.9)
    own = [found for failure in members if (found := failure.clue(clue))]
    return Heading(namer.name(members, clue), clue=clue, vague=all(each.vague for each in own))
