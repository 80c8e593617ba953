"""No conclusion hides missing evidence, an edit, or a change in what a mode's id stands for."""

import re

import pandas as pd
import pytest

import probewidgets as pw
from probewidgets.core.statistics import Rate
from probewidgets.methods.comparison.movement import (
    Failure,
    Findings,
    Mode,
    counted_alike,
    movements,
)
from probewidgets.methods.modes.confirming import Confirmation
from tests.methods.comparison.conftest import calculator
from tests.methods.modes.scripted import ERRORS, Reader, worked_log


def ids(start, end):
    return set(map(str, range(start, end)))


def compared(old, new):
    """Each letter is a case: 1 and 0 are scores, e is a failed call and u an unsure verdict."""
    marks = {
        "1": {"score": 1},
        "0": {"score": 0},
        "e": {"status": "error"},
        "u": {"status": "unsure"},
    }
    rows = [
        {"id": n, "question": f"Q{n}?", "model": model, "repeat": 0} | marks[mark]
        for model, text in (("old", old), ("new", new))
        for n, mark in enumerate(text)
    ]
    return pw.compare(pw.Study(rows, model="old"))


@pytest.mark.parametrize(
    ("old", "new", "outcome"),
    [
        ("1" * 100, "1" * 60 + "e" * 40, "untested"),
        ("1" * 100, "1" * 99 + "e", "no clear change"),
        ("0" * 20 + "1" * 80, "1" * 60 + "e" * 40, "untested"),
        ("0" * 20 + "1" * 80, "1" * 95 + "e" * 5, "better"),
        ("1" * 60 + "e" * 40, "0" * 20 + "1" * 80, "untested"),
        ("1" * 100, "0" * 20 + "e" * 80, "worse"),
    ],
)
def test_a_difference_is_untested_when_missing_scores_could_reverse_it(old, new, outcome):
    comparison, errors = compared(old, new), (old + new).count("e")
    assert comparison.outcome == outcome
    assert len(comparison.unscored()) == errors and f"{errors} error" in repr(comparison)
    assert repr(comparison).startswith("Untested") == (outcome == "untested")


def test_the_same_ungradable_response_is_no_missing_evidence():
    cases = pd.DataFrame({"question": [f"Q{n}?" for n in range(40)], "reference": "a"})
    for hedge, outcome in (("?", "no clear change"), ("??", "untested")):
        logs = [
            cases.assign(model=m, response=["a", h] * 20) for m, h in (("o", "?"), ("n", hedge))
        ]
        study = pw.Study(
            pd.concat(logs), model="o", grader=lambda response: response == "a" or None
        )
        assert pw.compare(study).outcome == outcome


@pytest.mark.parametrize(
    ("before", "after", "unscored", "fate"),
    [
        (ids(0, 10), ids(0, 24), set(), "grown"),
        (ids(0, 10), ids(10, 19), set(), "moved"),
        (ids(0, 75), set(), ids(8, 75), "untested"),
        (ids(0, 75), set(), ids(74, 75), "fixed"),
        (ids(0, 20), ids(0, 4), ids(10, 20), "shrunk"),
        (ids(0, 20), ids(0, 4), ids(5, 20), "untested"),
    ],
)
def test_what_became_of_a_mode(before, after, unscored, fate):
    series = [[Mode("m1", "slip", cases, "slip")] * bool(cases) for cases in (before, after)]
    [found] = movements(series, [before, after], ids(0, 100) - unscored, (set(), unscored))
    assert (found.fate, found.unscored) == (fate, unscored)


def test_a_slip_is_counted_in_a_model_that_has_no_card_for_it():
    first = [Mode("m1", "wrong cabin", ids(0, 10), "cabin")]
    last = [Mode("m1", "wrong argument", ids(5, 30), "argument")]
    failures = [
        [Failure(id, "m1", ["cabin", "argument"]) for id in ids(0, 10)]
        + [Failure(id, None, ["date", "argument"]) for id in ids(28, 30)],
        [Failure(id, "m1", ["cabin", "argument"]) for id in ids(5, 15)]
        + [Failure(id, "m1", ["date", "argument"]) for id in ids(15, 30)],
    ]
    failed = [{failure.case for failure in each} for each in failures]
    found = movements(counted_alike([*map(Findings, [first, last], failures)]), failed, ids(0, 30))
    assert {m.name: (m.fate, *map(len, m.cases)) for m in found} == {
        "wrong cabin": ("persisting", 10, 10),
        "wrong argument": ("grown", 2, 15),
    }


def test_a_comparison_follows_overrules_and_renames(versions):
    old, new = versions
    comparison, modes = pw.compare(old, new), old.failure_modes()
    broken = comparison.to_frame().query("change == 'broken'").iloc[0]
    assert int(broken["response:v2"]) == 10 * int(broken["response:v1"])
    assert comparison.modes()["failures:v2"].sum() == 30
    new.evaluate().overrule(broken.id, 1)
    modes.rename(next(iter(modes)), "Mine")
    assert comparison.difference == pytest.approx(31 / 120)
    assert comparison.modes()["failures:v2"].sum() == 29
    assert "Mine" in set(comparison.modes().name)


@pw.task(n=range(20, 5000))
def sums(n):
    return f"What is {n} + 3?", n + 3


@pw.task(n=range(20, 5000))
def products(n):
    return f"What is {n} * 3?", n * 3


def negating(question):
    return "-" + calculator()(question)


def study_of(tasks, model, embedder, **options):
    study = pw.Study(tasks, model=model, embedder=embedder, **options)
    study.evaluate()
    return study


def outcomes(recheck):
    return recheck.summary().set_index("mode")["outcome"].to_dict()


