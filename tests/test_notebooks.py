"""The notebooks run, are saved with their views, and show what their text says."""

import ast
import asyncio
from pathlib import Path

import pytest

import probewidgets as pw
from probewidgets.cli import notebooks
from probewidgets.errors import ProbeWarning

PATHS = sorted((Path(__file__).parent.parent / "notebooks").glob("*.ipynb"))


def views(notebook):
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return sum("probewidgets" in output.get("data", {}).get("text/html", "") for output in outputs)


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
def test_a_notebook_runs_and_is_saved_with_its_views(path, tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "jupyter"))
    notebook = notebooks.read(path)
    saved = views(notebook)
    notebooks.execute(notebook, tmp_path)
    assert views(notebook) == saved >= 3


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs the notebook with this number in this process, and gives its variables."""
    monkeypatch.chdir(tmp_path)

    def variables(number):
        names = {"__name__": "notebook"}
        for cell in notebooks.read(PATHS[number - 1]).cells:
            if cell.cell_type == "code":
                code = compile(cell.source, "cell", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
                if awaited := eval(code, names):
                    asyncio.run(awaited)
        return names

    return variables


def test_the_tour_finds_a_weakness_and_the_planted_line(run):
    names = run(1)
    evaluation = names["study"].evaluate(budget=200)
    assert 0.15 < evaluation.accuracy < 0.25
    assert names["tree"].root.size == 500
    assert [node.name for node in names["tree"].weaknesses()] == [
        "Counting the days between two dates"
    ]
    assert names["modes"]["m1"].note.startswith("Check whether")
    first = names["explanation"].summary().iloc[0]
    assert (first["part"], first["cause"]) == ("system", "Delivery always takes 14 days.")
    assert Path("tour.html").exists()


def test_a_log_is_graded_grouped_by_its_column_and_exported(run):
    names = run(2)
    assert names["log"]["score"].isna().all()
    assert names["evaluation"].counts["wrong"] > 0
    assert {node.name for node in names["tree"].root.children} == set(names["log"]["Suite"])
    labelled = names["attribution"].to_frame()["label"].notna()
    assert 0 < labelled.mean() < 0.5
    exported = sum(mode.size for mode in list(names["modes"])[:3])
    assert len(pw.load("regression/cases.jsonl")) == exported


def test_each_bug_of_a_task_gets_a_card_and_one_is_fixed(run):
    names = run(3)
    tested = names["modes"].summary()
    assert list(tested["outcome"]) == ["holds", "holds"]
    assert (tested["inside"] > 2 * tested["outside"]).all()
    assert any("where count ≥ 31" in boundary for boundary in tested["boundary"])
    outcomes = names["recheck"].summary().set_index("mode")["outcome"]
    large_orders = {
        outcomes[mode.id]: {point["count"] > 30 for point in mode.to_frame()["parameters"]}
        for mode in names["modes"]
    }
    assert len(outcomes) == 2
    assert large_orders == {"persisting": {True}, "fixed": {False}}


def test_the_overall_figure_hides_a_new_models_regression(run):
    with pytest.warns(ProbeWarning, match="does not behave like its history"):
        names = run(4)
    newest = names["version"](10, forgets="-")
    right = [newest(question) == str(answer) for question, answer in names["right"].items()]
    assert len(right) == 900
    # One interval may miss by chance, and the picks differ on the oldest libraries.
    assert abs(names["estimate"].accuracy - sum(right) / len(right)) < 0.15
    found = names["found"].to_frame().query("score == 0")
    assert (found["capability"] == "Multiplying").mean() > 0.5
    assert not found["response"].str.startswith("-").any()

    comparison = names["comparison"]
    assert 0.02 < comparison.difference < 0.1
    assert comparison.nodes().set_index("name")["outcome"].to_dict() == {
        "Subtracting": "worse",
        "Adding": "better",
        "Multiplying": "better",
    }
    (new,) = comparison.modes().query("change == 'new'")["name"]
    assert "sign" in new


def test_each_bug_of_an_application_gets_a_card_and_two_are_fixed(run):
    names = run(5)
    assert list(names["evaluation"].breakdown()["field"][:2]) == ["due_date", "tax"]
    triggers = {
        "`due_date`: swaps day and month": "/",
        "Leaves out `tax`": "VAT",
        "Not valid JSON": '"Fir"',
    }
    cards = names["modes"].to_frame()
    assert set(cards["name"]) == set(triggers)
    assert all(triggers[row.name] in row.question for row in cards.itertuples())

    comparison = names["comparison"]
    assert comparison.outcome == "better"
    changes = comparison.modes().set_index("name")["change"]
    assert list(changes[list(triggers)]) == ["fixed", "persisting", "fixed"]
    assert set(names["left"]["field"]) == {"tax"}
