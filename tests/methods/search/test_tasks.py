import re

import pytest

import probewidgets as pw
from probewidgets.errors import InputError


def failures(tree):
    return tree.to_frame().query("score == 0")


def test_finds_far_more_failures_than_chance_and_asks_nothing_twice(make_study, model):
    tree = make_study().search(budget=300)
    assert len(model.asked) == len(set(model.asked)) == len(tree.to_frame()) == 300
    assert len(failures(tree)) > 6 * 300 * 0.25**2 / 2
    assert set(tree.to_frame()["verification"]) == {"verified"}


def test_micro_changes_a_failure_and_finds_passes_beside_it(make_study):
    frame = make_study().search(budget=300).to_frame().set_index("id")
    micro = frame.query("origin == 'micro'")
    assert (frame.loc[micro["parent"], "score"] == 0).all()
    assert (micro["score"] == 1).sum() >= 10
    assert micro["change"].str.contains("→").all()


def test_probes_stay_out_of_accuracy(make_study):
    study = make_study()
    study.search(budget=40)
    assert study._workspace.sample().empty


def test_does_not_ask_what_the_model_has_answered(make_study, model):
    @pw.task(a=range(1, 7), b=range(1, 7))
    def small(a, b):
        return f"What is {a} plus {b}?", a + b

    study = make_study([small])
    list(study._workspace.draw(10))
    tree = study.search(budget=100)
    assert len(tree.to_frame()) == 26
    assert len(model.asked) == len(set(model.asked)) == 36
    assert "nothing new left" in tree.stopped


def test_looks_for_passes_where_nearly_everything_fails(make_study):
    def family(name):
        def pose(size, seed):
            return f"{name} of size {size}, number {seed}. Say {seed}.", seed

        pose.__name__ = name
        return pw.task(size=(1, 2, 3, 5, 8, 13, 21, 34), seed=range(10**6))(pose)

    def weak(question):
        size, seed, _ = map(int, re.findall(r"\d+", question))
        return str(seed if size <= 2 and not question.startswith("hopeless") else -1)

    def search(strategy):
        tasks = [family(name) for name in ("hopeless", "hard", "tough")]
        return make_study(tasks, model=weak).search(budget=200, strategy=strategy).to_frame()

    balanced, paper = search("balanced"), search("paper")
    assert (balanced["task"] == "hopeless").mean() < 0.25 < (paper["task"] == "hopeless").mean()
    assert balanced["score"].sum() > 1.5 * paper["score"].sum()


@pytest.mark.parametrize("strategy", ["macro", "micro"])
def test_one_regime_can_be_chosen(make_study, strategy):
    origins = make_study().search(budget=200, strategy=strategy).to_frame()["origin"]
    assert set(origins[-50:]) == {strategy}


def test_rewording_can_be_turned_off(make_study):
    def changes(reword):
        study = make_study(pw.builtin_tasks()[:2], model=lambda question: "-7")
        return set(study.search(budget=120, reword=reword).to_frame()["change"])

    assert "reworded" in changes(True) - changes(False)


def test_vast_ranges_are_searched_at_every_order_of_magnitude(make_study):
    @pw.task(a=range(1, 10**18))
    def huge(a):
        return f"What is {a} plus 1?", a + 1

    frame = make_study([huge]).search(budget=60).to_frame()
    assert len({len(str(parameters["a"])) for parameters in frame["parameters"]}) >= 12


def test_a_start_keeps_the_search_near_it(make_study):
    study = make_study()
    found = failures(study.search(budget=200))
    again = study.search(found, budget=60).to_frame()
    assert set(again["task"]) == {"addition"}
    assert all(50 < parameters["a"] < 100 for parameters in again["parameters"])
    assert set(again["parent"]) & set(found["id"])
    assert not set(again["id"]) & set(found["id"])


def test_stops_when_no_answer_can_be_scored(make_study):
    tree = make_study(grader=lambda response, reference: None).search(budget=500)
    assert len(tree.to_frame()) < 100
    assert "could be scored" in tree.stopped


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"budget": 0}, "whole number"),
        ({"budget": 10**9}, "at most"),
        ({"budget": 5, "strategy": "best"}, "balanced"),
        ({"budget": 5, "start": ["nowhere"]}, "nowhere"),
        ({"budget": 5, "start": []}, "no cases"),
        ({"budget": 5, "start": object()}, "capability node"),
    ],
)
def test_bad_arguments_are_explained(make_study, model, options, message):
    with pytest.raises(InputError, match=message):
        make_study().search(**options)
    assert not model.asked


@pytest.mark.parametrize("verb", ["search", "start_search"])
def test_a_budget_given_without_its_name_is_explained(make_study, verb):
    with pytest.raises(InputError, match=rf"study\.{verb}\(budget=150\)"):
        getattr(make_study(), verb)(150)
    with pytest.raises(InputError, match=r"\(start, budget=30\)"):
        getattr(make_study(), verb)(["q1"], 30)


@pytest.mark.parametrize(
    "space",
    [
        {"x": ["m", "km", None, 3, True], "y": [0.5, 1, 2.5, -4, 1e200]},
        {"x": range(-(2**61), 2**61), "y": range(50, -50, -3)},
        {"x": range(10**30, 10**30 + 500), "y": [0]},
    ],
)
def test_conditions_are_sought_among_values_of_any_kind(make_study, space):
    @pw.task(**space)
    def odd(x, y):
        return [f"Say 1, given {x} and {y}.", f"Given {x} and {y}, kindly say 1."], 1

    study = make_study([odd], model=lambda question: str(1 + question.startswith("Given")))
    frame = study.search(budget=40).to_frame()
    assert frame["change"].str.contains("testing").any()
    assert len(frame) == frame["question"].nunique() == 40
    assert study.failure_modes()["m1"].size == (frame["score"] == 0).sum()