@pytest.mark.parametrize("trouble", ["crash", "hedge", "cap"])
def test_a_recheck_without_the_evidence_is_untested(trouble, word_embedder):
    def shaky(question):
        if trouble == "cap" or int(re.search(r"\d+", question)[0]) % 4 == 0:
            return calculator()(question)
        if trouble == "crash":
            raise ValueError("down")
        return "Maybe."

    def grader(reference, response):
        return None if response == "Maybe." else response == reference

    cap = 100 if trouble == "cap" else None
    study = study_of([sums], negating, word_embedder, grader=grader, max_calls=cap)
    summary = study.failure_modes().recheck(shaky).summary()
    assert set(summary.outcome) == {"untested"} and set(summary.replayed) == {0}
    assert summary.unscored.sum() >= 10


def test_a_recheck_follows_overrules(word_embedder):
    study = study_of([sums], negating, word_embedder)
    mended = calculator()
    recheck = study.failure_modes().recheck(mended, fresh=4)
    assert set(outcomes(recheck).values()) == {"fixed"}
    other = study.with_model(mended)._workspace
    other.overrule(recheck.to_frame().query("fresh").id.iloc[0], 0)
    assert set(outcomes(recheck).values()) == {"shrunk"}


@pytest.fixture
def merged(word_embedder):
    """One mode that holds all failures of two tasks, the edit that made it so, and its parts."""

    def model(question):
        return calculator(plus=lambda x: -x, times=lambda x: 10 * x)(question)

    modes = study_of([sums, products], model, word_embedder).failure_modes()
    parts = {mode.to_frame().task.iloc[0]: mode.id for mode in modes}
    return modes, modes.merge(parts["sums"], parts["products"]), parts


@pytest.mark.parametrize("parting", ["undo", "split"])
def test_a_parted_mode_is_rechecked_on_probes_of_its_own(merged, parting):
    modes, merge, parts = merged
    half_mended = calculator(times=lambda x: 10 * x)
    assert set(modes.recheck(half_mended).to_frame().query("fresh").task) == set(parts)
    if parting == "undo":
        modes.undo(merge)
    else:
        modes.split(parts["sums"], modes.to_frame().query("task == 'products'"))
    found = outcomes(modes.recheck(half_mended))
    assert found.pop(parts["sums"]) == "fixed" and set(found.values()) == {"persisting"}
    calls = half_mended.calls
    modes.recheck(half_mended)
    assert half_mended.calls == calls


@pytest.mark.parametrize("moved", ["sums", "products"])
def test_a_confirmed_rule_goes_with_the_failures_that_it_describes(merged, moved):
    modes, _, parts = merged
    modes.confirm(20)
    modes.split(parts["sums"], modes.to_frame().query(f"task == '{moved}' and mode.notna()"))
    [(mode, [confirmation])] = modes._confirmations(modes._now()).items()
    assert set(modes[mode].to_frame().task) == {confirmation.rule.task}


def test_a_boundary_is_untested_when_probes_without_a_score_could_refute_it(word_embedder):
    inside, outside = Rate.of([1] * 8), Rate.of([0] * 8)
    assert Confirmation(None, inside, outside, (1, 0)).outcome == "holds"
    assert Confirmation(None, inside, outside, (12, 12)).outcome == "untested"

    def model(question):
        if model.is_down and int(re.search(r"\d+", question)[0]) % 4:
            raise ValueError("down")
        return calculator(plus=lambda x: -x)(question)

    model.is_down = False
    modes = study_of([sums, products], model, word_embedder).failure_modes()
    model.is_down = True
    assert modes.confirm(60).summary().outcome.iloc[0] == "untested"


def test_a_defined_mode_is_untested_until_the_other_model_is_checked_against_it(word_embedder):
    old = worked_log("old", units=12, twice=12)
    new = old.assign(model="new", response=old["response"].str.replace("[units]", "[twice]"))
    study = pw.Study(pd.concat([old, new]), model="old", helper=Reader(), embedder=word_embedder)
    study.failure_modes()
    units, twice, _ = ERRORS.values()

    def fates():
        modes = pw.compare(study).modes().set_index("name")
        return (
            modes.loc[[units, twice], ["change", "failures:new", "unchecked"]].to_numpy().tolist()
        )

    assert [(fate, unchecked) for fate, _, unchecked in fates()] == [("untested", 24)] * 2
    study.with_model("new").failure_modes()
    assert fates() == [["fixed", 0, 0], ["grown", 24, 0]]


def test_a_merged_mode_is_one_mode_in_the_other_model_too(word_embedder):
    slips = {"plus": lambda x: -x, "times": lambda x: 10 * x}
    old = study_of([sums, products], calculator(**slips), word_embedder)
    new = old.with_model(calculator(**slips))
    new.evaluate()
    modes = old.failure_modes()
    modes.merge(*modes)
    assert pw.compare(old, new).modes().iloc[:, 1:4].to_numpy().tolist() == [
        ["persisting", 100, 100]
    ]


def test_metrics_are_compared_one_by_one():
    cases = pd.DataFrame({"question": [f"Q{n}?" for n in range(20)], "reference": "4"})
    graders = {"right": None, "brief": lambda response: len(response) < 5}
    old = pw.Study(cases, model=lambda question: "4", model_name="old", grader=graders)
    new = old.with_model(lambda question: "The answer is 4.", model_name="new")
    old.evaluate()
    new.evaluate()
    assert pw.compare(old, new).metrics()[
        ["metric", "rate:new", "outcome"]
    ].to_numpy().tolist() == [
        ["right", 1, "no clear change"],
        ["brief", 0, "worse"],
    ]
