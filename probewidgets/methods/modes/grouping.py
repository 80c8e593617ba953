"""Groups failures by how they failed."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Literal, TypeAlias, get_args

import numpy as np

from probewidgets.core.ports import Embed
from probewidgets.errors import InputError, require_choice
from probewidgets.methods.modes import density, words
from probewidgets.methods.modes.density import NOISE, Points
from probewidgets.methods.modes.evidence import Cause, Evidence, Failure
from probewidgets.methods.modes.patterns import pattern_in
from probewidgets.methods.modes.proved import by_cause
from probewidgets.methods.modes.regions import positions, separate_regions

Method: TypeAlias = Literal["mechanism", "hdbscan", "paper"]
_MIN_SIZE_TO_SPLIT = 100
"""A clue that this many failures share is split into its finer kinds."""


@dataclass(frozen=True)
class Options:
    """How failures are grouped."""

    topic: float = 0.0
    fineness: float = 1.0
    method: Method = "mechanism"

    def __post_init__(self) -> None:
        if not isinstance(self.topic, Real) or not 0 <= self.topic <= 1:
            raise InputError(f"topic={self.topic!r} is not usable. Pass a share from 0 to 1.")
        if not isinstance(self.fineness, Real) or not 0.1 <= self.fineness <= 10:
            raise InputError(f"fineness={self.fineness!r} is not usable. Pass from 0.1 to 10.")
        require_choice("method", self.method, get_args(Method))

    @property
    def by_definitions(self) -> bool:
        """Whether a helper is to propose the modes. Its definitions leave out the topic."""
        return self.method == "mechanism" and not self.topic


@dataclass(frozen=True)
class Group:
    """Failures that belong together, before they have an id."""

    members: Sequence[Failure]
    points: Points
    """A row for each member. Distance tells which are central, and lays out the map."""
    clue: str | None = None
    """What they were grouped by. None for a cluster of texts."""
    vague: bool = False
    cause: Cause | None = None


def of_cause(cause: Cause, members: Sequence[Failure], embed: Embed) -> Group:
    """A cause's members. Those of a definition lie on the map by what is said of them."""
    if cause.basis != "definition":
        return Group(members, traits(members), cause=cause)
    said = [failure.mechanism or cause.reasons[failure.key] or cause.name for failure in members]
    return Group(members, density.principal(embed(said), density.COMPONENTS), cause=cause)


def group(
    failures: list[Failure], evidence: Evidence, options: Options, embed: Embed
) -> list[Group]:
    """Group each task's failures, and those of no task, by their accounts or else their clues."""
    if options.method == "paper":
        return _by_paper(failures, options, embed) if failures else []
    tasks: dict[str | None, list[Failure]] = defaultdict(list)
    proved: list[Failure] = []
    for failure in failures:
        task = failure.attempt.case.task
        is_proved = any(clue.proved for clue in failure.clues[:1]) and not (task or options.topic)
        (proved if is_proved else tasks[task]).append(failure)
    groups = [
        _clue_group(members, name, vague=is_rest)
        for name, members, is_rest in by_cause(proved, options.fineness)
    ]
    for task, members in tasks.items():
        smallest = _smallest(len(failures), options.fineness, in_tasks=bool(task))
        found = list(_within_task(members, task, smallest, options, embed))
        groups += [part for each in found for part in _regions(each, evidence)] if task else found
    # A slip that is too rare in any one task may still be common over several.
    ungrouped = _without(failures, [failure for each in groups for failure in each.members])
    ungrouped = [failure for failure in ungrouped if failure.clues and failure.attempt.case.task]
    pooled = _by_clues(
        ungrouped, _smallest(len(failures), options.fineness, in_tasks=True), options.fineness
    )
    return groups + [each for each in pooled if not each.vague]


def _smallest(total: int, fineness: float, *, in_tasks: bool) -> int:
    """The fewest failures that make a mode."""
    if total <= 2:
        return 1
    usual = (2 if total < 40 else 3) if in_tasks else math.sqrt(total) / 4
    return max(2, round(usual / fineness))


def _within_task(
    failures: list[Failure], task: str | None, smallest: int, options: Options, embed: Embed
) -> Iterator[Group]:
    """Groups by patterns across the failures, then by written accounts, then by clues.

    Failures with none of these are grouped by their questions.
    """
    while task and not options.topic and (pattern := pattern_in(failures)):
        yield _clue_group(pattern[1], pattern[0])
        failures = _without(failures, pattern[1])
    accounts = _accounts(failures, task)
    if options.topic:
        accounts = [
            text or " ".join(c.name for c in f.clues[:2])
            for f, text in zip(failures, accounts, strict=True)
        ]
    told = [(failure, text) for failure, text in zip(failures, accounts, strict=True) if text]
    groups = _by_account(told, options, embed) if told else []
    rest = _without(failures, [failure for each in groups for failure in each.members])
    yield from groups
    yield from _by_clues([f for f in rest if f.clues], smallest, options.fineness)
    if bare := [f for f in rest if not f.clues and not f.written and f.attempt.case.question]:
        if task:
            yield _clue_group(bare, "Fails, with no response to show how", vague=True)
        else:
            about = _clusters(bare, embed([f.attempt.case.question for f in bare]), options)
            yield from (
                replace(each, vague=True) for each in about if len(each.members) >= smallest
            )


