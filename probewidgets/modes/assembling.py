"""From failures to a stored clustering: grouped, ordered, named and laid out."""

from dataclasses import replace

import numpy as np

from probewidgets.modes import grouping, layout, naming
from probewidgets.modes.clustering import SHELF_PREFIX, Clustering, Heading, latest, prominence
from probewidgets.modes.describing import described
from probewidgets.modes.evidence import Evidence
from probewidgets.modes.grouping import Group, Options
from probewidgets.modes.ids import matches, new_ids
from probewidgets.ports import Embed, Helper, Shelf
from probewidgets.records import digest


def cluster(
    evidence: Evidence, options: Options, *, shelf: Shelf, embed: Embed, helper: Helper | None
) -> Clustering:
    """The stored clustering if it has seen these failures, or else a new one, which is stored."""
    key = SHELF_PREFIX + digest(float(options.topic), float(options.fineness), options.method)
    document = shelf.get(key)
    found = stored = Clustering.from_json(document) if document else None
    if found is None or any(found.marks.get(k) != f.mark for k, f in evidence.failures.items()):
        groups = grouping.group(evidence, options, embed)
        found = _assemble(groups, evidence, options, stored or latest(shelf), shelf)
    if helper and found.helper != helper.name:
        found = described(found, evidence, helper)
    if found != stored:
        shelf.put(key, found.to_json())
    elif shelf.keys(SHELF_PREFIX)[-1] != key:
        shelf.touch(key)
    return found


def _assemble(
    groups: list[Group],
    evidence: Evidence,
    options: Options,
    before: Clustering | None,
    shelf: Shelf,
) -> Clustering:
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
    headings = [Heading(namer.name(g.members, g.clue), clue=g.clue, vague=g.vague) for g in groups]
    members = [[failure.key for failure in group.members] for group in groups]
    ids = (
        matches(members, before.members, set(before.marks) & set(evidence.failures))
        if before
        else {}
    )
    fresh = iter(new_ids(shelf, len(groups) - len(ids)))
    modes = [ids.get(number) or next(fresh) for number in range(len(groups))]
    assigned = {key for keys in members for key in keys}
    discs = [(group.members, group.points) for group in groups]
    if loose := [failure for key, failure in evidence.failures.items() if key not in assigned]:
        discs.append((loose, grouping.traits(loose)))
    places = {
        failure.key: (x, y)
        for (failures, _), spots in zip(discs, layout.lay_out(discs), strict=True)
        for failure, (x, y) in zip(failures, spots.round(2).tolist(), strict=True)
    }
    marks = {key: failure.mark for key, failure in evidence.failures.items()}
    return Clustering(
        options,
        dict(zip(modes, headings, strict=True)),
        dict(zip(modes, members, strict=True)),
        places,
        marks,
    )


def _from_centre(group: Group) -> Group:
    distances = np.linalg.norm(group.points - np.median(group.points, axis=0), axis=1)
    order = np.argsort(distances, kind="stable")
    return replace(group, members=[group.members[at] for at in order], points=group.points[order])
