"""A study's attempts by origin and status. The overview holds this table, and so does a report."""

import pandas as pd
from markupsafe import Markup

from probewidgets.core.records import Json
from probewidgets.methods.evaluation import Overview
from probewidgets.methods.evaluation.result import status_counts
from probewidgets.views import static
from probewidgets.views.cases import cases_json, page_json
from probewidgets.views.view import Options, View

MAX_ROOM = 150_000
_ORIGINS = {
    "data": "From the data",
    "macro": "Macro probes",
    "micro": "Micro probes",
    "generated": "Generated cases",
    "user": "Own questions",
}


def _among(attempts: pd.DataFrame, origin: str, status: str) -> pd.DataFrame:
    return attempts[(attempts["origin"] == origin) & (attempts["status"] == status)]


def _data(overview: Overview, options: Options) -> Json:
    attempts = overview.to_frame()
    statuses = list(status_counts(attempts))
    room = min(options.room, MAX_ROOM) // max(1, attempts.groupby(["origin", "status"]).ngroups)
    rows = [
        {
            "origin": origin,
            "name": name,
            "cells": [cases_json(_among(attempts, origin, status), room) for status in statuses],
        }
        for origin, name in _ORIGINS.items()
        if (attempts["origin"] == origin).any()
    ]
    return {"statuses": statuses, "origins": rows}


def _fetch(overview: Overview, origin: str, status: str, start: int, count: int) -> Json:
    return page_json(_among(overview.to_frame(), origin, status), start, count)


def _summary(data: Json) -> Markup:
    rows = ([row["name"], *(f"{c['total']:,}" for c in row["cells"])] for row in data["origins"])
    return static.table(["Attempts", *data["statuses"]], rows)


VIEW = View(
    name="attempts",
    title="Attempts by status",
    result=Overview,
    data=_data,
    summary=_summary,
    queries={"cases": _fetch},
    public=("statuses", "origins.name"),
)
