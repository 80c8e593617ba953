"""Plays the log of hand edits over a clustering."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from pydantic import BaseModel

from probewidgets.core.edits import Edit, in_force
from probewidgets.core.records import Json
from probewidgets.methods.modes.clustering import VERSION, Clustering, Heading, require_version
from probewidgets.methods.modes.evidence import Key

PREFIX = "mode."
"""Of the kinds of edit that change modes."""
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
    """What an edit meant when it was made. Playing it needs nothing else."""

    version: int = VERSION
    mode: str | None = None
    """The mode that gets `settings`, `absorbs` and `moves`. With None, `moves` are unassigned."""
    settings: Settings = Settings()
    absorbs: list[str] = []
    moves: list[Key] = []
    starts: dict[str, Pin] = {}
    sources: list[str] = []
    """The modes that lose members."""
    pins: dict[str, Pin] = {}
    """The modes among all those above that no edit had touched."""
    copy_of: str | None = None
    """Identifies the edit of another study that this one was applied from."""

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

    @property
    def name(self) -> str:
        return self.settings.name or self.heading.name


class Curation:
    """Each failure is in one card's `members`, or in `unassigned`."""

    def __init__(
        self, found: Clustering, failures: Collection[Key], entries: Sequence[Edit]
    ) -> None:
        self.cards: dict[str, Card] = {}
        self.lapsed: dict[int, str] = {}
        """Why each edit that stands no longer applies, by its number."""
        self._failures = failures
        self._survivors: dict[str, str] = {}
        self._placed: dict[Key, str | None] = {}
        standing = {edit.number for edit in in_force(entries)}
        # An undone edit still lends its pins to later edits of the same mode.
        pins: dict[str, Pin] = {}
        for edit in entries:
            if edit.kind.startswith(PREFIX):
                require_version(edit.effect)
                effect = Effect.model_validate(edit.effect)
                pins |= effect.pins
                if edit.number in standing and (reason := self._play(effect, pins)):
                    self.lapsed[edit.number] = reason
        self._fill(found)
        self.mode_of = {key: mode for mode, card in self.cards.items() for key in card.members}
        self.unassigned = [key for key in failures if key not in self.mode_of]

    def resolve(self, mode: str) -> str:
        """The id itself, or that of the mode it was merged into."""
        while mode in self._survivors:
            mode = self._survivors[mode]
        return mode

    def _play(self, effect: Effect, pins: Mapping[str, Pin]) -> str | None:
        needed = [self.resolve(mode) for mode in (*filter(None, [effect.mode]), *effect.absorbs)]
        if gone := [mode for mode in needed if mode not in self.cards and mode not in pins]:
            return f"the edit that started {gone[0]} was undone"
        for mode in map(self.resolve, effect.touched):
            if mode not in self.cards and mode in pins:
                self.cards[mode] = Card(pins[mode].heading, pinned=True)
                self._placed |= {key: mode for key in pins[mode].members if key not in self._placed}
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
        moved = [*effect.moves, *(key for pin in effect.starts.values() for key in pin.members)]
        if moved and not any(key in self._failures for key in moved):
            return "its cases are no longer failures"
        return None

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

    def _fill(self, found: Clustering) -> None:
        for key, mode in self._placed.items():
            if mode and key in self._failures:
                self.cards[self.resolve(mode)].members.append(key)
        for mode, keys in found.members.items():
            present = [key for key in keys if key in self._failures]
            newcomers = [key for key in present if key not in self._placed]
            if home := self._home(mode, present):
                self.cards[home].suggested += newcomers
            elif newcomers:
                self.cards[mode] = Card(found.headings[mode], members=newcomers)

    def _home(self, mode: str, keys: Sequence[Key]) -> str | None:
        """The edited card that a cluster stands for: by its id, or by most of its failures."""
        if self.resolve(mode) in self.cards:
            return self.resolve(mode)
        homes = Counter(self.resolve(home) for key in keys if (home := self._placed.get(key)))
        return next((home for home, count in homes.most_common(1) if 2 * count > len(keys)), None)
