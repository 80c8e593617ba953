import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import probewidgets as pw
from probewidgets.errors import InputError, ProbeWarning

quietly = pytest.mark.filterwarnings("ignore::probewidgets.errors.ProbeWarning")


def figures(history, truths, drive, budget=40):
    """Error as a share of random sampling's, coverage, and width as a share of its width."""
    rows = []
    for seed, truth in enumerate(truths):
        sampler = pw.Sampler(history, seed=seed)
        drive(sampler, truth, budget)
        estimate, true = sampler.estimate(), truth.mean()
        low, high = estimate.interval
        deviation = truth.std() * math.sqrt(1 / budget - 1 / len(truth))
        error = abs(estimate.accuracy - true) / (0.798 * deviation)
        rows.append((error, low <= true <= high, (high - low) / (3.92 * deviation)))
    return np.mean(rows, axis=0)


@quietly
@pytest.mark.parametrize("ability", [0.3, 3])
def test_it_beats_random_sampling_within_and_beyond_its_history(world, drive, ability):
    error, coverage, width = figures(
        world.history, [world.model(ability) for _ in range(30)], drive
    )
    assert error < 0.85 and coverage >= 0.9 and width < 1


@quietly
def test_a_useless_history_costs_little(world, drive):
    truths = [pd.Series(world.rng.random(400) < 0.7, world.ids, dtype=float) for _ in range(30)]
    error, coverage, _ = figures(world.history, truths, drive)
    assert error < 1.3 and coverage >= 0.9


@quietly
def test_the_interval_holds_for_a_model_that_fumbles_the_easy_cases(world, drive):
    fumbled = [(world.ease > 2.5) & (world.rng.random(400) < 0.6) for _ in range(15)]
    truths = [world.model(0).mask(cases, 0) for cases in fumbled]
    assert figures(world.history, truths, drive, budget=80)[1] >= 0.85


@pytest.mark.parametrize(
    ("ability", "flipped", "words"),
    [(0, True, "does not behave like"), (4, False, "better than every"), (-4, False, "worse than")],
)
def test_it_warns_of_a_model_unlike_its_history(world, drive, ability, flipped, words):
    truth = abs(flipped - world.model(ability))
    sampler = pw.Sampler(world.history)
    drive(sampler, truth, 60)
    with pytest.warns(ProbeWarning, match=words):
        estimate = sampler.estimate()
    assert estimate.interval[0] <= truth.mean() <= estimate.interval[1]
    assert words in repr(estimate)


def test_a_typical_model_raises_no_warning(world, drive):
    sampler = pw.Sampler(world.history)
    drive(sampler, world.model(0), 60)
    assert sampler.estimate().warnings == []


@quietly
@pytest.mark.parametrize(("lost", "fewest", "most"), [(True, 7, 10), (False, 0, 0)])
def test_it_warns_of_a_better_model_that_has_lost_a_skill(world, drive, lost, fewest, most):
    skill = np.arange(400) % 3 == 0
    warned = 0
    for seed in range(10):
        sampler = pw.Sampler(world.history, seed=seed)
        drive(sampler, world.model(3).mask(skill & lost, 0), 150)
        warned += any("does not behave like" in note for note in sampler.estimate().warnings)
    assert fewest <= warned <= most


@pytest.fixture
def sampler_with(make_world, word_embedder):
    world = make_world(cases=150)
    texts = pd.Series([f"case {n} of kind {n % 7}" for n in range(150)], world.ids)
    known = {
        "history": {"history": world.history},
        "gaps": {"history": world.history.mask(world.rng.random((150, 8)) < 0.7).iloc[:100]},
        "single": {"history": world.history["m0"]},
        "constant": {"history": world.history * 0 + 1},
        "texts": {},
        "equal texts": {"questions": pd.Series("same", world.ids)},
        "nothing": {"questions": world.ids},
    }
    return lambda kind, **options: pw.Sampler(
        **{"questions": texts, **known[kind], **options}, embedder=word_embedder
    )


KINDS = ["history", "gaps", "single", "constant", "texts", "equal texts", "nothing"]


@quietly
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("score", [0, 1])
def test_all_right_or_all_wrong_leaves_a_real_interval(sampler_with, drive, kind, score):
    sampler = sampler_with(kind)
    drive(sampler, pd.Series(score, [f"c{n}" for n in range(150)]), 40)
    estimate = sampler.estimate()
    assert estimate.interval[score] == pytest.approx(score)
    assert abs(estimate.accuracy - score) < 0.03
    assert 0.01 < estimate.interval[1] - estimate.interval[0] < 0.13


