import pandas as pd
import pytest

import probewidgets as pw
from probewidgets.study.verbs.overview import overview_of
from probewidgets.views.evaluation import VIEW
from probewidgets.views.view import Options, encode


@pytest.fixture
def study():
    rows = pd.DataFrame(
        {
            "id": f"c{n}",
            "model": "night",
            "question": f"Secret {n}?",
            "reference": "7",
            "response": "Hidden. The answer is 7." if n % 3 else "Hidden. The answer is 8.",
            "subject": "odd" if n % 2 else "even",
        }
        for n in range(30)
    )
    return pw.Study(rows)


def test_the_view_model_has_the_figures_groups_and_overrules(study, view_fixture):
    evaluation = study.evaluate()
    evaluation.overrule("c1", None)
    data = view_fixture("evaluation", evaluation)
    assert data["counts"] == {"correct": 19, "wrong": 10, "unscored": 1}
    [grouping] = data["groupings"]
    sizes = [(group["name"], group["rate"]["size"]) for group in grouping["groups"]]
    assert sizes == [("odd", 14), ("even", 15)]
    assert [edit["id"] for edit in data["overrules"]] == ["c1"]
    assert VIEW.findings(data) == [
        "night scores 66% (95% interval 47% to 80%) on 29 cases.",
        "The accuracy leaves out 1 attempt with no score: 1 left ungraded.",
        "A person overruled 1 verdict.",
    ]


def test_texts_can_be_left_out(study, view_fixture):
    data = view_fixture("evaluation-no-texts", study.evaluate(), texts=False)
    assert len(data["cases"]["rows"]) == 30
    everything = encode(data).decode() + VIEW.summary(data)
    assert not any(word in everything for word in ("Secret", "Hidden", "expected"))


def test_rare_statuses_are_kept_when_cases_are_left_out(view_fixture):
    scores = [1] * 998 + [0, None]
    rows = pd.DataFrame({"question": [f"Q{n}" for n in range(1000)], "score": scores})
    data = view_fixture("evaluation-partial", pw.Study(rows).evaluate(), room=2_000)
    shown = data["cases"]["rows"]
    assert data["cases"]["total"] == 1000 > 10 * len(shown)
    assert [row["status"] for row in shown[:3]] == ["wrong", "unscored", "correct"]


def test_every_attempt_can_be_fetched_once_with_failures_first(study):
    evaluation, fetch = study.evaluate(), VIEW.queries["cases"]
    pages = [fetch(evaluation, "", None, None, None, start, 8) for start in range(0, 32, 8)]
    rows = [row for page in pages for row in page["rows"]]
    assert rows == VIEW.model(evaluation, Options())["cases"]["rows"]
    assert [row["status"] for row in rows] == ["wrong"] * 10 + ["correct"] * 20


def test_it_says_when_the_model_is_its_own_helper():
    def both(question):
        return "4"

    study = pw.Study(pd.DataFrame({"question": ["2+2?"], "answer": ["4"]}), model=both, helper=both)
    assert "also the helper" in VIEW.findings(VIEW.model(study.evaluate(), Options()))[-1]


def test_the_overview_gathers_findings_and_suggests_a_next_step(study, view_fixture):
    data = view_fixture("overview", overview_of(study._workspace))
    assert data["sections"][0]["findings"][0].startswith("night scores 67%")
    assert data["next"]["code"] == "study.failure_modes()"
    [row] = data["origins"]
    assert (row["name"], data["statuses"]) == ("From the data", ["correct", "wrong"])
    assert [(len(cell["rows"]), cell["total"]) for cell in row["cells"]] == [(20, 20), (10, 10)]
