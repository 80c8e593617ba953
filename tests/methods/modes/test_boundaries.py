import itertools
import random
import re

import pytest

import probewidgets as pw
from probewidgets.errors import ModelError, ProbeWarning
from tests.methods.modes.logs import log, small_study


@pw.task(a=range(1, 1001), b=range(1, 1001), seed=range(10**6))
def total(a, b, seed):
    return f"What is {a} plus {b}?", a + b


@pw.task(a=range(1, 1001), b=range(1, 1001))
def product(a, b):
    return f"What is {a} times {b}?", a * b


class Model:
    """Adds 7 too much where `buggy` says."""

    def __init__(self, buggy):
        self.buggy, self.asked = buggy, []

    def answer(self, question):
        self.asked.append(question)
        a, b = map(int, re.findall(r"\d+", question))
        right = a + b if "plus" in question else a * b
        return str(right + 7 * self.buggy(a, b, "plus" in question))


def studied(buggy, tasks=(total, product), **options):
    model = Model(buggy)
    study = pw.Study(list(tasks), model=model.answer, model_name="m", **options)
    rng = random.Random(0)
    points = [{"a": rng.randint(1, 1000), "b": rng.randint(1, 1000), "seed": n} for n in range(200)]
    probes = [
        task.case({name: point[name] for name in task.space}, origin="macro")
        for task, point in zip(itertools.cycle(tasks), points)
    ]
    list(study._workspace.evaluate(probes))
    return model, study


def corner(a, b, adding):
    return adding and a > 500 and b <= 400


def test_a_mode_states_its_slip_and_its_region():
    _, study = studied(corner)
    (mode,) = study.failure_modes()
    assert mode.name == "Total: answers exactly 7 too high"
    low, high = (int(re.search(rf"{side} (\d+)", mode.boundary)[1]) for side in ("a ≥", "b ≤"))
    assert 500 < low < 580
    assert 320 < high <= 400
    assert "seed" not in mode.boundary


def test_the_same_slip_in_two_tasks_is_two_modes_offered_as_a_merge():
    _, study = studied(lambda a, b, adding: a > 700)
    modes = study.failure_modes()
    assert [(a.id, b.id) for a, b, _ in modes._now().likely_merges] == [("m1", "m2")]
    modes.merge("m1", "m2")
    assert modes["m1"].boundary.count("where a ≥") == 2


def test_two_regions_with_passes_between_are_two_modes():
    _, study = studied(lambda a, b, adding: max(a, b) < 350 or min(a, b) > 650, [total])
    rules = sorted(mode.boundary.count("≥") for mode in study.failure_modes())
    assert rules == [0, 2]


def test_a_region_is_no_boundary_where_failures_are_as_common_outside():
    def answer(question):
        a, b = map(int, re.findall(r"\d+", question))
        slips = a > 850 and random.Random(question).random() < 0.45
        return str(a + b + 7 * slips if a > 600 else -a - b)

    study = pw.Study([total], model=answer)
    points = itertools.product(range(5, 1000, 20), range(100, 1000, 200))
    cases = [total.case({"a": a, "b": b, "seed": 0}, origin="macro") for a, b in points]
    list(study._workspace.evaluate(cases))
    rates = [b for mode in study.failure_modes() for b in mode._facts.boundaries]
    assert {bool(each.rule.conditions) for each in rates} == {True, False}
    assert all(each.inside.value > each.outside.value for each in rates if each.rule.conditions)


@pytest.mark.parametrize(
    ("buggy", "condition"),
    [
        (lambda a, b: a % 10 + b % 10 >= 16, "the sum of the ones digits of a and b ≥ 16"),
        (lambda a, b: b % 13 == 0, "b mod 13 = 0"),
    ],
)
def test_search_learns_a_condition_that_is_no_region_and_it_holds(buggy, condition):
    study = pw.Study([total], model=Model(lambda a, b, adding: buggy(a, b)).answer)
    assert study.search(budget=200).summary()["yield"] > 0.35
    (row,) = study.failure_modes().confirm(budget=20).summary().itertuples()
    assert (row.boundary, row.inside, row.outside) == (f"total, where {condition}", 1, 0)


