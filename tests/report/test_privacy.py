"""With `texts=False`, a secret planted in any column or setting must not reach the file."""

import base64
import json
import re

import pandas as pd
import pytest

import probewidgets as pw
from probewidgets.views.privacy import WITHHELD, withhold
from tests.models.scripted import ScriptedServer
from tests.report.test_report import readable, views_in
from tests.views.test_transcripts import photo

PLANTED = re.compile(r".{0,60}zebra.{0,30}|data:image/(?:webp|png)", re.IGNORECASE)


def secret_rows(count=60):
    picture = photo(8).url

    def row(n):
        failed, kind = n % 2, ("zebraodd" if n % 2 else "zebraeven")
        call = {"name": "find", "arguments": json.dumps({"key": f"zebravalue{failed}"})}
        return {
            "id": f"c{n}",
            "messages": [
                {"role": "system", "content": "Obey the zebrasystem. " * 20},
                {"role": "user", "content": "zebraearlier", "name": "zebraname"},
                {"role": "assistant", "content": "zebrareplied"},
                {"role": "user", "content": f"How many {kind} {kind}s are in {n} zebra herds?"},
            ],
            "reference": "zebrareference",
            "contexts": [f"zebrapassage {kind} " * 20],
            "images": [picture, "https://zebra.test/a.png"],
            "tools": [{"type": "function", "function": {"name": "find", "description": "zebra"}}],
            "reference_calls": [{"name": "find", "arguments": {"key": "zebravalue0"}}],
            "trace": [
                {"role": "assistant", "tool_calls": [{"id": "zebraid", "function": call}]},
                {"role": "tool", "tool_call_id": "zebraid", "content": "Error: zebraresult"},
                {"role": "assistant", "content": f"The answer is zebraanswer {kind}."},
            ],
            "reasoning": "zebrareasoning",
            "feedback": f"It confuses the zebrafeedback with the zebrastripes of {kind}.",
            "score": 1 - failed,
            "kind": kind,
            "size": 1000 * failed + n,
            "dataset": kind,
            "topic": kind,
            "rubric": "zebrarubric",
        }

    return pd.DataFrame(map(row, range(count)))


def leaks(study, folder):
    full, bare = (study.report(folder / f"{texts}.html", texts=texts) for texts in (True, False))
    assert views_in(bare) == views_in(full)
    assert len(PLANTED.findall(readable(full))) > 20
    charts = re.findall(r"svg\+xml;base64,([^\"]+)", bare.read_text(encoding="utf-8"))
    drawn = "".join(base64.b64decode(chart).decode() for chart in charts)
    return sorted(set(PLANTED.findall(readable(bare) + drawn)))


@pytest.fixture(autouse=True)
def _secret_login(monkeypatch):
    monkeypatch.setenv("LOGNAME", "zebralogin")


@pytest.mark.parametrize("dropped", [[], ["trace", "reference_calls", "tools"]])
def test_no_column_of_a_log_shows(tmp_path, word_embedder, dropped):
    rows = secret_rows().drop(columns=dropped)
    study = pw.Study(rows, model_name="/home/zebralogin/tuned", embedder=word_embedder)
    study.estimate(budget=10)
    study.discover(budget=10, strategy="pool")
    study.slices()
    study.attribute()
    study.capabilities()
    study.evaluate().overrule("c1", None)
    modes = study.failure_modes()
    modes.annotate(next(iter(modes)).id, "Seen before.")
    assert leaks(study, tmp_path) == []


def test_no_setting_or_error_of_a_live_model_shows(tmp_path, word_embedder):
    rows = secret_rows(24)[["id", "kind", "dataset"]].assign(reference="7")
    rows["question"] = [
        f"Ann has {n} {kind}s. How many are left?" for n, kind in rows["kind"].items()
    ]
    with ScriptedServer(lambda _: "zebraresponse. The answer is 8.") as server:
        model = pw.Endpoint(
            "toy",
            base_url=server.url,
            api_key="zebrakey",
            system="zebrasystem",
            template="zebratemplate {question}",
            extra={"zebraextra": "zebravalue"},
        )
        (folder := tmp_path / "zebrafolder").mkdir()
        study = pw.Study(rows, model=model, embedder=word_embedder, path=folder / "s.study")
        tree, modes = study.capabilities(), study.failure_modes()
        for start in (None, list(tree)[-1], next(iter(modes))):
            study.search(start, budget=4)
    assert leaks(study, tmp_path) == []
    assert views_in(tmp_path / "False.html").count("search") == 3
    assert server.url not in readable(tmp_path / "False.html")


def test_a_field_that_nobody_listed_is_withheld_and_keeps_its_shape():
    data = {"new": [{"why": "zebra", "size": 3, "Zebra column": 1}], "names": {"4": "kept"}}
    expected = {"new": [{"why": WITHHELD, "size": 3}], "names": {"4": "kept"}}
    assert withhold(data, ["names"]) == expected
