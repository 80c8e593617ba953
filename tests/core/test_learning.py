import numpy as np
import pytest

from probewidgets.core.conditions import Condition, described
from probewidgets.core.conditions.inputs import Inputs
from probewidgets.core.conditions.learning import Learner


def sample(seed, size=400):
    rng = np.random.default_rng(seed)
    a, b = rng.integers(1, 1000, (2, size))
    unit = rng.choice(["m", "km", "mile"], size)
    columns = {"a": a.tolist(), "b": b.tolist(), "unit": unit.tolist()}
    return a, b, unit, Inputs(columns, [f"{x} and {y}" for x, y in zip(a, b, strict=True)])


def best(inputs, failed):
    return Learner(inputs).rivals(failed, np.ones(inputs.size, bool))[0]


@pytest.mark.parametrize(
    ("buggy", "words"),
    [
        (lambda a, b, unit: a % 7 == 3, "a mod 7 = 3"),
        (lambda a, b, unit: (a + b) % 9 == 0, "(a + b) mod 9 = 0"),
        (lambda a, b, unit: a % 10 < b % 10, "the ones digit of a minus that of b ≤ -1"),
        (lambda a, b, unit: (unit == "km") & (b % 2 == 0), "unit is “km” and b mod 2 = 0"),
    ],
)
def test_the_condition_is_named(buggy, words):
    *columns, inputs = sample(0)
    assert described(best(inputs, buggy(*columns)).conditions) == words


def test_a_condition_is_found_through_noise():
    a, b, _, inputs = sample(1)
    chance = np.where(a > 2 * b, 0.7, 0.05)
    (found,) = best(inputs, np.random.default_rng(0).random(len(a)) < chance).conditions
    assert (found.column, round(found.low), found.high) == ("a / b", 2, None)


def test_failures_by_luck_seldom_get_a_likely_condition():
    *_, inputs = sample(2, 150)
    lucky = (np.random.default_rng(seed).random(150) < 0.2 for seed in range(10, 50))
    assert sum(best(inputs, failed).score > 2 for failed in lucky) <= 3


def test_terms_agree_with_arithmetic_on_paper():
    inputs = Inputs({"a": [0, 999, 1221, -45, 10**18], "b": [0, 1, 339, 7, 1]})
    expected = {
        "carries in a + b": [0, 3, 1, 1, 0],
        "borrows in a − b": [0, 0, 3, 1, 18],
        "the first digit of a": [0, 9, 1, 4, 1],
        "the digit sum of a": [0, 27, 6, 9, 1],
        "the count of 0s in a": [1, 0, 0, 0, 18],
        "repeated digits in a": [0, 2, 2, 0, 17],
        "digits changed by reversing a": [0, 0, 0, 2, 2],
    }
    assert {name: inputs.numbers(name).tolist() for name in expected} == expected


def test_odd_values_are_compared_or_else_meet_no_condition():
    inputs = Inputs({"a": [10**30, 1, 5], "b": [0.0, 1.5, 0], "c": [None, 2, "x"]}, ["", "", ""])
    assert inputs.mask(Condition("a + b", low=3)).tolist() == [True, False, True]
    assert not inputs.mask(Condition("a mod 2", 0, 1)).any()
    assert not inputs.mask(Condition("gone", low=0)).any()
    assert inputs.mask(*best(inputs, np.array([True, False, False])).conditions)[0]
    assert not Inputs.of([]).mask(Condition("a", low=0), Condition("the question", word="a")).size
