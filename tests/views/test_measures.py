import pandas as pd

import probewidgets as pw
from probewidgets.views.evaluation import VIEW
from probewidgets.views.view import Options


def two_repeats():
    """Of three cases, one passes twice, one once and one never."""
    rows = {"id": list("aabbcc"), "repeat": [0, 1] * 3, "score": [1, 1, 1, 0, 0, 0]}
    metrics = {"metric:right": rows["score"], "metric:polite": [0, 0.5, 1, 1, 1, None]}
    return pd.DataFrame(rows | metrics).assign(question=lambda table: table["id"] + "?")


def test_each_metric_and_kind_of_consistency_reaches_its_attempts():
    evaluation = pw.Study(two_repeats()).evaluate()
    data = VIEW.model(evaluation, Options())
    rows = data["cases"]["rows"]
    assert {m["name"]: "".join(rows[at]["id"] for at in m["held"]) for m in data["measures"]} == {
        "right": "bccaab",
        "polite": "aabbc",
        "always": "aa",
        "sometimes": "bb",
        "never": "cc",
    }
    assert "By “polite” it scores 75% of 3 cases" in VIEW.summary(data)
    assert "33% pass only sometimes" in VIEW.summary(VIEW.model(evaluation, Options(texts=False)))
