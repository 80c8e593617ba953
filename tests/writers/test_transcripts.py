"""Whatever is written holds all of each transcript, and loads back."""

import json

import numpy as np
import pandas as pd
import PIL.Image
import pytest

import probewidgets as pw
from probewidgets.core import frames
from probewidgets.errors import InputError, ProbeWarning
from probewidgets.writers.training import write_chats
from tests.models.scripted import completion

DESCRIPTION = "file://x.txt, {{ 7 * 7 }} {% raw %} {# or #}"
TOOL = {"type": "function", "function": {"name": "find", "description": DESCRIPTION}}
CALL = {"id": "c", "type": "function", "function": {"name": "find", "arguments": '{"n": 1}'}}
CALLED = [
    {"role": "assistant", "content": None, "tool_calls": [CALL]},
    {"role": "tool", "content": "a {{ long }} result " * 4000, "tool_call_id": "c"},
]
NOISE = PIL.Image.fromarray(np.random.default_rng(0).integers(0, 255, (99, 99, 3), np.uint8))
ASKED = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Find it"}]
ROWS = [
    {"id": "agent", "messages": ASKED, "tools": [TOOL], "trace": CALLED, "response": "No."}
    | {"reference_calls": [{"name": "find", "arguments": {"n": {"any_of": [None, 2]}}}]},
    {"id": "image", "question": "What is it?", "images": [NOISE], "reference": "noise"},
    {"id": "passages", "question": "When?", "contexts": ["At nine.", "=1+1"], "reference": "nine"},
    {"id": "results", "messages": [*ASKED, *CALLED], "tools": [TOOL], "reference": "nine"},
]
INPUTS = ["id", "question", "reference", *frames.INPUT_COLUMNS, "reference_calls"]


@pytest.fixture(scope="module")
def frame():
    return pw.load([{"model": "m", "response": "No.", "score": 0} | row for row in ROWS])


@pytest.mark.parametrize("kind", ["csv", "xlsx", "parquet"])
def test_an_export_loads_back_whole(frame, tmp_path, kind):
    study = pw.Study(frame)
    loaded = pw.load(pw.export(study, tmp_path / f"a.{kind}"))
    pd.testing.assert_frame_equal(loaded[[*INPUTS, "trace"]], frame[[*INPUTS, "trace"]])
    assert loaded.attrs["notes"] == []


def test_a_regression_set_loads_back_whole_and_gives_other_tools_all_of_it(frame, tmp_path):
    pw.Study(frame).regression_set(frame, tmp_path)
    pd.testing.assert_frame_equal(pw.load(tmp_path)[INPUTS], frame[INPUTS])
    requests = json.loads((tmp_path / "requests.json").read_text())["requests"]
    tests = json.loads((tmp_path / "promptfooconfig.json").read_text())["tests"]
    assert [json.loads(t["vars"]["messages"]) for t in tests] == [r["messages"] for r in requests]
    assert requests[0]["tools"] == [TOOL]
    assert requests[1]["messages"][0]["content"][0]["image_url"]["url"] == frame.images[1][0]
    assert "At nine." in requests[2]["messages"][0]["content"]


def test_a_case_whose_image_is_missing_is_not_written_without_it(tmp_path):
    with pytest.warns(ProbeWarning):
        study = pw.Study([{"id": "a", "question": "What?", "images": "gone.png", "answer": "x"}])
    with pytest.raises(InputError, match=r"'a' cannot be written whole.*gone\.png"):
        study.regression_set(["a"], tmp_path)


def test_training_data_holds_all_that_is_sent_and_the_expected_calls(frame, tmp_path):
    cases = frames.to_cases(frame)
    write_chats(cases, tmp_path / "a.jsonl", lambda case: "".join(case.reference))
    agent, image, passages, results = frames.to_cases(pw.load(tmp_path / "a.jsonl"))
    assert agent.reference_calls == ({"name": "find", "arguments": {"n": 2}},)
    assert [c.fingerprint for c in (agent, image, results)] == [
        cases[at].fingerprint for at in (0, 1, 3)
    ]
    assert "At nine." in passages.question and passages.reference == ("nine",)


@pytest.mark.optin
def test_other_tools_send_the_whole_transcript(frame, tmp_path, run_other_tool):
    pw.Study(frame).regression_set(frame, tmp_path)
    bodies = []

    def reply(call):
        bodies.append(call.body)
        if "tools" in call.body and call.body["messages"][-1]["role"] == "user":
            made = CALL | {"function": {"name": "find", "arguments": '{"n": 2}'}}
            return completion(None, finish="tool_calls", tool_calls=[made])
        return "nine"

    log = pw.load(run_other_tool(reply))
    sent = json.dumps(bodies)
    assert all(part in sent for part in (DESCRIPTION, frame.images[1][0], "At nine.", "{{ long }}"))
    assert sorted(log.score) == [0, 1, 1, 1]
