"""Applies the log of hand edits to a clustering, in order, to give the cards.

The first edit of a mode *pins* it: the edit stores the mode's heading and members. So the card
outlasts any new clustering, and new failures come to it only as suggestions.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from pydantic import BaseModel

from probewidgets.core.edits import Edit, in_force
from probewidgets.core.records import Json, Maker
from probewidgets.methods.modes.clustering import VERSION, Clustering, Heading, require_version
from probewidgets.methods.modes.definitions import Definition
from probewidgets.methods.modes.evidence import Basis, Failure, Key
from probewidgets.methods.modes.offering import best_matches

PREFIX = "mode."
"""The start of the `kind` of each edit that changes modes."""
Severity: TypeAlias = Literal["low", "medium", "high", "critical"]


class Pin(BaseModel):
    """A mode as the person saw it."""

    heading: Heading
    members: list[Key]


class Settings(BaseModel):
    """What a person says of a mode. An edit holds only the fields that it sets."""

    name: str | None = None
    note: str = ""
    tags: list[str] = []
    severity: Severity | None = None
    dismissed: bool = False


class Effect(BaseModel):
    """What an edit meant when it was made. Applying it needs nothing else."""

    version: int = VERSION
    mode: str | None = None
    """The mode that gets `settings`, `absorbs` and `moves`. With None, `moves` are unassigned."""
    settings: Settings = Settings()
    absorbs: list[str] = []
    moves: list[Key] = []
    starts: dict[str, Pin] = {}
    """The new modes that the edit makes, by id."""
    sources: list[str] = []
    """The modes that lose members."""
    pins: dict[str, Pin] = {}
    """The modes among all those above that no edit had touched."""
    defines: Definition | None = None
    """The definition of `mode`, or of the new mode. Its members were not picked by hand."""
    basis: Basis = "definition"
    """How the definition's members were found."""
    releases: list[Key] = []
    """Members that do not fit the new definition. Another mode may take them."""
    conflict: str | None = None
    """What became of a colleague's edit that disagreed with one made here."""
    copy_of: str | None = None
    """Identifies the edit of another study that this one was applied from."""
    by: str | None = None
    """Who made that edit."""

    @property
    def touched(self) -> list[str]:
        return [*filter(None, [self.mode]), *self.absorbs, *self.sources]

    def to_json(self) -> dict[str, Json]:
        return self.model_dump(mode="json", exclude_unset=True) | {"version": self.version}


@dataclass
class Card:
    """A mode with its edits."""

    heading: Heading
    settings: Settings = field(default_factory=Settings)
    pinned: bool = False
    members: list[Key] = field(default_factory=list)
    suggested: list[Key] = field(default_factory=list)
    absorbed: dict[str, str] = field(default_factory=dict)
    """The names of the modes that were merged into it, by id."""
    released: set[Key] = field(default_factory=set)
    defined_by: Maker | None = None
    """Who wrote its definition, if that is not whoever named it."""

    @property
    def name(self) -> str:
        return self.settings.name or self.heading.name


