"""The paired difference between models, and the nodes, modes and cases that changed."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from itertools import chain, islice
from typing import TypeVar

import pandas as pd
from markupsafe import Markup

from probewidgets.core.frames import rows_of
from probewidgets.core.records import Json
from probewidgets.core.statistics import Rate
from probewidgets.core.wording import counted
from probewidgets.errors import ModelError
from probewidgets.methods.comparison import Comparison
from probewidgets.methods.comparison.movement import FATES, Movement
from probewidgets.methods.comparison.paired import Node
from probewidgets.methods.comparison.pairing import Changes
from probewidgets.methods.comparison.result import Part, Reading
from probewidgets.views import static
from probewidgets.views.cases import MAX_FETCHED, case_json, in_turn, rate_json
from probewidgets.views.shared import fitting
from probewidgets.views.view import Options, View

MAX_NODES = 40
MAX_MODES = 60
_PAGE = 8
_NAMED_CASES = 400
"""This many cases of the lists that the findings name get room before those of the others."""
_EARLIER = ("id", "status", "score", "response", "extracted", "feedback", "trace")
_VERDICTS = {
    "better": "is better than",
    "worse": "is worse than",
    "no clear change": "is not clearly better or worse than",
    "untested": "cannot yet be judged against",
}

_Item = TypeVar("_Item")


def _if_at_hand(
    comparison: Comparison, part: Part, find: Callable[[], list[_Item]]
) -> tuple[list[_Item], str | None]:
    """A part of the comparison, or else nothing and what to run for it."""
    if part not in comparison._asked_for and not comparison._now().is_quick(part):
        return [], f"On this much data it takes a while, so it waits for the comparison's {part}()."
    try:
        return find(), None
    except ModelError as error:
        return [], str(error)


class _Figures:
    """A comparison's figures. Each names the list of its cases by its place in `lists`."""

    def __init__(self, comparison: Comparison, reading: Reading) -> None:
        self._pairing, self._names = reading.pairing, comparison._names
        self.lists: list[list[str]] = []
        pairing = reading.pairing
        moved, no_nodes = _if_at_hand(comparison, "nodes", lambda: reading.moved[:MAX_NODES])
        modes, no_modes = _if_at_hand(comparison, "modes", lambda: reading.movements)
        unscored = chain.from_iterable(rows["id"] for rows in reversed(pairing.unscored))
        self.data: Json = {
            **self._change(pairing.changes),
            **self._flips(pairing.changes),
            "models": self._rates(pairing.scores),
            "all": self._list(
                pairing.changes.table["seen"].dropna().sort_values(kind="stable").index
            ),
            "by_model": [
                self._list(scores.dropna().sort_values(kind="stable").index)
                for _, scores in pairing.scores.items()
            ],
            "unscored": self._list(dict.fromkeys(unscored)),
            "unlike": pairing.unlike,
            "lacking": {"nodes": no_nodes, "modes": no_modes},
            "metrics": [self._metric(name, *each) for name, each in pairing.metrics.items()],
            "nodes": [self._part(*each) for each in moved],
            "slices": [self._part(*each) for each in reading.slices],
            "fates": Counter(mode.fate for mode in modes),
            "modes": [self._mode(mode) for mode in modes[:MAX_MODES]],
        }

    def in_order_of_need(self) -> Iterator[str]:
        """The ids in the order in which they are kept when not all cases fit in the page."""
        data, lists = self.data, self.lists
        leading = [lists[data[name]] for name in ("broken", "unscored", "fixed")]
        parts = (*data["nodes"], *data["slices"])
        worse = [lists[n["broken"]] for n in parts if n["difference"]["value"] < 0]
        rising = [lists[m["cases"][-1]] for m in data["modes"] if m["fate"] in ("new", "grown")]
        named = islice(in_turn([*worse, *rising, leading[0]]), _NAMED_CASES)
        others = [ids for at, ids in enumerate(lists) if at not in (data["all"], *data["by_model"])]
        return chain(
            *(ids[:_PAGE] for ids in leading),
            *(ids[:_NAMED_CASES] for ids in worse[:1]),
            named,
            *(lists[at][:_PAGE] for at in data["by_model"]),
            in_turn(others),
            lists[data["all"]],
        )

    def _list(self, ids: Iterable[str]) -> int:
        self.lists.append(list(ids))
        return len(self.lists) - 1

    def _rates(self, scores: pd.DataFrame) -> list[Json]:
        rates = (rate_json(Rate.of(scores[at])) for at in scores)
        return [{"name": n, "rate": rate} for n, rate in zip(self._names, rates, strict=True)]

    def _change(self, changes: Changes) -> dict[str, Json]:
        return {"difference": asdict(changes.difference), "outcome": changes.outcome}

    def _flips(self, changes: Changes) -> dict[str, Json]:
        flips = self._pairing.flips.reindex(changes.table.index)
        return {kind: self._list(flips.index[flips == kind]) for kind in ("broken", "fixed")}

    def _part(self, node: Node, changes: Changes) -> Json:
        return {"id": node.id, "name": node.name} | self._change(changes) | self._flips(changes)

    def _metric(self, name: str, scores: pd.DataFrame, changes: Changes) -> Json:
        seen = changes.table["seen"].sort_values(kind="stable")
        lists = {
            "lower": self._list(seen.index[seen < 0]),
            "higher": self._list(seen.index[seen > 0]),
        }
        return {"name": name, "models": self._rates(scores)} | self._change(changes) | lists

    def _mode(self, mode: Movement) -> Json:
        return {
            "name": mode.name,
            "fate": mode.fate,
            "counts": [len(failed) for failed in mode.cases],
            "still_failing": mode.still_failing,
            "unscored": self._list(sorted(mode.unscored)),
            "unchecked": mode.unchecked,
            "cases": [self._list(sorted(failed)) for failed in mode.cases],
        }