def test_a_random_sample_of_most_cases_allows_for_one_failure_in_the_rest():
    sampler = pw.Sampler(None, questions=range(100))
    sampler.tell(dict.fromkeys(sampler.ask(80), 1))
    assert 0.98 < sampler.estimate().interval[0] <= 0.99


@pytest.mark.parametrize("method", ["default", "paper"])
@pytest.mark.parametrize("kind", KINDS)
def test_with_every_case_answered_it_is_exact(sampler_with, kind, method):
    sampler, rng = sampler_with(kind, method=method), np.random.default_rng(0)
    ids = sampler.ask(140) + sampler.ask(140)
    scores = rng.random(150)
    sampler.tell(dict(zip(ids, scores, strict=True)))
    assert len(set(ids)) == 150 and sampler.ask(1) == []
    assert sampler.estimate().interval == pytest.approx((scores.mean(), scores.mean()))


def test_it_picks_its_prior_from_what_there_is(sampler_with):
    assert "8 earlier models" in repr(sampler_with("gaps"))
    assert "1 earlier model:" in repr(sampler_with("single"))
    assert "question texts" in repr(sampler_with("texts"))
    assert "chance alone" in repr(sampler_with("nothing"))
    other = pd.DataFrame({"question": [f"kind {n}" for n in range(9)], "score:a": [0, 1, 1] * 3})
    assert "other benchmarks" in repr(sampler_with("texts", elsewhere=other))


def test_with_a_history_no_text_is_embedded(world):
    texts = pd.Series("why?", world.ids)
    assert pw.Sampler(world.history, questions=texts, embedder=lambda _: 1 / 0).ask(3)


@pytest.mark.parametrize("guided", [True, False])
def test_fractional_scores_give_a_narrower_interval_that_holds(world, drive, guided):
    truth, held, widths = pd.Series(1 / (1 + np.exp(-world.ease / 3)), world.ids), [], []
    for seed in range(10):
        sampler = pw.Sampler(world.history if guided else None, questions=world.ids, seed=seed)
        drive(sampler, truth, 40)
        low, high = sampler.estimate().interval
        held.append(low <= truth.mean() <= high)
        widths.append(high - low)
    assert sum(held) >= 9 and max(widths) < 0.17


def test_sources_are_the_models_that_resemble_the_new_one_elsewhere(make_world):
    kin, strangers = make_world(seed=1), make_world(seed=2)
    elsewhere = kin.history.join(strangers.history.add_prefix("far ")).assign(new=kin.model(0))
    history = elsewhere.drop(columns="new").sample(100, random_state=0)
    sources = pw.Sampler(history, elsewhere=elsewhere, model="new")._pool.prior.sources
    assert len(sources) >= 3 and set(sources) <= set(kin.history)
    with pytest.raises(InputError, match="no scores for the tested model, 'newer'"):
        pw.Sampler(history, elsewhere=elsewhere, model="newer")


def test_a_long_table_is_the_same_history_as_a_wide_one(world):
    wide = world.history.add_prefix("score:").rename_axis("id").reset_index().assign(topic="x")
    long = world.history.rename_axis(index="id", columns="model").stack().reset_index(name="score")
    assert pw.Sampler(wide).ask(9) == pw.Sampler(long).ask(9) == pw.Sampler(world.history).ask(9)


@pytest.mark.parametrize("ids", [[3, 1, 2], ["007", "7"], [("a", 1), ("a", 2)], [1, "1"]])
def test_ids_come_back_as_they_were_given(ids):
    asked = pw.Sampler(None, questions=ids).ask(5)
    assert sorted(map(repr, asked)) == sorted(map(repr, ids))


@quietly
@settings(max_examples=25)
@given(
    st.sampled_from(["accuracy", "failures"]),
    st.lists(st.integers(0, 6) | st.tuples(st.integers(0, 11), st.none() | st.floats(0, 1))),
)
def test_no_case_is_asked_twice_and_the_interval_is_possible(goal, moves):
    history = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (12, 3)))
    sampler, taken, told = pw.Sampler(history, goal=goal), set(), {}
    for move in moves:
        if isinstance(move, int):
            ids = sampler.ask(move)
            assert len(set(ids) - taken) == len(ids) == min(move, 12 - len(taken))
            taken.update(ids)
        else:
            sampler.tell(dict([move]))
            told.update([move])
            taken.add(move[0])
    known, estimate = [s for s in told.values() if s is not None], sampler.estimate()
    low, high = estimate.interval
    assert sum(known) / 12 - 1e-9 <= low <= high <= 1 - (len(known) - sum(known)) / 12 + 1e-9
    assert low <= estimate.accuracy <= high if known else math.isnan(estimate.accuracy)


