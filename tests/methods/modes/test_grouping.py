import json

import pandas as pd
import pytest

import probewidgets as pw
from probewidgets.errors import InputError
from tests.methods.modes.logs import POWER, REFUSAL, SIGN, log, members, small_study

ACCOUNTS = {
    "units": ["converted wrongly between units", "conversion factor between units mistaken"],
    "skips": ["omitted necessary intermediate step", "necessary step skipped, omitted entirely"],
    "swaps": ["operator swapped, multiplied instead", "multiplied instead, swapped operator"],
}
TOPICS = ["apples pears orchard harvest", "trains stations timetable delay"]


def with_accounts(each):
    rows = [
        {
            "id": f"{kind}{n}",
            "question": f"{TOPICS[n % 2]} {n}?",
            "reference": "700",
            "response": "523",
        }
        | {
            "feedback": f"{TOPICS[n % 2]}: {texts[n // 2 % 2]}",
            "kind": kind,
            "score": 0,
            "model": "m",
        }
        for kind, texts in ACCOUNTS.items()
        for n in range(each)
    ]
    return pd.DataFrame(rows)


def no_embedder(texts):
    pytest.fail("The embedder was called.")


def test_modes_follow_the_mechanism_and_need_no_embedder():
    modes = small_study(embedder=no_embedder).failure_modes()
    assert [(m.id, m.name, m.size) for m in modes] == [
        ("m1", SIGN, 6),
        ("m2", POWER, 5),
        ("m3", REFUSAL, 4),
    ]
    assert set(modes["m3"].to_frame()["id"]) == {f"refusal{n}" for n in range(4)}
    assert "10 times too much (3 of 5)" in modes["m2"].description


@pytest.mark.parametrize("count", [0, 1, 2, 5, 15])
@pytest.mark.parametrize("evidence", ["responses", "feedback", "scores"])
def test_one_tight_group_of_any_size_is_one_mode(count, evidence, word_embedder):
    frame = log(sign=count, passes=1)
    if evidence != "responses":
        frame = frame.drop(columns="response")
    if evidence == "feedback":
        frame["feedback"] = "The sign was flipped."
    modes = pw.Study(frame, embedder=word_embedder).failure_modes()
    assert len(modes.to_frame()) == count
    assert [mode.size for mode in modes] == [count][:count]


def test_accounts_are_clustered_without_their_topic_unless_it_is_asked_for(word_embedder):
    study = pw.Study(with_accounts(12), embedder=word_embedder)
    found = study.failure_modes().to_frame()
    assert found["mode"].notna().all()
    assert (found.groupby("mode")["kind"].nunique() == 1).all()
    topics = found.assign(topic=found["question"].str[:5])
    assert (topics.groupby("mode")["topic"].nunique() == 2).all()
    assert found.loc[found["kind"] == "swaps", "name"].str.startswith("Uses the wrong op").all()
    for options in ({"topic": 1}, {"method": "paper"}):
        found = study.failure_modes(**options).to_frame()
        assert found["mode"].nunique() >= 2
        assert (found["question"].str[:5].groupby(found["mode"]).nunique() == 1).all()


def test_a_harness_that_says_the_same_of_every_failure_is_ignored():
    frame = log(sign=5, refusal=5).assign(feedback="Expected output to match, but it did not")
    assert {mode.name for mode in pw.Study(frame, embedder=no_embedder).failure_modes()} == {
        SIGN,
        REFUSAL,
    }


def test_fineness_splits_modes_and_ids_are_never_reused():
    study = small_study()
    coarse, fine = members(study.failure_modes()), members(study.failure_modes(fineness=5))
    assert fine["m1"] == coarse["m1"]
    assert fine["m4"] == {"hundredfold0", "hundredfold1"}
    assert members(study.failure_modes()) == coarse


@pytest.mark.parametrize(
    "options", [{"topic": 2}, {"fineness": 0}, {"method": "best"}, {"topic": "x"}]
)
def test_bad_options_are_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        small_study().failure_modes(**options)


def test_a_column_that_separates_a_mode_becomes_its_rule():
    frame = log(sign=30, refusal=30, passes=90)
    frame["language"] = ["Welsh"] * 30 + ["English", "French"] * 60
    frame["reviewed"] = frame["id"].where(frame["score"] == 0).str[:4]
    rules = {mode.name: mode.boundary for mode in pw.Study(frame).failure_modes()}
    assert rules[REFUSAL] == "language is “Welsh”" and "reviewed" not in rules[SIGN]


def test_a_reopened_study_has_its_modes_with_no_embedder(tmp_path, word_embedder, monkeypatch):
    path = tmp_path / "x.study"
    before = pw.Study(with_accounts(8), embedder=word_embedder, path=path).failure_modes()
    monkeypatch.setattr("probewidgets.study.workspace.Workspace.embed", property(no_embedder))
    pd.testing.assert_frame_equal(pw.Study.open(path).failure_modes().to_frame(), before.to_frame())


def test_the_helper_names_modes_once_and_its_names_are_kept(tmp_path):
    prompts = []

    def helper(prompt):
        prompts.append(prompt)
        if "contrasts" not in prompt or REFUSAL in prompt:
            return "I would rather not say."
        return json.dumps(
            {"name": "Mangles totals", "description": "It slips.", "boundary": "Big vans."}
        )

    modes = small_study(tmp_path / "x.study", helper=helper).failure_modes()
    assert [mode.name for mode in modes] == ["Mangles totals", "Mangles totals", REFUSAL]
    assert (modes["m1"].description, modes["m1"].boundary) == ("It slips.", "Big vans.")
    assert any('"passed"' in prompt and "The answer is -" in prompt for prompt in prompts)
    assert pw.Study.open(tmp_path / "x.study").failure_modes()["m1"].name == "Mangles totals"


def test_a_spent_cap_leaves_the_names_that_rules_give():
    modes = small_study(helper=lambda prompt: "{}", max_calls=1).failure_modes()
    assert modes["m1"].name == SIGN
    assert "max_calls" in modes.stopped


def test_a_persons_labels_from_the_attribution_shape_the_modes():
    study = small_study(embedder=no_embedder)
    attribution = study.attribute({"Ours": ["Treats loads as debts"]})
    for case in ("sign0", "sign1", "tenfold0"):
        attribution.correct(case, "Treats loads as debts")
    named = {mode.name: set(mode.to_frame()["id"]) for mode in study.failure_modes()}
    assert named["Treats loads as debts"] == {"sign0", "sign1", "tenfold0"}


def test_feedback_given_with_unscored_responses_is_used(word_embedder):
    frame = with_accounts(6).drop(columns="score").assign(response="The answer is 523.")
    found = pw.Study(frame, embedder=word_embedder).failure_modes().to_frame()
    assert found["mode"].nunique() >= 3
    assert (found.groupby("mode")["kind"].nunique() == 1).all()