def _accounts(failures: Sequence[Failure], task: str | None) -> list[str]:
    """Each failure's written account without its topic, or "" where clues say more."""

    def proved(failure: Failure) -> bool:
        cut_short = failure.attempt.verdict.status in ("truncated", "refused")
        return any(c.proved or cut_short or (task and not c.vague) for c in failure.clues[:1])

    stripped = zip(failures, words.without_topic(failures), strict=True)
    accounts = ["" if proved(failure) else text for failure, text in stripped]
    counts = Counter(filter(None, accounts))
    # If nearly all accounts are one sentence, a harness wrote it, and any clue says more.
    if counts and max(counts.values()) >= max(5, 0.8 * counts.total()):
        return [("" if f.clues else text) for f, text in zip(failures, accounts, strict=True)]
    return accounts


def _by_account(told: Sequence[tuple[Failure, str]], options: Options, embed: Embed) -> list[Group]:
    failures = [failure for failure, _ in told]
    parts: list[np.ndarray] = [
        embed([text for _, text in told]),
        0.12 * _indicators([failure.labels for failure in failures]),
        0.06 * _indicators([[failure.relation or ""] for failure in failures]),
    ]
    vectors = np.hstack(parts) * (1 - options.topic)
    if options.topic:
        questions = embed([failure.attempt.case.question for failure in failures])
        vectors = np.hstack([vectors, options.topic * questions])
    return _clusters(failures, vectors / math.hypot(options.topic, 1 - options.topic), options)


def _by_paper(failures: Sequence[Failure], options: Options, embed: Embed) -> list[Group]:
    """ProbeLLM's recipe (arXiv 2602.12966): cluster each question together with its error."""
    mismatches = (f.written or (f.clues[0].feedback if f.clues else "") for f in failures)
    texts = [f"{f.attempt.case.question}\n{m}" for f, m in zip(failures, mismatches, strict=True)]
    return _clusters(failures, embed(texts), options)


def _clusters(failures: Sequence[Failure], vectors: np.ndarray, options: Options) -> list[Group]:
    points = density.principal(vectors, density.COMPONENTS)
    smallest = max(2, round(0.55 * math.sqrt(len(points)) / options.fineness))
    find = density.dense_groups if options.method == "paper" else density.directed_groups
    # HDBSCAN cuts one tight group into pieces, or calls all of it noise.
    closeness = vectors @ vectors.mean(axis=0)
    labels = np.zeros(len(points), int) if closeness.min() > 0.8 else find(points, smallest)
    if (labels == NOISE).all():
        labels = np.where(closeness > 0.6, 0, NOISE)
    rows = [np.flatnonzero(labels == number) for number in np.unique(labels[labels != NOISE])]
    return [Group([failures[at] for at in each.tolist()], points[each]) for each in rows]


def _by_clues(failures: Sequence[Failure], smallest: int, fineness: float) -> Iterator[Group]:
    """Each failure goes with its most telling clue that enough others go with too."""
    waiting = defaultdict(list)
    for failure in failures:
        waiting[failure.clues[0].name].append((failure, 0))
    while few := [name for name, members in waiting.items() if len(members) < smallest]:
        # Vague clues wait, as the failures that others release may yet join them.
        rarest = min(few, key=lambda n: (_is_vague(*waiting[n][0]), len(waiting[n]), n))
        for failure, rank in waiting.pop(rarest):
            if rank + 1 < len(failure.clues):
                waiting[failure.clues[rank + 1].name].append((failure, rank + 1))
    for name, members in waiting.items():
        vague = _is_vague(*members[0])
        kinds = defaultdict(list)
        for failure, rank in members:
            kinds[failure.clues[rank].finer or name].append(failure)
        crowded = len(members) >= _MIN_SIZE_TO_SPLIT / fineness**2 and (fineness > 1 or not vague)
        large = {n: each for n, each in kinds.items() if len(each) >= smallest and n != name}
        rest = [failure for failure, _ in members]
        for finer, each in large.items() if crowded or len(kinds) == 1 else ():
            yield _clue_group(each, finer, vague=vague)
            rest = _without(rest, each)
        if rest:
            yield _clue_group(rest, name, vague=vague)


def _is_vague(failure: Failure, rank: int) -> bool:
    return failure.clues[rank].vague


def _clue_group(members: Sequence[Failure], clue: str, *, vague: bool = False) -> Group:
    return Group(members, traits(members), clue, vague)


def traits(failures: Sequence[Failure]) -> Points:
    """Coordinates that need no embedder: parameters, kinds of clue, and lengths."""
    attempts = [failure.attempt for failure in failures]
    lengths = np.log1p([[len(a.case.question), len(a.response or "")] for a in attempts])
    kinds = _indicators([[clue.finer or clue.name for clue in f.clues[:3]] for f in failures])
    return np.hstack([positions(attempts), 0.3 * kinds, 0.3 * lengths])


def _regions(whole: Group, evidence: Evidence) -> list[Group]:
    """A task's group, divided where its failures lie in separate regions of the parameters."""
    attempts = [failure.attempt for failure in whole.members]
    return [
        replace(whole, members=[whole.members[at] for at in rows], points=whole.points[rows])
        for rows in separate_regions(attempts, evidence)
    ]


def _indicators(sets: Sequence[Sequence[str]]) -> Points:
    common = Counter(name for each in sets for name in each).most_common(40)
    return np.array([[name in each for name, _ in common] for each in sets], dtype=float)


def _without(failures: Sequence[Failure], taken: Sequence[Failure]) -> list[Failure]:
    keys = {failure.key for failure in taken}
    return [failure for failure in failures if failure.key not in keys]
