"""Several items in one prompt, and a batch of prompts that a spending cap may cut short."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TypeVar

from probewidgets.core.messages import Content
from probewidgets.core.ports import Helper, Shape
from probewidgets.core.records import Unreadable
from probewidgets.errors import CapReached, ModelError

Item = TypeVar("Item")


def packed(
    items: Iterable[Item], size: Callable[[Item], int], *, most: int, room: int
) -> list[list[Item]]:
    """The items in order, in groups of at most `most` whose sizes fit the room, or alone."""
    groups: list[list[Item]] = []
    left = 0
    for item in items:
        needed = size(item)
        if not groups or len(groups[-1]) == most or needed > left:
            groups.append([])
            left = room
        groups[-1].append(item)
        left -= needed
    return groups


def ask_within_caps(
    helper: Helper,
    replaying: Helper,
    prompts: Sequence[Content],
    shape: type[Shape],
    *,
    role: str = "helper",
) -> Iterator[tuple[int, Shape | Unreadable]]:
    """Each prompt's index and reply. At a cap it yields those that were paid for, then raises.

    `replaying` is the same helper, but gives only stored replies.
    """
    try:
        replies = helper.ask(prompts, shape, role=role) if prompts else []
    except CapReached:
        for at, prompt in enumerate(prompts):
            with suppress(ModelError):
                yield at, replaying.ask([prompt], shape, role=role)[0]
        raise
    yield from enumerate(replies)
