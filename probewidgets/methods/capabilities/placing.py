"""Where new cases belong in a tree."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np
import pandas as pd

from probewidgets.core import frames
from probewidgets.core.likeness import Surroundings
from probewidgets.core.ports import Vectors
from probewidgets.methods.capabilities import annotating, smoothing, splitting
from probewidgets.methods.capabilities.annotating import Annotated, Space, unit_length
from probewidgets.methods.capabilities.build_sources import BuildSources
from probewidgets.methods.capabilities.building import UnscoredTree
from probewidgets.methods.capabilities.shading import ScoredStructure
from probewidgets.methods.capabilities.structure import Floats, Rows


@dataclass(frozen=True, eq=False)
class Placer:
    """Finds the leaf for a new case: by its columns, by an equal text, or by the nearest centre.

    Centres are worked out from the study's own cases when first needed, and are not stored. So
    a phrase is always compared with phrases and a question with questions, by today's embedder.
    """

    unscored_tree: UnscoredTree
    shading: ScoredStructure
    cases: pd.DataFrame
    scores: Floats
    sources: BuildSources
    _centres: dict[bool, tuple[Space, Vectors, smoothing.Smoother | None]] = field(
        default_factory=dict
    )

    def __call__(self, new: pd.DataFrame) -> Rows:
        """The position in `shading.structure` of the deepest node for each row."""
        homes = self._by_columns(new)
        own = self.unscored_tree.phrases(self.cases)
        phrases = np.array(annotating.given_phrases(new), object)
        questions = new["question"].fillna("").to_numpy(object)
        if not any(own):
            phrases[questions != ""] = ""
        bare = phrases == ""
        likeness, around = self.sources.likeness, self._around(new)
        known = self._known(
            _keyed(self.cases["question"].fillna(""), likeness.own), _keyed(questions, around)
        )
        homes = np.where((homes < 0) & bare, known, homes)
        if self.unscored_tree.written and (asked := (homes < 0) & bare).any():
            written, _ = annotating.written_phrases(
                new[asked], list(compress(around, asked)), [""] * asked.sum(), self.sources
            )
            phrases[asked] = written or ""
        homes = np.where(homes < 0, self._known(own, phrases), homes)
        for by_phrase in (True, False):
            if (rows := (homes < 0) & ((phrases != "") == by_phrase)).any():
                some = Annotated.of(new[rows], phrases[rows].tolist(), list(compress(around, rows)))
                homes[rows] = self._nearest(some, by_phrase or not self.cases["question"].count())
        return homes

    def _around(self, new: pd.DataFrame) -> list[Surroundings]:
        if self.sources.likeness.is_plain:
            return [Surroundings()] * len(new)
        return self.sources.likeness.of(frames.to_cases(new.assign(id="")))

    def _known(self, own: Sequence[str], texts: Iterable[str]) -> Rows:
        """The position of the leaf that holds a case with the very same text, or -1."""
        homes = dict(zip(own, self.shading.structure.home.tolist(), strict=True)) | {"": -1}
        return np.array([homes.get(text, -1) for text in texts], np.intp)

    def _by_columns(self, new: pd.DataFrame) -> Rows:
        """As far down the user's hierarchy as a row's own values lead; -1 where it has none."""
        structure, levels = self.shading.structure, list(self.unscored_tree.tree_options.hierarchy)
        homes = np.full(len(new), -1, np.intp)
        if not levels or levels[0] not in new:
            return homes
        under = {(branch.parent, branch.name): at for at, branch in enumerate(structure.branches)}
        for row, values in enumerate(splitting.level_values(new.reindex(columns=levels))):
            at = 0
            for level, value in zip(levels, values, strict=True):
                if level not in new or (at, value) not in under:
                    break
                at = under[at, value]
            homes[row] = at if at or values[0] != splitting.NOT_GIVEN else -1
        return homes

    def _nearest(self, new: Annotated, by_phrase: bool) -> Rows:
        base, structure = self.unscored_tree.structure, self.shading.structure
        space, centres, smoother = self._centres_for(by_phrase)
        vectors = space.project(new)
        if self.unscored_tree.tree_options.method == "paper":
            leaves = [self._descend(centres, vector) for vector in vectors]
        else:
            chunks = np.array_split(vectors, -(-len(vectors) * len(base.leaves) // 10**7))
            nearest = np.concatenate([(c @ centres[base.leaves].T).argmax(axis=1) for c in chunks])
            leaves = [base.leaves[index] for index in nearest]
        homes = np.array([structure.positions[base.branches[leaf].id] for leaf in leaves])
        if smoother:  # A divided leaf is followed by its harder part, then by the rest.
            divided = structure.ends[homes] > homes + 1
            homes += divided * (2 - (smoother(vectors) < self.shading.cut))
        known = dict(zip(space.keys, range(len(space.keys)), strict=True))
        if self.unscored_tree.tree_options.hierarchy or by_phrase != self.unscored_tree.of_phrases:
            return homes
        # A question that masks to the text of a known case belongs where that case is.
        home_of = np.zeros(len(known), np.intp)
        home_of[space.unit] = structure.home
        return np.array(
            [home_of[known[t]] if t in known else h for t, h in zip(new.keys, homes, strict=True)]
        )

    def _descend(self, centres: Vectors, vector: Vectors) -> int:
        at = 0
        while children := self.unscored_tree.structure.children[at]:
            at = children[int((centres[children] @ vector).argmax())]
        return at

    def _centres_for(self, by_phrase: bool) -> tuple[Space, Vectors, smoothing.Smoother | None]:
        if by_phrase not in self._centres:
            base = self.unscored_tree.structure
            phrases = (
                self.unscored_tree.phrases(self.cases) if by_phrase else [""] * len(self.cases)
            )
            likeness = self.sources.likeness
            space = Space.of(Annotated.of(self.cases, phrases, likeness.own), likeness)
            sums = np.zeros((len(base.branches), space.vectors.shape[1]), np.float32)
            for at in reversed(range(len(sums))):
                children = base.children[at]
                parts = sums[children] if children else space.vectors[space.unit[base.rows(at)]]
                sums[at] = parts.sum(axis=0)
            divided = len(self.shading.structure.branches) > len(sums)
            smoother = smoothing.fit(space, self.scores, self.sources.seed)[0] if divided else None
            self._centres[by_phrase] = space, unit_length(sums), smoother
        return self._centres[by_phrase]


def _keyed(questions: Iterable[str], around: Sequence[Surroundings]) -> list[str]:
    return [question + each.key for question, each in zip(questions, around, strict=True)]
