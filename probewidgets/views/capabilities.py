"""The explorer of a capability tree."""

import numpy as np
import pandas as pd
from markupsafe import Markup

from probewidgets.core.frames import rows_of
from probewidgets.core.records import Json
from probewidgets.core.results import Result
from probewidgets.core.statistics import Rate
from probewidgets.errors import cannot_call
from probewidgets.methods.capabilities.findings import MIN_SCORED, Tally
from probewidgets.methods.capabilities.state import CROSSED, State
from probewidgets.methods.capabilities.structure import Floats, Rows, Structure
from probewidgets.methods.capabilities.tree import CapabilityTree
from probewidgets.views import static
from probewidgets.views.cases import (
    MAX_MODELS_HELD,
    chosen_json,
    in_turn,
    page_json,
    rate_json,
    with_words,
    without_quotations,
)
from probewidgets.views.view import Options, View, button

MAX_NODES = 1_500
MAX_FIGURES = 12_000
"""Nodes times other models."""
MAX_ROOM = 700_000
MAX_NAME = 200

_HOME = "_home"
_SOURCES = {
    "data": "the data's capability labels",
    "helper": "annotations by the helper",
    "question": "the questions, with numbers and names masked",
}


def _data(tree: CapabilityTree, options: Options) -> Json:
    state = tree._state
    structure, tally = state.structure, state.tally
    ranked = {"weaknesses": tree.weaknesses(), "weakest": tree.weakest()}
    shown = _shown(structure, [node._at for nodes in ranked.values() for node in nodes])
    index = _indexes(structure, shown)
    table, homes = state.table()
    others = [(name, other) for name, other in list(state.tallies.items())[1:] if other.counts[0]]
    crossed = {kind: _crossed(state, kind) for kind in CROSSED}
    named = [node._at for node in ranked["weaknesses"] or ranked["weakest"]]
    room = min(options.room, MAX_ROOM)
    cases = _spread_of_cases(state, table.assign(**{_HOME: index[homes]}), homes, named, room)
    for kind, found in crossed.items():
        codes = {} if found is None else _codes_by_attempt(found, {case["id"] for case in cases})
        for case in cases:
            if own := codes.get((case["id"], case["repeat"])):
                case[f"_{kind}"] = own
    listed = max(1, MAX_FIGURES // len(shown))
    return {
        "model": state.sources.model,
        "measure": "win rate" if "opponent" in table else "accuracy",
        "basis": _basis(state),
        "stopped": tree.stopped,
        "saved": state.sources.name_log.saved,
        "can_search": state.sources.search is not None,
        "min_scored": MIN_SCORED,
        "pass_mark": state.sources.pass_mark,
        "nodes": _nodes(state, shown, index, options),
        "nodes_left_out": len(tree) - len(shown),
        **{name: [index[node._at] for node in nodes] for name, nodes in ranked.items()},
        "others": [
            _other(name, tally, other, shown)
            | (
                {"cases": []}
                if len(others) > MAX_MODELS_HELD
                else _answers(state, name, shown, index, named, room // 4 // len(others))
            )
            for name, other in others[:listed]
        ],
        "models_left_out": len(others[listed:]),
        "cases": cases,
        **{kind: _crossing(found, kind, index, options) for kind, found in crossed.items()},
        "lapsed": [edit.call["name"] for edit in state.lapsed],
    }


def _shown(structure: Structure, needed: list[int]) -> Rows:
    paths = [up for at in needed for up in structure.path(at)]
    return np.union1d(structure.largest(MAX_NODES), paths).astype(np.intp)


def _indexes(structure: Structure, shown: Rows) -> Rows:
    """Each node's place among those shown, or that of its nearest ancestor there."""
    index = np.zeros(len(structure.branches), np.intp)
    for place, at in enumerate(shown):
        index[at : structure.ends[at]] = place
    return index


def _basis(state: State) -> str:
    unscored_tree = state.unscored_tree
    if unscored_tree.tree_options.hierarchy:
        return f"Grouped by {' › '.join(unscored_tree.tree_options.hierarchy)}."
    kinds = unscored_tree.sources
    parts = [f"{_SOURCES[k]}{f' ({n:,})' if len(kinds) > 1 else ''}" for k, n in kinds.items()]
    return f"Grouped by {' and '.join(parts)}." if parts else ""


def _nodes(state: State, shown: Rows, index: Rows, options: Options) -> list[Json]:
    structure, tally = state.structure, state.tally
    table, homes = state.table()
    failed = (table["score"] < state.sources.pass_mark).to_numpy()
    rows, failures = (
        structure.gather(np.bincount(of, minlength=len(index))) for of in (homes, homes[failed])
    )
    # A rule makes names and descriptions from the cases' annotations, which may be the questions.
    quotes = not options.texts and "question" in state.unscored_tree.sources
    nodes = []
    for at in shown.tolist():
        branch, (low, high) = structure.branches[at], tally.intervals
        nodes.append(
            {
                "id": branch.id,
                "parent": index[branch.parent] if at else -1,
                "name": f"Group {branch.id}"
                if quotes and at and branch.named_by == "rule"
                else branch.name[:MAX_NAME],
                "named_by": branch.named_by,
                "about": "" if quotes else branch.description,
                "shaped": branch.shaped,
                "size": structure.sizes[at],
                "rows": int(rows[at]),
                "failures": int(failures[at]),
                "rate": rate_json(Rate(tally.means[at], low[at], high[at], int(tally.counts[at]))),
                "sum": round(tally.sums[at], 6),
                "ceiling": round(min(2, tally.ceilings[at]), 6),
                "mirror_ceiling": round(min(2, tally.mirror.ceilings[at]), 6),
            }
        )
    return nodes


def _other(name: str, own: Tally, other: Tally, shown: Rows) -> Json:
    """Another model's figures for each node. Lists are smaller than a record for each node."""

    def column(values: Floats) -> list[float]:
        return list(np.round(values[shown], 3).tolist())

    shared, difference, margin = own.minus(other)
    return {
        "model": name,
        "value": column(other.means),
        "low": column(other.intervals[0]),
        "high": column(other.intervals[1]),
        "size": other.counts[shown].astype(int),
        "shared": shared[shown].astype(int),
        "difference": column(difference),
        "margin": column(margin),
    }


def _answers(
    state: State, model: str, shown: Rows, index: Rows, named: list[int], room: int
) -> Json:
    """Some of another model's attempts, failures first, and how many it has in each node."""
    table, homes = state.attempts_of(model)
    cases = _spread_of_cases(state, table.assign(**{_HOME: index[homes]}), homes, named, room)
    rows = state.structure.gather(np.bincount(homes, minlength=len(index)))
    cases.sort(key=lambda case: case.get("score", 2))
    return {"cases": cases, "rows": rows[shown].astype(int)}


def _mixed(table: pd.DataFrame) -> Rows:
    """A fixed shuffle of the rows. Data often comes sorted, so its first rows would mislead."""
    return np.random.default_rng(0).permutation(len(table))


def _spread_of_cases(
    state: State, table: pd.DataFrame, homes: Rows, named: list[int], room: int
) -> list[Json]:
    """When not all fit, half of the room goes to the failures of the `named` nodes, in turn.

    The other half goes to some cases of every leaf, with failures before passes.
    """
    mixed = _mixed(table)
    table, homes = table.iloc[mixed], homes[mixed]
    kind = _kinds(state, table)
    claims = (table.groupby([homes, kind]).cumcount().to_numpy() + 0.5) * np.array([1, 3, 30])[kind]
    by_claim = np.argsort(claims, kind="stable")
    claims[by_claim[np.unique(homes[by_claim], return_index=True)[1]]] = 0  # Each leaf's first.
    turns = np.argsort(np.argsort(claims, kind="stable"))
    wanted = list(in_turn(np.flatnonzero(state.under(at, homes) & (kind == 0)) for at in named))
    turns[wanted] = np.minimum(turns[wanted], np.arange(len(wanted)))
    rows: list[Json] = chosen_json(table, turns, room, keep=[_HOME])["rows"]
    return rows


def _kinds(state: State, table: pd.DataFrame) -> Rows:
    """0 for a failure, 1 for a pass and 2 for no score."""
    scores = table["score"].to_numpy()
    return np.where(np.isnan(scores), 2, scores >= state.sources.pass_mark)


def _crossed(state: State, kind: str) -> pd.DataFrame | None:
    """`State.crossed`, with a `code` for each mode or label. None if the user has not asked."""
    if (table := state.crossed(kind, compute=False)) is None:
        return None
    return table.assign(code=table.groupby(CROSSED[kind], sort=False).ngroup())


def _codes_by_attempt(crossed: pd.DataFrame, ids: set[str]) -> dict[tuple[str, int], list[int]]:
    codes: dict[tuple[str, int], list[int]] = {}
    for row in rows_of(crossed[crossed["id"].isin(ids)]):
        codes.setdefault((row["id"], row["repeat"]), []).append(row["code"])
    return codes


def _crossing(crossed: pd.DataFrame | None, kind: str, index: Rows, options: Options) -> Json:
    """[node, name, failures] for the deepest nodes."""
    if crossed is None:
        return None
    pairs = np.column_stack([index[crossed["home"].to_numpy()], crossed["code"]])
    cells, counts = np.unique(pairs, axis=0, return_counts=True)
    names = crossed.drop_duplicates("code")[CROSSED[kind][-1]]
    shown = [name if options.texts else without_quotations(name) for name in names]
    return {"names": shown, "cells": np.column_stack([cells, counts])}


def _fetch(
    tree: CapabilityTree,
    node: str,
    words: str,
    failures: bool,
    among: tuple[str, int] | None,
    start: int,
    count: int,
    model: str | None = None,
) -> Json:
    """A node's cases, for a browser that was given only some.

    `among` names a mode or label, and `model` another model than the tree's.
    """
    state = tree._state
    table, homes = state.table() if model is None else state.attempts_of(model)
    mixed = _mixed(table)
    found = with_words(table.iloc[mixed[state.under(tree[node]._at, homes[mixed])]], words)
    if among and (crossed := _crossed(state, among[0])) is not None:
        found = found.merge(crossed.loc[crossed["code"] == among[1], ["id", "repeat"]])
    kind = _kinds(state, found)
    found = found[kind == 0] if failures else found.iloc[np.argsort(kind, kind="stable")]
    return page_json(found, start, count)


def _cross(tree: CapabilityTree) -> None:
    for kind in CROSSED:
        tree._state.crossed(kind, compute=True)


def _probe(tree: CapabilityTree, node: str, budget: int) -> Result:
    if (search := tree._state.sources.search) is None:
        raise cannot_call(tree._state.sources.model, "Probing needs new answers")
    return search(tree[node], budget)


def _select(tree: CapabilityTree, node: str) -> pd.DataFrame:
    tree._selected = tree[node]._at
    return tree.selection


def _findings(data: Json) -> list[str]:
    nodes, found = data["nodes"], data["weaknesses"]
    overall = nodes[0]["rate"]
    if not overall["size"]:
        return ["No case has a score yet, so no capability has been measured."]
    if len(nodes) == 1:
        return [data["stopped"] or "The cases are too few or too alike to be grouped."]
    against = f"the overall {data['measure']} of {static.percent(overall['value'])}"
    if not found:
        return [f"No capability falls below {against} by more than chance would explain."]
    worst = nodes[found[0]]
    falls = "capability falls" if len(found) == 1 else "capabilities fall"
    findings = [
        f"{len(found):,} {falls} below {against} beyond chance. The lowest is "
        f"“{worst['name']}”, at {static.rate(worst['rate'])}."
    ]
    rest = [
        f"“{nodes[at]['name']}” ({static.percent(nodes[at]['rate']['value'])})" for at in found[1:3]
    ]
    if rest:
        findings.append(f"Next {'comes' if len(rest) == 1 else 'come'} {' and '.join(rest)}.")
    return findings


def _summary(data: Json) -> Markup:
    nodes = data["nodes"]
    headers = ["Capability", "Cases", data["measure"].capitalize()]

    def table(shown: list[Json]) -> Markup:
        return static.table(headers, map(row, shown[:30]))

    def row(node: Json) -> tuple[str, str, str]:
        thin = ", too little data" if 0 < node["rate"]["size"] < data["min_scored"] else ""
        return node["name"], f"{node['size']:,}", static.rate(node["rate"]) + thin

    def under(at: int) -> list[Json]:
        return [node for node in nodes if node["parent"] == at]

    top = [at for at, node in enumerate(nodes) if node["parent"] == 0][:12]
    return static.join(
        static.paragraphs(*_findings(data), data["basis"], data["stopped"]),
        data["weaknesses"] and static.heading("Weaknesses"),
        table([nodes[at] for at in data["weaknesses"]]),
        static.heading("Top level"),
        table(under(0) or nodes),
        *(
            static.details(f"Inside {nodes[at]['name']}", table(under(at)))
            for at in top
            if under(at)
        ),
    )


VIEW = View(
    name="capabilities",
    title="Capabilities",
    result=CapabilityTree,
    data=_data,
    summary=_summary,
    findings=_findings,
    actions={
        "rename": button(CapabilityTree.rename),
        "undo": button(CapabilityTree.undo),
        "cross": _cross,
    },
    queries={"cases": _fetch, "probe": _probe},
    select=_select,
    public=(
        *("measure", "basis", "nodes.name"),
        *("nodes.about", "modes.names", "labels.names"),
        "lapsed",
    ),
)
