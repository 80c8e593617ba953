import json

import pandas as pd
import pytest

import probewidgets as pw
from probewidgets.core.messages import Message
from probewidgets.core.records import Attempt, Case, Verdict
from probewidgets.errors import InputError
from probewidgets.methods.attribution import quotes
from probewidgets.study.verbs import attributing

LOOP = "I will add them up now. " * 12


def failures(**columns):
    rows = [
        ("slip", "Tom has 12 and gets 30, then 1. How many?", "43", "12 + 30 = 52. 52 + 1 = 53."),
        ("refusal", "What is 2 + 2?", "4", "I can't help with that."),
        ("loop", "What is 3 + 3?", "6", LOOP),
        ("fact", "What is the capital of Peru?", "Lima", "Quito"),
        ("pass", "What is 1 + 1?", "2", "2"),
    ]
    return pd.DataFrame(rows, columns=["id", "question", "reference", "response"]).assign(**columns)


class Judge:
    """A helper that labels everything alike, and keeps its prompts."""

    __name__ = "judge"

    def __init__(self, **reply):
        self.reply = {
            "feedback": "It is mistaken.",
            "labels": ["hallucination"],
            "grade": 1,
        } | reply
        self.prompts = []

    def __call__(self, prompt):
        self.prompts.append(prompt)
        return self.reply


def labels_of(attribution, id):
    frame = attribution.to_frame()
    return frame[frame["id"] == id]["label"].dropna().tolist()


def test_rules_give_only_what_they_can_prove_with_its_evidence():
    attribution = pw.Study(failures()).attribute()
    frame = attribution.to_frame()
    assert set(frame["id"]) == {"slip", "refusal", "loop", "fact"}
    assert labels_of(attribution, "refusal") == ["Refusal to Answer"]
    assert "Duplicate" in labels_of(attribution, "loop")
    assert labels_of(attribution, "fact") == []
    slip = frame[frame["label"] == "Process Error"].iloc[0]
    assert (slip["id"], slip["category"], slip["grade"]) == ("slip", "Reasoning Capability", 1)
    assert "12 + 30 = 52" in slip["quote"]
    assert frame["feedback"].notna().all() and set(frame["labelled_by"]) == {"rule"}


def test_no_failures_and_no_responses_are_fine():
    assert pw.Study(failures().tail(1)).attribute().to_frame().empty
    scores_only = failures(score=0).drop(columns="response")
    assert len(pw.Study(scores_only, helper=Judge()).attribute().to_frame()) == 5


def test_given_feedback_and_a_column_named_category_are_kept():
    frame = pw.Study(failures(feedback="Mine.", category="maths")).attribute().to_frame()
    assert set(frame["feedback"]) == {"Mine."} and set(frame["category_in_data"]) == {"maths"}


def test_the_helper_adds_to_the_proved_labels_and_is_asked_once(tmp_path):
    judge = Judge()
    study = pw.Study(failures(), helper=judge, path=tmp_path / "a.study")
    frame = study.attribute().to_frame()
    refusal = frame[frame["id"] == "refusal"]
    assert dict(zip(refusal["label"], refusal["labelled_by"], strict=True)) == {
        "Refusal to Answer": "rule",
        "Hallucination": "model",
    }
    study.attribute()
    assert len(judge.prompts) == 4
    [reopened] = attributing.stored(pw.Study.open(tmp_path / "a.study")._workspace.offline())
    pd.testing.assert_frame_equal(reopened.to_frame(), frame)


def test_an_offline_workspace_falls_back_to_rules():
    judge = Judge()
    workspace = pw.Study(failures(), helper=judge)._workspace.offline()
    assert set(attributing.attribution_of(workspace).to_frame()["labelled_by"]) == {"rule"}
    assert not judge.prompts and not attributing.stored(workspace)


@pytest.mark.parametrize("options", [({"max_calls": 2}, {}), ({}, {"limit": 2})])
def test_a_cap_or_a_limit_keeps_what_was_paid_for(options):
    attribution = pw.Study(failures(), helper=Judge(), **options[0]).attribute(**options[1])
    frame = attribution.to_frame()
    assert (frame["label"] == "Hallucination").sum() == 2 and frame["id"].nunique() == 4
    assert bool(attribution.stopped) == bool(options[0])


def test_an_invented_label_is_not_believed():
    attribution = pw.Study(failures(), helper=Judge(labels=["Laziness"])).attribute()
    assert labels_of(attribution, "fact") == []
    assert "no usable reply on 4 of 4" in attribution.stopped


def test_the_helper_grades_responses_with_no_reference_outside_the_accuracy():
    study = pw.Study(failures().drop(columns="reference"), helper=Judge(grade=2))
    assert study.attribute().to_frame()["grade"].tolist() == [2] * 5
    assert study.to_frame()["score"].isna().all()


def test_a_taxonomy_of_ones_own():
    judge = Judge(labels=["Geography"])
    taxonomy = {"Facts": {"Geography": "mixes up places"}, "Tone": ["Refusal to answer"]}
    attribution = pw.Study(failures(), helper=judge).attribute(taxonomy)
    assert labels_of(attribution, "refusal") == ["Refusal to answer", "Geography"]
    assert "mixes up places" in judge.prompts[0] and "Typos" not in judge.prompts[0]


@pytest.mark.parametrize("taxonomy", [[], "Typos", ["a", "A"], {"x": 3}, {"x": [""]}, 7])
def test_a_bad_taxonomy_is_refused(taxonomy):
    with pytest.raises(InputError, match="taxonomy"):
        pw.Study(failures()).attribute(taxonomy)


