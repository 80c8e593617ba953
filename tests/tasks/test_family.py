import json
import operator
from datetime import date

import numpy as np
import pytest

from probewidgets.core.records import Case, case_id, probe_id
from probewidgets.errors import InputError
from probewidgets.tasks import draw, draw_near, is_task, task


@task(a=range(1, 10**12), unit=["m", "km"])
def double(a, unit):
    """Doubling a length.

    More text.
    """
    return [f"What is twice {a} {unit}?", f"Double {a} {unit}."], 2 * a


def test_a_case_carries_its_point_and_its_evidence():
    case = double.case({"a": np.int64(4), "unit": "m"}, wording=1)
    assert (case.question, case.reference) == ("Double 4 m.", ("8",))
    assert (case.task, case.capability) == ("double", "Doubling a length")
    assert case.verification == "verified" and "double(a=4, unit='m')" in case.evidence
    assert Case.from_json(json.loads(json.dumps(case.to_json()))) == case
    assert is_task(double) and double.wordings == 2 and double(3, "m")[1] == 6


def test_a_probe_never_has_the_id_of_data():
    point = {"a": 4, "unit": "m"}
    assert double.case(point).id == case_id("What is twice 4 m?")
    assert double.case(point, origin="micro").id == probe_id("What is twice 4 m?")


@pytest.mark.parametrize(
    ("answer", "reference"),
    [(0.1 + 0.2, ("0.3",)), (6 / 2, ("3",)), (1e-7, ("0.0000001",)), ([0, "none"], ("0", "none"))],
)
def test_references_read_as_a_person_would_write_them(answer, reference):
    assert task(a=[1])(lambda a: ("Q?", answer)).case({"a": 1}).reference == reference


def test_any_value_reaches_the_function_and_is_stored_by_a_label():
    @task(day=[date(2020, 1, 2)], op=[operator.add])
    def shift(day, op):
        return f"{day}?", op(day.day, 1)

    (case,) = draw([shift], 5, seed=0)
    assert case.parameters == {"day": "2020-01-02", "op": "add"} and case.reference == ("3",)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: task(lambda a: a), "by name"),
        (lambda: task(a=5)(lambda a: a), "one value"),
        (lambda: task(a="km")(lambda a: a), "one value"),
        (lambda: task(a=[])(lambda a: a), "must list"),
        (lambda: task(a=range(10**30))(lambda a: a), "not usable"),
        (lambda: task(a=[lambda: 1, lambda: 2])(lambda a: a), "both be stored"),
        (lambda: task(a=[1])(lambda a, b: a), "'b'"),
        (lambda: draw([task(a=[1])(lambda a: "Q?")], 1, 0), r"Return \(question, reference\)"),
        (lambda: draw([task(a=[1])(lambda a: ("Q?", None))], 1, 0), "returned"),
        (lambda: draw([task(a=[0])(lambda a: ("Q?", 1 / a))], 1, 0), r"a=0.*ZeroDivisionError"),
        (lambda: draw([double, double], 1, 0), "named 'double'"),
    ],
)
def test_mistakes_are_explained(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_a_draw_is_seeded_distinct_and_unmoved_by_other_tasks():
    small = task(a=range(10))(lambda a: None if a % 2 else (f"Is {a // 4} small?", "yes"))
    cases = draw([small, double], 50, seed=1)
    assert len({case.question for case in cases}) == len(cases) == 3 + 50
    assert cases[3:] == draw([double], 50, seed=1) != draw([double], 50, seed=2)


def test_near_cases_stay_near_and_run_out():
    anchor = double.case({"a": 5 * 10**11, "unit": "km"})
    near = draw_near([double], [anchor], 30, seed=0, avoid=())
    assert len(near) == 30 and {case.parameters["unit"] for case in near} == {"km"}
    assert all(abs(case.parameters["a"] - 5 * 10**11) < 10**11 for case in near)
    assert {(case.origin, case.parent) for case in near} == {("generated", anchor.id)}

    tiny = task(a=range(3))(lambda a: (f"{a}?", a))
    left = draw_near([tiny], [tiny.case({"a": 0})], 10, seed=0, avoid={"0?"})
    assert {case.question for case in left} == {"1?", "2?"}
