import json
from importlib.resources import files

import pandas as pd
import pytest
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import probewidgets as pw
from probewidgets.magics import parse_questions
from probewidgets.study.verbs.overview import overview_of


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    config = Config(HistoryManager={"enabled": False})
    shell = InteractiveShell(config=config, user_ns={"__name__": "notebook"})
    shell.run_line_magic("load_ext", "probewidgets")
    return shell


def always_four(question):
    return "The answer is 4."


@pytest.fixture
def study(shell):
    cases = pd.DataFrame({"question": ["2 + 2?"], "reference": ["4"]})
    shell.user_ns["mine"] = pw.Study(cases, model=always_four, path="my own.study")
    shell.user_ns["mine"].evaluate()
    return shell.user_ns["mine"]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("A? => 1\nB?", [("A?", ("1",)), ("B?", ())]),
        ("Read:\n  x => x + 1\n=> f\n \n\n\nB? =>", [("Read:\n  x => x + 1", ("f",)), ("B?", ())]),
        ("Is x=>y valid?", [("Is x=>y valid?", ())]),
        ("A? => 1\nA? => 2", [("A?", ("2",))]),
        ("\n", []),
        ("A? => 1\nB? => 2\n\nC? => 3", [("A?", ("1",)), ("B?", ("2",)), ("C?", ("3",))]),
        ("Why?\nB? => 2\n\nRead.\nC? => 3", [("Why?", ()), ("B?", ("2",)), ("Read.\nC?", ("3",))]),
        ("3 + 4?=>7\n1+1=>2\nB =>3", [("3 + 4?", ("7",)), ("1+1", ("2",)), ("B", ("3",))]),
        ("Where?=>Washington D.C.", [("Where?", ("Washington D.C.",))]),
        ("A?\n=> 1\nB?\n=> 2", [("A?", ("1",)), ("B?", ("2",))]),
        ("Read.\nWho?\n=> me", [("Read.\nWho?", ("me",))]),
        ("Run ```\nx => x\n\ny\n``` => 1", [("Run ```\nx => x\n\ny\n```", ("1",))]),
        ("Explain `x => y`\nIs p<=>q", [("Explain `x => y`", ()), ("Is p<=>q", ())]),
    ],
)
def test_questions_are_read_by_line_or_by_paragraph(cell, expected):
    assert [(case.question, case.reference) for case in parse_questions(cell)] == expected


def test_questions_join_the_study_but_not_its_accuracy(shell, study):
    trial = shell.run_cell_magic("probe", "", "1 + 3? => 4\n{x} + $y? => 5\nWhy?")
    assert list(trial.to_frame()["status"]) == ["correct", "wrong", "unscored"]
    assert list(study.to_frame()["origin"]) == ["data", "user", "user", "user"]
    assert study.evaluate().accuracy == 1
    assert not hasattr(trial, "accuracy")


def test_a_corrected_answer_grades_the_stored_reply_again(shell, study):
    shell.run_cell_magic("probe", "mine", "1 + 3? => 5")
    trial = shell.run_cell_magic("probe", "mine", "1 + 3? => 4")
    assert list(trial.to_frame()["status"]) == ["correct"]
    assert study.evaluate().spending["calls"].sum() == 2


def test_a_study_or_a_log_is_opened(shell, study):
    assert shell.run_line_magic("probe", "") is study
    assert shell.run_line_magic("probe", "'my own.study'").evaluate().accuracy == 1
    pd.DataFrame({"question": ["Q?"], "score:a": [1], "score:b": [0]}).to_csv("log.csv")
    assert shell.run_line_magic("probe", "log.csv --model b").evaluate().accuracy == 0


def test_a_mistyped_option_is_a_usage_error(shell):
    with pytest.raises(UsageError, match="--modle"):
        shell.run_line_magic("probe", "log.csv --modle b")
    with pytest.raises(UsageError, match="No closing quotation"):
        shell.run_line_magic("probe", "'my log.csv")


def test_a_study_is_opened_whatever_its_file_is_called(shell, study):
    study.evaluate()
    study.save("copy.db")
    assert shell.run_line_magic("probe", "copy.db").evaluate().accuracy == 1


def test_with_several_studies_the_error_lists_them(shell, study):
    shell.user_ns["other"] = study
    with pytest.raises(UsageError, match="Name one of mine, other"):
        shell.run_cell_magic("probe", "", "Q?")


def test_the_starter_notebook_runs_and_finds_its_planted_bug(shell, word_embedder, tmp_path):
    cells = json.loads((files("probewidgets") / "starter.json").read_text())["new"]
    code = "\n".join(cell["source"] for cell in cells if cell["cell_type"] == "code")
    variables = {"embedder": word_embedder}
    exec(code.replace("model=toy,", "model=toy, embedder=embedder,"), variables)
    assert len(variables["modes"].to_frame()) > 20
    assert len(overview_of(variables["study"]._workspace).parts) == 4
    assert "Failure modes" in (tmp_path / "probe.html").read_text()
