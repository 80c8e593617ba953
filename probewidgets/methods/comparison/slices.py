"""Conditions on the input under which a change of model went better or worse than elsewhere."""

import pandas as pd

from probewidgets.core.conditions import Features, Finder, described
from probewidgets.core.conditions.finding import ALPHA
from probewidgets.methods.comparison.paired import Node

_MOST = 6


def moved_slices(cases: pd.DataFrame, change: "pd.Series[float]") -> list[Node]:
    """Where cases that changed mostly got worse, and then where they mostly got better.

    Only the direction of each change is used. One model's own weak slices would not do: chosen for
    its bad luck too, they would seem to improve under any other model.
    """
    cases = cases.drop_duplicates("id")
    moved = cases["id"].map(change).round(9)
    differs = moved.notna() & (moved != 0)
    finder = Finder(Features(cases[differs]))
    found = [
        each
        for went in (moved[differs] < 0, moved[differs] > 0)
        for each in finder.find(went, most=_MOST, alpha=ALPHA / 2)
    ]
    every = Features(cases)
    nodes = (
        Node(
            f"s{n}", described(f.conditions), None, cases["id"][every.mask(*f.conditions)].tolist()
        )
        for n, f in enumerate(found, 1)
    )
    return list(nodes)
