import re

import pandas as pd
import pytest

from probewidgets.errors import InputError, ModelError


def stories(thing, count=12):
    questions = [
        f"Anna has {n + 3} {thing} and buys {2 * n + 5} more. How many {thing} does Anna have?"
        for n in range(count)
    ]
    references = [str(3 * n + 8) for n in range(count)]
    ids = [f"{thing}{n}" for n in range(count)]
    return pd.DataFrame({"id": ids, "question": questions, "reference": references})


def adds_every_number(question):
    return str(sum(map(int, re.findall(r"\d+", question))))


@pytest.fixture
def study(make_study):
    return make_study(pd.concat([stories("pears"), stories("nails")]), model=adds_every_number)


def test_with_no_helper_passes_are_changed_until_they_fail(study):
    frame = study.search(budget=60).to_frame().set_index("id")
    assert frame["question"].nunique() == 60
    assert (frame.query("origin == 'data'")["score"] == 1).all()
    flipped = frame.query("score == 0 and parent in @frame.query('score == 1').index")
    assert len(flipped) >= 3
    assert flipped["evidence"].notna().all()
    assert study._workspace.sample().empty


def test_earlier_answers_are_free_seeds(study):
    list(study._workspace.draw(None))
    frame = study.search(budget=30).to_frame()
    assert len(frame) == 30
    assert set(frame["origin"]) == {"macro", "micro"}
    assert frame["parent"].str.match("pears|nails").any()


def test_a_start_may_be_ids_a_frame_or_anything_with_a_frame(study):
    class Finding:
        name = "Pears"

        def to_frame(self):
            return stories("pears")[["id"]]

    by_ids = study.search(list(stories("pears")["id"]), budget=20).to_frame()
    assert by_ids["question"].str.contains("pears").all()
    for start in (stories("pears"), stories("pears")["id"], Finding()):
        assert list(study.search(start, budget=20).to_frame()["id"]) == list(by_ids["id"])


def test_several_roots_share_the_budget_and_may_bring_new_cases(study):
    questions = study.search([stories("pears"), stories("bolts")], budget=40).to_frame()["question"]
    assert 10 < questions.str.contains("bolts").sum() < 30
    assert not questions.str.contains("nails").any()
    assert len(study._workspace.cases()) == 24


def test_a_dataset_column_gives_a_branch_to_each(make_study):
    data = pd.concat([stories(name).assign(dataset=name) for name in ("pears", "nails")])
    job = make_study(data, model=adds_every_number).start_search(budget=8)
    job.wait(60)
    job.dig("nails")
    assert job.wait(60).to_frame()["question"][8:].str.contains("nails").all()


def test_a_search_from_a_mode_is_replayed_although_the_mode_grows(make_study, model):
    study = make_study()
    study.search(budget=100)

    def largest_mode():
        return max(study.failure_modes(), key=lambda mode: mode.size)

    first = study.search(largest_mode(), budget=30).to_frame()
    assert list(study.search(largest_mode(), budget=30).to_frame()["id"]) == list(first["id"])
    assert len(model.asked) == 130


def test_cases_that_cannot_be_changed_end_with_an_explanation(make_study):
    data = pd.DataFrame({"question": ["Spell 'cat' backwards."], "reference": ["tac"]})
    tree = make_study(data, model=lambda question: "tac").search(budget=5000)
    assert len(tree.to_frame()) < 5000
    assert "helper" in tree.stopped
    assert tree.summary()["rejected"] == tree.rejected["reason"].value_counts().to_dict()


def test_a_recording_points_to_with_model(make_study):
    log = stories("pears").assign(model="old", response="1")
    with pytest.raises(ModelError, match="with_model"):
        make_study(log, model="old", model_name=None).search(budget=5)


def test_without_tasks_there_are_no_parameters_to_vary(study):
    with pytest.raises(InputError, match="reword"):
        study.search(budget=5, reword=False)


def test_a_large_log_that_cannot_be_changed_is_given_up_early(make_study):
    data = pd.DataFrame({"question": [f"Write poem {n}." for n in range(300)]})
    study = make_study(data, model=lambda question: "Roses.", grader=lambda response, reference: 0)
    list(study._workspace.draw(None))
    tree = study.search(budget=50)
    assert "None of the last 400 changes" in tree.stopped
    assert tree.to_frame().empty


def test_a_search_from_all_modes_skips_the_dismissed_and_is_replayed(make_study, model):
    def answer(question):
        return "-1" if " times 9" in question else model.answer(question)

    study = make_study(model=answer)
    study.search(budget=200)
    modes = study.failure_modes()
    assert set(modes.to_frame()["task"]) == {"addition", "product"}
    for mode in list(modes):
        if "product" in set(mode.to_frame()["task"]):
            modes.dismiss(mode)
    first = study.search(modes, budget=30).to_frame()
    assert set(first["task"]) == {"addition"} and (first["score"] == 0).any()
    assert list(study.search(modes, budget=30).to_frame()["id"]) == list(first["id"])


def test_a_case_whose_failure_was_overruled_is_not_changed(make_study):
    """Its reference is likely wrong, and every change of it would be reported as a failure."""
    data = stories("pears", 4).assign(reference=["999", "11", "14", "17"])
    study = make_study(data, model=adds_every_number)
    study.evaluate()
    study._workspace.overrule("pears0", 1)
    frame = study.search(budget=30).to_frame()
    assert len(frame) == 30 and "999" not in set(frame["reference"])


