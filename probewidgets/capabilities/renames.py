"""Names given by hand. They follow a node's cases when new data gives a new tree."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from probewidgets.capabilities.structure import Structure
from probewidgets.edits import Edit, in_force
from probewidgets.records import Json

KIND = "rename_node"
MAX_LENGTH = 200

_SAME = 0.7
"""The overlap, as Dice's coefficient, from which two nodes count as the same one."""


def effect_of(structure: Structure, at: int, recipe: str) -> dict[str, Json]:
    """What a rename must remember to find its node again."""
    branch = structure.branches[at]
    cases = [] if at == 0 or branch.shaped else structure.cases(at)
    known = {"node": branch.id, "cases": cases, "of": len(structure.case_ids)}
    return {"version": 1, "recipe": recipe} | known


def renamed(
    structure: Structure, entries: Sequence[Edit], recipe: str
) -> tuple[Structure, list[Edit]]:
    """The tree with its names by hand, and the renames made by this recipe that fit no node."""
    changed, lapsed = {}, {}
    for edit in in_force(entries):
        if edit.kind != KIND:
            continue
        at = structure.positions.get(edit.effect["node"])
        at = _successor(structure, edit) if at is None else at
        if at is not None:
            changed[at] = replace(structure.branches[at], name=edit.call["name"], named_by="person")
        elif edit.effect["recipe"] == recipe and edit.effect["cases"]:
            lapsed[edit.effect["node"]] = edit
    return (structure.changed(changed) if changed else structure), list(lapsed.values())


def _successor(structure: Structure, edit: Edit) -> int | None:
    held = pd.Index(structure.case_ids).isin(edit.effect["cases"])
    # New cases could not have been in the old node, and must not count against the match.
    old_share = min(1, edit.effect["of"] / len(held))
    overlap = 2 * structure.total(held) / (held.sum() + old_share * structure.sizes)
    overlap[[at == 0 or branch.shaped for at, branch in enumerate(structure.branches)]] = 0
    return int(np.argmax(overlap)) if overlap.max() >= _SAME else None
