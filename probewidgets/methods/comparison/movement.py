"""Failure modes matched across models, and what became of each.

A mode's mechanism is what identifies it in any model: the kind of mistake that a rule found (a
slip), or a written definition.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias, get_args

from probewidgets.methods.comparison.paired import Difference

Fate: TypeAlias = Literal["new", "grown", "persisting", "moved", "shrunk", "fixed", "untested"]
FATES: tuple[Fate, ...] = get_args(Fate)
_DIRECTIONS = {"new": 1, "grown": 1, "persisting": 0, "moved": 0, "shrunk": -1, "fixed": -1}
_OVERLAP = 0.5
_MAX_SHARE_IN_DOUBT = 0.1
"""With a larger share of its cases in doubt, a mode is never called fixed or new."""


@dataclass(frozen=True, slots=True)
class Mode:
    """One model's failure mode."""

    id: str
    name: str
    cases: Set[str]
    mechanism: Hashable = None
    """Equal for modes of the same slip or definition. None for a mode that has neither."""
    edited: bool = False
    """A person has edited it, so its members stay as they are."""
    merged: Set[Hashable] = frozenset()
    """The mechanisms of the modes that a person merged into it."""
    by_experiment: bool = False
    """Its cause was proved for these cases of this model alone."""


@dataclass(frozen=True, slots=True)
class Failure:
    """One failed attempt."""

    case: str
    mode: str | None
    mechanisms: Sequence[Hashable] = ()
    """Each slip that rules found in it, the most telling first, or a definition that it fits."""
    proved: bool = False
    """Its slips are proved causes, which may be independent, as two wrong fields are."""
    unchecked: Set[Hashable] = frozenset()
    """The definitions that it may fit, since nobody has looked."""


@dataclass(frozen=True, slots=True)
class Findings:
    """One model's modes, and its failures."""

    modes: Sequence[Mode]
    failures: Sequence[Failure]

    def unchecked(self) -> dict[Hashable, set[str]]:
        """By definition, the cases whose failure has not been checked against it."""
        cases = defaultdict(set)
        for failure in self.failures:
            for definition in failure.unchecked:
                cases[definition].add(failure.case)
        return dict(cases)


@dataclass(frozen=True, slots=True)
class Movement:
    """A mode through a series of models, on the cases that all of them have a score for."""

    name: str
    fate: Fate
    cases: Sequence[Set[str]]
    """For each model, its failures of this mode."""
    still_failing: int
    """How many of the first model's cases the last one fails, in this way or any other."""
    unscored: Set[str]
    """Its cases in the first or the last model that the other was asked, and has no score for."""
    unchecked: int
    """The failures of those two models that have not been checked against its definition."""


def counted_alike(findings: Sequence[Findings]) -> list[list[Mode]]:
    """Each model's modes, after sorting all models' failures into one common set of mechanisms.

    Clustering depends on a model's other failures: a slip may have a card of its own in one model,
    and in another be too rare for one, or be part of a broader card. Counting cards would call
    that slip fixed. So each failure goes to its most telling mechanism that any model has a mode
    for, unless a person has placed it. A failure with proved causes counts under each of them, or
    else mending one would seem to make another grow.
    """
    every = [mode for each in findings for mode in each.modes]
    survivor = {other: mode.mechanism for mode in every for other in mode.merged}
    known: dict[Hashable, Mode] = {}
    for mode in sorted(every, key=lambda mode: not mode.edited):
        known.setdefault(survivor.get(mode.mechanism, mode.mechanism), mode)
    known.pop(None, None)
    return [_sorted_into(known, survivor, each.modes, each.failures) for each in findings]


def _sorted_into(
    known: Mapping[Hashable, Mode],
    survivor: Mapping[Hashable, Hashable],
    modes: Sequence[Mode],
    failures: Sequence[Failure],
) -> list[Mode]:
    own = {m.id: replace(m, mechanism=survivor.get(m.mechanism, m.mechanism)) for m in modes}
    homes = {mode.mechanism: mode.id for mode in reversed(own.values())}
    cases: dict[str | None, set[str]] = {}
    for failure in failures:
        home = own.get(failure.mode or "")
        mechanisms = (survivor.get(each, each) for each in failure.mechanisms)
        found = [each for each in mechanisms if each in known][: None if failure.proved else 1]
        places = [home] if not found or (home and home.edited) else []
        for each in found if failure.proved or not places else ():
            id = home.id if home and home.mechanism == each else None
            id = id or homes.setdefault(each, f"like {len(own)}")
            places.append(own.setdefault(id, Mode(id, known[each].name, set(), each)))
        for place in places:
            cases.setdefault(place.id if place else None, set()).add(failure.case)
    return [replace(mode, cases=cases[id]) for id, mode in own.items() if id in cases]