def test_rows_with_no_question_are_never_asked(study, make_study):
    with pytest.raises(InputError, match="'elsewhere'"):
        study.search(pd.DataFrame({"id": ["elsewhere"], "score": [0.0]}), budget=5)
    log = pd.DataFrame({"id": ["a", "b"], "model": "old", "score": [0.0, 1.0]})
    with pytest.raises(InputError, match="no question text"):
        make_study(log).search(budget=5)


def test_a_users_own_column_named_dismissed_drops_no_case(make_study, tmp_path):
    data = stories("pears", 2).assign(dismissed=[True, False])
    path = make_study(data).regression_set(data, tmp_path)
    assert len(path.read_text().splitlines()) == 2


def test_another_models_mode_is_not_taken_for_ones_own_of_the_same_id(make_study):
    def wrong_at(word):
        def answer(question):
            a, b = map(int, re.findall(r"\d+", question))
            return "-1" if word in question else str(a * b if "times" in question else a + b)

        return answer

    old = make_study(model=wrong_at("times"))
    new = old.with_model(wrong_at("plus"), model_name="new")
    for study in (old, new):
        study.evaluate(budget=30)
    for study, task in ((old, "product"), (new, "addition")):
        found = new.search(study.failure_modes()["m1"], budget=8).to_frame()
        assert set(found["task"]) == {task}


@pytest.mark.parametrize("start", ["the data", "the chats", "their last question"])
def test_chats_that_end_in_the_same_question_count_apart(make_study, start):
    question = "And how many is that in all?"
    data = pd.DataFrame(
        {
            "messages": [
                {"role": "user", "content": f"I have {count} boxes of ten."},
                {"role": "assistant", "content": "Noted."},
                {"role": "user", "content": question},
            ],
            "reference": 10 * count,
        }
        for count in (2, 3, 4)
    )
    study = make_study(data, model=lambda question, messages: "20")
    starts = {"the chats": data, "their last question": pd.DataFrame({"question": [question]})}
    frame = study.search(starts.get(start), budget=24).to_frame()
    assert (frame["origin"] == "data").sum() == 3
    assert frame["id"].nunique() == 24


@pytest.mark.parametrize("edit", ["correct_reference", "leave_out"])
def test_probes_that_copied_a_wrong_reference_stop_counting_once_it_is_mended(
    make_study, tmp_path, edit
):
    data = stories("pears", 1).assign(reference="99")  # The answer is 8.

    def reads_the_story(question):
        return "8"

    options = {"model": reads_the_story, "path": tmp_path / "a.study"}
    study = make_study(data, **options)
    study.evaluate()
    tree = study.search(budget=4)
    assert tree.summary()["failed"] == 4
    modes = study.failure_modes()
    made = getattr(modes, edit)("pears0", *["8"] * (edit == "correct_reference"))
    assert (tree.summary()["failed"], tree.summary()["unscored"]) == (0, 4)
    assert modes.to_frame().empty and "pears0" in tree.to_frame()["feedback"][0]

    later = make_study(data, **options).search(budget=8).to_frame()[4:]
    assert list(later["reference"]) == ["8"] * 4 * (edit == "correct_reference")
    assert (later["status"] == "correct").all()
    modes.undo(made)
    assert tree.summary()["failed"] == 4


def test_probes_that_copied_a_correction_count_only_while_it_stands(make_study):
    study = make_study(stories("pears", 1), model=lambda _: "7")
    study.evaluate()
    modes = study.failure_modes()
    mistake = modes.correct_reference("pears0", "99")
    tree = study.search(budget=6)
    assert set(tree.to_frame()["reference"]) == {"99"} and tree.summary()["failed"] == 6
    undoing = modes.undo(mistake)
    assert (tree.summary()["failed"], tree.summary()["unscored"]) == (0, 6)
    assert "pears0" in tree.to_frame()["feedback"][0]
    assert list(modes.to_frame()["id"]) == ["pears0"]
    between = study.search("pears0", budget=3)
    assert set(between.to_frame()["reference"]) == {"8"}
    modes.undo(undoing)
    assert tree.summary()["failed"] == 6 and between.summary()["unscored"] == 3


@pytest.mark.parametrize("corrected_first", [False, True])
def test_probes_lose_their_scores_when_the_reference_is_mended_in_the_data(
    make_study, tmp_path, corrected_first
):
    options = {"model": lambda _: "8", "path": tmp_path / "a.study"}
    faulty = stories("pears", 1).assign(reference="99")
    study = make_study(faulty, **options)
    study.evaluate()
    study.search(budget=4)
    if corrected_first:
        study.failure_modes().correct_reference("pears0", "8")
    mended = make_study(stories("pears", 1), **options)
    assert mended.search(budget=4).summary()["failed"] == 0
    assert mended.to_frame()["status"].value_counts().to_dict() == {"correct": 1, "unscored": 4}
    if not corrected_first:
        assert list(make_study(faulty, **options).to_frame()["status"]) == ["wrong"] * 5


def test_a_question_of_your_own_is_varied_by_its_latest_reference(make_study, tmp_path):
    def start(budget):
        options = {"model": lambda _: "7", "path": tmp_path / "a.study"}
        return make_study(stories("pears", 2), **options).start_search(budget=budget)

    job, question = start(2), "What is the number of legs that a spider has?"
    for reference in ("6", "8"):
        job.wait(60)
        job.ask(question, reference)
    own = job.wait(60).to_frame().query("origin == 'user'")["id"].item()
    job = start(2)
    job.wait(60)
    job.dig(own)
    assert set(job.wait(60).to_frame().query("parent == @own")["reference"]) == {"8"}
