"""The interface of the tools with which a helper looks facts up."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from probewidgets.errors import ProbeError

MAX_PASSAGES = 5
MAX_PASSAGE = 2_000


class Passage(NamedTuple):
    """Text as a source gave it."""

    source: str
    text: str


class LookUp(Protocol):
    """A tool that finds passages."""

    @property
    def name(self) -> str: ...

    @property
    def description(self) -> str:
        """One sentence that tells the planner when to use it."""

    @property
    def inspires(self) -> bool:
        """Whether it takes any text as a query, and so can supply passages to write from."""

    def __call__(self, query: str) -> Sequence[tuple[str, str]]:
        """(source, text) pairs, best first. Raises `ProbeError` when the source cannot be read."""


def consult(tool: LookUp, query: str) -> tuple[list[Passage], str | None]:
    """The best passages, cut to a size that fits a prompt, and what went wrong if anything did."""
    try:
        found = tool(query[:300])
    except ProbeError as error:
        return [], str(error)
    return [Passage(source, text[:MAX_PASSAGE]) for source, text in found[:MAX_PASSAGES]], None