def _data(comparison: Comparison, options: Options) -> Json:
    reading = comparison._now()
    figures = _Figures(comparison, reading)
    cases = fitting(_pairs(reading, dict.fromkeys(figures.in_order_of_need())), options.room)
    place = {case["id"]: at for at, case in enumerate(cases)}
    return figures.data | {
        "advice": None if comparison.size else comparison._advice(),
        "caveat": comparison._caveat(),
        "lists": [
            {"total": len(ids), "held": [place[id] for id in ids if id in place]}
            for ids in figures.lists
        ],
        "cases": cases,
    }


def _fetch(comparison: Comparison, list: int, start: int, count: int) -> Json:
    """Some cases of one of the view-model's `lists`."""
    reading = comparison._now()
    ids = _Figures(comparison, reading).lists[list]
    return {
        "rows": [*_pairs(reading, ids[start : start + min(count, MAX_FETCHED)])],
        "total": len(ids),
    }


def _group(comparison: Comparison, part: Part) -> None:
    {"nodes": comparison.nodes, "modes": comparison.modes}[part]()


def _pairs(reading: Reading, ids: Iterable[str]) -> Iterator[Json]:
    """The last model's attempt at each case, with the other models' beside it."""
    waiting = iter(ids)
    while batch := list(islice(waiting, 200)):
        *others, last = (attempts.loc[batch] for attempts in reading.typical)
        earlier = [rows_of(rows.filter(_EARLIER)) for rows in others]
        for row, *before in zip(rows_of(last), *earlier, strict=True):
            change = reading.pairing.flips.get(row["id"], "same")
            yield case_json(row) | {"change": change, "earlier": [*map(case_json, before)]}


def _points(difference: Json) -> str:
    if not difference["size"]:
        return "no scored cases"
    value, low, high = (100 * difference[name] for name in ("value", "low", "high"))
    return f"{value:+.1f} points (95% interval {low:+.1f} to {high:+.1f})"


def _findings(data: Json) -> list[str]:
    if data["advice"]:
        return [*filter(None, [data["advice"], data["caveat"]])]
    first, last = data["models"][0]["name"], data["models"][-1]["name"]
    fixed, broken = (data["lists"][data[kind]]["total"] for kind in ("fixed", "broken"))
    findings = [
        f"{last} {_VERDICTS[data['outcome']]} {first}: {_points(data['difference'])} on "
        f"{counted(data['difference']['size'], 'shared case')}, of which it fixed {fixed:,} and "
        f"broke {broken:,}.",
        *filter(None, [data["caveat"]]),
    ]
    findings += [
        f"It is {metric['outcome']} by “{metric['name']}”: {_points(metric['difference'])}."
        for metric in data["metrics"][1:]
        if metric["outcome"] in ("better", "worse")
    ]
    if worst := next((node for node in data["nodes"] if node["outcome"] == "worse"), None):
        findings.append(f"It lost most on “{worst['name']}”: {_points(worst['difference'])}.")
    findings += [
        f"It is worse where {each['name']}: {_points(each['difference'])}."
        for each in data["slices"][:2]
        if each["outcome"] == "worse"
    ]
    if fates := [f"{data['fates'][fate]} {fate}" for fate in FATES if fate in data["fates"]]:
        findings.append(f"Failure modes: {', '.join(fates)}.")
    return findings


def _summary(data: Json) -> Markup:
    names = [model["name"] for model in data["models"]]
    return static.join(
        static.table(
            ["Model", "Accuracy"], ([m["name"], static.rate(m["rate"])] for m in data["models"])
        ),
        static.bullets(_findings(data)),
        static.paragraphs(*data["lacking"].values()),
        *(
            static.table(
                [head, "Change", "Outcome"],
                ([row["name"], _points(row["difference"]), row["outcome"]] for row in rows),
            )
            for head, rows in (
                ("Metric", data["metrics"]),
                ("Capability", data["nodes"][:10]),
                ("Slice", data["slices"]),
            )
        ),
        static.table(
            ["Failure mode", "Change", *names],
            ([m["name"], m["fate"], *m["counts"]] for m in data["modes"][:15]),
        ),
    )


VIEW = View(
    name="comparison",
    title="Comparison",
    result=Comparison,
    data=_data,
    summary=_summary,
    findings=_findings,
    actions={"group": _group},
    queries={"cases": _fetch},
    public=(
        *("lacking.nodes", "lacking.modes"),
        *("models.name", "outcome", "advice", "caveat", "cases.change", "modes.fate"),
        *(
            "nodes.outcome",
            "slices.outcome",
            "metrics.name",
            "metrics.outcome",
            "metrics.models.name",
        ),
    ),
)
