"""The paired difference between models, and the nodes, modes and cases that changed."""

from collections import Counter
from collections.abc import Callable
from dataclasses import asdict
from typing import TypeVar

import pandas as pd
from markupsafe import Markup

from probewidgets.core.frames import rows_of
from probewidgets.core.records import Json
from probewidgets.core.statistics import Rate
from probewidgets.core.wording import counted
from probewidgets.errors import ModelError
from probewidgets.methods.comparison import Comparison
from probewidgets.methods.comparison.movement import FATES
from probewidgets.views import static
from probewidgets.views.cases import cases_json, in_turn, rate_json, shorten
from probewidgets.views.view import Options, View

MAX_NODES = 40
MAX_MODES = 60
_MODE_CASES = 12
_FIRST_FLIPS = 40
"""This many cases that flipped claim room before the modes' examples do."""
_FLIPS = ("fixed", "broken")

_Item = TypeVar("_Item")


def _if_at_hand(find: Callable[[], list[_Item]]) -> tuple[list[_Item], str | None]:
    """A part of the comparison, or else nothing and what to run for it."""
    try:
        return find(), None
    except ModelError as error:
        return [], str(error)


def _data(comparison: Comparison, options: Options) -> Json:
    scores = comparison._scores
    flips = comparison.to_frame().set_index("id")["change"]
    flips = flips[flips != "same"]
    moved, no_nodes = _if_at_hand(lambda: comparison._moved[:MAX_NODES])
    modes, no_modes = _if_at_hand(lambda: comparison._movements)
    examples = [sorted(set().union(*mode.cases))[:_MODE_CASES] for mode in modes[:MAX_MODES]]
    # Fixed and broken cases take turns, so that neither kind crowds the other out.
    mixed = list(in_turn(flips.index[flips == kind] for kind in _FLIPS))
    shown = [*mixed[:_FIRST_FLIPS], *in_turn(examples), *mixed[_FIRST_FLIPS:]]
    cases = _cases(comparison, list(dict.fromkeys(shown)), flips, options)
    held = {case["id"] for case in cases}
    return {
        "models": [{"name": name, "rate": rate_json(Rate.of(scores[name]))} for name in scores],
        "difference": asdict(comparison._overall),
        "advice": None if comparison.size else comparison._advice(),
        "lacking": {"nodes": no_nodes, "modes": no_modes},
        "unlike": comparison._unlike,
        "flips": {kind: int((flips == kind).sum()) for kind in _FLIPS},
        "nodes": [
            {
                "id": region.id,
                "name": region.name,
                "difference": asdict(difference),
                "flipped": len(flipped := flips.index.intersection(list(region.cases))),
                "ids": sorted(held.intersection(flipped)),
            }
            for region, difference in moved
        ],
        "fates": Counter(mode.fate for mode in modes),
        "modes": [
            {
                "name": mode.name,
                "fate": mode.fate,
                "counts": [len(failed) for failed in mode.cases],
                "still_failing": mode.still_failing,
                "total": len(set().union(*mode.cases)),
                "ids": [case for case in ids if case in held],
            }
            for mode, ids in zip(modes, examples, strict=False)
        ],
        "cases": cases,
    }


def _cases(
    comparison: Comparison, ids: list[str], flips: "pd.Series[str]", options: Options
) -> list[Json]:
    """The last model's attempt at each case, with the other models' beside it."""
    *others, last = (_typical(side.attempts, ids) for side in comparison._sides)
    rows = cases_json(last, options.room // len(comparison._sides))["rows"]
    earlier = [rows_of(other[["status", "response"]].head(len(rows))) for other in others]
    return [
        row
        | {"change": flips.get(row["id"], "same")}
        | {"earlier": [{name: shorten(text) for name, text in one.items()} for one in before]}
        for row, *before in zip(rows, *earlier, strict=True)
    ]


def _typical(attempts: pd.DataFrame, ids: list[str]) -> pd.DataFrame:
    """Of each case's repeats, the one nearest to their mean score, by which the case flipped."""
    scores = attempts["score"]
    distance = (scores - scores.groupby(attempts["id"]).transform("mean")).abs()
    nearest_first = attempts.iloc[distance.to_numpy().argsort(kind="stable")]
    return nearest_first.drop_duplicates("id").set_index("id", drop=False).loc[ids]


def _points(difference: Json) -> str:
    value, low, high = (100 * difference[name] for name in ("value", "low", "high"))
    return f"{value:+.1f} points (95% interval {low:+.1f} to {high:+.1f})"


def _findings(data: Json) -> list[str]:
    if data["advice"]:
        return [data["advice"]]
    first, last, difference = (
        data["models"][0]["name"],
        data["models"][-1]["name"],
        data["difference"],
    )
    verdict = "is not clearly better or worse than"
    if difference["low"] > 0 or difference["high"] < 0:
        verdict = "is better than" if difference["value"] > 0 else "is worse than"
    findings = [
        f"{last} {verdict} {first}: {_points(difference)} on "
        f"{counted(difference['size'], 'shared case')}, of which it fixed "
        f"{data['flips']['fixed']:,} and broke {data['flips']['broken']:,}."
    ]
    if data["nodes"] and (worst := data["nodes"][0])["difference"]["value"] < 0:
        findings.append(f"It lost most on “{worst['name']}”: {_points(worst['difference'])}.")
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
        static.table(
            ["Capability", "Change"],
            ([n["name"], _points(n["difference"])] for n in data["nodes"][:10]),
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
    public=("models.name", "modes.fate", "modes.ids", "nodes.ids", "cases.change"),
)
