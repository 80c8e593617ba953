"""Names given by hand. They follow a node's cases when new data gives a new tree."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from probewidgets.core.edits import Edit, in_force
from probewidgets.core.records import Json, digest
from probewidgets.methods.capabilities.structure import Structure

KIND = "rename_node"
MAX_LENGTH = 200

_MAX_CASES_STORED = 300
"""How many case ids a rename stores to recognise its node. A sample keeps the log small."""
_SAME_NODE_OVERLAP = 0.7
"""The overlap, as Dice's coefficient, from which two nodes count as the same one."""


def effect_of(structure: Structure, at: int, tree_options: str) -> dict[str, Json]:
    """What a rename must remember to find its node again."""
    branch = structure.branches[at]
    cases = [] if at == 0 or branch.shaped else structure.cases(at)
    return {
        "version": 1,
        "recipe": tree_options,
        "node": branch.id,
        "cases": sorted(cases, key=digest)[:_MAX_CASES_STORED],
        "size": len(cases),
        "of": len(structure.case_ids),
    }


def renamed(
    structure: Structure, entries: Sequence[Edit], tree_options: str
) -> tuple[Structure, list[Edit]]:
    """The tree with its names by hand, and the renames under these options that fit no node."""
    changed, lapsed = {}, {}
    for edit in in_force(entries):
        if edit.kind != KIND:
            continue
        at = structure.positions.get(edit.effect["node"])
        at = _successor(structure, edit) if at is None else at
        if at is not None:
            changed[at] = replace(structure.branches[at], name=edit.call["name"], named_by="person")
        elif edit.effect["recipe"] == tree_options and edit.effect["cases"]:
            lapsed[edit.effect["node"]] = edit
    return (structure.changed(changed) if changed else structure), list(lapsed.values())


def _successor(structure: Structure, edit: Edit) -> int | None:
    if not (sample := edit.effect["cases"]):
        return None
    held = pd.Index(structure.case_ids).isin(sample) * edit.effect["size"] / len(sample)
    # New cases could not have been in the old node, and must not count against the match.
    old_share = min(1, edit.effect["of"] / len(held))
    overlap = 2 * structure.total(held) / (held.sum() + old_share * structure.sizes)
    overlap[[at == 0 or branch.shaped for at, branch in enumerate(structure.branches)]] = 0
    return int(np.argmax(overlap)) if overlap.max() >= _SAME_NODE_OVERLAP else None
