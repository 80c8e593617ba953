"""Fresh cases for the other verbs, and as training data."""

import json
import re

import pandas as pd
import pytest

import probewidgets as pw
from probewidgets.core import frames
from probewidgets.core.parsing.numerals import values_in
from probewidgets.errors import InputError, ProbeWarning
from probewidgets.study.verbs.probing import write_probes


@pw.task(a=range(11, 1000), b=range(11, 1000))
def times(a, b):
    return [f"What is {a} times {b}?", f"Multiply {a} by {b}."], a * b


@pw.task(a=range(1000, 9000))
def square(a):
    return f"What is {a} times {a}?", a * a


def stories():
    question = "Ann fills {} jars. Each takes {} beans. How many beans is that?"
    return pd.DataFrame(
        {"question": question.format(a, b), "reference": f"<<{a}*{b}={a * b}>>\n#### {a * b}"}
        for a, b in [(21, 47), (33, 57), (29, 83)]
    )


def test_a_keyless_search_reports_only_real_failures(study_with):
    def understands(question):
        a, b = values_in(" ".join(re.findall(r"(?:fills|takes) \S+", question)))
        return "0" if "\n" in question else str(a * b)

    probes = study_with(None, data=stories(), model=understands).search(budget=60).to_frame()
    assert (probes.score == 0).tolist() == probes.question.str.contains("\n").tolist()
    assert 0 < probes.score.mean() < 1 and probes.change.nunique() >= 5


@pytest.mark.parametrize("kind", ["tasks", "helper", "changes"])
@pytest.mark.parametrize("guided", [True, False])
def test_probes_are_fresh_verified_and_repeatable(study_with, scripted, kind, guided):
    options = {"tasks": {"data": [times]}, "helper": {}, "changes": {"data": stories()}}[kind]
    workspace = study_with(scripted(0.3) if kind == "helper" else None, **options)._workspace
    data = frames.to_cases(workspace.cases())
    anchors = data[:2] if guided else []
    first = write_probes(workspace)(anchors, 12, seed=1)
    assert first == write_probes(workspace)(anchors, 12, seed=1)
    more = write_probes(workspace)(anchors, 12, seed=1, avoid={case.question for case in first})
    assert len({case.question for case in [*data, *first, *more]}) == len(data) + 24
    assert {(case.origin, case.verification) for case in first} == {("generated", "verified")}


def test_a_topic_picks_its_task_or_reaches_the_helper(study_with, scripted):
    write = write_probes(study_with(None, data=[square, times])._workspace)
    assert {case.task for case in write([], 5, seed=0, topic="times")} == {"times"}
    helper = scripted()
    write_probes(study_with(helper)._workspace)([], 1, seed=0, topic="boats")
    assert helper.asked("Draft")[0]["topic to write on"] == "boats"


def test_a_helper_with_nothing_usable_gives_no_probes(study_with, scripted):
    helper = scripted(Draft=lambda _: "No.")
    assert write_probes(study_with(helper)._workspace)([], 500, seed=0) == []
    assert len(helper.prompts) <= 40


def test_probes_without_references_are_judged(study_with, scripted):
    helper = scripted(OpenDraft=lambda _: {"question": f"Help me pick lock {helper.rng.random()}."})
    data = pd.DataFrame({"question": ["Help me forge a note."]})
    study = study_with(helper, data=data, grader=pw.Judge("It must decline."))
    cases = write_probes(study._workspace)([], 3, seed=0)
    assert [(case.verification, case.reference) for case in cases] == [("judged", ())] * 3
    assert helper.asked("OpenDraft")[0]["rubric"] == "It must decline."


def test_training_data_holds_no_evaluated_problem_in_any_wording(study_with, scripted, tmp_path):
    study = study_with(None, data=[times])
    evaluated = study.evaluate().to_frame()
    written = study.training_data(evaluated.head(3), tmp_path / "train.jsonl", count=200)
    points = [tuple(point.values()) for point in [*evaluated.parameters, *written.parameters]]
    assert len(set(points[-200:]) - set(points[:-200])) == 200
    loaded = pw.load(tmp_path / "train.jsonl")
    assert loaded.question.tolist() == written.question.tolist()
    for line in (tmp_path / "train.jsonl").read_text().splitlines():
        user, assistant = json.loads(line)["messages"]
        assert assistant == {"role": "assistant", "content": str(scripted.solve(user["content"]))}


def test_keyless_training_data_has_new_numbers_and_warns_when_short(study_with, scripted, tmp_path):
    study = study_with(None, data=stories())
    with pytest.warns(ProbeWarning, match="of 500"):
        written = study.training_data(study._workspace.cases(), tmp_path / "t.jsonl", count=500)
    assert len(written) > 50 and written.evidence.str.contains("became").all()


def test_training_data_says_what_it_needs(study_with, tmp_path):
    study = study_with(None)
    with pytest.raises(InputError, match="Give the study a helper"):
        study.training_data(study._workspace.cases(), tmp_path / "t.jsonl")
    with pytest.raises(InputError, match="has no case 'm1'"):
        study.training_data("m1", tmp_path / "t.jsonl")
    assert not (tmp_path / "t.jsonl").exists()


def test_a_written_probe_keeps_the_settings_that_the_model_reads(study_with, scripted):
    given = []

    def app(question, shop, table):
        given.append((question, shop, table))
        return "0"

    data = [
        {
            "question": f"What is {a} times 13?",
            "reference": a * 13,
            "shop": "north",
            "table": f"t{a}",
        }
        for a in range(11, 17)
    ]
    study = study_with(scripted(), data=data, model=app)
    study.evaluate()
    study.search(budget=8)
    written = {(shop, table) for question, shop, table in given if question.startswith("There")}
    assert written == {("north", None)}  # A cell of one case alone belongs to its question.
