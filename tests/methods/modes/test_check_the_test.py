import pandas as pd
import pytest

import probewidgets as pw
from probewidgets.errors import InputError
from tests.methods.modes.scripted import Reader, worked_log

SUSPECT = "Check the test: the reference may be wrong"


def panel(models="abcd", scored=False):
    """Case q0 has a wrong reference. At q1 every model fails, each in its own way."""
    rows = [
        {"id": f"q{n}", "question": f"What is {n} + 100?", "model": model}
        | {"reference": "177" if n == 0 else str(n + 100)}
        | {"response": f"The answer is {n + 100 + (n == 1) * (at + 5)}."}
        for at, model in enumerate(models)
        for n in range(20)
    ]
    frame = pd.DataFrame(rows)
    return frame.assign(score=1.0 - frame["id"].isin(["q0", "q1"])) if scored else frame


def accuracy(study):
    return study.evaluate().to_frame()["score"].mean()


@pytest.mark.parametrize("scored", [False, True])
def test_models_that_agree_put_the_reference_in_doubt_and_a_correction_reaches_all(
    scored, tmp_path
):
    study = pw.Study(panel(scored=scored), model="a", path=tmp_path / "a.study")
    attribution = study.attribute()
    notes = attribution.to_frame().set_index("id")
    assert dict(notes["fault"]) == {"q0": "reference", "q1": "model"}
    assert "4 of 4 models answer “100”" in notes["feedback"]["q0"]
    modes, others = study.failure_modes(), study.with_model("b").failure_modes()
    assert modes.to_frame().set_index("id")["name"]["q0"] == SUSPECT

    edit = modes.correct_reference("q0")
    for each in (study, study.with_model("b"), pw.Study.open(tmp_path / "a.study")):
        assert accuracy(each) == pytest.approx(19 / 20)
        assert each.to_frame().set_index("id")["reference"]["q0"] == "100"
    for result in (modes, others, attribution):
        assert list(result.to_frame()["id"]) == ["q1"]
    assert modes.correct_reference("q0").repeated

    modes.undo(edit)
    assert accuracy(study.with_model("b")) == pytest.approx(18 / 20)
    assert len(others.to_frame()) == 2


def test_too_few_models_or_one_that_passes_raise_no_doubt():
    assert set(pw.Study(panel("ab"), model="a").attribute().to_frame()["fault"]) == {"model"}
    choice = panel("abcde").assign(reference="yes", response="yes")
    choice.loc[(choice["id"] == "q0") & (choice["model"] != "e"), "response"] = "no"
    assert set(pw.Study(choice, model="a").attribute().to_frame()["fault"]) == {"model"}


def test_later_answers_follow_a_correction_and_its_undoing():
    study = pw.Study(panel(), model="a")
    modes = study.failure_modes()
    edit = modes.correct_reference("q0", ["100", "one hundred"])
    modes.leave_out("q1")
    live = study.with_model(lambda question: str(int(question.split()[2]) + 100))
    asked = live.evaluate().to_frame().set_index("id")["score"]
    assert asked["q0"] == 1 and pd.isna(asked["q1"]) and asked.count() == 19
    modes.undo(edit)
    assert accuracy(live) == pytest.approx(18 / 19)


def test_a_correction_lapses_when_the_data_changes_its_case(tmp_path):
    path = tmp_path / "a.study"
    pw.Study(panel(), model="a", path=path).failure_modes().correct_reference("q0")
    changed = pw.Study(panel().replace({"reference": {"177": "178"}}), model="a", path=path)
    assert accuracy(changed) == pytest.approx(18 / 20)
    assert "its case has changed" in changed.failure_modes().history()["state"][0]


def test_the_helper_can_fault_the_reference_and_suggest_another(word_embedder):
    study = pw.Study(worked_log(units=3, badkey=1), helper=Reader(), embedder=word_embedder)
    modes = study.failure_modes()
    assert modes.to_frame().set_index("id")["name"]["badkey0"] == SUSPECT
    modes.correct_reference("badkey0")
    assert accuracy(study) == 0.25
    with pytest.raises(InputError, match="No answer is suggested"):
        modes.correct_reference("units0")
    with pytest.raises(InputError, match="no case 'nope'"):
        modes.leave_out("nope")
