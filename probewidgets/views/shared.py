"""Values that many cases may have in common, such as a system prompt, stored once per view."""

from collections.abc import Hashable, Iterable

from probewidgets.core.records import Json

_WORTH_SHARING = 120
_POINTER_SIZE = 16


class Shared:
    """`View.model` moves it to the list `shared`, and `js/src/kit/shared.ts` puts it back."""

    __slots__ = ("size", "value")

    def __init__(self, value: Hashable, size: int) -> None:
        self.value, self.size = value, size


def shared(text: str) -> str | Shared:
    """A text that may occur in many cases."""
    return Shared(text, len(text)) if len(text) >= _WORTH_SHARING else text


class Room:
    """Counts down the characters that a view may still hold. A shared value is paid for once."""

    def __init__(self, characters: int) -> None:
        self.left = characters
        self._paid: set[Hashable] = set()

    def spend(self, value: Json) -> None:
        if isinstance(value, str):
            self.left -= len(value) + 4
        elif isinstance(value, Shared):
            self.left -= _POINTER_SIZE + (0 if value.value in self._paid else value.size)
            self._paid.add(value.value)
        elif isinstance(value, dict | list | tuple):
            self.left -= 6 * len(value)
            for item in value.values() if isinstance(value, dict) else value:
                self.spend(item)
        else:
            self.left -= 6


def fitting(items: Iterable[Json], characters: int) -> list[Json]:
    """The first items, until they have used up the room."""
    kept, room = [], Room(characters)
    for item in items:
        if room.left <= 0:
            break
        kept.append(item)
        room.spend(item)
    return kept
