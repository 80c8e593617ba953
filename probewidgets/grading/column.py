"""What the whole reference column says about how to grade each of its cases."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from probewidgets.core.parsing.labels import Labels, labels_among
from probewidgets.core.records import Case
from probewidgets.core.structured.objects import expected_objects
from probewidgets.grading.kinds import kind_of
from probewidgets.grading.rules import targets_of

MAX_DESCRIBED = 100
"""So many cases, evenly spread, are enough to say which kinds of answer a column has."""


@dataclass(frozen=True)
class Column:
    """The references of all of the data, so that a batch or a probe is graded as the rest are."""

    cases: Callable[[], Sequence[Case]] = tuple
    """Each distinct case once. Only its question and its reference are read."""

    @cached_property
    def labels(self) -> Labels | None:
        return labels_among(self.cases())

    @cached_property
    def as_labels(self) -> Labels | None:
        """The references as labels, whether or not they look like them."""
        return labels_among(self.cases(), forced=True)


def spread(size: int) -> slice:
    """The cases to give to `how_graded`."""
    return slice(None, None, size // MAX_DESCRIBED + 1)


def how_graded(cases: Sequence[Case], labels: Labels | None) -> str:
    """Such as "as one of 5 labels", or "as numbers and as text". Empty with no reference."""
    kinds = Counter(filter(None, (_kind(case, labels) for case in cases)))
    names = [f"as {name}" for name, _ in kinds.most_common()]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def _kind(case: Case, labels: Labels | None) -> str | None:
    if case.reference_calls is not None:
        return "tool calls"
    if not (targets := targets_of(case, labels)):
        return None
    if case.extra.get("match") == "exact":
        return "exact text"
    if expected_objects(case):
        return "JSON, field by field"
    name = kind_of(targets[0]).name
    return str(labels) if name == "labels" else name
