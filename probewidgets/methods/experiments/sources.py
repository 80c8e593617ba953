"""What experiments need from a study."""

from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass
from random import Random

from probewidgets.core.ports import Task
from probewidgets.core.records import Attempt, Case


@dataclass(frozen=True)
class Sources:
    """The cases, and a way to ask the model that stores no attempt, so that no rate is touched."""

    cases: Mapping[str, Case]
    """By id, each with the system prompt that the model is really given."""
    failures: Sequence[str]
    """The ids to examine, in order."""
    other_failures: Sequence[str]
    passes: Sequence[str]
    """These two are in random order. A cause that was found is tried on them."""
    pass_mark: float
    ask: Callable[[Sequence[tuple[Case, int]]], Generator[tuple[int, Attempt], None, None]]
    """Takes cases with sample numbers, and yields each one's place and graded attempt."""
    sent: Callable[[Case], str]
    """Equal for two cases if the model is sent the same, as when a function ignores passages."""
    reorder_options: Callable[[Case, Random], Case | None]
    tasks: Mapping[str, Task]
