"""What became of each failure mode under another model."""

from collections import Counter

from markupsafe import Markup

from probewidgets.core import frames
from probewidgets.core.records import Json
from probewidgets.methods.comparison import Recheck
from probewidgets.views import static
from probewidgets.views.cases import cases_json, rate_json
from probewidgets.views.view import Options, View

_PARTS = ("replayed", "fresh", "fresh_before")


def _data(recheck: Recheck, options: Options) -> Json:
    room = options.room // max(1, len(recheck._retrials))
    modes = []
    for mode_attempts in recheck._retrials:
        attempts = frames.from_attempts([*mode_attempts.replayed, *mode_attempts.fresh])
        modes.append(
            {"id": mode_attempts.mode, "name": mode_attempts.name, "outcome": mode_attempts.outcome}
            | {
                part: rate_json(mode_attempts.failing(getattr(mode_attempts, part)))
                for part in _PARTS
            }
            | {"cases": cases_json(attempts.sort_values("score", kind="stable"), room)}
        )
    before, after = recheck._models
    return {"before": before, "after": after, "modes": modes, "stopped": recheck.stopped}


def _findings(data: Json) -> list[str]:
    if not data["modes"]:
        return [f"{data['before']} has no failure modes to recheck."]
    outcomes = Counter(mode["outcome"] for mode in data["modes"])
    told = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common())
    return [f"The failure modes of {data['before']}, on {data['after']}: {told}."]


def _summary(data: Json) -> Markup:
    rows = (
        [mode["name"], mode["outcome"], static.rate(mode["replayed"]), static.rate(mode["fresh"])]
        for mode in data["modes"]
    )
    return static.join(
        static.paragraphs(*_findings(data), data["stopped"]),
        static.table(
            ["Failure mode", "Outcome", "Old cases still failing", "Fresh probes failing"], rows
        ),
    )


VIEW = View(
    name="recheck",
    title="Did the fix work?",
    result=Recheck,
    data=_data,
    summary=_summary,
    findings=_findings,
    public=("before", "after", "modes.outcome"),
)
