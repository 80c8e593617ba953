"""Failure modes matched across models, and what became of each."""

from collections.abc import Hashable, Sequence, Set
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from probewidgets.methods.comparison.paired import Difference

Fate: TypeAlias = Literal["new", "persisting", "shrunk", "fixed", "untested"]
FATES: tuple[Fate, ...] = ("new", "persisting", "shrunk", "fixed", "untested")
_OVERLAP = 0.5


@dataclass(frozen=True, slots=True)
class Mode:
    """One model's failure mode."""

    id: str
    name: str
    cases: Set[str]
    mechanism: Hashable = None
    """Equal for modes that rules found to be the same slip. None if rules found nothing."""


@dataclass(frozen=True, slots=True)
class Movement:
    """A mode through a series of models, on the cases that all of them answered."""

    name: str
    fate: Fate
    cases: Sequence[Set[str]]
    """For each model, its failures of this mode."""
    still_failing: int
    """How many of the first model's cases the last one fails, in this way or any other."""


@dataclass
class _Line:
    """The modes that were matched, from the `first` on. `seen` has the cases of them all."""

    first: Mode
    cases: list[set[str]]
    seen: set[str] = field(default_factory=set)


def movements(
    series: Sequence[Sequence[Mode]], failed: Sequence[Set[str]], shared: Set[str]
) -> list[Movement]:
    """Match each model's modes to earlier ones: by mechanism, or else by their cases."""
    lines: list[_Line] = []
    for at, modes in enumerate(series):
        earlier = list(lines)
        for mode in modes:
            if (line := _match(mode, earlier, shared)) is None:
                lines.append(line := _Line(mode, [set() for _ in series]))
            line.cases[at] |= mode.cases & shared
        for line in lines:
            line.seen |= line.cases[at]
    # Two things must not pass for a fix: failures too few to make a mode of their own, and ones
    # that were merely clustered in another way, with no rule to say that the slip is another.
    for at, modes in enumerate(series):
        loose = set(failed[at]).difference(*(mode.cases for mode in modes))
        for line in lines:
            scattered = line.first.mechanism is None and not line.cases[at]
            line.cases[at] |= line.seen & (failed[at] if scattered else loose)
    found = [_movement(line, failed[-1]) for line in lines]
    return sorted(found, key=lambda m: (FATES.index(m.fate), -max(map(len, m.cases))))


def _match(mode: Mode, lines: Sequence[_Line], shared: Set[str]) -> _Line | None:
    cases = mode.cases & shared

    def overlap(line: _Line) -> float:
        return len(cases & line.seen) / max(1, min(len(cases), len(line.seen)))

    known = mode.mechanism is not None
    if same := [line for line in lines if known and line.first.mechanism == mode.mechanism]:
        return max(same, key=overlap)
    # Two different known mechanisms are two modes, even on the same cases.
    open_lines = [line for line in lines if not known or line.first.mechanism is None]
    best = max(open_lines, key=overlap, default=None)
    return best if best and overlap(best) >= _OVERLAP else None


def _movement(line: _Line, failed_last: Set[str]) -> Movement:
    first, last = line.cases[0], line.cases[-1]
    change = Difference.of([(case in last) - (case in first) for case in first | last])
    fate: Fate = "persisting"
    if not line.seen:
        fate = "untested"
    elif not last:
        fate = "fixed"
    elif not first:
        fate = "new"
    elif change.value < 0 and change.p <= 0.05:
        fate = "shrunk"
    return Movement(line.first.name, fate, line.cases, len(first & failed_last))
