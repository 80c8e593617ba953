import json

import pandas as pd

import probewidgets as pw
from probewidgets.views.attribution import VIEW
from probewidgets.views.view import Options


def attribution(size=40):
    rows = [
        {
            "id": f"c{n}",
            "question": f"Secret {n}: what is {n} + 5?",
            "reference": str(n + 5),
            "response": "I can't help with secrets." if n == size - 1 else f"{n} + 5 = {n + 6}",
            "length": n,
            "owner": "secret team" if n % 2 else None,
            "tags": ["a", "b"] if n % 2 else ["c"],
            "note": f"note {n}",
        }
        for n in range(size)
    ]
    return pw.Study(pd.DataFrame(rows)).attribute()


def test_columns_of_any_type_can_be_crossed(view_fixture):
    data = view_fixture("attribution", attribution())
    values = {crossing["column"]: crossing["values"] for crossing in data["crossings"]}
    assert values["length"] == ["0 to 9", "10 to 19", "20 to 29", "30 to 39"]
    assert values["owner"] == ["secret team", "(missing)"]
    assert len(values["tags"]) == 2 and "note" not in values
    assert all(len(crossing["codes"]) == 40 for crossing in data["crossings"])
    assert "Refusal to Answer (1)" in VIEW.findings(data)[0]


def test_with_little_room_all_are_counted_and_each_label_has_a_case(view_fixture):
    result = attribution()
    data = view_fixture("attribution-tight", result, room=900)
    assert len(data["labels_of"]) == 40 > len(data["cases"])
    assert "c39" in [case["id"] for case in data["cases"]]
    fetched = VIEW.queries["cases"](result, keys=[20, 99])["rows"]
    assert [case["id"] for case in fetched] == ["c20"]


def test_texts_can_be_left_out():
    data = VIEW.model(attribution(), Options(texts=False))
    assert "secret" not in (json.dumps(data) + VIEW.summary(data)).lower()


def test_no_failures(view_fixture):
    passing = pd.DataFrame({"question": ["1 + 1?"], "reference": ["2"], "response": ["2"]})
    data = view_fixture("attribution-empty", pw.Study(passing).attribute())
    assert "No failures" in VIEW.summary(data) and not VIEW.findings(data)
