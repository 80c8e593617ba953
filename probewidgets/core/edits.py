"""Hand edits: an append-only log, in which undoing is one more entry."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from probewidgets.core.records import Json
from probewidgets.errors import InputError

UNDO = "undo"
OVERRULE = "overrule"
"""The kind of edit that replaces a verdict."""
CORRECT, LEAVE_OUT = "correct_reference", "leave_out"
CASE_EDITS = (CORRECT, LEAVE_OUT)
"""They are logged for the model on whose findings they were made, and hold for every model."""
RELABEL = "relabel"
"""The kind of edit that corrects a failure's labels."""


@dataclass(frozen=True, slots=True, repr=False)
class Edit:
    """One entry of the log."""

    number: int
    time: str
    author: str
    kind: str
    call: Mapping[str, Json]
    """The arguments as the user gave them. They tell whether a call is already in the log."""
    effect: Mapping[str, Json]
    """What the call meant when it was made, such as the members that it pinned."""
    repeated: bool = False
    """The call was already in the log, so nothing changed."""

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={value!r:.60}" for name, value in self.call.items())
        note = " is already in the log, so nothing changed. again=True forces it."
        return f"Edit {self.number}: {self.kind}({arguments}){note if self.repeated else ''}"


class EditLog(Protocol):
    """The edits to one model's findings. Each reader picks out the kinds that it knows."""

    @property
    def saved(self) -> bool:
        """False while the study lives only in memory."""

    def entries(self) -> list[Edit]:
        """All of them, oldest first, including those that other kernels made."""

    def revision(self) -> int:
        """Grows with every edit in the study file, since one of a case holds for every model."""

    def find(self, kind: str, call: Mapping[str, Json]) -> Edit | None:
        """The first entry for this call, marked `repeated`.

        Look before validating a call: what was valid then may not be after later edits.
        """

    def record(
        self,
        kind: str,
        call: Mapping[str, Json],
        effect: Mapping[str, Json] | None = None,
        *,
        again: bool = False,
    ) -> Edit:
        """Append an entry. Without `again`, a call that `find` knows returns that entry instead."""


def in_force(entries: Sequence[Edit]) -> list[Edit]:
    """The edits that stand, oldest first. Undoing an undo redoes its edit."""
    undone: set[int] = set()
    standing = []
    for edit in reversed(entries):
        if edit.number in undone:
            continue
        if edit.kind == UNDO:
            undone.add(edit.call["edit"])
        else:
            standing.append(edit)
    return standing[::-1]


def undo(log: EditLog, edit: Edit | int, *, again: bool = False) -> Edit:
    """Record that an edit no longer stands."""
    number = edit.number if isinstance(edit, Edit) else edit
    if number not in {entry.number for entry in log.entries()}:
        raise InputError(
            f"There is no edit {number!r} to undo. Pass what the editing call returned, "
            "or an edit's number from the history."
        )
    return log.record(UNDO, {"edit": int(number)}, again=again)
