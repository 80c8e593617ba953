"""Weak slices, each with its rate and its cases."""

import pandas as pd
from markupsafe import Markup

from probewidgets.core.records import Json
from probewidgets.core.results import Result
from probewidgets.core.statistics import Rate
from probewidgets.errors import cannot_call
from probewidgets.methods.slices import Slices
from probewidgets.methods.slices.result import Slice
from probewidgets.views import static
from probewidgets.views.cases import (
    cases_json,
    failures_first,
    page_json,
    rate_json,
    without_quotations,
)
from probewidgets.views.view import Options, View

MAX_ROOM = 600_000
_IN_FINDINGS = 3


def _data(slices: Slices, options: Options) -> Json:
    (state, listed), room = slices._now(), min(options.room, MAX_ROOM)

    def shown(text: object) -> str:
        return str(text) if options.texts else without_quotations(str(text))

    return {
        "model": slices._sources.model,
        "rate": rate_json(Rate.of(state.scores)),
        "unscored": state.unscored,
        "can_search": slices._sources.search is not None,
        "slices": [
            {
                "id": each.id,
                "name": shown(each.name),
                "twins": [shown(twin) for twin in each._found.twins],
                "rate": rate_json(each._rate),
                "elsewhere": rate_json(each._others),
                "cases": cases_json(_attempts(each, inside=True), room // len(listed)),
                "others": cases_json(_attempts(each, inside=False), room // len(listed) // 5),
            }
            for each in listed
        ],
    }


def _attempts(slice: Slice, *, inside: bool) -> pd.DataFrame:
    sample, ids = slice._state.sample, slice._state.features.cases["id"][slice._inside == inside]
    return failures_first(sample[sample["id"].isin(ids)])


def _fetch(slices: Slices, slice: str, inside: bool, start: int, count: int) -> Json:
    return page_json(_attempts(slices[slice], inside=inside), start, count)


def _probe(slices: Slices, slice: str, budget: int) -> Result:
    if (search := slices._sources.search) is None:
        raise cannot_call(slices._sources.model, "Probing needs new answers")
    return search(slices[slice], budget)


def _findings(data: Json) -> list[str]:
    if not data["rate"]["size"]:
        return []
    return [
        f"Where {each['name'].replace('The ', 'the ', 1)}, it gets {static.rate(each['rate'])} "
        f"right, against {static.percent(each['elsewhere']['value'])} elsewhere."
        for each in data["slices"][:_IN_FINDINGS]
    ] or ["No condition on the input is weaker than chance would explain."]


def _summary(data: Json) -> Markup:
    rows = [
        (each["name"], static.rate(each["rate"]), static.percent(each["elsewhere"]["value"]))
        for each in data["slices"]
    ]
    table = static.table(["Condition", "Accuracy", "Elsewhere"], rows)
    return table or static.paragraphs(*_findings(data) or ["No case has a score yet."])


VIEW = View(
    name="slices",
    title="Weak slices",
    result=Slices,
    data=_data,
    summary=_summary,
    findings=_findings,
    queries={"cases": _fetch, "probe": _probe},
    public=("slices.name", "slices.twins"),
)
