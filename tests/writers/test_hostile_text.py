"""Hostile text stays text, in every field and column name, in every file and prompt."""

import csv
import json

import openpyxl
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import probewidgets as pw
from probewidgets.core.messages import Message
from probewidgets.core.records import Case
from probewidgets.errors import InputError
from probewidgets.readers.formulas import inert, restored
from probewidgets.writers.training import write_chats

HOSTILE = [
    "=cmd|' /C calc'!A0",
    "+1+x",
    "-5' tall",
    "@SUM(A1)",
    "'=quoted",
    "a;=1+1;b",
    "#N/A",
    '<img src=x onerror="alert(1)">&amp;]]>',
    "'); DROP TABLE cases; --",
    "{{ 7 * 7 }} {% raw %} {# no #} {question} {0.__class__} %s ${x} \\1",
    '""" + __import__("os").getcwd() + \'\'\'',
    "file://cases.jsonl",
    "two\u2028lines\nor three",
]
FIELDS = ("id", "question", "reference", "model", "response", "extracted", "feedback", "capability")
ROWS = [
    {**dict.fromkeys(FIELDS, text), "score": 0, "context": [{"role": "system", "content": text}]}
    | {f"{name}.": text for name in HOSTILE}
    for text in HOSTILE
]


@pytest.fixture(scope="module")
def frame():
    return pw.load(ROWS)


@pytest.fixture(scope="module")
def cases(frame):
    return frame[["id", "question", "reference", "context"]]


@pytest.mark.parametrize("kind", ["csv", "xlsx", "parquet"])
def test_a_table_loads_back_as_it_was(frame, tmp_path, kind):
    loaded = pw.load(pw.export(frame, tmp_path / f"a.{kind}"))
    pd.testing.assert_frame_equal(loaded, frame, check_dtype=False)
    assert loaded.question.tolist() == HOSTILE


def test_no_cell_is_a_formula(frame, tmp_path):
    frame = frame.astype({"model": "category"}).assign(spaced="\t=1", plain="-5")
    sheet = openpyxl.load_workbook(pw.export(frame, tmp_path / "a.xlsx")).active
    assert {cell.data_type for row in sheet for cell in row if isinstance(cell.value, str)} == {"s"}
    path = pw.export(frame, tmp_path / "a.csv")
    with path.open(encoding="utf-8-sig", newline="") as file:
        cells = {cell for row in csv.reader(file) for cell in row}
    assert {cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))} == {"-5"}
    assert ',"a;=1+1;b",' in path.read_text("utf-8-sig")


@given(st.text("=-'a 5\n", max_size=7))
@example("-5' tall")
def test_the_apostrophe_comes_off_as_it_went_on(text):
    assert restored(inert(text)).strip() == text.strip()


@pytest.mark.parametrize("kind", ["csv", "xlsx", "parquet"])
def test_odd_values_are_written_or_refused_by_name(tmp_path, kind):
    odd = {"question": "a\x1b\uffffb", "at": pd.Timestamp(0, tz="UTC"), "list": ["\ud800"], 7: 1}
    loaded = pw.load(pw.export(pd.DataFrame([odd]), tmp_path / f"a.{kind}"))
    assert loaded[["at", "list"]].values.tolist() == [["1970-01-01", '["?"]']]
    with pytest.raises(InputError, match="Two columns are called 'a'"):
        pw.export(pd.DataFrame([[1, 2]], columns=["a", "a"]), tmp_path / f"a.{kind}")
    (tmp_path / f"folder.{kind}").mkdir()
    with pytest.raises(InputError, match="cannot be written"):
        pw.export(loaded, tmp_path / f"folder.{kind}")


def test_a_regression_set_holds_the_text_only_as_data(cases, tmp_path):
    loaded = pw.load(pw.Study(cases).regression_set(cases, tmp_path))
    pd.testing.assert_frame_equal(loaded[cases.columns], cases)
    tests = json.loads((tmp_path / "promptfooconfig.json").read_text())["tests"]
    sent = [test["vars"]["messages"] for test in tests]
    assert [[turn["content"] for turn in json.loads(chat)] for chat in sent] == [
        [text, text] for text in HOSTILE
    ]
    assert not any(opening in chat for chat in sent for opening in ("{{", "{%", "{#"))
    assert not any(text in file.read_text() for file in tmp_path.glob("*.py") for text in HOSTILE)


def test_training_data_loads_back(tmp_path):
    written = [
        Case(text, text, ("4",), (Message("system", text), Message("user"))) for text in HOSTILE
    ]
    write_chats(written, tmp_path / "a.jsonl", lambda case: case.reference[0])
    loaded = pw.load(tmp_path / "a.jsonl")
    assert loaded.question.tolist() == [turns[0]["content"] for turns in loaded.context] == HOSTILE


def test_a_template_and_a_batch_file_take_the_text_as_it_is(cases, tmp_path):
    template = "{{ x }} {0} %s <{question}>"
    model = pw.Endpoint("vllm/never-called", template=template)
    pw.Study(cases, model=model).write_batch(tmp_path / "in.jsonl")
    lines = (tmp_path / "in.jsonl").read_text().splitlines()
    sent = [[turn["content"] for turn in json.loads(line)["body"]["messages"]] for line in lines]
    assert sorted(sent) == sorted([text, "{{ x }} {0} %s <" + text + ">"] for text in HOSTILE)
