import json

import pandas as pd
import pytest
from typer.testing import CliRunner

import probewidgets as pw
from probewidgets.cli import app, notebooks


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "jupyter"))
    return lambda *arguments: CliRunner().invoke(app, arguments)


def test_version_and_wrong_usage(run):
    assert run("--version").output == f"probewidgets {pw.__version__}\n"
    assert run("demo", "--budget", "0").exit_code == run("nonsense").exit_code == 2


def test_a_log_becomes_a_report_in_one_command(run, tmp_path):
    rows = [
        {"prompt": f"What is {n} + 9?", "target": n + 9, "output": n + slip, "model": model}
        for n in range(20)
        for model, slip in (("good", 9), ("bad", 10))
    ]
    pd.DataFrame(rows).to_csv("night.csv", index=False)
    several = run("report", "night.csv")
    assert several.exit_code == 1 and "--model with one of: good, bad" in several.output
    assert run("report", "night.csv", "--model", "openai/other").exit_code == 1
    done = run("report", "night.csv", "--model", "bad")
    assert done.exit_code == 0 and "20 cases" in done.output
    assert "Failure modes" in (tmp_path / "night.html").read_text()


def test_a_study_becomes_a_report_with_its_edits(run, tmp_path):
    study = pw.example()
    modes = study.failure_modes()
    modes.rename(next(iter(modes)).id, "Named by me")
    study.save("mine.study")
    assert run("report", "mine.study", "--out", "out/r.html").exit_code == 0
    assert "Named by me" in (tmp_path / "out/r.html").read_text()


def test_what_cannot_be_reported_is_explained(run, tmp_path):
    (tmp_path / "questions.csv").write_text("question\nWhy?\n")
    for name, cause in (("questions.csv", "has no scores"), ("missing.csv", "no file or folder")):
        result = run("report", name)
        assert result.exit_code == 1 and cause in result.output


def test_a_starter_notebook_replaces_nothing(run, tmp_path):
    assert run("new").exit_code == 0
    assert "pw.Study" in (tmp_path / "probe.ipynb").read_text()
    assert run("new").exit_code == 1


def test_each_starter_notebook_has_a_study_of_its_own(run, tmp_path):
    (tmp_path / "other.study").touch()
    assert run("new", "other").exit_code == 0
    assert 'path="other1.study"' in notebooks.read(tmp_path / "other.ipynb").cells[1].source


def test_the_demo_probes_a_real_model_and_a_second_run_is_free(run, tmp_path):
    first = run("demo", "--budget", "12", "--no-open")
    assert first.exit_code == 0 and "Made 12 model calls" in first.output
    study = pw.Study.open("demo/demo.study")
    assert len(study.to_frame()) == 12 and study.to_frame().response.str.len().min() > 0
    assert "Search" in (tmp_path / "demo/demo.html").read_text()
    notebook = notebooks.read(path := tmp_path / "demo/demo.ipynb")
    assert json.dumps(notebook).count('"text/html"') == 2

    notebook.cells[0].source = "My own notes"
    notebooks.write(notebook, path)
    assert "Made 0 model calls" in run("demo", "--budget", "12").output
    assert study._workspace.spending()[0].calls == 12
    assert "My own notes" in path.with_name("demo-edited-1.ipynb").read_text()
