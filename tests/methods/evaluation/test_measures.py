import json
from collections import Counter

import pandas as pd
import pytest

import probewidgets as pw
from probewidgets.errors import InputError

CASES = pd.DataFrame(
    {"id": f"c{n}", "question": f"Say {n}.", "reference": str(n)} for n in range(8)
)


def wordy(question):
    n = int(question[4:-1])
    return ("Well, the answer is " if n % 2 else "") + str(n if n < 6 else 99)


def brief(response):
    return len(response) < 5


def both(reference, response):
    return {"right": response.endswith(reference), "brief": brief(response), "reason": "Seen."}


@pytest.mark.parametrize("grader", [both, {"right": None, "brief": brief}])
def test_each_metric_has_a_column_and_a_rate_also_when_reopened(grader, tmp_path):
    study = pw.Study(CASES, model=wordy, grader=grader, path=tmp_path / "a.study")
    evaluation = study.evaluate()
    assert evaluation.accuracy == 0.75
    assert evaluation.metrics[["metric", "rate", "size"]].to_numpy().tolist() == [
        ["right", 0.75, 8],
        ["brief", 0.5, 8],
    ]
    evaluation.overrule("c7", 1)
    reopened = pw.Study.open(tmp_path / "a.study")
    assert reopened.to_frame()["metric:brief"].tolist() == [1, 0] * 4
    assert reopened.evaluate().metrics["rate"].tolist() == [0.875, 0.5]
    exported = pw.Study(pw.load(reopened.to_frame()))
    assert exported.evaluate().metrics["rate"].tolist() == [0.875, 0.5]


def test_a_changed_dict_grades_the_stored_answers_again(tmp_path):
    made = {"model": wordy, "model_name": "v1", "path": tmp_path / "a.study"}
    pw.Study(CASES, grader={"right": None, "brief": brief}, **made).evaluate()
    assert (
        pw.Study(CASES, grader={"brief": brief, "right": None}, **made).evaluate().accuracy == 0.5
    )
    plain = pw.Study(CASES, **made).evaluate()
    assert plain.metrics.empty and plain.spending["calls"].sum() == 8


def test_a_metric_whose_judge_met_the_cap_is_graded_on_the_next_run(tmp_path):
    def helper(prompt):
        return json.dumps({"verdict": "correct", "reason": "Polite."})

    made = {"model": wordy, "model_name": "v1", "helper": helper, "path": tmp_path / "a.study"}
    made["grader"] = {"right": None, "polite": pw.Judge("Is it polite?")}
    capped = pw.Study(CASES, max_calls=8, **made).evaluate()
    assert capped.stopped and capped.metrics["size"].iloc[1] < 8
    assert pw.Study(CASES, max_calls=99, **made).evaluate().metrics["size"].tolist() == [8, 8]


@pytest.mark.parametrize("grader", [{}, {1: brief}, {"a": 3}, lambda response: {"words": 12}])
def test_unusable_metrics_are_refused(grader):
    with pytest.raises(InputError):
        pw.Study(CASES, model=wordy, grader=grader).evaluate()


def test_repeats_are_asked_once_each_and_tell_steady_cases_from_unsteady():
    calls = Counter()

    def unsteady(question):
        n = int(question[4:-1])
        calls[n] += 1
        if (n, calls[n]) == (0, 2):
            raise ValueError("down")
        return str(n if n < 4 or (n < 6 and calls[n] == 1) else 99)

    study = pw.Study(CASES, model=unsteady)
    once = study.evaluate()
    assert once.accuracy == 0.75 and once.consistency == {}
    shares = study.evaluate(repeats=3).consistency
    assert shares == {"always": 3 / 8, "sometimes": 0.25, "never": 0.25, "untested": 1 / 8}
    assert study.evaluate(repeats=3).consistency == {
        "always": 0.5,
        "sometimes": 0.25,
        "never": 0.25,
    }
    assert calls.total() == 25
    assert study.evaluate(repeats=1).accuracy == 0.75
    assert len(study.evaluate(budget=7, repeats=3).to_frame()) == 6


def test_a_recording_cannot_give_more_repeats():
    study = pw.Study(pd.concat([CASES.assign(score=1), CASES.assign(score=0)]))
    assert study.evaluate(repeats=2).consistency["sometimes"] == 1
    with pytest.raises(pw.ProbeError, match="recording"):
        study.evaluate(repeats=3)


def test_a_scored_log_keeps_its_scores_and_gains_the_metrics(tmp_path):
    log = CASES.assign(response=CASES["question"].map(wordy), score=1.0)
    for graders, rates in (
        ({"right": None, "brief": brief}, [0.75, 0.5]),
        ({"brief": brief}, [0.5]),
    ):
        evaluation = pw.Study(log, grader=graders, path=tmp_path / "a.study").evaluate()
        assert (evaluation.accuracy, evaluation.metrics["rate"].tolist()) == (1, rates)
