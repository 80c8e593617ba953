"""A trained judge's agreement with held-out examples, beside its rivals'."""

from markupsafe import Markup

from probewidgets.core.records import Json
from probewidgets.methods.judges import TrainedJudge
from probewidgets.methods.judges.result import conclusions, learned_from
from probewidgets.views import static
from probewidgets.views.view import Options, View

_TITLES = {"verdict": "Verdict", "labels": "Likeliest label"}


def _data(judge: TrainedJudge, options: Options) -> Json:
    facts = judge._facts
    rows = facts["agreement"]
    return {
        "name": judge._predictor.name,
        "learned": learned_from(facts),
        "conclusions": conclusions(facts),
        "is_better": bool(rows) and all(r["outcome"] == "better" for r in rows if not r["label"]),
        "rows": [
            {
                "name": r["label"] or _TITLES[r["measure"]],
                "main": not r["label"],
                "rates": r["rates"],
            }
            for r in rows
        ],
    }


def _summary(data: Json) -> Markup:
    rows = [
        (r["name"], each["who"], static.rate(each)) for r in data["rows"] for each in r["rates"]
    ]
    return static.join(
        static.paragraphs(data["learned"], *data["conclusions"]),
        static.table(["Of", "By", "Agreement"], rows),
    )


VIEW = View(
    name="judge",
    title="Fine-tuned judge",
    result=TrainedJudge,
    data=_data,
    summary=_summary,
    findings=lambda data: list(data["conclusions"]),
    public=("name", "conclusions", "rows.name", "rows.rates.who"),
)
