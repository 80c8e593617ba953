"""The fixtures are the tools' own output: scripts/make_application_fixtures.py makes them."""

import json
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import probewidgets as pw
from probewidgets.core import frames
from probewidgets.core.messages import calls_in
from probewidgets.errors import ProbeWarning

FIXTURES = Path(__file__).parent / "fixtures/applications"
CALL = 'timetable({"port": "Varn"})'


def attempts(source):
    return frames.to_attempts(pw.load(source))


def calls(attempt):
    return list(map(str, calls_in(attempt.trace)))


def harness(tmp_path, samples):
    (path := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, samples)))
    return pw.load(path)


def test_lm_eval_keeps_a_passage_and_options_and_leaves_out_the_examples():
    ferry, moss = pw.load(FIXTURES / "passages.jsonl").question
    assert ferry.startswith("The Varn ferry leaves at nine.\n\nIt does not") and "Moss" not in ferry
    assert moss == "Moss grows in shade.\nQuestion: does moss like shade?\nA. no\nB. yes"
    gas = pw.load(FIXTURES / "options.jsonl").question[0]
    assert gas == "Question: Which is a gas?\nChoices:\n(A) neon\n(B) tin"


def test_lm_eval_tells_an_options_text_from_its_position(tmp_path):
    assert pw.load(FIXTURES / "numbers.jsonl").reference.tolist() == list("ABCD")
    samples = [json.loads(line) for line in (FIXTURES / "numbers.jsonl").read_text().splitlines()]
    for sample in samples:  # The same log, had the task's targets been positions.
        likelihoods = [float(reply[0]) for reply in sample["filtered_resps"]]
        sample["doc"]["label"] = int(sample["target"])
        sample["acc"] = float(likelihoods.index(max(likelihoods)) == int(sample["target"]))
    assert harness(tmp_path, samples).reference.tolist() == list("CDBA")


def test_lm_eval_targets_that_are_placeholders_or_lists(tmp_path):
    def sample(number, target, **doc):
        fields = {"doc": {"prompt": f"Write {number}"} | doc, "target": target, "resps": [["No"]]}
        return fields | {"doc_id": number, "metrics": ["strict_acc"], "strict_acc": False}

    assert harness(tmp_path, [sample(n, "0", key=n) for n in (0, 1)]).reference.isna().all()
    assert harness(tmp_path, [sample(0, "0", answer="0")]).reference[0] == "0"
    assert harness(tmp_path, [sample(0, "['a', 'b']", aliases=["a", "b"])]).reference[0] == [
        "a",
        "b",
    ]


def test_inspect_keeps_the_system_prompt_tools_trace_and_image():
    tool, image, *_ = attempts(FIXTURES / "agent.eval")
    assert [turn.text for turn in tool.case.chat] == ["You sell tickets.", "When is the ferry?"]
    assert calls(tool) == [CALL] and tool.trace[1].text == "09:00"
    assert tool.case.tools[0]["function"]["name"] == "timetable"
    assert image.case.chat[-1].images[0].data.startswith(b"\x89PNG")


def test_inspect_samples_that_overflowed_or_were_left_unscored_get_no_score():
    frame = pw.Study(FIXTURES / "agent.eval").evaluate().to_frame().set_index("id")
    assert frame.status[["skipped", "overflow"]].tolist() == ["unsure", "error"]
    assert frame.score.mean() == 1 and pd.isna(frame.response["overflow"])


@pytest.mark.parametrize("name", ["openinference", "opentelemetry"])
def test_a_trace_of_spans_is_one_attempt(name):
    agent, retrieval = attempts(FIXTURES / f"{name}.json")
    assert [turn.role for turn in (*agent.case.chat, *agent.trace)] == [
        *("system", "user", "assistant", "tool", "assistant")
    ]
    assert (calls(agent), agent.response, agent.model) == ([CALL], "At nine.", "toy")
    assert retrieval.case.question == "What time?"
    assert retrieval.case.passages == ("It leaves at nine.",)


@pytest.mark.parametrize("kind", ["frame", "csv", "parquet"])
def test_phoenixs_frame_with_a_tools_own_span(tmp_path, kind):
    documents = [{"document.content": "It leaves at nine.", "document.score": 0.5}]
    steps = [
        {"input.value": '{"question": "When?"}', "output.value": "At nine."},
        {"retrieval.documents": documents},
        {"tool.name": "timetable", "input.value": '{"port": "Varn"}', "output.value": "09:00"},
    ]
    source = pd.DataFrame(
        {"context.trace_id": "t", "context.span_id": f"s{n}", "parent_id": "s0" if n else None}
        | {"start_time": pd.Timestamp(n, unit="s")}
        | {f"attributes.{name}": value for name, value in step.items()}
        for n, step in enumerate(steps)
    )
    if kind != "frame":
        getattr(source, f"to_{kind}")(source := tmp_path / f"a.{kind}")
    (attempt,) = attempts(source)
    assert (attempt.case.question, attempt.case.passages) == ("When?", ("It leaves at nine.",))
    assert calls(attempt) == [CALL] and [t.text for t in attempt.trace[1:]] == ["09:00", "At nine."]


@pytest.mark.parametrize("kind", ["json", "jsonl", "csv"])
def test_deepeval(kind):
    (attempt,) = attempts(FIXTURES / f"deepeval.{kind}")
    assert attempt.case.passages == ("It leaves at nine.", "Not in winter.")
    assert attempt.case.reference_calls == ({"name": "timetable", "arguments": {"port": "Varn"}},)
    assert (calls(attempt), attempt.trace[1].text, attempt.response) == (
        [CALL],
        "09:00",
        "At nine.",
    )


