"""From failures to a stored clustering: grouped, ordered, named and laid out."""

from dataclasses import replace

import numpy as np

from probewidgets.core.ports import Embed, Helper, ResultStore
from probewidgets.core.records import digest
from probewidgets.methods.modes import grouping, layout, naming
from probewidgets.methods.modes.clustering import (
    SHELF_PREFIX,
    Clustering,
    Heading,
    latest,
    prominence,
)
from probewidgets.methods.modes.describing import described
from probewidgets.methods.modes.evidence import Evidence, Key
from probewidgets.methods.modes.grouping import Group, Options
from probewidgets.methods.modes.ids import matches, new_ids


def cluster(
    evidence: Evidence,
    options: Options,
    *,
    result_store: ResultStore,
    embed: Embed,
    helper: Helper | None,
) -> Clustering:
    """The stored clustering if it has seen these failures, or else a new one, which is stored."""
    key = SHELF_PREFIX + digest(float(options.topic), float(options.fineness), options.method)
    found = _stored(result_store, key)
    if found is None or any(found.marks.get(k) != f.mark for k, f in evidence.failures.items()):
        draft = _assemble(grouping.group(evidence, options, embed), evidence, options)
        # Ids that were used up and not stored would make a rerun number its modes differently.
        with result_store.transaction():
            found = _with_ids(
                draft, _stored(result_store, key) or latest(result_store), result_store
            )
            result_store.put(key, found.to_json())
    if helper and found.helper != helper.name:
        found = described(found, evidence, helper)
        result_store.put(key, found.to_json())
    if result_store.keys(SHELF_PREFIX)[-1] != key:
        result_store.touch(key)
    return found


def _stored(result_store: ResultStore, key: str) -> Clustering | None:
    document = result_store.get(key)
    return Clustering.from_json(document) if document else None


def _assemble(groups: list[Group], evidence: Evidence, options: Options) -> Clustering:
    """A clustering whose modes have their ranks in place of ids."""
    namer = naming.Namer(evidence)
    groups = [
        replace(_from_centre(g), vague=g.vague or (not g.clue and namer.is_loose(g.members)))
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
        headings={
            rank: Heading(namer.name(g.members, g.clue), clue=g.clue, vague=g.vague)
            for rank, g in ranked.items()
        },
        members={rank: [failure.key for failure in g.members] for rank, g in ranked.items()},
        places=_places(groups, evidence),
        marks={key: failure.mark for key, failure in evidence.failures.items()},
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
    kept = matches(members, before.members, before.marks.keys() & draft.marks) if before else {}
    fresh = iter(new_ids(result_store, len(members) - len(kept)))
    ids = [kept.get(rank) or next(fresh) for rank in range(len(members))]
    return replace(
        draft,
        headings=dict(zip(ids, draft.headings.values(), strict=True)),
        members=dict(zip(ids, members, strict=True)),
    )


def _from_centre(group: Group) -> Group:
    distances = np.linalg.norm(group.points - np.median(group.points, axis=0), axis=1)
    order = np.argsort(distances, kind="stable")
    return replace(group, members=[group.members[at] for at in order], points=group.points[order])
