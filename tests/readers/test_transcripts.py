import base64
import io
import json

import pandas as pd
import PIL.Image
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import probewidgets as pw
from probewidgets.core import frames
from probewidgets.core.messages import Image
from probewidgets.core.records import case_id
from probewidgets.errors import InputError, ProbeWarning
from probewidgets.readers import limits

ARGUMENTS = {"port": "Varn"}
FUNCTION = {"name": "find", "arguments": json.dumps(ARGUMENTS)}
SYSTEM, ASKED = {"role": "system", "content": "Sell."}, {"role": "user", "content": "When?"}
SAID = {"role": "assistant", "content": "Nine."}
RUN = [
    {"role": "assistant", "content": None}
    | {"tool_calls": [{"id": "call_0", "type": "function", "function": FUNCTION}]},
    {"role": "tool", "content": "09:00", "tool_call_id": "call_0"},
    SAID,
]
DIALECTS = {
    "openai": RUN,
    "legacy": [
        {"role": "assistant", "function_call": FUNCTION},
        {"role": "function", "content": "09:00"},
        SAID,
    ],
    "responses": [
        {"type": "reasoning", "summary": []},
        {"type": "function_call", "call_id": "call_0", **FUNCTION},
        {"type": "function_call_output", "call_id": "call_0", "output": "09:00"},
        {"role": "assistant", "content": [{"type": "output_text", "text": "Nine."}]},
    ],
    "anthropic": [
        {
            "role": "assistant",
            "content": [{"type": "tool_use", "id": "call_0", "name": "find", "input": ARGUMENTS}],
        },
        {
            "role": "user",
            "content": [{"type": "tool_result", "tool_use_id": "call_0", "content": "09:00"}],
        },
        {
            "role": "assistant",
            "content": [{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": "Nine."}],
        },
    ],
    "gemini": [
        {"role": "model", "parts": [{"functionCall": {"name": "find", "args": ARGUMENTS}}]},
        {"role": "user", "parts": [{"functionResponse": {"response": "09:00"}}]},
        {"role": "model", "parts": [{"text": "Nine."}]},
    ],
    "sharegpt": [
        {"from": "function_call", "value": json.dumps(FUNCTION)},
        {"from": "observation", "value": "09:00"},
        {"from": "gpt", "value": "Nine."},
    ],
    "langchain": [
        {
            "type": "ai",
            "data": {
                "type": "ai",
                "content": "",
                "tool_calls": [{"name": "find", "args": ARGUMENTS}],
            },
        },
        {"type": "tool", "data": {"type": "tool", "content": "09:00"}},
        {"type": "ai", "content": "Nine."},
    ],
}


def picture(kind="PNG", size=(4, 4)):
    PIL.Image.new("RGB", size, "red").save(file := io.BytesIO(), kind)
    return file.getvalue()


URL = Image.of_bytes(picture(), "image/png").url


@pytest.mark.parametrize("dialect", DIALECTS)
def test_each_dialect_gives_the_same_transcript(dialect):
    row = pw.load([{"messages": [SYSTEM, ASKED, *DIALECTS[dialect]]}], last_turn="response").iloc[0]
    assert (row.messages, row.trace, row.response) == ([SYSTEM, ASKED], RUN, "Nine.")


def test_as_a_reference_a_closing_turn_leaves_the_tool_turns_in_the_input():
    answer, call = pw.load(
        [{"messages": [ASKED, *RUN]}, {"messages": [ASKED, RUN[0]]}]
    ).itertuples()
    assert (answer.messages, answer.reference) == ([ASKED, *RUN[:2]], "Nine.")
    assert (call.reference, call.reference_calls) == (
        None,
        [{"name": "find", "arguments": ARGUMENTS}],
    )


def test_parquets_nulls_for_absent_fields_are_dropped(tmp_path):
    expected = [[{"name": "a", "arguments": {"x": 1}}], [{"name": "b", "arguments": {"y": "z"}}]]
    rows = pd.DataFrame(
        {"question": ["a", "b"], "trace": [RUN, [SAID]], "reference_calls": expected}
    )
    rows.to_parquet(tmp_path / "a.parquet")
    frame = pw.load(tmp_path / "a.parquet")
    assert (frame.trace[0], frame.reference_calls.tolist()) == (RUN, expected)


@settings(max_examples=15)
@given(st.lists(st.sampled_from([SYSTEM, ASKED, *RUN]), max_size=6), st.booleans())
def test_loading_twice_changes_nothing_and_keeps_each_call(turns, is_response):
    rows = [{"messages": [ASKED, *turns]}]
    once = pw.load(rows, last_turn="response" if is_response else "reference")
    pd.testing.assert_frame_equal(pw.load(once), once)
    kept = once.reindex(columns=["messages", "trace", "reference_calls"]).to_json()
    assert kept.count("find") == turns.count(RUN[0])


def test_an_edit_to_question_context_or_messages_is_kept(tmp_path):
    frame = pw.load([{"messages": [SYSTEM, ASKED]}])
    other, why = SYSTEM | {"content": "Buy."}, ASKED | {"content": "Why?"}
    saved = pd.read_csv(pw.export(frame, tmp_path / "a.csv"))
    for edited, wanted in (
        (frame.assign(question="Why?"), [SYSTEM, why]),
        (frame.assign(context=[[other]]), [other, ASKED]),
        (frame.assign(context=None), [ASKED]),
        (frame.assign(messages=[[other, why]]), [other, why]),
        (saved.assign(question="Why?"), [SYSTEM, why]),
    ):
        row = pw.load(edited).iloc[0]
        assert (row.messages, row.question) == (wanted, wanted[-1]["content"])


def test_ids_of_plain_text_keep_their_values_and_others_cover_all_that_is_sent():
    assert pw.load([{"messages": [SYSTEM, ASKED]}]).id[0] == case_id(f"{[SYSTEM]}When?")
    assert pw.load([{"messages": [ASKED]}]).id[0] == pw.load(["When?"]).id[0] == case_id("When?")
    extras = [{}, {"images": URL}, {"contexts": ["a"]}, {"contexts": ["b"]}, {"tools": [FUNCTION]}]
    frame = pw.load([{"question": "When?"} | extra for extra in extras])
    assert frame.id.tolist() == [case_id(case.fingerprint) for case in frames.to_cases(frame)]
    assert frame.id.is_unique


def test_two_logs_that_retrieved_different_passages_share_the_case():
    old, new = ({"question": "When?", "contexts": [n], "response": n, "model": n} for n in "ab")
    assert pw.load([old]).id[0] == pw.load([new]).id[0]
    assert pw.load([old, new]).id.nunique() == 1
    assert pw.load([old, new | {"model": "a"}]).id.nunique() == 2


def test_a_context_of_passages_is_given_to_the_model_once():
    rows = [{"question": q, "context": "At nine."} for q in ("When?", "At nine. When?")]
    frame = pw.load(rows)
    assert frame.contexts.tolist() == [["At nine."], None]
    assert "contexts" not in pw.load(rows, columns={"contexts": None})


def test_a_column_that_only_shares_a_name_is_kept_apart():
    row = {"question": "q", "tools": "hammer", "trace": "Traceback", "images": 2, "image": "py:3"}
    frame = pw.load([row])
    kept = ["source_tools", "source_trace", "source_images", "image"]
    assert frame[kept].values.tolist() == [["hammer", "Traceback", 2, "py:3"]]
    assert not {*frames.TRANSCRIPT_COLUMNS} & {*frame}


def test_an_image_in_any_form_is_the_same_image(tmp_path):
    (tmp_path / "red.png").write_bytes(data := picture())
    forms = [data, URL, base64.b64encode(data).decode(), PIL.Image.open(io.BytesIO(data))]
    forms += [{"bytes": data, "path": "gone.png"}, tmp_path / "red.png", picture("BMP")]
    frame = pw.load([{"id": n, "question": "What?", "image": form} for n, form in enumerate(forms)])
    assert frame.images.tolist() == [[URL]] * len(forms)
    (tmp_path / "a.csv").write_text("question,image_path\nWhat?,red.png\n,https://a.test/b\n")
    for source in (tmp_path / "a.csv", tmp_path):
        assert pw.load(source).images.tolist() == [[URL], ["https://a.test/b"]]


def test_images_fill_the_places_that_a_chat_has_for_them():
    parts = [{"type": "text", "text": "Is "}, {"type": "image"}, {"type": "text", "text": " red? "}]
    frame = pw.load([{"messages": [{"role": "user", "content": parts}], "images": [picture()]}])
    assert frames.to_cases(frame)[0].chat[0].parts == ("Is ", Image(URL), " red? ")


def test_a_bad_image_is_an_error_for_its_case_alone(monkeypatch):
    monkeypatch.setattr(limits, "MAX_IMAGE_PIXELS", 100)
    bad = {
        "not found": "gone.png",
        "damaged": picture()[:-20],
        "100 pixels": picture(size=(11, 11)),
    }
    rows = [{"question": "What?", "images": [i], "answer": "red"} for i in (URL, *bad.values())]
    with pytest.warns(ProbeWarning, match="records 2, 3, 4"):
        study = pw.Study(rows, model=lambda question, images: "red")
    frame = study.evaluate().to_frame()
    assert sorted(frame.status) == ["correct", "error", "error", "error"]
    assert all(frame.feedback.str.contains(cause).sum() == 1 for cause in bad)


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (json.dumps(RUN)[:-9], "record 2: the 'trace' cell should be a list of messages"),
        ([SAID] * (limits.MAX_TURNS + 1), "record 2.*limit is 10,000"),
        ("[" * 70 + "]" * 70, "record 2.*nested more than 64"),
    ],
    ids=["cut off", "turns", "nesting"],
)
def test_a_bad_cell_is_named(cell, message):
    with pytest.raises(InputError, match=message):
        pw.load([{"question": "a", "trace": RUN}, {"question": "b", "trace": cell}])