def test_ragas_and_camel_case():
    call = {"name": "timetable", "args": {"port": "Varn"}}
    run = [
        {"type": "human", "content": "When?"},
        {"type": "ai", "content": "", "tool_calls": [call]},
        {"type": "tool", "content": "09:00"},
        {"type": "human", "content": "In words?"},
        {"type": "ai", "content": "Nine.", "tool_calls": None},
    ]
    (agent,) = attempts([{"user_input": run, "reference_tool_calls": [call]}])
    assert (agent.case.question, calls(agent), agent.response) == ("When?", [CALL], "Nine.")
    assert agent.trace[1].tool_call_id == agent.trace[0].tool_calls[0].id
    for names in (
        ("user_input", "retrieved_contexts", "response", "reference"),
        ("question", "contexts", "answer", "ground_truth"),
        ("input", "retrievalContext", "actualOutput", "expectedOutput"),
    ):
        frame = pw.load([dict(zip(names, ("When?", ["At 9."], "8", "9"), strict=True))])
        standard = ["question", "contexts", "response", "reference", names[1]]
        assert frame[standard].values.tolist() == [["When?", ["At 9."], "8", "9", ["At 9."]]]


def test_promptfoos_table_in_both_layouts(tmp_path):
    (old := tmp_path / "old.csv").write_text(
        "question,[openai:chat:toy] Answer: {{question}}\n"
        "When is the ferry?,[PASS] At nine.\n"
        'When does it return?,"[FAIL] (0.00)\n\nAt nine.\n\nFail Reason: Expected five"\n'
        "A riddle?,[ERROR] API error\n"
    )
    new = FIXTURES / "promptfoo.csv"
    (recased := tmp_path / "recased.csv").write_text(
        new.read_text().replace(
            "Status,Score,Named Scores,Grader", "STATUS,score,named scores,grader"
        )
    )
    for frame in map(pw.load, (old, new, recased)):
        assert frame.status.tolist() == ["correct", "wrong", "error"]
        assert frame.response[1] == "At nine." and "five" in frame.feedback[1]
        assert (frame.question[0], frame.model[0]) == (
            "Answer: When is the ferry?",
            "openai:chat:toy",
        )


def test_promptfoos_passages_and_calls(tmp_path):
    made = {"type": "function", "function": {"name": "timetable", "arguments": {"port": "Varn"}}}
    result = {"prompt": {"raw": "When?"}, "response": {"output": [made]}, "success": True}
    test = {"assert": [{"type": "tool-call-f1", "value": "timetable, fare"}]}
    result |= {"vars": {"context": "At nine."}, "testCase": test}
    (path := tmp_path / "a.json").write_text(json.dumps({"results": [result]}))
    (attempt,) = attempts(path)
    assert (calls(attempt), attempt.case.passages) == ([CALL], ("At nine.",))
    assert attempt.case.reference_calls == ({"name": "timetable"}, {"name": "fare"})


def test_a_batch_keeps_tools_and_calls_in_both_of_its_apis(tmp_path):
    function = {"name": "timetable", "arguments": '{"port": "Varn"}'}
    tool, turns = {"name": "timetable", "parameters": {}}, [{"role": "user", "content": "When?"}]
    said = {"content": None, "tool_calls": [{"id": "c", "function": function}]}
    item = {"type": "function_call", "call_id": "c", **function}
    lines = [
        {"custom_id": "a", "body": {"messages": turns, "tools": [{"function": tool}]}},
        {"custom_id": "b", "body": {"input": turns, "tools": [tool], "instructions": "Sell."}},
        {"custom_id": "a", "response": {"body": {"choices": [{"message": said}]}}},
        {"custom_id": "b", "response": {"body": {"output": [item]}}},
    ]
    (path := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, lines)))
    chat, responses = attempts(path)
    assert chat.trace == responses.trace and calls(chat) == [CALL]
    assert chat.case.tools == responses.case.tools == ({"type": "function", "function": tool},)
    assert responses.case.earlier[0].text == "Sell."


@pytest.mark.parametrize("predicted", [["bad", "good", "bad"], [0, 1, 0]])
def test_class_labels_get_their_names(tmp_path, predicted):
    features = {"label": {"names": ["bad", "good"], "_type": "ClassLabel"}}
    rows = pa.table({"text": list("abc"), "label": [0, 1, -1], "prediction": predicted})
    about = {"huggingface": json.dumps({"info": {"features": features}})}
    pq.write_table(rows.replace_schema_metadata(about), tmp_path / "a.parquet")
    frame = pw.load(tmp_path / "a.parquet")
    assert frame.reference.tolist() == ["bad", "good", None]
    assert pw.grade(frame).score.tolist()[:2] == [1, 1]


def test_a_list_of_one_response_is_that_response_unless_a_list_is_the_answer():
    def response(cell, reference):
        return pw.load([{"question": "q", "response": cell, "reference": reference}]).response[0]

    assert (
        response(["text"], "a") == response('["text"]', "a") == response("['text']", "a") == "text"
    )
    assert response('["text"]', '["text"]') == '["text"]'


def test_a_sheets_stray_rows_are_named_and_the_rest_is_loaded(tmp_path):
    (path := tmp_path / "a.csv").write_text(
        "question,answer,score\nSum?,1,1\nTotal,2,0\nHalf?,2,#DIV/0!\n,3,1\nTotal:,,17\n"
    )
    with pytest.warns(ProbeWarning):
        frame = pw.load(path)
    assert frame.question.tolist() == ["Sum?", "Total", "Half?"]
    assert frame.status.tolist() == ["correct", "wrong", "unscored"]
    notes = " ".join(frame.attrs["notes"])
    assert all(part in notes for part in ("line 6 as totals", "out line 5", "line 4 unscored"))
