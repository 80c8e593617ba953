import random
import time

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import probewidgets as pw
from probewidgets.errors import ModelError
from probewidgets.study.verbs import searching


def ids(tree):
    return list(tree.to_frame()["id"])


def test_a_rerun_is_free_and_a_larger_budget_extends_it(make_study, model, tmp_path):
    first = make_study(path=tmp_path / "a.study").search(budget=80)
    study = make_study(path=tmp_path / "a.study")
    pd.testing.assert_frame_equal(study.search(budget=80).to_frame(), first.to_frame())
    assert ids(study.search(budget=30)) == ids(first)[:30]
    assert study.search(budget=80).summary() == first.summary()
    assert len(model.asked) == first.summary()["calls"] == 80
    assert ids(study.search(budget=110))[:80] == ids(first)
    assert len(model.asked) == 110


def test_the_order_of_replies_does_not_shape_the_tree(make_study, model):
    steady = make_study(model=pw.Function(model.answer, concurrency=16)).search(budget=150)
    model.before = lambda count: time.sleep(random.Random(count).random() / 100)
    jittery = make_study(model=pw.Function(model.answer, concurrency=16)).search(budget=150)
    assert ids(jittery) == ids(steady)
    assert ids(make_study(seed=1).search(budget=20)) != ids(make_study().search(budget=20))


@settings(max_examples=4)
@given(moment=st.integers(0, 47))
def test_an_interrupted_search_ends_like_an_uninterrupted_one(make_study, model, moment):
    whole = make_study().search(budget=48)
    model.asked.clear()

    def interrupt(count):
        if count == moment:
            model.before = lambda count: None
            raise KeyboardInterrupt

    study, model.before = make_study(), interrupt
    with pytest.raises(KeyboardInterrupt):
        study.search(budget=48)
    assert ids(study.search(budget=48)) == ids(whole)
    assert len(model.asked) == 48


def test_a_cap_ends_with_a_partial_tree_that_a_higher_cap_completes(make_study, model, tmp_path):
    capped = make_study(path=tmp_path / "a.study", max_calls=25).search(budget=60)
    assert len(capped.to_frame()) == len(model.asked) == 25
    assert "max_calls" in capped.stopped
    finished = make_study(path=tmp_path / "a.study", max_calls=60).search(budget=60)
    assert finished.stopped is None
    assert ids(finished) == ids(make_study().search(budget=60))


def test_a_failed_call_is_no_failure_and_is_asked_again(make_study, model):
    def break_once(count):
        if count == 7:
            model.before = lambda count: None
            raise RuntimeError("The line dropped.")

    study, model.before = make_study(), break_once
    assert study.search(budget=20).summary()["unscored"] == 1
    assert study.search(budget=20).summary()["unscored"] == 0
    assert len(model.asked) == 20


def test_a_reopened_study_shows_the_tree_without_tasks_or_model(make_study, tmp_path):
    tree = make_study(path=tmp_path / "a.study").search(budget=60)
    reopened = pw.Study.open(tmp_path / "a.study")
    [stored] = searching.stored(reopened._workspace.offline())
    assert ids(stored) == ids(reopened.search(budget=60)) == ids(tree)
    with pytest.raises(ModelError, match="with_model"):
        reopened.search(budget=61)


def test_an_overruled_failure_leaves_the_counts_and_is_no_longer_changed(make_study):
    study = make_study()
    tree = study.search(budget=120)
    failed = tree.to_frame().query("score == 0")["id"]
    assert len(failed) == tree.summary()["failed"] > 0
    for id in failed:
        study._workspace.overrule(id, 1)
    assert tree.summary()["failed"] == 0
    later = study.search(budget=150).to_frame()[120:]
    assert not set(later["parent"].dropna()) & set(failed)


def test_two_searches_at_once_on_one_file_grow_one_tree(make_study, tmp_path):
    studies = [make_study(path=tmp_path / "a.study") for _ in range(2)]
    jobs = [study.start_search(budget=80) for study in studies]
    first, second = (ids(job.wait(60)) for job in jobs)
    assert first == second
    assert len(set(first)) == 80


def test_looking_at_a_search_never_calls_a_judge_that_is_owed_verdicts(make_study, tmp_path):
    judged = []

    def judge(prompt):
        judged.append(prompt)
        raise RuntimeError("The judge is down.")

    study = make_study(helper=judge, grader=pw.Judge("It must be right."))
    tree = study.search(budget=2)
    calls = len(judged)
    assert calls and tree.summary()["unscored"] == 2
    study._workspace.overrule(ids(tree)[0], 0)
    assert (tree.summary()["failed"], len(judged)) == (1, calls)
    study.search(budget=2)
    assert len(judged) > calls
