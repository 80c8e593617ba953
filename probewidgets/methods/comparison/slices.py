"""Conditions on the input under which a change of model broke or fixed cases."""

import pandas as pd

from probewidgets.core.conditions import Features, Finder, described
from probewidgets.methods.comparison.paired import Difference, Node

_MOST = 6
_LEVEL = 1e-4
"""For a slice's own change. It is strict, since the slice was picked for its changed cases."""


def moved_slices(cases: pd.DataFrame, change: "pd.Series[float]") -> list[Node]:
    """Where broken cases gather, and then where fixed ones do.

    Cases also flip often where both models are merely shaky, so a slice stays only if its flips go
    mainly one way.
    """
    cases = cases.drop_duplicates("id")
    moved = cases["id"].map(change).round(9).to_numpy(float)
    known = ~pd.isna(moved)
    cases, moved = cases[known], moved[known]
    if Difference.of(abs(moved)).p > _LEVEL:  # Too few changed for any slice to pass.
        return []
    finder, nodes = Finder(Features(cases)), list[Node]()
    for sign in (-1, 1):
        for found in finder.find(sign * moved > 0, most=_MOST):
            inside = finder.features.mask(*found.conditions)
            own = Difference.of(moved[inside])
            if sign * own.value > 0 and own.p <= _LEVEL:
                name, ids = described(found.conditions), cases["id"][inside].tolist()
                nodes.append(Node(f"s{len(nodes) + 1}", name, None, ids))
    return nodes