@dataclass
class _Lineage:
    """One mode followed through the models, starting from `first`.

    `cases` has its cases in each model, and `seen` those of all models that every model has scored.
    """

    first: Mode
    cases: list[set[str]]
    seen: set[str] = field(default_factory=set)


def movements(
    series: Sequence[Sequence[Mode]],
    failed: Sequence[Set[str]],
    shared: Set[str],
    unscored: tuple[Set[str], Set[str]] = (frozenset(), frozenset()),
    unchecked: Sequence[Mapping[Hashable, Set[str]]] = ({}, {}),
) -> list[Movement]:
    """Match each model's modes to earlier ones: by mechanism, or else by their cases.

    `unscored` has the cases that the first and the last model were asked, and have no score for,
    and `unchecked` has each one's `Findings.unchecked`.
    """
    lines: list[_Lineage] = []
    for at, modes in enumerate(series):
        earlier = list(lines)
        for mode in modes:
            if (line := _match(mode, earlier, shared)) is None:
                lines.append(line := _Lineage(mode, [set() for _ in series]))
            elif mode.edited and not line.first.edited:
                line.first = replace(line.first, name=mode.name, edited=True)
            line.cases[at] |= mode.cases
        for line in lines:
            line.seen |= line.cases[at] & shared
    # A case that still fails stays in its mode in two situations, which would otherwise look like a
    # fix: the model has it in no mode, or clustering put it elsewhere and no rule says that the
    # mistake is a different one.
    for at, modes in enumerate(series):
        loose = set(failed[at]).difference(*(mode.cases for mode in modes))
        for line in lines:
            scattered = line.first.mechanism is None and shared.isdisjoint(line.cases[at])
            line.cases[at] |= line.seen & (failed[at] if scattered else loose)
    found = [_movement(line, failed[-1], shared, unscored, unchecked) for line in lines]
    return sorted(found, key=lambda m: (FATES.index(m.fate), -max(map(len, m.cases))))


def _match(mode: Mode, lines: Sequence[_Lineage], shared: Set[str]) -> _Lineage | None:
    cases = mode.cases & shared

    def overlap(line: _Lineage) -> float:
        # A few shared cases must not lend a proved cause to a whole mode of another model.
        size = len(cases) if line.first.by_experiment else min(len(cases), len(line.seen))
        return len(cases & line.seen) / max(1, size)

    known = mode.mechanism is not None
    if same := [line for line in lines if known and line.first.mechanism == mode.mechanism]:
        return max(same, key=overlap)
    # Two different known mechanisms are two modes, even on the same cases.
    open_lines = [line for line in lines if not known or line.first.mechanism is None]
    best = max(open_lines, key=overlap, default=None)
    return best if best and overlap(best) >= _OVERLAP else None


def _movement(
    line: _Lineage,
    failed_last: Set[str],
    shared: Set[str],
    unscored: tuple[Set[str], Set[str]],
    unchecked: Sequence[Mapping[Hashable, Set[str]]],
) -> Movement:
    cases = [each & shared for each in line.cases]
    first, last = cases[0], cases[-1]
    still_failing = len(first & failed_last)
    only_first, only_last = line.cases[0] & unscored[1], line.cases[-1] & unscored[0]
    unread = [shared & unchecked[at].get(line.first.mechanism, set()) for at in (0, -1)]
    fate = _fate(first, last) if line.seen else "untested"
    if fate == "persisting" and not still_failing:
        fate = "moved"
    # Each model's cases that are surely of the mode, and those that may be.
    before, maybe_before = (first - unread[0]) | only_first, only_last | unread[0]
    after, maybe_after = (last - unread[1]) | only_last, only_first | unread[1]
    if fate != "untested" and (maybe_before or maybe_after):
        ends = (_fate(before, after | maybe_after), _fate(before | maybe_before, after))
        doubt = {"fixed": maybe_after, "new": maybe_before}.get(fate, ())
        reversible = any(_DIRECTIONS[end] != _DIRECTIONS[fate] for end in ends)
        if reversible or len(doubt) > _MAX_SHARE_IN_DOUBT * len(before | after):
            fate = "untested"
    missing = only_first | only_last
    return Movement(line.first.name, fate, cases, still_failing, missing, sum(map(len, unread)))


def _fate(first: Set[str], last: Set[str]) -> Fate:
    if not last:
        return "fixed"
    if not first:
        return "new"
    change = Difference.of([(case in last) - (case in first) for case in first | last])
    if change.p > 0.05:
        return "persisting"
    return "grown" if change.value > 0 else "shrunk"
