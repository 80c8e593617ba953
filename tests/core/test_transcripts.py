"""The transcript record: its codec, its digests, and its way through a study file."""

import gzip
import io
import json
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import PIL.Image
from hypothesis import given, settings
from hypothesis import strategies as st

import probewidgets as pw
from probewidgets.core import excerpts, frames
from probewidgets.core.codec import decode_messages, encode_messages
from probewidgets.core.messages import Attachment, Image, Message, ToolCall
from probewidgets.core.records import Case, Request, case_id
from probewidgets.readers.images import ImageReader

TEXT = st.text(max_size=8)
IMAGE = st.binary(min_size=1, max_size=6).map(lambda data: Image.of_bytes(data, "image/png"))
MIXED = st.tuples(TEXT, IMAGE | st.just(Attachment({"type": "file", "file": {"file_id": "f"}})))
CALLS = st.lists(st.builds(ToolCall, TEXT, TEXT, TEXT), max_size=2).map(tuple)
TURNS = st.lists(
    st.builds(Message, st.just("user"), TEXT | MIXED)
    | st.builds(Message, st.just("assistant"), TEXT, CALLS)
    | st.builds(Message, st.just("tool"), TEXT, tool_call_id=st.just("c1")),
    min_size=1,
    max_size=4,
)
CASES = st.builds(
    Case.with_messages,
    st.builds(
        Case,
        st.just("1"),
        TEXT,
        passages=st.lists(TEXT, max_size=2).map(tuple),
        images=st.lists(IMAGE, max_size=2).map(tuple),
        tools=st.sampled_from([(), ({"type": "function", "function": {"name": "f"}},)]),
        reference_calls=st.sampled_from([None, (), ({"name": "f", "arguments": {}},)]),
        parameters=st.just({}),
        extra=st.just({}),
    ),
    TURNS,
)
PIL.Image.linear_gradient("L").save(FILE := io.BytesIO(), "BMP")
PICTURE = Image(ImageReader().url(FILE.getvalue()))
BRIEF = {"role": "system", "content": "Be brief. é"}


@settings(derandomize=True)
@given(CASES)
def test_a_case_survives_json_and_a_frame(case):
    assert decode_messages(json.loads(json.dumps(encode_messages(case.messages)))) == case.messages
    assert Case.from_json(json.loads(json.dumps(case.to_json()))) == case
    assert frames.to_cases(frames.from_cases([case])) == [case]


@settings(derandomize=True)
@given(CASES, CASES)
def test_cases_share_a_fingerprint_only_if_the_same_is_sent(one, other):
    sent = [(case.chat, case.passages, case.tools) for case in (one, other)]
    assert (one.fingerprint == other.fingerprint) == (sent[0] == sent[1])
    assert replace(one, passages=(*one.passages, "more")).fingerprint != one.fingerprint


def test_plain_text_keeps_the_ids_and_keys_of_saved_studies():
    chat = Case("", "").with_messages(decode_messages([BRIEF, {"role": "user", "content": "Hi"}]))
    assert case_id(Case("", "Hi").fingerprint) == "qfa5b3ac1212dee"
    assert case_id(chat.fingerprint) == "q8a10705e0995e8"
    assert Request(chat.chat).key("m") == "8dafdb2ebbd68adbec5af348f538dcf1"


def test_a_new_question_keeps_the_images_and_the_other_turns():
    turns = [Message("system", "S"), Message("user", ("Old?", PICTURE)), Message("tool", "42")]
    case = replace(Case("1", "").with_messages(turns), question="New?")
    assert case.messages == (turns[0], Message("user", ("New?", PICTURE)), turns[2])


def test_an_image_is_stored_once(tmp_path):
    rows = [{"question": f"What is number {n}?", "images": [PICTURE.url]} for n in range(20)]
    pw.Study(rows, path=tmp_path / "a.study")
    assert (tmp_path / "a.study").read_bytes().count(PICTURE.url[:40].encode()) == 1
    assert pw.Study.open(tmp_path / "a.study").to_frame().images.tolist() == [[PICTURE.url]] * 20


def test_format_1_gives_its_earlier_turns_and_sets_aside_what_was_never_sent(tmp_path):
    packed = Path(__file__).parents[1] / "store" / "fixtures" / "format-1.study.gz"
    (path := tmp_path / "old.study").write_bytes(gzip.decompress(packed.read_bytes()))
    with closing(sqlite3.connect(path)) as connection, connection:
        cells = (json.dumps([BRIEF]), json.dumps({"contexts": ["A passage."], "images": 1}))
        connection.execute("UPDATE cases SET context = ?, extra = ?", cells)
    row = pw.Study.open(path).to_frame().iloc[0]
    assert row.messages == [BRIEF, {"role": "user", "content": row.question}]
    assert (row.context, row.source_contexts, row.source_images) == ([BRIEF], ["A passage."], 1)


def test_a_long_trace_is_shortened_around_the_expected_call_and_says_so():
    trace = [Message("tool", f"row {n} " * 200) for n in range(300)]
    trace[150] = Message("assistant", tool_calls=(ToolCall("refund", '{"order": 7}'),))
    case = Case("1", "Help", reference_calls=({"name": "refund", "arguments": {}},))
    shown = "\n".join(excerpts.material(case, trace)["trace"])
    assert len(shown) < 1.3 * excerpts.ROOM
    assert '[calls refund({"order": 7})]' in shown
    assert "row 0 " in shown and "row 299 " in shown and "more left out]" in shown