class Curation:
    """Each failure is in one card's `members`, or in `unassigned`."""

    def __init__(
        self, found: Clustering, failures: Mapping[Key, Failure], entries: Sequence[Edit]
    ) -> None:
        self.cards: dict[str, Card] = {}
        self.lapsed: dict[int, str] = {}
        """Why each edit that stands no longer applies, by its number."""
        self.by_hand: dict[Key, str | None] = {}
        """The failures that a person placed, each with the mode that it was then taken from."""
        self._failures = failures
        self._by_definition: set[Key] = set()
        self._parts: dict[str, list[str]] = defaultdict(list)
        """The modes that were split off each mode."""
        self._survivors: dict[str, str] = {}
        """The mode that each merged mode went into."""
        self._placed: dict[Key, str | None] = {}
        """Where the edits have put each failure. None is "in no mode"."""
        standing = {edit.number for edit in in_force(entries)}
        # An undone edit still lends its pins to later edits of the same mode.
        pins: dict[str, Pin] = {}
        defined: set[str] = set()
        withdrawn: set[str] = set()
        for edit in entries:
            if edit.kind.startswith(PREFIX):
                require_version(edit.effect)
                effect = Effect.model_validate(edit.effect)
                pins |= effect.pins
                if effect.defines:
                    (defined if edit.number in standing else withdrawn).add(effect.defines.identity)
                if edit.number in standing and (reason := self._apply(edit, effect, pins)):
                    self.lapsed[edit.number] = reason
        self._fill(found, withdrawn - defined)
        self.mode_of = {key: mode for mode, card in self.cards.items() for key in card.members}
        self.unassigned = [key for key in failures if key not in self.mode_of]

    def resolve(self, mode: str) -> str:
        """The id itself, or that of the mode it was merged into."""
        while mode in self._survivors:
            mode = self._survivors[mode]
        return mode

    def _apply(self, edit: Edit, effect: Effect, pins: Mapping[str, Pin]) -> str | None:
        """Apply one edit. Returns why it no longer applies, if it does not."""
        needed = [self.resolve(mode) for mode in (*filter(None, [effect.mode]), *effect.absorbs)]
        if gone := [mode for mode in needed if mode not in self.cards and mode not in pins]:
            return f"the edit that started {gone[0]} was undone"
        for mode in map(self.resolve, effect.touched):
            if mode not in self.cards and mode in pins:
                self.cards[mode] = Card(pins[mode].heading, pinned=True)
                self._placed |= {key: mode for key in pins[mode].members if key not in self._placed}
        moved = [*effect.moves, *(key for pin in effect.starts.values() for key in pin.members)]
        # In a split that names no cases the method chose the members, so none is placed by hand.
        if not effect.defines and edit.call.get("cases", True) is not None:
            self.by_hand |= {key: self._placed.get(key) for key in moved}
        self._by_definition.difference_update(moved)
        self._by_definition.update(moved if effect.defines else ())
        for source in effect.sources if edit.kind == f"{PREFIX}split" else ():
            self._parts[source] += effect.starts
        for mode, pin in effect.starts.items():
            self.cards[mode] = Card(pin.heading, pinned=True)
            self._placed |= dict.fromkeys(pin.members, mode)
        target = effect.mode and self.resolve(effect.mode)
        self._placed |= dict.fromkeys(effect.moves, target)
        if target:
            card = self.cards[target]
            card.settings = card.settings.model_copy(
                update=effect.settings.model_dump(exclude_unset=True)
            )
            for mode in effect.absorbs:
                self._absorb(target, self.resolve(mode))
            if effect.defines:
                self._redefine(card, effect.defines, effect)
        if moved and not effect.defines and not any(key in self._failures for key in moved):
            return "its cases are no longer failures"
        return None

    def _redefine(self, card: Card, definition: Definition, effect: Effect) -> None:
        card.heading = replace(
            card.heading,
            description=definition.text,
            cause=definition.identity,
            basis=effect.basis,
            clue=None,
            vague=False,
        )
        card.defined_by, card.released = "person", set(effect.releases)
        for key in card.released:
            self._placed.pop(key, None)

    def _absorb(self, target: str, mode: str) -> None:
        if mode == target:
            return
        card, other = self.cards[target], self.cards.pop(mode)
        self._survivors[mode] = target
        card.absorbed |= {mode: other.name, **other.absorbed}
        ours, theirs = card.settings, other.settings
        card.settings = ours.model_copy(
            update={
                "note": "\n".join(filter(None, [ours.note, theirs.note])),
                "tags": list(dict.fromkeys([*ours.tags, *theirs.tags])),
                "severity": ours.severity or theirs.severity,
            }
        )

    def _fill(self, found: Clustering, withdrawn: set[str]) -> None:
        """Give the edited cards their members, and add a card for each cluster that has none.

        `withdrawn` are the definitions whose edits have been undone.
        """
        for key, mode in list(self._placed.items()):
            if mode and key in self._failures:
                card = self.cards[self.resolve(mode)]
                if key in self.by_hand or self._may_hold(card.heading, key):
                    card.members.append(key)
                else:
                    del self._placed[key]
        for mode, keys in found.members.items():
            heading = found.headings[mode]
            if heading.cause in withdrawn and heading.named_by == "person":
                continue
            present = [k for k in keys if k in self._failures and self._may_hold(heading, k)]
            newcomers = [key for key in present if key not in self._placed]
            if home := self._home(mode, heading, present):
                self._suggest(home, newcomers)
            elif newcomers or self._by_definition.intersection(present):
                self.cards[mode] = Card(heading, members=newcomers)

    def _may_hold(self, heading: Heading, key: Key) -> bool:
        """Whether a failure may stay on a card that no person put it on.

        A "Check the test" card keeps it while the test is blamed. Other cards keep it unless its
        answer was judged right.
        """
        failure = self._failures[key]
        return failure.fault != "model" if heading.basis == "test" else not failure.judged_right

    def _suggest(self, home: str, newcomers: Sequence[Key]) -> None:
        """Offer each to the card, or to whichever part that was split off it matches best."""
        family = [home]
        for mode in family:
            parts = dict.fromkeys(self.resolve(part) for part in self._parts.get(mode, ()))
            family += [part for part in parts if part not in family]
        cards = [self.cards[mode] for mode in family]
        best = best_matches(newcomers, [card.members for card in cards], self._failures)
        for key, at in zip(newcomers, best, strict=True):
            if key not in cards[at].released:
                cards[at].suggested.append(key)

    def _home(self, mode: str, heading: Heading, keys: Sequence[Key]) -> str | None:
        """The edited card that a cluster stands for: by id, cause, or most of its failures."""
        if self.resolve(mode) in self.cards:
            return self.resolve(mode)
        for id, card in self.cards.items() if heading.cause else ():
            if card.heading.cause == heading.cause:
                return id
        if heading.basis in ("test", "experiment"):
            return None
        # A definition cuts across clusters, and was checked against the failures that it left.
        keys = [key for key in keys if key not in self._by_definition]
        homes = Counter(self.resolve(home) for key in keys if (home := self._placed.get(key)))
        return next((home for home, count in homes.most_common(1) if 2 * count > len(keys)), None)
