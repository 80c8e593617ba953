import csv
import gzip
import json
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

import probewidgets as pw
from probewidgets.core.frames import COLUMNS
from probewidgets.errors import InputError, ProbeWarning
from probewidgets.readers import limits

ROWS = [
    {
        "id": "007",
        "question": 'Café "Zoé", €3;\nhow much?',
        "reference": "3.5",
        "response": "NA",
        "score": 0.25,
    },
    {"id": "8", "question": "What is left?", "reference": "None", "response": "None", "score": 1.0},
]
CLEAN = pw.load(ROWS)
CSV = pd.DataFrame(ROWS).to_csv(index=False)
SEMICOLONS = pd.DataFrame(ROWS).replace("3.5", "3,5").to_csv(index=False, sep=";", decimal=",")
LINES = "".join(json.dumps(row) + "\n" for row in ROWS)


@pytest.fixture
def load(tmp_path):
    def load(content, **options):
        path = tmp_path / "data"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return pw.load(path, **options)

    return load


def test_cells_stay_text_and_every_column_is_there():
    assert tuple(CLEAN.columns) == COLUMNS
    assert CLEAN[["id", "reference", "response", "status"]].values.tolist() == [
        ["007", "3.5", "NA", "wrong"],
        ["8", "None", "None", "correct"],
    ]


