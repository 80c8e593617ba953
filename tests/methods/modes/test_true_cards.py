"""With no helper, a card says only what rules can show."""

import random

import pandas as pd
import pytest

import probewidgets as pw
from probewidgets.methods.attribution import diagnoses
from tests.methods.modes.logs import log, small_study


def answers(pairs):
    rows = [
        (f"How many in box {n}?", str(r), f"The answer is {a}.") for n, (a, r) in enumerate(pairs)
    ]
    return pd.DataFrame(rows, columns=["question", "reference", "response"]).assign(score=0.0)


def causes(frame):
    return {m.name: m.size for m in pw.Study(frame).failure_modes() if not m._card.heading.vague}


@pytest.mark.parametrize("seed", range(3))
def test_a_numerical_relation_makes_a_card_only_beyond_chance(seed):
    rng = random.Random(seed)
    guesses = [rng.sample(range(301, 341), 2) for _ in range(100)]
    guesses += [[10 * n for n in rng.sample(range(40, 200, 10), 2)] for _ in range(100)]
    assert sum(abs(a - r) == 1 or a == 2 * r or r == 2 * a for a, r in guesses) >= 5
    assert causes(answers(guesses)) == {}
    doubled = [(2 * r, r) for r in rng.sample(range(501, 999), 50)]
    [name] = causes(answers(guesses + doubled))
    assert name in ("Is out by a factor of two", "Answers double the right value")


@pytest.mark.parametrize("passes_do_too", [False, True])
def test_an_unused_number_is_a_cause_only_if_passes_use_theirs(passes_do_too):
    def row(n, score):
        aside = "Room 37 has " if not score or passes_do_too else "We have "
        return {
            "question": f"{aside}{n} boxes of 4. How many?",
            "reference": str(4 * n if score else 7 * n + 1000),
            "response": f"{n} * 4 = {4 * n}\nA: {4 * n}",
            "score": score,
        }

    frame = pd.DataFrame([row(n, float(n % 2)) for n in range(200, 220)])
    assert ("Leaves out a number that the question gives" in causes(frame)) != passes_do_too


def test_options_that_are_all_alike_make_no_card_about_likeness():
    options = "".join(f"\n({c}) The {c}{c} bird is the leftmost one here." for c in "ABCDE")
    frame = pd.DataFrame({"question": [f"Row {n}: which holds?{options}" for n in range(30)]})
    assert causes(frame.assign(reference="A", response="The answer is (C).", score=0.0)) == {}


def test_a_false_rewriting_is_a_false_calculation():
    response = "A = (1 - 7 + 24) = (1 - (-6)) = 7. So the answer is 7."
    frame = pd.DataFrame({"question": ["1 - 7 + 24 ="], "reference": "18", "response": response})
    [row] = pw.Study(frame).attribute().to_frame().itertuples()
    assert (row.label, row.quote) == ("Process Error", "(1 - 7 + 24) = (1 - (-6))")


def test_a_subtraction_is_not_said_to_be_unasked_for():
    frame = pd.DataFrame({"question": [f"What is {n} - 900?" for n in range(11, 17)]})
    frame["reference"] = [str(n - 900) for n in range(11, 17)]
    [mode] = pw.Study(frame.assign(response=frame["reference"].str[1:])).failure_modes()
    assert "the wrong way round" in mode.description and "not what" not in mode.description


def test_replies_that_never_reach_an_answer_have_their_own_card():
    frame = log(passes=10, sign=4)
    unfinished = frame["id"].str.startswith("sign")
    frame.loc[unfinished, "response"] = "1: ( ; stack: (\n2: [ ; stack: ( [\n3: ] ; stack: ( )"
    assert causes(frame) == {"Ends without its usual statement of the answer": 4}


@pytest.mark.parametrize("imported", [False, True])
def test_the_cut_off_card_has_the_attempts_that_are_counted_as_cut_off(imported):
    long = " ".join(f"Shelf {n} is searched." for n in range(200, 240))
    cut = ["It has 14 * 12 = 168 crates.\nAfter giving", r"It has 3 * 3 = 9, and then $\frac{n"]
    whole = [f"{long}\n- 7 crates", f"{long}\nConfidence: high", f"{long} So the answer is 7"]
    frame = pd.DataFrame({"response": [*cut, *whole] * 2, "reference": "137"})
    frame["question"] = [f"How many in van {n}?" for n in frame.index]
    study = pw.Study(frame.assign(score=0.0) if imported else frame)
    assert study.evaluate().counts["truncated"] == 4
    assert {m.name: m.size for m in study.failure_modes()}["Is cut off before it answers"] == 4
    assert (study.attribute().to_frame()["label"] == "Truncation").sum() == 4


def test_the_parts_of_a_card_with_no_known_cause_have_none_either():
    pairs = [(r * 5 + 17, r) for r in range(301, 311)] + [(r - 123, r) for r in range(601, 609)]
    modes = pw.Study(answers(pairs)).failure_modes()
    modes.split("m1")
    assert len(modes) == 2 and all(mode._card.heading.vague for mode in modes)


def test_each_failure_is_diagnosed_once_in_the_life_of_a_study(tmp_path, monkeypatch):
    asked, diagnose = [], diagnoses.diagnose
    monkeypatch.setattr(diagnoses, "diagnose", lambda a: asked.append(a.case.id) or diagnose(a))
    study = small_study(tmp_path / "a.study")
    first = study.failure_modes().summary()
    study.attribute()
    pd.testing.assert_frame_equal(
        pw.Study.open(tmp_path / "a.study").failure_modes().summary(), first
    )
    assert len(asked) == len(set(asked)) == 15

    monkeypatch.setattr(diagnoses, "_rules_version", lambda: "changed")
    study.failure_modes()
    assert len(asked) == 30


def test_responses_with_no_answer_do_not_share_one():
    @pw.task(a=range(100, 900))
    def doubling(a):
        return f"What is {a} + {a}?", str(2 * a)

    study = pw.Study([doubling], model=lambda _: "Let me think about this problem carefully.")
    study.evaluate(budget=8)
    [mode] = study.failure_modes()
    assert "None" not in mode.name


def test_a_long_definition_without_spaces_still_gives_a_name():
    modes = small_study().failure_modes()
    [mode] = modes.define("模型把单位换算错了" * 12).effect["starts"]
    assert modes[mode].name.startswith("模型把单位")
