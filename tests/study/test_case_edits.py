"""Corrected references of every kind, and the graders and metrics that follow them."""

import json

import pytest

import probewidgets as pw
from probewidgets.errors import InputError
from tests.applications import calling, log, run, want


def status(study):
    return study.to_frame().set_index("id")["status"]["c0"]


@pytest.mark.parametrize("right", [{"t": 2}, [{"t": 2}, {"t": 3}]])
def test_an_object_stays_one_answer(right):
    study = pw.Study(log([{"reference": {"t": 1}, "response": json.dumps(right)}]))
    study.failure_modes().correct_reference("c0", right)
    assert json.loads(study.to_frame()["reference"][0]) == right
    assert status(study) == "correct"


def test_expected_calls_are_corrected():
    study = pw.Study(
        log([{"reference_calls": [want("f", x=1)], "trace": calling(("f", {"x": 2}))}])
    )
    modes, right = study.failure_modes(), [want("f", x=2)]
    for given in (right, right[0], json.dumps(right)):
        edit = modes.correct_reference("c0", given, again=True)
        assert status(study) == "correct" and study.to_frame()["reference_calls"][0] == right
        modes.undo(edit)
        assert status(study) == "wrong"
    with pytest.raises(InputError, match="expects tool calls"):
        modes.correct_reference("c0", "two")
    modes.correct_reference("c0", [])
    assert "is not expected" in study.to_frame()["feedback"][0]


def test_calls_and_answer_are_corrected_apart():
    trace = run(("f", {"x": 2}, "ok"), then="42")
    study = pw.Study(log([{"reference_calls": [want("f", x=1)], "reference": "7", "trace": trace}]))
    modes = study.failure_modes()
    first = modes.correct_reference("c0", [want("f", x=2)])
    assert status(study) == "wrong"
    modes.correct_reference("c0", 42)
    assert status(study) == "correct"
    modes.undo(first)
    assert status(study) == "wrong"


def test_a_correction_is_graded_by_the_studys_own_graders(tmp_path):
    path, rows = tmp_path / "a.study", log([{"reference": "x", "response": "abc"}] * 2)
    graders = {"same": lambda response, reference: response == reference, "rules": None}
    pw.Study(rows, grader=graders, path=path).evaluate()
    with pytest.raises(InputError, match="Pass it again"):
        pw.Study.open(path).failure_modes().correct_reference("c0", "ABC")

    modes = pw.Study.open(path, grader=graders).failure_modes()
    modes.correct_reference("c0", "ABC")
    modes.leave_out("c1")
    scores = pw.Study.open(path).to_frame().set_index("id")[["metric:same", "metric:rules"]]
    assert scores.loc["c0"].tolist() == [0, 1] and scores.loc["c1"].isna().all()
    assert status(pw.Study(rows, path=path)) == "correct"


def test_open_results_follow_a_correction_made_on_another_models_cards():
    rows = [
        {"id": "c0", "question": "Sum?", "reference": "1", "response": "2", "model": model}
        for model in "ab"
    ]
    first = pw.Study(rows, model="a")
    evaluation = first.with_model("b").evaluate()
    assert evaluation.accuracy == 0
    first.failure_modes().correct_reference("c0", "2")
    assert evaluation.accuracy == 1