SAVED = {
    "csv": CSV,
    "tabs": pd.DataFrame(ROWS).to_csv(index=False, sep="\t"),
    "semicolons and decimal commas": SEMICOLONS,
    "separator hint": "sep=;\n" + SEMICOLONS,
    "bom": CSV.encode("utf-8-sig"),
    "utf-16": CSV.encode("utf-16"),
    "windows": CSV.replace("\n", "\r\n").encode("cp1252"),
    "title": "Results, March,,,\nModel,gpt\n\n" + CSV,
    "empty rows": CSV.replace("\n8,", "\n,,,,\n\n8,") + ",,,,\n",
    "repeated header": CSV.replace("\n8,", "\nid,question,reference,response,score\n8,"),
    "other names": CSV.replace(
        "id,question,reference,response,score", " ID ,Prompt,Ground Truth,modelOutput,CORRECT"
    ),
    "lines": LINES,
    "lines as Windows saves them": ("\r\n" + LINES.replace("\n", "\r\n\r\n")).encode("utf-16"),
    "lines with a comment and old line ends": "// Night run\r" + LINES.replace("\n", "\r"),
    "indented lines": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "json list": json.dumps(ROWS, indent=1),
    "json under a key": json.dumps({"version": 1, "data": ROWS}),
    "json columns": pd.DataFrame(ROWS).to_json(),
    "parquet": pd.DataFrame(ROWS).set_index("id").to_parquet(),
    "gzip": gzip.compress(LINES.encode()),
    "gzip in two parts": b"".join(gzip.compress(part.encode()) for part in (CSV[:9], CSV[9:])),
    "zstd": zstandard.compress(LINES.encode()),
    "tabs and decimal commas": SEMICOLONS.replace(";", "\t").replace("€3\t", "€3;"),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(load, form):
    pd.testing.assert_frame_equal(load(SAVED[form]), CLEAN)


def test_other_frames_read_alike_and_loading_twice_changes_nothing():
    for source in (pl.DataFrame(ROWS), pd.DataFrame(ROWS, index=[5, 5]), CLEAN, CLEAN.to_dict()):
        pd.testing.assert_frame_equal(pw.load(source), CLEAN)


def test_excel_with_a_title_typed_cells_and_several_sheets(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("March")
    for row in (["Results"], [], [None, "Question", "Answer"], [None, "Sum?", 0.1 + 0.2], []):
        sheet.append(row)
    sheet.append([None, "When?", datetime(2024, 3, 1)])
    sheet.append([None, "Count?", 18.0])
    book.save(path := tmp_path / "book.xlsx")
    assert pw.load(path).reference.tolist() == ["0.3", "2024-03-01", "18"]
    book.copy_worksheet(sheet).title = "April"
    book.save(path)
    with pytest.raises(InputError, match=r"sheet=.*'March', 'April'"):
        pw.load(path)
    assert len(pw.load(path, sheet="April")) == 3


TEXT = st.text(
    st.characters(exclude_categories=["Cs", "Cc"], include_characters="\n\t"), min_size=1
)


@given(
    rows=st.lists(st.tuples(TEXT, TEXT), min_size=1, max_size=6),
    separator=st.sampled_from(",;\t|"),
)
def test_any_text_survives_a_csv(tmp_path, rows, separator):
    rows = [(str(n), f"Q {question}?", f"A {answer}.") for n, (question, answer) in enumerate(rows)]
    with (path := tmp_path / "a.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([("id", "question", "reference"), *rows])
    assert pw.load(path)[["id", "question", "reference"]].values.tolist() == list(map(list, rows))


def test_a_guess_is_shown_and_an_ambiguous_one_names_the_keyword(caplog):
    frame = pw.load([{"Input": "1 + 1?", "target": 2}])
    assert (
        "question from 'Input'" in caplog.text
        and "question from 'Input'" in frame.attrs["notes"][0]
    )
    rows = [{"prompt": "Be brief.", "input": "1 + 1?"}]
    with pytest.raises(InputError, match=r"'prompt' and 'input'.*columns=\{'question'"):
        pw.load(rows)
    assert pw.load(rows, columns={"question": "INPUT"}).question[0] == "1 + 1?"


def test_names_with_two_meanings_follow_the_other_columns():
    assert pw.load([{"question": "q", "correct": "B"}]).reference[0] == "B"
    assert pw.load([{"question": "q", "reference": "1", "answer": "2"}]).response[0] == "2"
    assert pw.load([{"question": "q", "answer": "2", "solution": "1 + 1 = 2"}]).reference[0] == "2"
    kept = pw.load([{"question": "q", "status": "draft", "context": "A passage."}]).iloc[0]
    assert (kept.status, kept.source_status, kept.source_context) == (
        "unscored",
        "draft",
        "A passage.",
    )


def test_a_missing_answer_in_a_list_is_not_an_accepted_one():
    assert pw.load([{"question": "q", "answers": [np.nan, "b", None]}]).reference[0] == "b"


def test_scores_in_any_spelling():
    spellings = {"PASS": 1, "Fail": 0, "true": 1, "0,5": 0.5, "80 %": 0.8, "3/4": 0.75, "n/a": -1}
    frame = pw.load([{"question": text, "score": text} for text in spellings])
    assert frame.score.fillna(-1).tolist() == list(spellings.values())


def test_a_wide_table_gets_a_row_per_model(load):
    frame = load("id,score:a,Score: b\n1,1,0\n2,,1\n")
    assert frame[["id", "model", "status"]].values.tolist() == [
        ["1", "a", "correct"],
        ["2", "a", "unscored"],
        ["1", "b", "wrong"],
        ["2", "b", "correct"],
    ]


def test_ids_are_never_merged_and_repeats_keep_their_rows():
    assert pw.load([{"id": n, "question": "Same?"} for n in (1, 2)]).id.tolist() == ["1", "2"]
    assert pw.load([{"id": 2.0**52 + n, "question": "Same?"} for n in (1, 2)]).id.is_unique
    frame = pw.load([{"question": "Same?", "reference": answer} for answer in "aab"])
    assert frame.id.nunique() == 2 and frame.repeat.tolist() == [0, 1, 0]


def test_choices_join_the_question_and_an_index_becomes_a_letter(load):
    listed = pw.load(
        [{"question": "Red?", "choices": ["sky", "rose"], "answer": n} for n in (1, 0)]
    )
    lettered = load("question,A,B,answer\nRed?,sky,rose,2\nRed?,sky,rose,1\n")
    for frame in (listed, lettered, pw.load(listed)):
        assert frame.question[0] == "Red?\nA. sky\nB. rose" and frame.reference.tolist() == [
            "B",
            "A",
        ]
    with pytest.warns(ProbeWarning, match="counting from 0"):
        pw.load([{"question": "Red?", "choices": ["sky", "rose", "sea"], "answer": 1}])


def test_chats_give_question_context_and_last_turn():
    picture = [
        {"type": "text", "text": "And this?"},
        {"type": "image_url", "image_url": {"url": "https://a.test/b"}},
    ]
    turns = [("system", "Be brief."), ("user", picture), ("assistant", "A cat.")]
    rows = [{"messages": [{"role": role, "content": content} for role, content in turns]}]
    for role in ("reference", "response"):
        row = pw.load(rows, last_turn=role).iloc[0]
        assert (row.question, row[role]) == ("And this?", "A cat.")
        assert row.context == [{"role": "system", "content": "Be brief."}]


def test_other_columns_become_numbers_unless_that_would_lose_something(load):
    frame = load("question,price,python,code\na,1.50,3.9,007\nb,2.25,3.10,1\n")
    assert frame[["price", "python", "code"]].values.tolist() == [
        [1.5, "3.9", "007"],
        [2.25, "3.10", "1"],
    ]


def test_a_doubtful_comma_is_named(load):
    with pytest.warns(ProbeWarning, match="'1,250' in line 2"):
        assert load("question;answer\nHow many?;1,250\n").reference[0] == "1,250"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("question,score\na,1\n\nb,7\n", r"data, line 4: '7' in column 'score' is not a score"),
        ("question,answer\na,1\nb, c,2\n", r"line 3: it has 3 cells"),
        ('question,answer\na,1\n"b,2\nc,3\n', r"line 3: unexpected end"),
        ("question,answer\n,1\n,2\n", r"the question is empty in every row"),
        ("id,question\n1,a\n1,b\n", r"line 3: id '1' has another question in line 2"),
        ("question,question\na,b\n", "two columns are called"),
        ("x,y\n1,2\n", r"none of 'x', 'y' looks like the question"),
        ('{"question": "a"}\n{"question": "b\n', "line 2: the JSON that starts here is broken"),
        ('{"question": "a"}\n3\n', "line 2: expected"),
        ('{"question": "a", "x": ' + "[" * 100 + "]" * 100 + "}", "nested more than 64"),
        ('{"question": ' + "[" * 100_000, "nested more than 64"),
        (json.dumps({"question": "x" * (limits.MAX_FIELD_CHARACTERS + 1)}), "line 1.*longer than"),
        ('{"columns": ["question"], "data": [["a", "b"]]}', "looks like the question"),
        ("", "is empty"),
        ("question\n", "has no rows"),
        (b"PAR1 and no more", "damaged"),
        (gzip.compress(LINES.encode())[:-20], "damaged"),
        (zstandard.compress(LINES.encode())[:-20], "damaged"),
        (b"\x89PNG\0\0\0", "not text"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_error_names_the_place_and_the_cause(load, content, message):
    with pytest.raises(InputError, match=message):
        load(content)


def test_a_folder_keeps_every_row_and_says_what_it_passed_over(tmp_path):
    (tmp_path / "maths.csv").write_text("id,question\n1,Sum?\n")
    (tmp_path / "words.jsonl").write_text('{"id": 1, "question": "Spell?"}\n')
    (tmp_path / "README.md").write_text("# Question\nNotes")
    frame = pw.load(tmp_path)
    assert frame.id.tolist() == ["maths.csv/1", "words.jsonl/1"]
    assert any("README.md" in note for note in frame.attrs["notes"])


def test_a_wide_table_of_many_models_loads_without_a_warning(load):
    table = pd.DataFrame({"id": ["a"], **{f"score:m{n}": 1 for n in range(120)}})
    for content in (table.to_csv(index=False), table.to_json(orient="records")):
        assert len(load(content)) == 120


def test_a_row_of_verdicts_is_not_taken_for_the_header(load):
    frame = load("question,human,judge\nSum?,pass,pass\nSpell?,pass,fail\n")
    assert frame.question.tolist() == ["Sum?", "Spell?"]


def test_files_that_answer_the_same_cases_and_name_no_model_draw_a_warning(tmp_path):
    for name, score in (("small", 0), ("large", 1)):
        (tmp_path / f"{name}.csv").write_text(f"question,score\nSum?,{score}\n")
    with pytest.warns(ProbeWarning, match="large.csv and small.csv.*repeats of one model"):
        assert pw.load(tmp_path).repeat.tolist() == [0, 1]


def test_choices_as_numpy_prints_them_stay_apart(load):
    options = np.array(["a 'rose'", "sky", "sea " * 30, "it's"], dtype=object)
    for cell in (options, {"text": options, "label": np.array(list("ABCD"), dtype=object)}):
        saved = pd.DataFrame([{"question": "Red?", "choices": cell}]).to_csv(index=False)
        assert load(saved).choices[0] == [option.strip() for option in options]


def test_lettered_columns_need_not_be_choices():
    frame = pw.load([{"question": "A + B?", "A": 1, "B": 2}], columns={"choices": None})
    assert frame[["question", "A"]].values.tolist() == [["A + B?", 1]]


@pytest.mark.parametrize("question", ["'+' means what?", "'-5 apples' is what?"])
def test_a_quotation_keeps_its_apostrophe(load, question):
    assert load(f"question\n{question}\n").question[0] == question


@pytest.mark.parametrize(
    "records", [[{"role": "user", "name": "Ada"}], [{"from": "Oslo", "to": "Rome", "value": 3}]]
)
def test_a_question_that_lists_records_is_no_chat(records):
    assert pw.load([json.dumps(records)]).question[0] == json.dumps(records)


def test_a_response_is_never_graded_against_its_own_copy_in_the_chat():
    turns = [{"role": "user", "content": "Sum?"}, {"role": "assistant", "content": "5"}]
    for role in ("reference", "response"):
        frame = pw.load([{"messages": turns, "response": "5"}], last_turn=role)
        assert frame.reference.tolist() == [None]
    assert pw.load([{"messages": turns, "response": "4"}]).reference.tolist() == ["5"]


def test_parquet_types_read_as_a_person_would_type_them(load):
    typed = pd.DataFrame({"question": ["Café?".encode()], "answer": np.float32([0.1])})
    assert load(typed.to_parquet())[["question", "reference"]].values.tolist() == [["Café?", "0.1"]]


@pytest.mark.parametrize(
    "content",
    [
        "question\tanswer\nRoots?\t1,2\nHalf?\t\\frac12\n",
        'question,answer\nHalf?,"1,2"\n',
        "question;answer;version\nHalf?;1,2;3.5\n",
    ],
)
def test_a_comma_that_may_part_a_list_is_left_and_named(load, content):
    with pytest.warns(ProbeWarning, match="'1,2' in line 2"):
        assert load(content).reference[0] == "1,2"


def test_excel_with_a_far_note_and_a_formula_that_was_never_worked_out(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Question", "Answer"], ["Sum?_x000D_\nOf two.", "=1+1"]):
        book.active.append(row)
    book.active["XFD2"], book.active["A1000"] = "check", "Last?"
    book.save(path := tmp_path / "book.xlsx")
    with pytest.warns(ProbeWarning, match=r"'=1\+1' in row 2"):
        frame = pw.load(path)
    assert frame.question.tolist() == ["Sum?\nOf two.", "Last?"]
    assert frame.columns[len(COLUMNS) :].tolist() == ["column 16384"]


def test_a_column_that_is_set_aside_takes_a_free_name():
    frame = pw.load([{"question": "q", "status": "draft", "source_status": "old"}])
    assert (frame.source_status[0], frame.source_source_status[0]) == ("old", "draft")


def test_a_question_in_place_of_a_path_is_explained():
    with pytest.raises(InputError, match="no file or folder"):
        pw.load("How many? " * 100)


def test_too_many_lines_above_the_header_are_named(tmp_path):
    (file := tmp_path / "late.csv").write_text("A note,\n" * 30 + "question,answer\nWhy?,So\n")
    with pytest.raises(InputError, match="more than 29 lines above its header"):
        pw.load(file)
