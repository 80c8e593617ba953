"""The part of the evaluation's view that shows several metrics, and how steady the repeats are."""

from collections.abc import Sequence

import pandas as pd
from markupsafe import Markup

from probewidgets.core import frames
from probewidgets.core.records import Json
from probewidgets.core.statistics import Rate
from probewidgets.methods.evaluation import Evaluation
from probewidgets.methods.evaluation.measures import CONSISTENCY, metric_rates
from probewidgets.views import static
from probewidgets.views.cases import rate_json

PUBLIC = ("measures.kind", "measures.name")
_PHRASES = {
    "always": "always pass",
    "sometimes": "pass only sometimes",
    "never": "never pass",
    "untested": "have too few scores to tell",
}


def measures_json(evaluation: Evaluation, shown: Sequence[Json]) -> list[Json]:
    """A rate for each metric and each kind of consistency, and its attempts among those `shown`."""
    attempts, kinds = evaluation.to_frame(), evaluation._consistency()
    shares = evaluation.consistency
    rates = {("metric", name): rate for name, rate in metric_rates(attempts).items()}
    present = [kind for kind in CONSISTENCY if kind in shares]
    rates |= {("repeats", kind): Rate.of(kinds == kind) for kind in present}
    place = {(row["id"], row["repeat"]): at for at, row in enumerate(shown)}
    measures = []
    for (kind, name), rate in rates.items():
        rows = attempts_behind(evaluation, kind, name)
        held = [place[key] for key in zip(rows["id"], rows["repeat"], strict=True) if key in place]
        measures.append(
            {"kind": kind, "name": name, "rate": rate_json(rate), "total": len(rows), "held": held}
        )
    return measures


def attempts_behind(evaluation: Evaluation, kind: str, name: str) -> pd.DataFrame:
    """Those that a metric scored, lowest first, or those of the cases of one consistency."""
    attempts = evaluation.to_frame()
    if kind == "metric":
        column = frames.METRIC + name
        return attempts.dropna(subset=column).sort_values(column, kind="stable")
    kinds = evaluation._consistency()
    return attempts[attempts["id"].isin(kinds.index[kinds == name])].sort_values(["id", "repeat"])


def findings(measures: Sequence[Json]) -> list[str]:
    found = [
        f"By “{each['name']}” it scores {static.rate(each['rate'])}."
        for each in _of_kind("metric", measures)[1:]
    ]
    if shares := _of_kind("repeats", measures):
        told = (f"{static.percent(s['rate']['value'])} {_PHRASES[s['name']]}" for s in shares)
        found.append(f"Of the cases that were asked more than once, {', '.join(told)}.")
    return found


def summary(measures: Sequence[Json]) -> Markup:
    rows = ((each["name"], static.rate(each["rate"])) for each in _of_kind("metric", measures))
    return static.table(["Metric", "Mean score"], rows)


def _of_kind(kind: str, measures: Sequence[Json]) -> list[Json]:
    return [each for each in measures if each["kind"] == kind]
