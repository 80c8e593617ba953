"""What one model's scores add to a tree: expected scores, and the harder parts of leaves."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass, replace

import numpy as np

from probewidgets.methods.capabilities import naming, smoothing
from probewidgets.methods.capabilities.annotating import Space
from probewidgets.methods.capabilities.build_sources import BuildSources
from probewidgets.methods.capabilities.building import Blueprint
from probewidgets.methods.capabilities.structure import Floats, Structure
from probewidgets.core.records import Json, digest

_SCALE = 1_000


@dataclass(frozen=True, eq=False)
class Shading:
    """With no `expected`, the structure is the blueprint's own."""

    structure: Structure
    expected: Floats | None = None
    cut: float = 0.0
    """A case of a divided leaf is in its harder part when its expected score is under this."""

    @classmethod
    def fit(
        cls, blueprint: Blueprint, space: Space, scores: Floats, sources: BuildSources
    ) -> "Shading":
        expected = np.round(smoothing.fit(space, scores, sources.seed)[1] * _SCALE) / _SCALE
        cut, leaves = smoothing.hard_parts(blueprint.structure, scores, expected)
        structure = blueprint.structure.divided(leaves, expected < cut)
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
    def from_json(cls, base: Structure, fields: Mapping[str, Json]) -> "Shading":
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
