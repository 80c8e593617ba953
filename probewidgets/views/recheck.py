"""What became of each failure mode under another model."""

from collections import Counter

import pandas as pd
from markupsafe import Markup

from probewidgets.core.records import Json
from probewidgets.methods.comparison import Recheck
from probewidgets.methods.comparison.recheck import Retrial
from probewidgets.views import static
from probewidgets.views.cases import cases_json, failures_first, page_json, rate_json
from probewidgets.views.view import Options, View

_PARTS = ("replayed", "fresh", "fresh_before")


def _attempts(retrial: Retrial, part: str) -> pd.DataFrame:
    return failures_first(getattr(retrial, part).attempts)


def _missing(retrial: Retrial) -> str | None:
    told = [
        f"{', '.join(f'{count:,} {why}' for why, count in tally.missing.items())} among the {name}"
        for name, tally in (("old cases", retrial.replayed), ("fresh probes", retrial.fresh))
        if tally.missing
    ]
    return f"No score: {'; '.join(told)}" if told else None


def _data(recheck: Recheck, options: Options) -> Json:
    retrials = recheck._retrials
    room = options.room // max(1, len(_PARTS) * len(retrials))
    modes = [
        {"id": each.plan.mode, "name": each.plan.name, "outcome": each.outcome}
        | {part: rate_json(getattr(each, part).failing) for part in _PARTS}
        | {"missing": _missing(each), "has_fresh": each.fresh.planned > 0}
        | {"cases": {part: cases_json(_attempts(each, part), room) for part in _PARTS}}
        for each in retrials
    ]
    before, after = recheck._sources.models
    return {"before": before, "after": after, "modes": modes, "stopped": recheck.stopped}


def _fetch(recheck: Recheck, mode: str, part: str, start: int, count: int) -> Json:
    retrial = next(each for each in recheck._retrials if each.plan.mode == mode)
    return page_json(_attempts(retrial, part), start, count)


def _findings(data: Json) -> list[str]:
    if not data["modes"]:
        return [f"{data['before']} has no failure modes to recheck."]
    outcomes = Counter(mode["outcome"] for mode in data["modes"])
    told = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common())
    return [f"The failure modes of {data['before']}, on {data['after']}: {told}."]


def _summary(data: Json) -> Markup:
    heads = ["Failure mode", "Outcome", "Old cases still failing", "Fresh probes failing", "Note"]
    rows = (
        [m["name"], m["outcome"], static.rate(m["replayed"]), static.rate(m["fresh"]), m["missing"]]
        for m in data["modes"]
    )
    return static.join(
        static.paragraphs(*_findings(data), data["stopped"]), static.table(heads, rows)
    )


VIEW = View(
    name="recheck",
    title="Did the fix work?",
    result=Recheck,
    data=_data,
    summary=_summary,
    findings=_findings,
    queries={"cases": _fetch},
    public=("before", "after", "modes.outcome", "modes.missing"),
)
