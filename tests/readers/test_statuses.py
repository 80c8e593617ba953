"""A failed call is told from a wrong answer only where the source itself says so."""

import pandas as pd
import pytest

import probewidgets as pw
from probewidgets.errors import ProbeWarning

RIGHT = {"question": "Sum?", "response": "4", "score": 1}


@pytest.mark.parametrize(
    "marks", [{"error": "Timeout"}, {"Error Message": "429", "response": ""}, {"status": "error"}]
)
def test_a_failed_call_that_its_source_scored_0_has_no_score(marks):
    frame = pw.load([RIGHT, {"question": "Half?", "score": 0, **marks}])
    assert frame.status.tolist() == ["correct", "error"]
    assert (frame.score.mean(), frame.source_score.mean()) == (1, 0.5)
    assert any("1 failed call" in note for note in frame.attrs["notes"])
    pd.testing.assert_frame_equal(pw.load(frame), frame)


def test_an_empty_response_beside_an_error_is_not_graded():
    failed = {"question": "Half?", "reference": "2", "response": "", "error": "Timeout"}
    frame = pw.Study([RIGHT, failed]).to_frame()
    assert frame[["status", "feedback"]].values.tolist()[1] == ["error", "Timeout"]


@pytest.mark.parametrize(
    ("rows", "status"),
    [
        ([RIGHT, {"question": "Half?", "response": "3", "score": 0, "error": "Slip"}], "wrong"),
        ([RIGHT, {"question": "Half?", "score": 0, "error": False}], "wrong"),
        ([{"question": "Half?", "score": 0, "error": "Slip"}], "wrong"),
        ([{"question": "Mend this.", "error": "KeyError"}], "unscored"),
        ([{"question": "What does it raise?", "response": "TypeError: no", "score": 0}], "wrong"),
    ],
)
def test_an_error_that_may_be_the_models_or_the_questions_changes_nothing(rows, status):
    assert pw.load(rows).status.iloc[-1] == status


@pytest.mark.parametrize(
    "text", ["Error code: 429 - {}", "$ERROR$", "openai.APIConnectionError: x", "Request timed out"]
)
def test_a_response_that_reads_like_a_failed_call_keeps_its_score_and_is_named(text):
    with pytest.warns(ProbeWarning, match="failed call's message.*for id '7'"):
        frame = pw.load([{"id": 7, "question": "Half?", "response": text, "score": 0}])
    assert frame.score.tolist() == [0]
