"""From failures to a stored clustering: grouped, ordered, named and laid out."""

from collections import defaultdict
from collections.abc import Mapping, Set
from dataclasses import replace

import numpy as np

from probewidgets.core.ports import Embed, Helper, ResultStore
from probewidgets.core.records import digest
from probewidgets.methods.modes import grouping, layout, naming
from probewidgets.methods.modes.clustering import (
    KEY_PREFIX,
    Clustering,
    Heading,
    latest,
    prominence,
)
from probewidgets.methods.modes.describing import described
from probewidgets.methods.modes.evidence import Cause, Evidence, Failure, Key
from probewidgets.methods.modes.grouping import Group, Options
from probewidgets.methods.modes.ids import matches, new_ids
from probewidgets.methods.modes.sorting import Sorter


def cluster(
    evidence: Evidence,
    options: Options,
    sorter: Sorter,
    *,
    result_store: ResultStore,
    embed: Embed,
    helper: Helper | None,
) -> Clustering:
    """The stored clustering if it has seen these failures, or else a new one, which is stored."""
    key = KEY_PREFIX + digest(float(options.topic), float(options.fineness), options.method)
    found = _stored(result_store, key)
    defined, unfitting = sorter.causes()
    cause_of = {k: cause for cause in reversed([*evidence.causes, *defined]) for k in cause.reasons}
    marks = {k: _mark(f, cause_of.get(k), k in unfitting) for k, f in evidence.failures.items()}
    if found is None or any(found.marks.get(k) != mark for k, mark in marks.items()):
        groups = _groups(evidence, cause_of, unfitting, options, embed)
        draft = _assemble(groups, evidence, options, marks)
        # Ids that were used up and not stored would make a rerun number its modes differently.
        with result_store.transaction():
            found = _with_ids(
                draft, _stored(result_store, key) or latest(result_store), result_store
            )
            result_store.put(key, found.to_json())
    if helper and found.helper != helper.name:
        found = described(found, evidence, helper)
        result_store.put(key, found.to_json())
    if result_store.keys(KEY_PREFIX)[-1] != key:
        result_store.touch(key)
    return found


def _mark(failure: Failure, cause: Cause | None, unfitting: bool) -> str:
    if cause is None and not unfitting:
        return failure.mark
    return digest(failure.mark, cause and (cause.identity, cause.name, cause.description))[:8]


def _groups(
    evidence: Evidence,
    cause_of: Mapping[Key, Cause],
    unfitting: Set[Key],
    options: Options,
    embed: Embed,
) -> list[Group]:
    """A group for each cause. Failures that fit no definition stay out; the rest are clustered."""
    members: dict[str, list[Failure]] = defaultdict(list)
    rest = []
    for key, failure in evidence.failures.items():
        if key in cause_of:
            members[cause_of[key].identity].append(failure)
        elif key not in unfitting:
            rest.append(failure)
    known = [grouping.of_cause(cause_of[each[0].key], each, embed) for each in members.values()]
    return known + grouping.group(rest, evidence, options, embed)


def _stored(result_store: ResultStore, key: str) -> Clustering | None:
    document = result_store.get(key)
    return Clustering.from_json(document) if document else None


def _assemble(
    groups: list[Group], evidence: Evidence, options: Options, marks: Mapping[Key, str]
) -> Clustering:
    """A clustering whose modes have their ranks in place of ids."""
    namer = naming.Namer(evidence)
    groups = [
        replace(
            _from_centre(g),
            vague=g.vague or (not g.clue and not g.cause and namer.is_loose(g.members)),
        )
        for g in groups
    ]
    groups.sort(
        key=lambda g: prominence(
            len(g.members), vague=g.vague, in_task=bool(g.members[0].attempt.case.task)
        )
    )
    ranked = {str(rank): group for rank, group in enumerate(groups)}
    return Clustering(
        options,
        headings={rank: _heading(g, namer) for rank, g in ranked.items()},
        members={rank: [failure.key for failure in g.members] for rank, g in ranked.items()},
        places=_places(groups, evidence),
        marks=marks,
        reasons={f.key: g.cause.reasons[f.key] for g in groups if g.cause for f in g.members},
    )


def _heading(group: Group, namer: naming.Namer) -> Heading:
    if (cause := group.cause) is None:
        return Heading(namer.name(group.members, group.clue), clue=group.clue, vague=group.vague)
    return Heading(
        cause.name,
        cause.named_by,
        description=cause.description,
        cause=cause.identity,
        basis=cause.basis,
        fix=cause.fix,
    )


def _places(groups: list[Group], evidence: Evidence) -> dict[Key, tuple[float, float]]:
    """A disc on the map for each group, and one for the failures of none."""
    assigned = {failure.key for group in groups for failure in group.members}
    discs = [(group.members, group.points) for group in groups]
    if loose := [failure for key, failure in evidence.failures.items() if key not in assigned]:
        discs.append((loose, grouping.traits(loose)))
    return {
        failure.key: (x, y)
        for (failures, _), spots in zip(discs, layout.lay_out(discs), strict=True)
        for failure, (x, y) in zip(failures, spots.round(2).tolist(), strict=True)
    }


def _with_ids(
    draft: Clustering, before: Clustering | None, result_store: ResultStore
) -> Clustering:
    """Each mode takes the id of the earlier one that it continues, or else a new one."""
    members = list(draft.members.values())
    kept = _continued(draft, before) if before else {}
    fresh = iter(new_ids(result_store, len(members) - len(kept)))
    ids = [kept.get(rank) or next(fresh) for rank in range(len(members))]
    return replace(
        draft,
        headings=dict(zip(ids, draft.headings.values(), strict=True)),
        members=dict(zip(ids, members, strict=True)),
    )


def _continued(draft: Clustering, before: Clustering) -> dict[int, str]:
    """By rank, the earlier mode with the same cause, or else with mostly the same failures."""
    earlier = {heading.cause: mode for mode, heading in before.headings.items() if heading.cause}
    headings = list(draft.headings.values())
    same = {rank: earlier[h.cause] for rank, h in enumerate(headings) if h.cause in earlier}
    clusters = {m: keys for m, keys in before.members.items() if not before.headings[m].cause}
    alike = matches(list(draft.members.values()), clusters, before.marks.keys() & draft.marks)
    return {rank: mode for rank, mode in alike.items() if headings[rank].basis != "test"} | same


def _from_centre(group: Group) -> Group:
    """The group with its most typical members first."""
    distances = np.linalg.norm(group.points - np.median(group.points, axis=0), axis=1)
    # Those with a quoted step come first, since a card shows its first members as evidence.
    order = np.lexsort([distances, [not failure.quote for failure in group.members]])
    return replace(group, members=[group.members[at] for at in order], points=group.points[order])