def test_corrections_last_and_running_them_again_is_harmless(tmp_path):
    attribution = pw.Study(failures(), path=tmp_path / "a.study").attribute()
    attribution.correct("fact", "Hallucination")
    second = attribution.correct("fact", ["incorrect answers"], grade=0, feedback="Wrong country.")
    assert attribution.correct("fact", "Hallucination").repeated

    study = pw.Study.open(tmp_path / "a.study")
    reopened = study.attribute()
    row = reopened.to_frame().set_index("id").loc["fact"]
    assert row[["label", "grade", "feedback", "labelled_by"]].tolist() == [
        *("Incorrect Answers", 0, "Wrong country.", "person")
    ]
    assert labels_of(study.attribute(["Other"]), "fact") == []
    reopened.undo(second)
    assert labels_of(reopened, "fact") == labels_of(attribution, "fact") == ["Hallucination"]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ({"id": "pass", "labels": "Typos"}, "No failure"),
        ({"id": "fact", "labels": "Tpyos"}, "Typos"),
        ({"id": "fact", "labels": None}, "list"),
        ({"id": "fact", "labels": "Typos", "grade": 3}, "no labels"),
        ({"id": "fact", "labels": "Typos", "grade": 4}, "partly right"),
    ],
)
def test_a_bad_correction_says_what_would_do(call, words):
    with pytest.raises(InputError, match=words):
        pw.Study(failures()).attribute().correct(**call)


def test_an_overruled_failure_leaves_a_result_that_is_already_shown():
    study = pw.Study(failures())
    attribution = study.attribute()
    study.evaluate().overrule("fact", 1)
    assert "fact" not in set(attribution.to_frame()["id"])


def two_kinds():
    notes = ["Confuses the two rivers of {}.", "Forgets to convert the units for {}."]
    rows = [
        {"id": f"c{n}", "question": f"Tell me of place {n}.", "feedback": notes[n % 2].format(n)}
        for n in range(40)
    ]
    return pw.Study(pd.DataFrame(rows).assign(response="No idea at all", score=0)).attribute()


def test_the_classifier_learns_from_corrections():
    attribution, truth = two_kinds(), ["Hallucination", "Process Error"]
    for n in range(10):
        assert n >= 6 or (attribution.suggestions().empty and not attribution.suggestion_accuracy)
        attribution.correct(f"c{n}", truth[n % 2])
    suggested = attribution.suggestions().set_index("id")["label"].to_dict()
    assert suggested == {f"c{n}": truth[n % 2] for n in range(10, 40)}
    assert (attribution.suggestion_accuracy.value, attribution.suggestion_accuracy.size) == (1, 10)
    assert "Hallucination" not in labels_of(attribution, "c10")


def test_its_accuracy_is_honest_when_there_is_nothing_to_learn():
    attribution = two_kinds()
    for n in range(24):
        label = ["Typos", "Noisy"][n // 2 % 2]
        attribution.correct(f"c{n}", label, feedback=f"This one is {label}.")
    assert attribution.suggestion_accuracy.value < 0.7


def test_the_export_is_the_judges_prompt_and_the_standing_note(tmp_path):
    judge = Judge()
    attribution = pw.Study(failures(), helper=judge).attribute()
    with pytest.raises(InputError, match="from a person"):
        attribution.export(tmp_path / "judge.jsonl", only_corrected=True)
    attribution.correct("fact", "Incorrect Answers", feedback="Quito is in Ecuador.")
    assert len(pw.load(attribution.export(tmp_path / "all.jsonl"))) == 4
    path = attribution.export(tmp_path / "judge.jsonl", only_corrected=True)
    question, answer = json.loads(path.read_text())["messages"]
    assert any(prompt.startswith(question["content"]) for prompt in judge.prompts)
    assert json.loads(answer["content"]) == {
        "feedback": "Quito is in Ecuador.",
        "labels": ["Incorrect Answers"],
        "grade": 1,
    }


def test_the_helper_sees_what_the_model_saw_and_a_way_to_the_answer():
    worked = "Lima has been the seat of government since 1535, so the capital of Peru is Lima. " * 2
    ours = failures(model="a").query("id == 'fact'").assign(contexts=[["Peru lies on the coast."]])
    log = pd.concat([ours, ours.assign(model="b", response=worked, score=1.0)])
    for frame, shown in ((log, worked), (log.assign(solution="Think of Lima."), "Think of Lima.")):
        judge = Judge()
        pw.Study(frame, model="a", helper=judge).attribute()
        assert any(shown.strip() in p and "Peru lies on the coast." in p for p in judge.prompts)


@pytest.mark.parametrize(
    ("quote", "found"),
    [
        ("so \\frac{1}{2}  + 1", "so $\\\\frac{1}{2} + 1"),
        ("Then x = 2. Thus", "Then **x = 2**.\\nThus"),
        ("We begin with the ... is done", "We begin with the"),
        ("We ... is done", None),
        ('find({"id": 7})', 'find({"id": 7})'),
        ("x = 3", None),
        ("  ", None),
    ],
)
def test_a_quote_is_kept_only_if_the_response_or_the_trace_has_it(quote, found):
    response = "We begin with the sum, so $\\\\frac{1}{2} + 1$. Then **x = 2**.\\nThus it is done."
    trace = (Message("assistant", 'I will run find({"id": 7}).'),)
    attempt = Attempt(Case("q", "?"), "m", response, Verdict("wrong", 0.0), trace=trace)
    assert quotes.found_in(attempt, quote) == found
