"""An application's breakdowns, as frames and in the evaluation's view."""

import pandas as pd
import pytest
from sklearn.metrics import precision_recall_fscore_support

import probewidgets as pw
from probewidgets.errors import InputError
from probewidgets.views.evaluation import VIEW
from probewidgets.views.view import Options, encode, view_of
from tests.applications import calling, invoices, log, run, tickets, want


def test_a_classifier_has_a_matrix_and_scikit_learns_rates():
    rows = tickets()
    evaluation = pw.Study(rows).evaluate()
    matrix = evaluation.confusion()
    assert matrix.loc["feature_request", "bug"] == 5
    assert matrix.loc["bug", "(no label)"] == 2
    assert matrix.to_numpy().sum() == 40
    table = evaluation.breakdown().set_index("class")
    expected = precision_recall_fscore_support(
        rows["reference"], rows["response"].str.lower(), labels=table.index
    )
    for name, values in zip(["precision", "recall", "f1"], expected, strict=False):
        assert table[name].tolist() == pytest.approx(values)
    low, high = table.loc["bug", "f1_interval"]
    assert low < table.loc["bug", "f1"] < high and table.loc["bug", "f1_size"] == 15

    evaluation.overrule("c0", 1)
    assert evaluation.confusion().loc["feature_request", "bug"] == 4


def test_cells_open_their_cases_also_those_left_out_for_size(view_fixture):
    evaluation = pw.Study(tickets()).evaluate()
    data = view_fixture("evaluation-labels", evaluation)
    assert "answers “bug” instead of “feature_request” (5 attempts)" in VIEW.findings(data)[1]
    assert "Confusion matrix" in VIEW.summary(data)
    for wanted, given, count in data["matrix"]["cells"]:
        part = f"cell {wanted} {given}"
        query = {"words": "", "status": None, "group": None, "attempt": None, "part": part}
        found = VIEW.queries["cases"](evaluation, start=0, count=50, **query)
        assert found["total"] == count
        assert {row["reference"][0] for row in found["rows"]} == {data["matrix"]["labels"][wanted]}


def test_json_has_accuracy_by_field_and_a_diff(view_fixture):
    evaluation = pw.Study(invoices()).evaluate()
    failures = evaluation.breakdown("field").set_index("field")["failures"]
    assert failures.to_dict() == {"due_date": 6, "tax": 6, "vendor": 2}
    differences = evaluation.differences().query("id == 'c2'")
    assert differences[["field", "difference", "expected", "given"]].to_numpy().tolist() == [
        ["due_date", "value", "2024-03-01", "2024-01-03"],
        ["tax", "missing", 3, None],
    ]
    rows = {row["id"]: row for row in view_fixture("evaluation-json", evaluation)["cases"]["rows"]}
    assert ["tax", "missing", "3", None] in rows["c2"]["differences"][0]["fields"]
    with pytest.raises(InputError, match="no breakdown by class"):
        evaluation.confusion()


def test_without_texts_fields_keep_their_names_and_lose_their_values(view_fixture):
    rare = {"id": "x", "question": "?", "model": "m", "response": "{}"}
    rows = pd.concat([invoices(), pd.DataFrame([rare | {"reference": '{"Secret key": 1}'}])])
    data = view_fixture("evaluation-json-no-texts", pw.Study(rows).evaluate(), texts=False)
    everything = encode(data).decode() + VIEW.summary(data)
    assert "`due_date`" in everything
    assert "Secret" not in everything and "2024" not in everything


def test_without_texts_a_report_names_no_class(tmp_path):
    study = pw.Study(tickets())
    study.evaluate(), study.failure_modes(), study.attribute()
    for texts in (True, False):
        study.report(tmp_path / f"{texts}.html", texts=texts)
        assert ("feature_request" in (tmp_path / f"{texts}.html").read_text("utf-8")) == texts
    for result in (study.evaluate(), study.failure_modes(), study.attribute()):
        assert b"feature_request" not in encode(view_of(result).model(result, Options(texts=False)))


def test_a_run_is_marked_at_the_first_step_that_departs(view_fixture):
    look, case = ("look", {}, "{}"), {"reference_calls": [want("cancel", id=1)]}
    rows = [
        case | {"trace": run(look, ("cancel", {"id": 1}, "ok")), "score": 1},
        case | {"trace": run(look, ("cancel", {"id": 2}, "ok"), ("pay", {}, "ok")), "score": 0},
        case | {"trace": calling(("look", {"id": 1})), "score": 0},
    ]
    evaluation = pw.Study(log(rows)).evaluate()
    first = evaluation.differences().drop_duplicates("id").set_index("id")
    assert first.loc["c1", ["step", "tool", "field"]].tolist() == [3, "cancel", "id"]
    shown = {
        row["id"]: row for row in view_fixture("evaluation-calls", evaluation)["cases"]["rows"]
    }
    assert [(note["part"], note["at"]) for note in shown["c1"]["notes"]] == [("step", 2)]
    assert [each["outcome"] for each in shown["c2"]["differences"]] == ["not expected", "not made"]
    assert evaluation.counts == {"correct": 1, "wrong": 2}
    by_tool = evaluation.breakdown().set_index("tool")["failures"]
    assert by_tool.to_dict() == {"cancel": 2, "look": 1, "pay": 1}


def test_failures_are_split_between_retriever_and_reader(view_fixture):
    outcomes = [("Ada built it.", "Ada")] * 3 + [("Ada built it.", "Tom"), *[("Rain.", "Tom")] * 2]
    rows = log({"reference": "Ada", "contexts": [p], "response": r} for p, r in outcomes)
    evaluation = pw.Study(rows).evaluate()
    table = evaluation.breakdown()[["stage", "failures", "accuracy", "accuracy_size"]]
    assert table.to_numpy().tolist() == [["retriever", 2, 4 / 6, 6], ["reader", 1, 0.75, 4]]
    assert VIEW.findings(view_fixture("evaluation-retrieval", evaluation))[1] == (
        "Of 3 failures, the retriever missed the answer in 2, and the reader had it in 1."
    )


def test_scores_with_no_responses_give_no_breakdown():
    case = {"reference_calls": [want("pay")]}
    rows = log(case | {"reference": ["spam", "ham"][n % 2], "score": n % 3 > 0} for n in range(12))
    evaluation = pw.Study(rows).evaluate()
    assert evaluation.differences().empty
    with pytest.raises(InputError, match="no breakdown"):
        evaluation.breakdown()


def test_a_small_sample_is_broken_down_by_the_labels_of_all_the_data():
    cases = tickets().drop(columns=["model", "response"])
    evaluation = pw.Study(cases, model=lambda question: "bug").evaluate(budget=3)
    assert evaluation.confusion()["bug"].sum() == 3
