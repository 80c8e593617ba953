"""A finished clustering, as the study file keeps it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field

from probewidgets.core.ports import ResultStore
from probewidgets.core.records import Json, Maker
from probewidgets.errors import StoreError
from probewidgets.methods.modes.evidence import Basis, Key
from probewidgets.methods.modes.grouping import Options

VERSION = 1
KEY_PREFIX = "modes/clustering/"
"""A clustering is stored under this, followed by a digest of its options."""


@dataclass(frozen=True)
class Heading:
    """What is said of a mode before anyone edits it."""

    name: str
    named_by: Maker = "rule"
    clue: str | None = None
    """The name of the clue that its members share, if they were grouped by one."""
    vague: bool = False
    """It says little more than that the answers are wrong."""
    description: str = ""
    """A cause's, a person's or the helper's. Otherwise it is made from the current members."""
    boundary: str = ""
    cause: str | None = None
    """The identity of the `Cause` or the definition that the mode stands for."""
    basis: Basis | None = None
    """The basis of that cause. With none, it is `rule` if there is a clue, else `resemblance`."""
    fix: str = ""


@dataclass(frozen=True)
class Clustering:
    """Modes as the method found them. Members are listed from the centre out."""

    options: Options
    headings: Mapping[str, Heading]
    members: Mapping[str, Sequence[Key]]
    places: Mapping[Key, tuple[float, float]]
    """Where each failure lies on the map."""
    marks: Mapping[Key, str]
    """A digest of each failure that it saw, assigned or not. If one changes, it is made again."""
    helper: str | None = None
    """The helper that has named the modes, if any has."""
    reasons: Mapping[Key, str] = field(default_factory=dict)
    """Why each member of a cause is one."""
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
            "reasons": [[*key, reason] for key, reason in self.reasons.items()],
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
            {(id, repeat): reason for id, repeat, reason in document.get("reasons", ())},
        )


def require_version(document: Json) -> None:
    if document["version"] > VERSION:
        raise StoreError(
            f"These failure modes are in format {document['version']}, and this release reads "
            f"up to {VERSION}. Upgrade probewidgets."
        )


def latest(result_store: ResultStore) -> Clustering | None:
    """The clustering that was last asked for."""
    keys = result_store.keys(KEY_PREFIX)
    return Clustering.from_json(result_store.get(keys[-1])) if keys else None


def prominence(size: int, *, vague: bool, in_task: bool) -> tuple[bool, float]:
    """A sort key for modes: large before small, and last those that name no error and no task."""
    return vague and not in_task, -size * (0.5 if vague else 1)