def test_search_learns_a_condition_on_the_text():
    @pw.task(seed=range(10**6))
    def copy(seed):
        return f"Copy {seed}{' please' * (random.Random(seed).random() < 0.12)}.", seed

    study = pw.Study([copy], model=lambda q: re.sub(r"\D", "", q) + "1" * ("please" in q))
    assert study.search(budget=120).summary()["yield"] > 0.3
    rows = study.failure_modes().confirm(budget=20).summary()
    assert (rows["inside"][0], rows["outside"][0]) == (1, 0)
    assert "the question has" in rows["boundary"][0]


def test_a_boundarys_rates_follow_not_a_failure_and_its_undoing():
    _, study = studied(corner)
    modes = study.failure_modes()

    def inside(modes):
        return modes["m1"]._facts.boundaries[0].inside

    before = inside(modes)
    edit = modes.not_a_failure(modes["m1"].to_frame().id[0])
    assert before.value > inside(modes).value == inside(study.failure_modes()).value
    modes.undo(edit)
    assert inside(modes) == before


def test_confirming_holds_replays_and_extends(tmp_path):
    model, study = studied(corner, path=tmp_path / "x.study")
    known = set(model.asked)
    (row,) = study.failure_modes().confirm(budget=30).summary().itertuples()
    assert (row.outcome, row.inside, row.inside_size, row.outside_size) == ("holds", 1, 15, 15)
    assert row.outside < 0.2
    assert len(set(model.asked) - known) == len(model.asked) - len(known) == 30
    study.failure_modes().confirm(budget=30)
    assert len(model.asked) == len(known) + 30
    (more,) = study.failure_modes().confirm(budget=44).summary().itertuples()
    assert (more.boundary, more.inside_size, len(model.asked)) == (
        row.boundary,
        22,
        len(known) + 44,
    )
    assert study.to_frame()["origin"].value_counts()["generated"] == 44
    reopened = pw.Study.open(tmp_path / "x.study").failure_modes().confirm(budget=44)
    assert list(reopened.summary()["outcome"]) == ["holds"]


def test_a_mode_that_does_not_hold_up_says_so():
    model, study = studied(corner)
    modes = study.failure_modes()
    model.buggy = lambda a, b, adding: False
    assert list(modes.confirm(budget=6).summary()["outcome"]) == ["undecided"]
    assert list(modes.confirm(budget=40).summary()["outcome"]) == ["does not hold"]


def test_a_cap_ends_confirming_with_what_it_has():
    _, study = studied(corner, max_calls=210)
    modes = study.failure_modes().confirm(budget=40)
    assert "max_calls" in modes.stopped
    assert modes.summary()[["inside_size", "outside_size"]].sum().sum() == 10


def test_modes_of_data_are_tested_on_probes_like_their_failures_and_like_their_passes():
    def model(question):
        a, b = map(int, re.findall(r"holds (\d+) crates and takes on (\d+)", question)[0])
        return str(-(a + b) if b < 200 else a + b)

    study = pw.Study(log(sign=8, passes=8)[["id", "question", "reference"]], model=model)
    study.evaluate()
    (row,) = study.failure_modes().confirm(budget=16).summary().itertuples()
    assert (row.outcome, row.inside, row.outside) == ("holds", 1, 0)


def test_confirming_says_when_it_cannot():
    with pytest.raises(ModelError, match="with_model"):
        small_study().failure_modes().confirm(budget=10)
    _, study = studied(lambda a, b, adding: False)
    with pytest.warns(ProbeWarning, match="No more fresh probes"):
        study.failure_modes().confirm(budget=10)
