"""From cases to a named tree that no score shaped, and how that is stored."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from probewidgets.core.frames import TEXT, extra_columns
from probewidgets.core.ports import Helper
from probewidgets.core.records import Json, Maker, digest
from probewidgets.core.results import watch
from probewidgets.errors import CapReached, InputError, StoreError, require_choice
from probewidgets.methods.capabilities import annotating, naming, splitting
from probewidgets.methods.capabilities.annotating import Annotated, Space
from probewidgets.methods.capabilities.build_sources import BuildSources
from probewidgets.methods.capabilities.describing import described
from probewidgets.methods.capabilities.structure import Group, Structure

VERSION = 1
METHODS = {"shallow": splitting.shallow_tree, "paper": splitting.paper_tree}
MAX_LEVELS = 8
MAX_OWN_LEAVES = 10_000
MAX_PAPER_CASES = 30_000
"""The paper's exact silhouettes take time in the square of the number of cases."""
_PLAIN = ("sources", "written", "embedder", "helper", "unfinished")
"""The fields of an unscored tree that are stored as they are."""


@dataclass(frozen=True)
class TreeOptions:
    """How a tree is grown."""

    method: str = "shallow"
    hierarchy: Sequence[str] = ()

    @classmethod
    def checked(cls, method: Any, hierarchy: Any, cases: pd.DataFrame) -> "TreeOptions":
        require_choice("method", method, METHODS)
        if hierarchy is None:
            if method == "paper" and len(cases) > MAX_PAPER_CASES:
                raise InputError(
                    f"method='paper' takes at most {MAX_PAPER_CASES:,} cases, and there are "
                    f"{len(cases):,}. Leave `method` out."
                )
            return cls(method)
        levels = list(hierarchy) if isinstance(hierarchy, list | tuple) else [hierarchy]
        own = [
            name for name in ("capability", "task") if name in cases and cases[name].notna().any()
        ]
        known = [*own, *extra_columns(cases)]
        if not 0 < len(levels) <= MAX_LEVELS or any(level not in known for level in levels):
            raise InputError(
                f"hierarchy={hierarchy!r} is not usable. Pass 1 to {MAX_LEVELS} of the data's "
                f"columns, the broadest first. It has {known}."
            )
        levels = list(dict.fromkeys(levels))
        if (leaves := len(cases[levels].astype(TEXT).drop_duplicates())) > MAX_OWN_LEAVES:
            raise InputError(
                f"hierarchy={hierarchy!r} has {leaves:,} distinct values, and at most "
                f"{MAX_OWN_LEAVES:,} are accepted. Leave out its finest column."
            )
        return cls(hierarchy=levels)

    @property
    def key(self) -> str:
        return digest(asdict(self))


@dataclass(frozen=True, eq=False)
class UnscoredTree:
    """A tree without scores, and what it was made from."""

    tree_options: TreeOptions
    structure: Structure
    sources: Mapping[str, int] = field(default_factory=dict)
    """How many annotations came from the `data`, the `helper` and the `question`."""
    written: Sequence[str] = ()
    """The helper's phrase for each case, if it wrote any."""
    embedder: str | None = None
    helper: str | None = None
    unfinished: str | None = None
    """What the helper left undone."""

    @property
    def of_phrases(self) -> bool:
        """Whether most annotations are phrases, rather than masked questions."""
        return 2 * self.sources.get("question", 0) < sum(self.sources.values())

    @cached_property
    def fingerprint(self) -> str:
        return digest(
            [branch.id for branch in self.structure.branches], self.structure.home.tolist()
        )

    def phrases(self, cases: pd.DataFrame) -> list[str]:
        """Each case's phrase, or an empty text where its question stands in."""
        given = annotating.given_phrases(cases)
        return [own or new for own, new in zip(given, self.written or given, strict=True)]

    def to_json(self) -> dict[str, Json]:
        head = {"version": VERSION, "recipe": asdict(self.tree_options)}
        return head | self.structure.to_json() | {name: getattr(self, name) for name in _PLAIN}

    @classmethod
    def from_json(cls, case_ids: Sequence[str], document: Mapping[str, Json]) -> "UnscoredTree":
        if document["version"] > VERSION:
            raise StoreError("A newer probewidgets made this capability tree. Upgrade to read it.")
        structure = Structure.from_json(case_ids, document)
        return cls(
            TreeOptions(**document["recipe"]), structure, *(document[name] for name in _PLAIN)
        )


def undivided(cases: pd.DataFrame, tree_options: TreeOptions, why: str) -> UnscoredTree:
    """The root alone, when the cases could not be embedded."""
    structure = Structure.of(cases["id"].tolist(), Group(np.arange(len(cases))))
    return UnscoredTree(tree_options, structure, unfinished=f"The cases are not grouped yet. {why}")


def from_columns(cases: pd.DataFrame, tree_options: TreeOptions) -> UnscoredTree:
    """The user's own hierarchy."""
    root = splitting.own_tree(cases[list(tree_options.hierarchy)])
    return UnscoredTree(tree_options, Structure.of(cases["id"].tolist(), root))


def learn(
    cases: pd.DataFrame, tree_options: TreeOptions, sources: BuildSources
) -> tuple[UnscoredTree, Space]:
    """EvalTree's four steps: annotate, embed, split, describe."""
    given = annotating.given_phrases(cases)
    written, unfinished = annotating.written_phrases(cases, sources.likeness.own, given, sources)
    phrases = [own or new for own, new in zip(given, written or given, strict=True)]
    space = Space.of(Annotated.of(cases, phrases, sources.likeness.own), sources.likeness)

    root = METHODS[tree_options.method](space.vectors, space.weights, sources.seed)
    structure = Structure.of(cases["id"].tolist(), root, space.unit)

    makers: dict[str, Maker] = dict.fromkeys(written, "model")
    makers |= dict.fromkeys(given, "source")
    nodes = range(1, len(structure.branches))
    structure = naming.named(structure, space, nodes, makers, sources.embed_terms)
    if sources.helper:
        structure, undescribed = _describe(structure, space, sources.helper)
        unfinished = unfinished or undescribed

    pairs = zip(given, phrases, strict=True)
    counts = Counter("data" if own else "helper" if new else "question" for own, new in pairs)
    helper = sources.helper.name if sources.helper else None
    unscored_tree = UnscoredTree(
        tree_options, structure, counts, written, sources.embedder, helper, unfinished
    )
    return unscored_tree, space


def _describe(structure: Structure, space: Space, helper: Helper) -> tuple[Structure, str | None]:
    missed, levels = 0, int(structure.depths.max())
    try:
        with watch("Describing levels", levels) as progress:
            for done, level in enumerate(described(structure, space, helper), 1):
                structure, missed = level[0], missed + level[1]
                progress(done)
    except CapReached as cap:
        return structure, f"{cap} Some nodes are named by rule."
    note = f"The helper gave no usable name for {missed:,} nodes, which are named by rule."
    return structure, note if missed else None
