"""An estimate and its band as they narrowed, beside earlier models and a random sample."""

import pandas as pd
from markupsafe import Markup

from probewidgets.core.records import PASS_MARK, Json
from probewidgets.core.statistics import Rate, wilson
from probewidgets.core.wording import counted
from probewidgets.methods.estimation.estimate import Estimate, Point
from probewidgets.methods.evaluation.result import status_counts
from probewidgets.views import static
from probewidgets.views.cases import (
    MAX_MODELS_HELD,
    cases_json,
    chosen_json,
    failures_first,
    page_json,
    rate_json,
)
from probewidgets.views.view import Options, View

_SUMMARY_ROWS = 6
_EARLIER_ROOM = 100_000


def _attempts(estimate: Estimate, model: str | None = None) -> pd.DataFrame:
    """The picks, or the attempts of an earlier model."""
    picks = estimate.to_frame() if model is None else estimate._earlier(model)
    if "status" not in picks:  # A sampler is told scores alone, and a history may hold no more.
        verdicts = picks["score"].map(lambda score: "correct" if score >= PASS_MARK else "wrong")
        picks = picks.assign(status=verdicts.where(picks["score"].notna(), "error"))
    return failures_first(picks.astype({"id": str}))


def _fetch(
    estimate: Estimate, start: int, count: int, status: str | None = None, model: str | None = None
) -> Json:
    picks = _attempts(estimate, model)
    return page_json(picks[picks["status"] == status] if status else picks, start, count)


def _data(estimate: Estimate, options: Options) -> Json:
    pool, state, picks = estimate._pool, estimate._state, _attempts(estimate)
    trace = [_point(point) for point in estimate._trace()]
    return {
        "model": estimate._model or None,
        "total": len(pool),
        "asked": picks["id"].nunique(),
        "budget": state.budget and min(state.budget, len(pool)),
        "running": state.running,
        "stopped": state.stopped,
        "guide": str(pool.prior),
        "paper": pool.method == "paper",
        "warnings": estimate.warnings,
        "trace": trace,
        "earlier": _earlier_models(estimate, min(options.room // 4, _EARLIER_ROOM)),
        "counts": status_counts(picks),
        "cases": chosen_json(picks, picks.groupby("status").cumcount(), options.room),
    }


def _point(point: Point) -> Json:
    belief = point.belief
    rate = rate_json(Rate(belief.accuracy, belief.low, belief.high, point.count))
    return rate | {"random": [round(point.random.low, 5), round(point.random.high, 5)]}


def _earlier_models(estimate: Estimate, room: int) -> list[Json]:
    """Best first. A model that answered every case has its accuracy on them exactly."""
    models: list[Json] = []
    accuracies = estimate._pool.prior.accuracies
    for name, (mean, size) in accuracies.items():
        low, high = (mean, mean) if size == len(estimate._pool) else wilson(mean, size)
        cases = {"rows": [], "total": size}
        if len(accuracies) <= MAX_MODELS_HELD and not estimate._state.running:
            cases = cases_json(_attempts(estimate, name), room // len(accuracies))
        rate = rate_json(Rate(mean, float(low), float(high), size))
        models.append({"name": name, "rate": rate, "cases": cases})
    return sorted(models, key=lambda model: -model["rate"]["value"])


def _findings(data: Json) -> list[str]:
    if not data["trace"]:
        return []
    last, model = data["trace"][-1], data["model"] or "The model"
    value, cases = static.percent(last["value"]), counted(data["total"], "case")
    if last["size"] == data["total"]:
        return [f"{model} scores exactly {value} on all {cases}."]
    return [
        f"{model} is estimated to score {value} ({static.interval(last)}) on all {cases}, from "
        f"{last['size']:,} of them, picked by {data['guide']}.",
        *data["warnings"][:2],
    ]


def _summary(data: Json) -> Markup:
    def span(low: float, high: float) -> str:
        return f"{static.percent(low)} to {static.percent(high)}"

    stride = max(1, len(data["trace"]) // _SUMMARY_ROWS)
    steps = [
        (
            f"{p['size']:,}",
            static.percent(p["value"]),
            span(p["low"], p["high"]),
            span(*p["random"]),
        )
        for p in data["trace"][::-stride][::-1]
    ]
    earlier = [(model["name"], static.percent(model["rate"]["value"])) for model in data["earlier"]]
    return static.join(
        static.paragraphs(*_findings(data) or ["No case has a score yet."], data["stopped"]),
        static.table(["Cases", "Estimate", "95% interval", "A random sample's"], steps),
        earlier and static.details("Earlier models", static.table(["Model", "Accuracy"], earlier)),
    )


VIEW = View(
    name="estimate",
    title="Estimated accuracy",
    result=Estimate,
    data=_data,
    summary=_summary,
    findings=_findings,
    queries={"cases": _fetch},
    public=("guide", "warnings", "earlier.name"),
)
