import math

import pandas as pd
import pytest

import probewidgets as pw
from probewidgets.errors import InputError, ModelError, ProbeWarning, StoreError
from probewidgets.study.verbs.estimating import stored


def picks(result):
    return result.to_frame()["id"].tolist()


def test_a_rerun_replays_and_a_larger_budget_extends(study_of, doubler):
    model = doubler()
    study = study_of(model)
    first = study.estimate(25)
    assert len(model.asked) == 25 and first.interval[0] <= 0.75 <= first.interval[1]
    assert study.estimate(25).interval == first.interval
    longer = study.estimate(44)
    assert len(model.asked) == 44 and picks(longer)[:25] == picks(first)
    assert picks(longer) == picks(study_of(doubler()).estimate(44))
    assert study.estimate(25).interval == first.interval


def test_an_interrupted_run_ends_like_an_unbroken_one(study_of, doubler, tmp_path):
    broken, resumed = doubler(interrupt_at=14), doubler()
    with pytest.raises(KeyboardInterrupt):
        study_of(broken, path=tmp_path / "a.study").estimate(40)
    estimate = study_of(resumed, path=tmp_path / "a.study").estimate(40)
    assert len(broken.asked) + len(resumed.asked) == 40
    assert estimate.interval == study_of(doubler()).estimate(40).interval


def test_picks_and_other_rates_stay_apart(study_of, doubler):
    study, alone = study_of(doubler()), study_of(doubler())
    drawn = study.evaluate(30)
    assert study.estimate(20).interval == alone.estimate(20).interval
    assert alone._workspace.sample().empty
    assert alone.evaluate(30).interval == drawn.interval


def test_a_reopened_study_shows_it_with_no_model_or_embedder(study_of, doubler, tmp_path):
    study = study_of(doubler(), path=tmp_path / "a.study", seed=5)
    study.evaluate()
    estimate = study.estimate(25)
    reopened = pw.Study.open(tmp_path / "a.study")
    (shown,) = stored(reopened._workspace.offline())
    assert shown.interval == reopened.estimate(25).interval == estimate.interval
    assert stored(study_of(doubler())._workspace) == []


def test_a_reopened_study_cannot_extend_it(study_of, doubler, tmp_path):
    study_of(doubler(), path=tmp_path / "a.study").estimate(10)
    with pytest.raises(ModelError, match="with_model"):
        pw.Study.open(tmp_path / "a.study").estimate(20)


def test_a_newer_record_is_refused(study_of, doubler):
    study = study_of(doubler())
    study.estimate(10)
    ((_, steps),) = study._workspace.runs("estimate")
    steps.write(10, [{"version": 2}])
    with pytest.raises(StoreError, match="newer"):
        study.estimate(20)


def test_figures_follow_overruled_verdicts(study_of, doubler):
    study = study_of(doubler())
    estimate = study.estimate(30)
    before, asked = estimate.accuracy, picks(estimate)
    for id in estimate.to_frame().query("score == 0")["id"]:
        study._workspace.overrule(id, 1)
    assert estimate.accuracy > max(before + 0.1, 0.95)
    assert picks(study.estimate(30)) == asked
    assert stored(study._workspace)[0].accuracy == estimate.accuracy


@pytest.fixture
def log(world):
    scores = world.history.assign(new=world.model(0.5).iloc[:300]).add_prefix("score:")
    return scores.rename_axis("id").reset_index().assign(question="Why?")


def test_a_recording_is_estimated_on_the_cases_it_answered_by_the_other_models(study_of, log):
    study = study_of("new", log, embedder=lambda _: 1 / 0)
    estimate = study.estimate(40)
    assert "from 40 of 300 cases" in repr(estimate)
    assert estimate._pool.prior.sources == [f"m{n}" for n in range(8)]
    assert study.estimate(1000).interval == pytest.approx((log["score:new"].mean(),) * 2)


@pytest.mark.filterwarnings("ignore:The model is")
def test_a_history_may_be_names_a_frame_or_a_file_and_never_holds_the_model(
    study_of, log, tmp_path
):
    study, few = study_of("new", log), log[["id", "question", "score:m1", "score:m5", "score:new"]]
    few.to_csv(tmp_path / "history.csv", index=False)
    for history in (["m1", "m5"], few, tmp_path / "history.csv"):
        assert study.estimate(10, history=history)._pool.prior.sources == ["m1", "m5"]
    with pytest.raises(InputError, match=r"names 'm9'.*'m0'"):
        study.estimate(10, history=["m9"])


def test_a_history_that_is_given_is_used_or_refused(study_of, log):
    study, unnamed = study_of("new", log), log[["id", "question"]].assign(score=log["score:m3"])
    assert study.estimate(10, history=pw.load(unnamed))._pool.prior.sources == ["earlier model"]
    with pytest.raises(InputError, match="other than the tested one"):
        study.estimate(10, history=unnamed.assign(model="new"))


