from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from typer.testing import CliRunner

import probewidgets as pw
from probewidgets.cli import app
from probewidgets.methods.comparison.gate import checks
from probewidgets.methods.comparison.pairing import Pairing

HOSTILE = "``` | [a](http://x.test) <img src=x> @me\n# title ]]> \x1b[2J\x01 `"


def log(wrong=0, errors=0, **columns):
    rows = pd.DataFrame({"question": [f"Say {n}." for n in range(100)], "reference": range(100)})
    rows["response"] = [str(n if n >= wrong else 777) for n in range(100)]
    rows["error"] = [None] * (100 - errors) + ["Timeout"] * errors
    rows.loc[100 - errors :, "response"] = None
    return rows.assign(**columns)


@pytest.fixture
def gate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(old, new, *options):
        old.to_json("old.jsonl", orient="records", lines=True)
        new.to_json("new.jsonl", orient="records", lines=True)
        return CliRunner().invoke(app, ["compare", "old.jsonl", "new.jsonl", *options])

    return run


@pytest.mark.parametrize(
    ("old", "new", "options", "failing"),
    [
        (log(), log(), [], None),
        (log(wrong=20), log(), [], None),
        (log(), log(wrong=3), [], None),
        (log(), log(wrong=3), ["--max-drop", "0.02"], "Accuracy"),
        (log(), log(wrong=10), [], "Accuracy"),
        (log(), log(errors=2), [], "Failed calls"),
        (log(), log(errors=99), [], "Failed calls"),
        (log(), log(errors=2), ["--max-error-rise", "0.02"], None),
        (log(), log(reference=[None] * 20 + list(range(20, 100))), [], "Unsure"),
        (log(**{"metric:tone": 1}), log(**{"metric:tone": [0, 1] * 50}), [], "Metric tone"),
        (log(system="Be brief."), log(wrong=10, system="Be kind."), [], "Accuracy"),
    ],
)
def test_the_gate_fails_for_the_right_reason(gate, old, new, options, failing):
    result = gate(old, new, *options, "--junit", "out/checks.xml")
    assert result.exit_code == (3 if failing else 0), result.output
    failed = ElementTree.parse("out/checks.xml").findall(".//testcase[failure]")
    assert [test.get("name").startswith(failing) for test in failed] == [True] * bool(failing)


def test_user_text_stays_text(gate, tmp_path):
    name = HOSTILE[:40]
    new = log(model=name, score=0, response=HOSTILE, id=[f"{HOSTILE}{n}" for n in range(100)])
    result = gate(new.assign(model="old", score=1), new, "--markdown", "s.md", "--junit", "j.xml")
    assert result.exit_code == 3 and "\x1b" not in result.output
    page = MarkdownIt("commonmark").enable("table").render((tmp_path / "s.md").read_text("utf-8"))
    tree = ElementTree.fromstring(f"<body>{page}</body>")
    assert {e.tag for e in tree.iter()} == {"body", "h2", "h3", "p", "ul", "li", "strong", "code"}
    assert page.count("@me") == sum(e.text.count("@me") for e in tree.iter("code")) > 20
    assert "<img src=x>" in ElementTree.parse("j.xml").find(".//failure").text


def test_what_cannot_be_compared_is_an_error_and_no_pass(gate):
    other = log(question=[f"Other {n}?" for n in range(100)])
    for result in (gate(log(), other), gate(log(), log(), "--markdown", "old.jsonl")):
        assert result.exit_code == 1 and "Error" in result.output
    assert gate(log(), log(), "--max-drop", "2").exit_code == 2
    assert "--new-model with one of" in gate(log(), log(model=["a", "b"] * 50)).output


def test_two_models_of_one_study(tmp_path):
    path, cases = str(tmp_path / "a.study"), log()[["question", "reference"]]
    old = pw.Study(cases, model=lambda question: question[4:-1], model_name="v1", path=path)
    old.evaluate()
    old.with_model(lambda question: "0", model_name="v2").evaluate()
    run = ["compare", path, path, "--old-model", "v1", "--new-model"]
    assert [CliRunner().invoke(app, [*run, m]).exit_code for m in ("v1", "v2", "v3")] == [0, 3, 1]
    assert CliRunner().invoke(app, run[:3]).exit_code == 1


def test_a_version_that_is_no_worse_seldom_fails():
    rng = np.random.default_rng(0)
    chance, ids = rng.beta(2, 1, 200), [str(n) for n in range(200)]

    def run():
        scores = (rng.random(200) < chance) * 1.0
        return pd.DataFrame({"id": ids, "question": ids, "score": scores, "status": "correct"})

    verdicts = [
        checks(Pairing([run(), run()], [0.5, 0.5]), max_drop=None, max_error_rise=0)[0].state
        for _ in range(60)
    ]
    assert verdicts.count("failed") <= 3
