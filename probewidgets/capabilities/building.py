"""From cases to a named tree that no score shaped, and how that is stored."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd

from probewidgets.capabilities import annotating, naming, splitting
from probewidgets.capabilities.annotating import Space
from probewidgets.capabilities.describing import described
from probewidgets.capabilities.structure import Structure
from probewidgets.errors import CapReached, InputError, StoreError
from probewidgets.frames import extra_columns
from probewidgets.ports import Embed, Helper
from probewidgets.records import Json, Maker, digest
from probewidgets.results import watch

VERSION = 1
METHODS = {"shallow": splitting.shallow_tree, "paper": splitting.paper_tree}
MAX_LEVELS = 8
MAX_PAPER_CASES = 30_000
"""The paper's exact silhouettes take time in the square of the number of cases."""

_ENOUGH_WRITTEN = 0.8
"""With fewer, the helper's phrases would form a cluster of their own among the questions."""


@dataclass(frozen=True)
class Recipe:
    """How a tree is grown."""

    method: str = "shallow"
    hierarchy: Sequence[str] = ()

    @classmethod
    def checked(cls, method: Any, hierarchy: Any, cases: pd.DataFrame) -> "Recipe":
        if not isinstance(method, str) or method not in METHODS:
            raise InputError(f"method={method!r} is not known. Pass one of {list(METHODS)}.")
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
        return cls(hierarchy=list(dict.fromkeys(levels)))

    @property
    def key(self) -> str:
        return digest(asdict(self))


@dataclass(frozen=True, eq=False)
class Blueprint:
    """A tree without scores, and what it was made from."""

    recipe: Recipe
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
        plain = ("sources", "written", "embedder", "helper", "unfinished")
        head = {"version": VERSION, "recipe": asdict(self.recipe)}
        return head | self.structure.to_json() | {name: getattr(self, name) for name in plain}

    @classmethod
    def from_json(cls, case_ids: Sequence[str], document: Mapping[str, Json]) -> "Blueprint":
        if document["version"] > VERSION:
            raise StoreError("A newer probewidgets made this capability tree. Upgrade to read it.")
        plain = ("sources", "written", "embedder", "helper", "unfinished")
        structure = Structure.from_json(case_ids, document)
        return cls(Recipe(**document["recipe"]), structure, *(document[name] for name in plain))


def from_columns(cases: pd.DataFrame, recipe: Recipe) -> Blueprint:
    """The user's own hierarchy."""
    root = splitting.own_tree(cases[list(recipe.hierarchy)])
    return Blueprint(recipe, Structure.of(cases["id"].tolist(), root))


def learn(
    cases: pd.DataFrame, recipe: Recipe, embed: Embed, helper: Helper | None, seed: int
) -> tuple[Blueprint, Space]:
    """EvalTree's four steps: annotate, embed, split, describe."""
    given = annotating.given_phrases(cases)
    written, unfinished = write_phrases(cases, given, helper) if helper else ([], None)
    phrases = [own or new for own, new in zip(given, written or given, strict=True)]
    space = Space.of(annotating.texts_of(cases, phrases), embed)

    root = METHODS[recipe.method](space.vectors, space.weights, seed)
    structure = Structure.of(cases["id"].tolist(), root, space.unit)

    kinds = (
        "data" if g else "helper" if p else "question" for g, p in zip(given, phrases, strict=True)
    )
    made = Blueprint(recipe, structure, Counter(kinds), written, helper=helper and helper.name)
    makers: dict[str, Maker] = dict.fromkeys(written, "model")
    makers |= dict.fromkeys(given, "source")
    structure = naming.named(structure, space, range(1, len(structure.branches)), makers)
    if helper:
        structure, undescribed = _describe(structure, space, helper)
        unfinished = unfinished or undescribed
    return replace(made, structure=structure, unfinished=unfinished), space


def write_phrases(
    cases: pd.DataFrame, given: Sequence[str], helper: Helper
) -> tuple[list[str], str | None]:
    """The helper's phrase for each case that has none, and what it left undone."""
    questions = cases["question"].fillna("").tolist()
    wanted = sorted({q for q, phrase in zip(questions, given, strict=True) if q and not phrase})
    if not wanted:
        return [], None
    written: dict[str, str] = {}
    cause = "The helper's replies were unusable."
    try:
        with watch("Annotating", len(wanted)) as progress:
            for done, phrases in annotating.ask_phrases(wanted, helper):
                written |= phrases
                progress(done)
    except CapReached as cap:
        cause = str(cap)
    if len(written) < _ENOUGH_WRITTEN * len(wanted):
        return [], f"{cause} Masked questions stand in for its annotations."
    missing = len(wanted) - len(written)
    note = f"{cause} Masked questions stand in for {missing:,} annotations." if missing else None
    return [written.get(question, "") for question in questions], note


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