def test_it_stops_at_the_precision_or_the_budget(study_of, log):
    study = study_of("new", log)
    estimate = study.estimate(precision=0.06)
    low, high = estimate.interval
    assert max(high - estimate.accuracy, estimate.accuracy - low) <= 0.06
    assert 20 <= estimate.size < 200
    assert not study.estimate(estimate.size - 10)._within(0.06)
    capped = study.estimate(30, precision=0.01)
    assert capped.size == 30 and "precision=0.01" in capped.stopped


def test_the_interval_holds_under_the_stopping_rule(study_of, log):
    estimates = [study_of("new", log, seed=seed).estimate(precision=0.1) for seed in range(8)]
    assert sum(e.interval[0] <= log["score:new"].mean() <= e.interval[1] for e in estimates) >= 7


def test_a_model_evaluated_later_leaves_the_estimate_as_it_was(study_of, doubler):
    study = study_of(doubler())
    before = study.estimate(20).interval
    study.with_model(doubler(), model_name="twin").evaluate()
    assert study.estimate(20).interval == before
    assert study.estimate(20, prior="scores")._pool.prior.sources == ["twin"]


@pytest.mark.parametrize("prior", ["none", "embeddings"])
def test_new_cases_widen_the_interval_until_they_have_their_share_of_picks(
    study_of, doubler, cases, tmp_path, prior
):
    easy = cases[~cases["question"].str.contains("comets")].head(30)
    grown = pd.concat([easy, cases[cases["question"].str.contains("comets")]])
    first = study_of(doubler(), easy, path=tmp_path / "a.study").estimate(20, prior=prior)
    study = study_of(doubler(), grown, path=tmp_path / "a.study")
    with pytest.warns(ProbeWarning, match="joined the data"):
        replayed = study.estimate(20, prior=prior)
    assert picks(replayed) == picks(first) and "of 60 cases" in repr(replayed)
    assert replayed.interval[0] <= 0.5
    assert stored(study._workspace)[0].interval == replayed.interval
    extended = study.estimate(40, prior=prior)
    assert not set(picks(extended)[20:]) & set(easy["id"])
    assert 0.4 < extended.interval[0] <= 0.5 <= extended.interval[1] < 0.6


def test_a_cap_leaves_a_usable_estimate(study_of, doubler):
    study = study_of(doubler(), max_calls=17)
    estimate = study.estimate(50)
    assert estimate.size == 17 and "max_calls" in estimate.stopped
    assert repr(stored(study._workspace)[0]) == repr(estimate)


def test_failed_calls_stay_unscored_until_a_rerun_mends_them(study_of, doubler):
    model = doubler(broken=lambda number: number % 3 == 0)
    study = study_of(model)
    with pytest.warns(ProbeWarning, match="got no score"):
        estimate = study.estimate(30)
    assert estimate.size == (estimate.to_frame()["status"] != "error").sum() < 30
    model.broken = lambda _: False
    assert study.estimate(30).size == 30


def test_a_run_with_no_scores_gives_up(study_of, doubler, cases):
    model = doubler()
    with pytest.warns(ProbeWarning):
        estimate = study_of(model, cases.drop(columns="reference")).estimate(precision=0.02)
    assert math.isnan(estimate.accuracy) and estimate.interval == (0, 1)
    assert len(model.asked) == 30 and "'unscored'" in estimate.stopped


def test_repeats_are_one_case(study_of):
    rows = [
        {"id": n, "question": f"Q{n}", "model": "a", "repeat": repeat, "score": repeat}
        for n in range(30)
        for repeat in (0, 1)
    ]
    estimate = study_of("a", pd.DataFrame(rows)).estimate(10, prior="none")
    assert (estimate.size, estimate.accuracy, len(estimate.to_frame())) == (10, 0.5, 20)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "Say when to stop"),
        ({"budget": 0}, "budget=0"),
        ({"precision": 2}, "precision=2"),
        ({"budget": 5, "method": "fast"}, "'default', 'paper'"),
    ],
)
def test_bad_options_are_named(study_of, doubler, options, words):
    with pytest.raises(InputError, match=words):
        study_of(doubler()).estimate(**options)


@pytest.mark.filterwarnings("ignore:.*that cap is gone")
def test_an_edited_function_does_not_inherit_the_end_of_the_earlier_run(
    cases, doubler, word_embedder, tmp_path
):
    options = {"embedder": word_embedder, "path": tmp_path / "a.study"}
    assert pw.Study(cases, model=doubler(), max_calls=35, **options).estimate(60).stopped
    study = pw.Study(cases, model=doubler(), **options)
    estimate = study.estimate(15)
    study.evaluate()
    (shown,) = stored(study._workspace.offline())
    assert shown.stopped is None and picks(shown) == picks(estimate)


def test_looking_after_an_edit_calls_no_judge(study_of, doubler):
    prompts = []

    def judge(prompt):
        prompts.append(prompt)
        if "comets" in prompt:
            raise RuntimeError("no route")
        return {"reason": "Fine.", "verdict": "correct"}

    study = study_of(doubler(), grader=pw.Judge("It doubles."), helper=judge)
    with pytest.warns(ProbeWarning, match="no score"):
        estimate = study.estimate(20)
    paid = len(prompts)
    study._workspace.overrule(picks(estimate)[0], 0)
    assert estimate.to_frame()["score"][0] == 0 and len(prompts) == paid
