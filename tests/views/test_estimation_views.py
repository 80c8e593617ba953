import json

import pandas as pd
import pytest

import probewidgets as pw
from probewidgets.views.view import Options, view_of


@pytest.fixture(scope="module")
def study(word_embedder):
    rows = [
        {
            "id": f"c{n}",
            "question": f"Count the {'secret comets' if n % 3 else 'secret apples'} in box {n}",
            "score:new": n % 3 > 0,
            "score:weak": n % 3 > 1,
            "score:strong": n % 6 > 0,
            "score:partial": n % 2 if n < 30 else None,
        }
        for n in range(90)
    ]
    return pw.Study(pd.DataFrame(rows), model="new", embedder=word_embedder)


def test_the_estimate_is_shown_beside_earlier_models_and_a_random_sample(study, view_fixture):
    estimate = study.estimate(33)
    data = view_fixture("estimate", estimate)
    last = data["trace"][-1]
    assert [point["size"] for point in data["trace"]] == [5, 10, 15, 20, 25, 30, 33]
    assert (last["low"], last["high"]) == pytest.approx(estimate.interval, abs=1e-5)
    assert last["random"][0] < last["value"] < last["random"][1]
    earlier = {model["name"]: model["rate"] for model in data["earlier"]}
    assert list(earlier) == ["strong", "partial", "weak"]
    assert earlier["weak"]["low"] == earlier["weak"]["high"] == pytest.approx(1 / 3, abs=1e-5)
    assert earlier["partial"]["low"] < 0.4 and earlier["partial"]["size"] == 30
    summary = view_of(estimate).summary(data)
    assert "from 33 of them" in summary and "strong" in summary


def test_a_sampler_shows_its_estimate_also_before_any_score(view_fixture):
    sampler = pw.Sampler(None, questions=range(4))
    data = view_fixture("estimate-empty", sampler.estimate())
    assert "No case has a score" in view_of(sampler.estimate()).summary(data)
    sampler.tell({0: 1, 1: 0, 2: 1, 3: 1})
    data = view_fixture("estimate-exact", sampler.estimate())
    assert view_of(sampler.estimate()).findings(data) == [
        "The model scores exactly 75% on all 4 cases."
    ]


def test_a_discovery_counts_each_case_under_one_topic(study, view_fixture):
    found = study.discover(40)
    data = view_fixture("discovery", found)
    failures = (found.to_frame()["score"] == 0).sum()
    assert data["found"][-1] == sum(topic["failures"] for topic in data["topics"]) == failures
    assert sum(topic["rate"]["size"] for topic in data["topics"]) == 40
    assert [row["_failed"] for row in data["cases"]["rows"]] == [n < failures for n in range(40)]
    assert "not its error rate" in view_of(found).summary(data)


def test_topic_names_are_left_out_with_the_texts(study, view_fixture):
    shown = json.dumps(view_fixture("discovery-no-texts", study.discover(40), texts=False))
    assert "Topic 1" in shown and not any(word in shown for word in ("secret", "apples", "comets"))


def test_a_history_from_outside_the_study_opens_its_scores_with_the_questions():
    cases = [{"id": f"c{n}", "question": f"Say {n}.", "reference": n} for n in range(20)]
    ids = [case["id"] for case in cases]
    history = pd.DataFrame({f"v{k}": [float(n > k) for n in range(20)] for k in range(4)}, ids)
    estimate = pw.Study(cases, model=lambda question: question[4:]).estimate(
        budget=6, history=history
    )
    view = view_of(estimate)
    assert [model["cases"]["total"] for model in view.model(estimate, Options())["earlier"]] == [
        20
    ] * 4
    rows = view.queries["cases"](estimate, start=0, count=3, model="v1")["rows"]
    assert [(row["question"], row["status"]) for row in rows] == [
        ("Say 0.", "wrong"),
        ("Say 1.", "wrong"),
        ("Say 2.", "correct"),
    ]
