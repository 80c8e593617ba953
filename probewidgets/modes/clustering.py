"""A finished clustering, as the study file keeps it, and the ids of its modes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace

import numpy as np

from probewidgets.errors import CapReached, StoreError
from probewidgets.modes import grouping, layout, naming
from probewidgets.modes.boundaries import Boundaries
from probewidgets.modes.contrasts import Contrasts
from probewidgets.modes.evidence import Evidence, Key
from probewidgets.modes.grouping import Group, Options
from probewidgets.ports import Embed, Helper, Shelf
from probewidgets.records import Json, Maker, digest

VERSION = 1
_CLUSTERINGS = "modes/clustering/"
_COUNTER = "modes/ids"
_MOST_DESCRIBED = 30
"""The helper describes this many modes, the first in order."""


@dataclass(frozen=True)
class Heading:
    """What is said of a mode before anyone edits it."""

    name: str
    named_by: Maker = "rule"
    clue: str | None = None
    vague: bool = False
    description: str = ""
    """Only the helper's. Otherwise it is made from the members of the moment."""
    boundary: str = ""


@dataclass(frozen=True)
class Clustering:
    """Modes as the method found them. Members are listed from the centre out."""

    options: Options
    headings: Mapping[str, Heading]
    members: Mapping[str, Sequence[Key]]
    places: Mapping[Key, tuple[float, float]]
    marks: Mapping[Key, str]
    """Of every failure that it saw, assigned or not."""
    helper: str | None = None
    stopped: str | None = field(default=None, compare=False)

    def to_json(self) -> Json:
        return {
            "version": VERSION,
            "options": asdict(self.options),
            "helper": self.helper,
            "modes": [
                {"id": mode, "heading": asdict(heading), "members": self.members[mode]}
                for mode, heading in self.headings.items()
            ],
            "failures": [[*key, mark, *self.places[key]] for key, mark in self.marks.items()],
        }

    @classmethod
    def from_json(cls, document: Json) -> "Clustering":
        require_version(document)
        modes, rows = document["modes"], document["failures"]
        return cls(
            Options(**document["options"]),
            {mode["id"]: Heading(**mode["heading"]) for mode in modes},
            {mode["id"]: [(id, repeat) for id, repeat in mode["members"]] for mode in modes},
            {(id, repeat): (x, y) for id, repeat, _, x, y in rows},
            {(id, repeat): mark for id, repeat, mark, _, _ in rows},
            document["helper"],
        )


def require_version(document: Json) -> None:
    if document["version"] > VERSION:
        raise StoreError(
            f"These failure modes are in format {document['version']}, and this release reads "
            f"up to {VERSION}. Upgrade probewidgets."
        )


def latest(shelf: Shelf) -> Clustering | None:
    """The clustering that was last asked for."""
    keys = shelf.keys(_CLUSTERINGS)
    return Clustering.from_json(shelf.get(keys[-1])) if keys else None


def cluster(
    evidence: Evidence, options: Options, *, shelf: Shelf, embed: Embed, helper: Helper | None
) -> Clustering:
    """The stored clustering if it has seen these failures, or else a new one, which is stored."""
    key = _CLUSTERINGS + digest(float(options.topic), float(options.fineness), options.method)
    document = shelf.get(key)
    found = stored = Clustering.from_json(document) if document else None
    if found is None or any(found.marks.get(k) != f.mark for k, f in evidence.failures.items()):
        groups = grouping.group(evidence, options, embed)
        found = _assemble(groups, evidence, options, stored or latest(shelf), shelf)
    if helper and found.helper != helper.name:
        found = _described(found, evidence, helper)
    if found != stored:
        shelf.put(key, found.to_json())
    elif shelf.keys(_CLUSTERINGS)[-1] != key:
        _make_latest(shelf, key)
    return found


def _make_latest(shelf: Shelf, key: str) -> None:
    """A shelf skips a write that changes nothing, so the document is emptied and put back."""

    def put_back(document: Json) -> Json:
        shelf.put(key, None)
        return document

    shelf.update(key, put_back)


def new_ids(shelf: Shelf, count: int) -> list[str]:
    """Ids that no mode of this model has ever had, also in another kernel."""
    if not count:
        return []
    counter = shelf.update(
        _COUNTER, lambda old: {"version": VERSION, "used": (old["used"] if old else 0) + count}
    )
    return [f"m{number + 1}" for number in range(counter["used"] - count, counter["used"])]


def prominence(size: int, *, vague: bool, in_task: bool) -> tuple[bool, float]:
    """Sorts modes: large before small, and those that say how or where before those that don't."""
    return vague and not in_task, -size * (0.5 if vague else 1)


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


def matches(
    groups: Sequence[Sequence[Key]], modes: Mapping[str, Sequence[Key]], shared: set[Key]
) -> dict[int, str]:
    """For each group that is mostly the same `shared` failures as one of the modes, that mode."""
    mode_of = {key: mode for mode, keys in modes.items() for key in keys if key in shared}
    sizes = Counter(mode_of.values())
    found = {}
    for number, keys in enumerate(groups):
        known = [mode_of.get(key) for key in keys if key in shared]
        for mode, count in Counter(filter(None, known)).most_common(1):
            # More than half of the mode, so that no two groups can claim it.
            if 2 * count > sizes[mode] and 2 * count >= len(known):
                found[number] = mode
    return found


def _described(found: Clustering, evidence: Evidence, helper: Helper) -> Clustering:
    boundaries, contrasts = Boundaries(evidence), Contrasts(evidence)
    prompts = {}
    for mode, heading in list(found.headings.items())[:_MOST_DESCRIBED]:
        if members := [evidence.failures[k] for k in found.members[mode] if k in evidence.failures]:
            facts = [f"Occurs in: {each.rule}" for each in boundaries.of(members)]
            facts += [heading.clue] if heading.clue else []
            prompts[mode] = naming.prompt(members[:4], contrasts.of(members), facts)
    try:
        replies = helper.ask(list(prompts.values()), naming.Account)
    except CapReached as cap:
        return replace(found, stopped=f"The helper did not name these modes: {cap}")
    headings = dict(found.headings)
    for mode, reply in zip(prompts, replies, strict=True):
        if isinstance(reply, naming.Account) and reply.name.strip():
            headings[mode] = replace(
                headings[mode],
                name=" ".join(reply.name.split())[:120],
                named_by="model",
                description=reply.description[:600],
                boundary=reply.boundary[:400],
            )
    return replace(found, headings=headings, helper=helper.name)
