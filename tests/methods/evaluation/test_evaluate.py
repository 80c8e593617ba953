import math

import pandas as pd
import pytest

import probewidgets as pw
from probewidgets.errors import InputError, ModelError

CASES = pd.DataFrame(
    {"id": f"c{n}", "question": f"Double {n}.", "reference": str(2 * n)} for n in range(40)
)


class Doubler:
    """Wrong from 30 up."""

    __name__ = "doubler"

    def __init__(self, raises=None):
        self.asked, self.raises = [], raises or (lambda n, calls: None)

    def __call__(self, question):
        n = int(question.split()[1].rstrip("."))
        self.asked.append(n)
        if error := self.raises(n, len(self.asked)):
            raise error
        return f"The answer is {2 * n + (n >= 30)}."


def test_accuracy_comes_with_its_interval_counts_and_spending():
    evaluation = pw.Study(CASES, model=Doubler()).evaluate()
    assert evaluation.accuracy == 0.75
    assert evaluation.interval == pytest.approx((0.598, 0.858), abs=1e-3)
    assert evaluation.counts == {"correct": 30, "wrong": 10}
    assert evaluation.spending[["role", "calls"]].to_numpy().tolist() == [["model", 40]]
    assert list(evaluation.to_frame()["id"]) == list(CASES["id"])
    assert "0.75 [0.60, 0.86] of 40" in repr(evaluation)


def test_a_larger_budget_extends_the_sample_and_a_smaller_one_replays_it():
    model = Doubler()
    study = pw.Study(CASES, model=model)
    first, larger, again = (set(study.evaluate(n).to_frame()["id"]) for n in (10, 25, 10))
    assert (len(first), len(larger), len(model.asked)) == (10, 25, 25)
    assert first == again < larger


def test_a_failed_call_is_counted_but_is_not_in_the_accuracy():
    model = Doubler(lambda n, calls: n >= 35 and RuntimeError("down"))
    evaluation = pw.Study(CASES, model=model).evaluate()
    assert evaluation.counts == {"correct": 30, "wrong": 5, "error": 5}
    assert evaluation.accuracy == pytest.approx(30 / 35)


def test_a_cap_leaves_a_partial_result_that_says_why():
    evaluation = pw.Study(CASES, model=Doubler(), max_calls=12).evaluate()
    assert len(evaluation.to_frame()) == 12
    assert "max_calls" in evaluation.stopped
    assert evaluation.stopped in repr(evaluation)


def test_an_interrupted_run_carries_on():
    model = Doubler(lambda n, calls: calls == 15 and KeyboardInterrupt())
    study = pw.Study(CASES, model=model)
    with pytest.raises(KeyboardInterrupt):
        study.evaluate()
    assert study.evaluate().accuracy == 0.75
    assert len(model.asked) == 41


def test_repeats_count_as_one_case():
    rows = {"id": ["a", "a", "a", "b"], "repeat": [0, 1, 2, 0], "score": [1, 1, 1, 0]}
    evaluation = pw.Study(pd.DataFrame(rows).assign(question=rows["id"])).evaluate()
    assert evaluation.accuracy == 0.5
    assert "of 2" in repr(evaluation)


def test_an_overrule_reaches_every_result_and_survives_reopening(tmp_path):
    study = pw.Study(CASES, model=Doubler(), path=tmp_path / "a.study")
    one, other = study.evaluate(), study.evaluate()
    assert other.accuracy == 0.75
    edit = one.overrule("c30", 1)
    assert other.accuracy == 31 / 40
    assert pw.Study.open(tmp_path / "a.study").evaluate().accuracy == 31 / 40
    one.undo(edit)
    assert one.overrule("c30", 1).repeated
    assert other.accuracy == 0.75


def test_with_nothing_to_grade_by_there_is_no_accuracy():
    evaluation = pw.Study(CASES.drop(columns="reference"), model=Doubler()).evaluate(5)
    assert math.isnan(evaluation.accuracy)
    assert evaluation.counts == {"unscored": 5}


@pytest.mark.parametrize("budget", [0, -1, 2.5, "ten", True])
def test_an_unusable_budget_is_refused(budget):
    with pytest.raises(InputError, match="budget"):
        pw.Study(CASES, model=Doubler()).evaluate(budget)


def test_with_no_model_the_error_points_to_with_model():
    with pytest.raises(ModelError, match="with_model"):
        pw.Study(CASES).evaluate()
