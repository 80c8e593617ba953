"""The time limit on comparing formulas."""

from concurrent.futures import ThreadPoolExecutor

from probewidgets.grading import same_answer
from probewidgets.grading.findings import Target
from probewidgets.grading.kinds import formulas


def test_an_endless_comparison_on_a_thread_is_unsure_and_the_next_one_works(monkeypatch):
    root = formulas.Formula(Target(r"\sqrt{3}"))
    assert root.whole(r"\frac{3}{\sqrt{3}}").outcome == "correct"
    with monkeypatch.context() as patch, ThreadPoolExecutor(1) as pool:
        patch.setattr(formulas, "MAX_SECONDS", 0.3)
        assert pool.submit(root.whole, "9^{9^{9^{9}}}").result().outcome == "unsure"
    assert same_answer(r"\sqrt{12}", r"2\sqrt{3}") and not same_answer(r"\sqrt{12}", r"\sqrt{3}")


def test_a_formula_is_never_run_as_python(tmp_path):
    mark = tmp_path / "ran"
    formulas._compare(f"__import__('pathlib').Path('{mark}').touch()", r"\sqrt{3}")
    assert not mark.exists()