def test_failed_calls_are_counted_apart_and_never_as_wrong(world):
    sampler = pw.Sampler(None, questions=world.ids)
    sampler.tell(
        dict(zip(sampler.ask(8), [True, 1, 1.0, 0, None, math.nan, pd.NA, 1], strict=True))
    )
    with pytest.warns(ProbeWarning, match="got no score"):
        estimate = sampler.estimate()
    assert (estimate.accuracy, estimate.size) == (0.8, 5)
    assert "3 more got no score" in repr(estimate)
    sampler.tell({"c0": 0, "c1": 0})
    assert estimate.size == 5


@pytest.mark.parametrize(
    ("scores", "words"),
    [
        ({"c0": 1, "nope": 1}, "no case 'nope'"),
        ({"c0": 1, "c1": 85}, "85 for case 'c1' is impossible"),
        ({"c0": -math.inf}, "impossible"),
        ({"c0": "1"}, "impossible"),
        ([1, 0], "got a list"),
        (pd.Series([1, 0], ["c0", "c0"]), "several scores"),
    ],
)
def test_tell_refuses_all_or_nothing(world, scores, words):
    sampler = pw.Sampler(None, questions=world.ids)
    with pytest.raises(InputError, match=words):
        sampler.tell(scores)
    assert sampler.estimate().size == 0


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "needs questions="),
        ({"questions": []}, "no cases"),
        ({"questions": "abc"}, "is a str"),
        ({"questions": [1, 1]}, "more than once"),
        ({"questions": pd.Series([4, 5])}, "no text"),
        ({"questions": [1], "goal": "speed"}, "'accuracy', 'failures'"),
        ({"questions": [1], "prior": "scores"}, "Pass history="),
        ({"questions": [1], "prior": "embeddings"}, "text of every question"),
        ({"questions": {1: "why?"}, "prior": "tuned"}, "Pass elsewhere="),
        ({"history": [[1]]}, "is a list"),
        ({"history": pd.DataFrame({"a": [1, 85]})}, "85 for case 1 in column 'a'"),
        ({"history": pd.DataFrame({"a": ["yes"]})}, "'yes' for case 0"),
        ({"history": pd.DataFrame({"id": [7], "model": "a", "score": "C"})}, "'C' for case 7"),
        ({"history": pd.DataFrame({"a": [1, 0]}, ["x", "x"])}, "'x' more than once"),
        ({"history": pd.DataFrame({"a": [1]}), "questions": ["0"]}, "ids look like 0"),
        ({"history": pd.DataFrame(np.ones((1, 2001)))}, "limits"),
    ],
)
def test_bad_input_is_named(options, words):
    with pytest.raises(InputError, match=words):
        pw.Sampler(**options)


def test_hunting_learns_which_earlier_models_the_new_one_resembles(make_world, drive):
    kin, strangers = make_world(seed=1), make_world(seed=2)
    history, found, blind = kin.history.join(strangers.history.add_prefix("far ")), 0, 0
    for truth in [kin.model(1) for _ in range(6)]:
        found += (1 - truth[drive(pw.Sampler(history, goal="failures"), truth, 60)]).sum()
        blind += (1 - truth[pw.Sampler(history, goal="failures").ask(60)]).sum()
    assert found > 1.1 * blind


def test_hunting_leaves_a_history_that_misleads(world, drive):
    truth = 1 - world.model(-1)
    sampler = pw.Sampler(world.history, goal="failures")
    assert 1 - truth[drive(sampler, truth, 100)].mean() > 1 - truth.mean()
    with pytest.warns(ProbeWarning) as raised:
        sampler.estimate()
    assert "picked to be hard" in str(raised[-1].message)


def test_hunting_with_texts_alone_finds_the_failing_subject(cases, word_embedder, drive):
    texts = cases.set_index("id")["question"]
    sampler = pw.Sampler(None, questions=texts, goal="failures", embedder=word_embedder)
    truth = 1.0 - texts.str.contains("comets")
    assert (truth[drive(sampler, truth, 50)] == 0).sum() >= 25
