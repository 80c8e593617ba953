"""Where a colleague's edit disagrees with one made here. Neither person's words are lost."""

from collections.abc import Mapping, Sequence

from probewidgets.core.edits import CORRECT, OVERRULE, RELABEL, Edit, EditLog
from probewidgets.core.records import Json
from probewidgets.core.wording import counted
from probewidgets.methods.modes.curation import PREFIX, Effect
from probewidgets.methods.modes.state import State

CONFLICT = f"{PREFIX}conflict"
"""An entry that changes nothing, and is shown until it is undone."""


def record(log: EditLog, sentence: str, copy_of: str | None = None) -> Edit:
    effect = Effect(conflict=sentence, copy_of=copy_of).to_json()
    return log.record(CONFLICT, {"conflict": sentence}, effect, again=True)


class LocalEdits:
    """The edits in force here that the colleague had not seen. Only these can be in conflict."""

    def __init__(self, state: State, unseen: Sequence[Edit]) -> None:
        self._curation, self._unseen = state.curation, unseen
        self._set: set[tuple[str, str]] = set()
        """The modes and settings that those edits touched."""
        self._moved: set[tuple[str, int]] = set()
        """The failures that they moved by hand."""
        for edit in unseen:
            if mode := edit.effect.get("mode"):
                mode = state.curation.resolve(mode)
                self._set |= {(mode, name) for name in edit.effect.get("settings", ())}
                if edit.effect.get("defines"):
                    self._set.add((mode, "definition"))
            started = (
                key for pin in edit.effect.get("starts", {}).values() for key in pin["members"]
            )
            self._moved |= {(id, n) for id, n in (*edit.effect.get("moves", ()), *started)}
        self._moved &= state.curation.by_hand.keys()

    def reconciled(self, effect: dict[str, Json]) -> tuple[dict[str, Json], str | None]:
        """Their edit of a mode as it is to be recorded, and a sentence on any conflict."""
        mode = self._curation.resolve(effect.get("mode") or "")
        if (mode, "definition") in self._set and effect.get("defines"):
            said = (
                f"Your definition of {mode} stands. A colleague wrote: {effect['defines']['text']}"
            )
            return effect | {"defines": None, "moves": [], "releases": []}, said
        for name, theirs in effect.get("settings", {}).items():
            if (mode, name) in self._set:
                ours = getattr(self._curation.cards[mode].settings, name)
                if ours != theirs:
                    kept, conflict = _setting(mode, name, ours, theirs)
                    return effect | {"settings": kept}, conflict
        moves = [(id, repeat) for id, repeat in effect.get("moves", ())]
        mode_of = self._curation.mode_of
        if disputed := [
            key for key in moves if key in self._moved and mode_of.get(key, "") != mode
        ]:
            names = ", ".join(id for id, _ in disputed[:5])
            said = (
                f"{counted(len(disputed), 'failure')} that you moved stayed in place ({names}). "
                f"A colleague chose {mode or 'no mode'}."
            )
            return effect | {"moves": [key for key in moves if key not in disputed]}, said
        return effect, None

    def on_case(self, kind: str, call: Mapping[str, Json], reference: Sequence[str]) -> str | None:
        """A sentence, if their edit of a verdict, labels or a reference disagrees with ours."""
        case = call["id"], call.get("repeat")
        same = [e for e in self._unseen if e.kind == kind]
        ours = [e for e in same if (e.call["id"], e.call.get("repeat")) == case]
        if not ours:
            return None
        if kind == OVERRULE:
            score = "no score" if call["score"] is None else f"a score of {call['score']:g}"
            return f"Your verdict on {case[0]} stands. A colleague gave it {score}."
        if kind == RELABEL:
            labels = ", ".join(call["labels"]) or "no label"
            wrote = f", and wrote: {call['feedback']}" if call["feedback"] else "."
            return f"Your labels on {case[0]} stand. A colleague gave it {labels}{wrote}"
        if kind == CORRECT and ours[-1].effect["reference"] != list(reference):
            return (
                f"Your reference for {case[0]} stands. A colleague gave “{' or '.join(reference)}”."
            )
        return None


def _setting(mode: str, name: str, ours: Json, theirs: Json) -> tuple[dict[str, Json], str | None]:
    if name == "note":
        both = "\n".join(filter(None, [ours, theirs]))
        said = f"You and a colleague both wrote a note on {mode}. The card has both."
        return {"note": both}, said if ours and theirs else None
    if name == "tags":
        return {"tags": list(dict.fromkeys([*ours, *theirs]))}, None
    if name == "dismissed":
        did = "dismissed" if theirs else "restored"
        return {}, f"A colleague {did} {mode}. It stays as you left it."
    return {}, f"Your {name} for {mode} stands. A colleague chose “{theirs or 'none'}”."
