import pandas as pd
import pytest

import probewidgets as pw
from probewidgets.errors import InputError

TRICKY = [
    "=1+1",
    "@SUM(A1)",
    "-2+3?",
    "'=quoted",
    "{{ 7 * 7 }} or {% raw %}?",
    "file://cases.jsonl",
    "Zoé?",
]
ROWS = [
    {"id": f"c{n}", "question": text, "reference": "-5", "response": "=7"}
    for n, text in enumerate(TRICKY)
]
ROWS[0]["reference"] = ["8", "eight"]
ROWS[1]["context"] = [{"role": "system", "content": "Be brief."}]


@pytest.fixture
def study(word_embedder):
    return pw.Study(ROWS, embedder=word_embedder)


@pytest.mark.parametrize("kind", ["csv", "xlsx", "parquet"])
def test_a_table_loads_back_as_it_was(study, tmp_path, kind):
    frame = study.to_frame()
    loaded = pw.load(pw.export(study, tmp_path / f"a.{kind}"))
    pd.testing.assert_frame_equal(loaded[frame.columns], frame)


def test_what_cannot_be_written_whole_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"\.csv or \.parquet"):
        pw.export(pd.DataFrame({"a": ["x" * 40_000]}), tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="must end in"):
        pw.export(pd.DataFrame(), tmp_path / "a.doc")


def test_a_regression_set_loads_back(study, tmp_path):
    study.evaluate().overrule("c5", 0)  # The rules cannot tell its language.
    loaded = pw.load(study.regression_set(study.failure_modes(), tmp_path))
    columns = ["id", "question", "reference", "context"]
    pd.testing.assert_frame_equal(loaded[columns], study.to_frame()[columns])


@pytest.mark.optin
def test_other_tools_run_a_regression_set(study, tmp_path, run_other_tool):
    study.regression_set(study.to_frame(), tmp_path)
    log = pw.load(run_other_tool(lambda call: "The answer is -5."))
    assert log.question.tolist() == TRICKY
    assert log.score.tolist() == [0, 1, 1, 1, 1, 1, 1]


def test_a_response_that_starts_with_space_and_a_dash_loses_its_apostrophe_again(tmp_path):
    frame = pd.DataFrame({"question": ["List?", "Sum?"], "response": ["\n- one", " -5 apples"]})
    assert pw.load(pw.export(frame, tmp_path / "a.csv")).response.tolist() == ["- one", "-5 apples"]


def test_a_named_index_is_written(study, tmp_path):
    counts = study.to_frame().groupby("status").size().rename("attempts")
    assert list(pd.read_csv(pw.export(counts, tmp_path / "a.csv"))) == ["status", "attempts"]


@pytest.mark.parametrize(
    "write",
    [
        pw.export,
        lambda study, path: study.failure_modes().export_edits(path),
        lambda study, path: study.regression_set(study.to_frame(), path),
        lambda study, path: study.training_data(study.to_frame(), path),
    ],
)
def test_a_path_that_cannot_be_written_is_named(study, tmp_path, write):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=r"out\.csv.* cannot be written"):
        write(study, tmp_path / "file" / "out.csv")
