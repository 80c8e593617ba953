"""What one model's scores add to a tree: expected scores, and the harder parts of leaves."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass, replace

import numpy as np

from probewidgets.core.records import Json, digest
from probewidgets.methods.capabilities import naming, smoothing
from probewidgets.methods.capabilities.annotating import Space
from probewidgets.methods.capabilities.build_sources import BuildSources
from probewidgets.methods.capabilities.building import UnscoredTree
from probewidgets.methods.capabilities.structure import Floats, Structure

_SCALE = 1_000


@dataclass(frozen=True, eq=False)
class ScoredStructure:
    """A tree whose leaves may be split into a harder and an easier part by one model's scores.

    This is also called a shading. When `expected` is None, no leaf is split.
    """

    structure: Structure
    expected: Floats | None = None
    cut: float = 0.0
    """A case of a divided leaf is in its harder part when its expected score is under this."""

    @classmethod
    def fit(
        cls, unscored_tree: UnscoredTree, space: Space, scores: Floats, sources: BuildSources
    ) -> "ScoredStructure":
        expected = np.round(smoothing.fit(space, scores, sources.seed)[1] * _SCALE) / _SCALE
        cut, leaves = smoothing.hard_parts(unscored_tree.structure, scores, expected)
        structure = unscored_tree.structure.divided(leaves, expected < cut)
        if leaves:
            parts = [at for at, branch in enumerate(structure.branches) if branch.shaped]
            structure = naming.named(structure, space, parts, {}, sources.embed_terms)
        return cls(structure, expected, cut)

    def to_json(self) -> dict[str, Json]:
        return {
            "expected": None
            if self.expected is None
            else np.round(self.expected * _SCALE).astype(int).tolist(),
            "cut": self.cut,
            "parts": [astuple(branch) for branch in self.structure.branches if branch.shaped],
        }

    @classmethod
    def from_json(cls, base: Structure, fields: Mapping[str, Json]) -> "ScoredStructure":
        if fields["expected"] is None:
            return cls(base)
        expected = np.array(fields["expected"]) / _SCALE
        leaves = {base.positions[id.rpartition("-")[0]] for id, *_ in fields["parts"]}
        structure = base.divided(leaves, expected < fields["cut"])
        parts = {}
        for id, _, name, description, *_ in fields["parts"]:
            at = structure.positions[id]
            parts[at] = replace(structure.branches[at], name=name, description=description)
        return cls(structure.changed(parts), expected, fields["cut"])


def scores_key(scores: Floats) -> str:
    """Tells whether a stored shading was fitted to these scores."""
    return digest(np.nan_to_num(scores, nan=-1).tolist())
