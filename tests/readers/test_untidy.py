"""Tables with what people and spreadsheets add to them."""

import json

import pandas as pd
import pytest

import probewidgets as pw
from probewidgets.errors import InputError, ProbeWarning

HEADER = "id,question,reference,response,score,seconds\n"
BODY = "q1,Half of 7?,3.5,It is 3.5,1,1.25\nq2,Half of 9?,4.5,It is 4,0,2\n"


@pytest.fixture
def load(tmp_path):
    def load(text, **options):
        (path := tmp_path / "data").write_text(text, encoding="utf-8")
        return pw.load(path, **options)

    return load


def markdown(text):
    return "".join(f"| {line.replace(',', ' | ')} |\n" for line in text.splitlines())


UNTIDY = {
    "code fence": f"```csv\n{HEADER}{BODY}```\n",
    "row of units": f"{HEADER},,-,,-,-\n{BODY}",
    "Markdown table": markdown(f"{HEADER}---,:--,--:,---,---,---\n{BODY}"),
    "total under the ids": f"{HEADER}{BODY}Total,,8,,1,3.250\n",
    "average under the questions": f"{HEADER}{BODY},Average,4,,0.5,1.60\n",
    "wide digits in a score": HEADER + BODY.replace(",1,", ",１．０,"),
}


@pytest.mark.parametrize("form", UNTIDY)
def test_it_reads_like_the_clean_table(load, form):
    clean = load(HEADER + BODY)
    assert clean["seconds"].tolist() == [1.25, 2]
    pd.testing.assert_frame_equal(load(UNTIDY[form]), clean)


def test_a_total_of_the_options_is_no_case(load):
    table = load("question,A,B,answer,response,score\nOne?,1,2,A,A,1\nTotal,1,2,,,1\n")
    assert table["question"].tolist() == ["One?\nA. 1\nB. 2"]


def test_a_last_row_that_may_be_a_total_is_kept_and_named(load):
    with pytest.warns(ProbeWarning, match="line 3 was read as a case"):
        assert len(load("question,answer\nhouse,Haus\nsum,Summe\n")) == 2
    assert len(load("question,answer\nsum,Summe\nhouse,Haus\n")) == 2


@pytest.mark.parametrize("gap", [".", " ", "\xa0"])
def test_beside_decimal_commas_a_point_or_a_space_parts_thousands(load, gap):
    rows = "id\tquestion\tanswer\ttokens\n1.001\ta\t3,5\t2_048\n1.002\tb\t12_000\t87\n"
    table = load(rows.replace("_", gap))
    assert table[["id", "reference", "tokens"]].values.tolist() == [
        ["1.001", "3.5", 2048],
        ["1.002", "12000", 87],
    ]


@pytest.mark.parametrize("negative", ["(120)", "120-"])
def test_an_accountants_negative_is_named(load, negative):
    with pytest.warns(ProbeWarning, match="in line 3 was left as it is; if it is negative"):
        load(f"question,answer\na,5\nb,{negative}\n")


def test_a_count_of_passages_is_no_passage(load):
    table = load("question,passages\na,3\nb,12\n")
    assert "contexts" not in table and table["passages"].tolist() == [3, 12]


def test_an_options_number_may_be_written_as_a_float(load):
    assert load("question,choices,answer\na,x|y,0.0\nb,x|y,1.0\n").reference.tolist() == ["A", "B"]
    assert load("question,choices,answer\na,2|1,1.0\n").reference.tolist() == ["1.0"]


def test_columns_in_small_letters_that_may_be_options_are_named(load):
    rows = "question,a,b,answer\nWhich?,tin,neon,B\n"
    with pytest.warns(ProbeWarning, match="name them in capitals"):
        load(rows)
    assert load(rows, columns={"choices": None})["b"].tolist() == ["neon"]


def test_a_row_of_data_with_known_words_is_not_the_header(load):
    rows = "text,truth,guess\nWhere?,question,answer\nHere.,answer,answer\n"
    assert load(rows)["question"].tolist() == ["Where?", "Here."]
    named = load("Frage,Art\nproblem,solution\n", columns={"question": "Frage"})
    assert named["question"].tolist() == ["problem"]
    assert load("Prompt,v2\nquestion,answer\na,1\n")["question"].tolist() == ["a"]


def test_a_tsv_cell_may_open_with_a_quotation(load):
    table = load('question\tanswer\n"Emma" is by whom?\tAusten\nHer first word?\t"No"\n')
    assert table[["question", "reference"]].values.tolist() == [
        ['"Emma" is by whom?', "Austen"],
        ["Her first word?", '"No"'],
    ]


def test_a_variable_of_promptfoos_table_goes_into_the_question_as_written(load):
    table = load("price,[m] Half of {{price}}?,Status,Score,Named Scores\n1.50,0.75,PASS,1,\n")
    assert table[["question", "price"]].values.tolist() == [["Half of 1.50?", 1.5]]


@pytest.mark.parametrize("text", ['[{"question": "a"},\n]', '{"question": "a", }'])
def test_a_comma_at_the_end_of_json_is_named(load, text):
    with pytest.raises(InputError, match="comma"):
        load(text)


@pytest.mark.parametrize(
    ("rows", "cause"), [("1.0,x\n", r"'1\.0' is in no request"), ("1,x\n1,y\n", "'1' comes twice")]
)
def test_a_reference_that_fits_no_request_of_a_batch_is_named(tmp_path, rows, cause):
    (tmp_path / "in.jsonl").write_text(json.dumps({"custom_id": "1", "body": {"prompt": "Sum?"}}))
    (tmp_path / "answers.csv").write_text("custom_id,reference\n" + rows)
    with pytest.raises(InputError, match=cause):
        pw.load(tmp_path)
