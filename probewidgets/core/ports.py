"""The callables through which methods and effects reach each other. A study supplies them."""

from collections.abc import Callable, Collection, Generator, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from probewidgets.core.edits import Edit
from probewidgets.core.messages import Content
from probewidgets.core.records import (
    Attempt,
    Case,
    Execution,
    Json,
    Origin,
    ProbeRequest,
    Proposal,
    Reply,
    Spending,
    Unreadable,
)

if TYPE_CHECKING:
    from pydantic import BaseModel

Shape = TypeVar("Shape", bound="BaseModel")
Vectors: TypeAlias = NDArray[np.float32]
Settled: TypeAlias = tuple[int, str | None, Reply, float | None]
"""A finished call: its ticket, key, reply and real cost."""

Evaluate: TypeAlias = Callable[[Sequence[Case]], Generator[Attempt, None, None]]
"""Yields the tested model's graded attempts as they arrive, in any order, each already stored.

Stored attempts come free, with every repeat. A failed call is an attempt with status `error`, and
is asked again next time. When it cannot go on it yields what it has, then raises `CapReached` or
`ModelError`. Several threads may call it at once.
"""

Embed: TypeAlias = Callable[[Sequence[str]], Vectors]
"""A row of unit length for each text."""

RunPython: TypeAlias = Callable[[str], Execution]
"""Runs code in the sandbox. What the code does wrong is in the result, and never raised."""


class Helper(Protocol):
    """The stronger model, asked for structured replies. Replies are stored and replayed."""

    @property
    def name(self) -> str: ...

    def ask(
        self,
        prompts: Sequence[Content],
        shape: type[Shape],
        *,
        role: str = "helper",
        sample: int = 0,
        temperature: float | None = None,
    ) -> list[Shape | Unreadable]:
        """A validated reply for each prompt, in order. Raises `CapReached` or `ModelError`."""


class Task(Protocol):
    """A family of cases with an exact solver."""

    @property
    def name(self) -> str: ...

    @property
    def space(self) -> Mapping[str, Sequence[Json]]:
        """The values of each parameter: a `range`, which may be huge, or a tuple."""

    @property
    def wordings(self) -> int:
        """How many ways it has to put the same question."""

    def case(
        self, parameters: Mapping[str, Json], *, wording: int = 0, origin: Origin = "data"
    ) -> Case | None:
        """The case at one point, or None where the task declines that combination."""


class Propose(Protocol):
    """Writes and verifies probes from cases: by the helper, or by changes with a known answer."""

    @property
    def writes_new(self) -> bool:
        """Whether it can write unlike questions. If not, any request changes its first anchor."""

    def __call__(self, requests: Sequence[ProbeRequest], seen: Collection[str]) -> list[Proposal]:
        """One proposal per request, in order. None has a fingerprint in `seen`, or another's."""


class WriteProbes(Protocol):
    """Makes fresh cases that can be scored, by whatever means the study has."""

    def __call__(
        self,
        anchors: Sequence[Case],
        count: int,
        *,
        seed: int,
        topic: str | None = None,
        avoid: Collection[str] = (),
    ) -> list[Case]:
        """Up to `count` cases like the anchors, of origin `generated`, with no question in `avoid`.

        With no anchors the cases are unguided. None at all means that there are no more to be had.
        """


class Overrule(Protocol):
    """Replaces the verdict on one attempt, below every method."""

    def __call__(
        self, id: str, score: float | None, *, repeat: int = 0, again: bool = False
    ) -> Edit: ...


class Steps(Protocol):
    """The stored steps of one run, numbered from 0."""

    def read(self) -> list[Json]: ...

    def write(self, first: int, steps: Sequence[Json]) -> list[Json]:
        """Store steps from number `first`. Returns those that stand, as another kernel may lead."""


class ResultStore(Protocol):
    """Finished results, as JSON documents that carry their own `version`."""

    def get(self, key: str) -> Json | None: ...

    def put(self, key: str, document: Json) -> None: ...

    def update(self, key: str, change: Callable[[Json | None], Json]) -> Json:
        """Read, change and write in one transaction, and return the new document."""

    def transaction(self) -> AbstractContextManager[object]:
        """Within it, all that is written to the study is stored or none, and nobody else writes."""

    def keys(self, prefix: str = "") -> list[str]:
        """In the order of their last change."""

    def touch(self, key: str) -> None:
        """Make a document the last of `keys`, unchanged."""


class Ledger(Protocol):
    """Replies and spending, as the runner sees them. Shared by all kernels on a file."""

    @property
    def file(self) -> Path | None:
        """None while the study lives only in memory."""

    def replies(self, keys: Sequence[str]) -> dict[str, Reply]:
        """The stored replies among these keys."""

    def reserve(
        self,
        role: str,
        model: str,
        costs: Sequence[float | None],
        *,
        max_calls: int | None,
        max_cost: float | None,
    ) -> list[int]:
        """Book one call per cost, at its highest possible cost, for as many as the caps allow.

        Returns a ticket for each call booked. One that is never settled stays counted in full.
        """

    def settle(self, calls: Iterable[Settled]) -> None:
        """Record finished calls. A reply with a key and no error is kept."""

    def release(self, tickets: Iterable[int]) -> None:
        """Cancel bookings for calls that were never sent, or that the server turned away."""

    def forget(self, keys: Sequence[str]) -> None:
        """Drop replies that turned out to be error messages, so that they are asked for again."""

    def vectors(self, embedder: str, keys: Sequence[str]) -> dict[str, bytes]:
        """The stored embeddings among these keys."""

    def add_vectors(self, embedder: str, vectors: Mapping[str, bytes]) -> None: ...

    def spending(self) -> list[Spending]:
        """Totals by role and model."""
