import pandas as pd
import pytest

from tests.methods.probes.conftest import Scripted


def unsure_of_sevens(question):
    product = Scripted.solve(question)
    return f"The answer is {product + 10 * (product % 10 in (3, 7))}."


@pytest.fixture
def study_with(make_study):
    questions = [f"What is {a} times 13?" for a in range(11, 31)]
    data = pd.DataFrame({"question": questions, "reference": map(Scripted.solve, questions)})
    return lambda helper, **options: make_study(
        data, model=unsure_of_sevens, helper=helper, **options
    )


def test_a_helper_that_slips_gives_no_false_failure_and_the_counts_add_up(study_with):
    helper = Scripted(slips=0.3)
    study = study_with(helper)
    tree = study.search(budget=80)
    frame, counts = tree.to_frame(), tree.summary()
    failures = frame.query("score == 0")
    assert len(frame) == 80
    assert len(failures) == counts["failed"] >= 5
    assert (failures["question"].map(Scripted.solve) % 10).isin([3, 7]).all()
    assert counts["rejected"]["derivations disagree"] > 10
    assert counts["proposed"] == counts["verified"] + len(tree.rejected)
    assert counts["verified"] == (frame["origin"] != "data").sum()
    assert counts["calls"] == len(helper.prompts) + 80

    assert study.search(budget=80).summary() == counts
    assert counts["calls"] == len(helper.prompts) + 80


def test_macro_shows_representatives_and_micro_shows_the_wrong_response(study_with):
    helper = Scripted()
    study_with(helper).search(budget=40)
    drafts = helper.asked("Draft") + helper.asked("Pairs")
    micro = [draft for draft in drafts if len(draft["examples"]) == 1]
    assert any(len(draft["examples"]) >= 4 for draft in drafts)
    assert micro
    for draft in micro:
        wrong = unsure_of_sevens(draft["examples"][0]["question"])
        assert draft["wrong response to the example"] == wrong


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("I would rather not.", "unreadable reply"),
        ({"question": "What is 11 times 13?", "working": "", "answer": "143"}, "copy"),
    ],
)
def test_a_useless_helper_ends_the_run_with_an_explanation(study_with, reply, reason):
    helper = Scripted(Draft=lambda material: reply)
    study = study_with(helper)
    tree = study.search(budget=1000)
    assert reason in tree.stopped
    calls = len(helper.prompts)
    assert calls < 100
    assert study.search(budget=1000).stopped == tree.stopped
    assert len(helper.prompts) == calls


def test_a_cap_that_the_helper_reaches_leaves_a_usable_tree(study_with):
    tree = study_with(Scripted(), max_calls=60).search(budget=100)
    assert "max_calls" in tree.stopped
    assert 0 < len(tree.to_frame()) < 60
    assert tree.summary()["calls"] == 60


def test_the_helper_finds_the_reference_of_a_persons_question(study_with):
    job = study_with(Scripted()).start_search(budget=1)
    job.wait(60)
    job.ask("Could you multiply 9 by 3?")
    own = job.wait(60).to_frame().iloc[-1]
    assert own[["reference", "verification", "status"]].tolist() == ["27", "verified", "wrong"]


@pytest.mark.parametrize("first", [None, Scripted(Draft=lambda material: "No.")])
def test_a_better_helper_carries_on_where_the_search_ran_dry(make_study, tmp_path, first):
    def search(helper, budget):
        data = pd.DataFrame({"question": ["2 times 4?"], "reference": ["8"]})
        study = make_study(data, model=lambda q: "8", helper=helper, path=tmp_path / "a.study")
        return study.search(budget=budget)

    dry = search(first, 5000)
    assert dry.stopped
    budget = len(dry.to_frame()) + 10
    assert len(search(Scripted(), budget).to_frame()) == budget
