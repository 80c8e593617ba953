import numpy as np
import pandas as pd
import pytest

import probewidgets as pw
from probewidgets.core.conditions import Features, Finder
from probewidgets.errors import InputError
from probewidgets.views.view import Options, view_of

WORDS = [f"{a}{b}" for a in "bdfgklmnprst" for b in ("an", "ell", "ix", "od", "ump")]


def cases(size=900, seed=0):
    rng = np.random.default_rng(seed)
    questions = [" ".join(rng.choice(WORDS, rng.integers(8, 30))) + "?" for _ in range(size)]
    columns = {"tier": rng.choice(["free", "gold", "team"], size), "age": rng.integers(0, 99, size)}
    return pd.DataFrame({"id": list(map(str, range(size))), "question": questions, **columns})


def log(table, weak, seed=0):
    luck = np.random.default_rng(seed + 99).random(len(table))
    return table.assign(model="m", score=(luck > np.where(weak, 0.8, 0.1)) * 1.0)


def has(table, word):
    return table.question.str.contains(word)


@pytest.mark.parametrize(
    ("weak", "name"),
    [
        (lambda t: has(t, "bix"), "The question has “bix”"),
        (lambda t: t.tier == "gold", "tier is “gold”"),
        (
            lambda t: has(t, "dump") & (t.tier == "team"),
            "tier is “team” and the question has “dump”",
        ),
        (lambda t: t.question.str.split().str.len() >= 25, "The question has 25 or more words"),
    ],
)
def test_a_planted_condition_is_the_only_slice_and_holds_on_new_cases(weak, name):
    slices = pw.Study(log(cases(), weak(cases()))).slices()
    assert [sorted(s.name.lower().split(" and ")) for s in slices] == [
        sorted(name.lower().split(" and "))
    ]
    new = cases(200, seed=1)
    assert slices.locate(new) == [["s1"] if inside else [] for inside in weak(new)]


def test_a_range_of_a_column_is_one_condition():
    table = cases(2000)
    (found,) = Finder(Features(table)).find(1 - log(table, table.age.between(40, 59)).score, most=1)
    (condition,) = found.conditions
    assert (condition.column, abs(condition.low - 40) < 3, abs(condition.high - 59) < 3) == (
        "age",
        True,
        True,
    )


def test_noise_yields_a_slice_in_under_one_log_of_twenty():
    finder, rng = Finder(Features(cases(400))), np.random.default_rng(0)
    assert sum(bool(finder.find(rng.random(400) < 0.3)) for _ in range(100)) <= 5


def test_repeats_of_one_case_are_one_piece_of_evidence():
    table = log(cases(200), False)
    assert not len(pw.Study(pd.concat([table] * 20)).slices())


def test_twins_are_one_slice_and_outcomes_are_none():
    table = cases()
    table = log(table.assign(paying=table.tier == "gold"), table.tier == "gold")
    table = table.assign(judge_score=table.score * 5, note=np.where(table.score, None, "bad"))
    (only,) = pw.Study(table).slices()
    assert (only.name, list(map(str, only._found.twins))) == (
        "tier is “gold”",
        ["paying is “True”"],
    )


def test_passages_and_tools_are_conditions():
    table, rng = cases(), np.random.default_rng(3)
    counts, refunds = rng.integers(1, 7, len(table)), rng.random(len(table)) < 0.15
    table["contexts"] = [list(rng.choice(["a b c", "d"], count)) for count in counts]
    table["tools"] = [[{"function": {"name": "refund" if r else "find"}}] for r in refunds]
    names = pw.Study(log(table, (counts == 6) | refunds)).slices().to_frame().name
    assert set(names) == {"The input has 6 or more passages", "The tools include “refund”"}


def test_a_slice_follows_overruled_verdicts_and_is_exported_and_reported(tmp_path):
    study = pw.Study(log(cases(), has(cases(), "bix")), path=tmp_path / "a.study")
    slices = study.slices()
    before, rows = slices["s1"].accuracy, slices[0].to_frame()
    study.evaluate().overrule(rows.query("score == 0").id.iloc[0], 1)
    assert slices[0].accuracy == pytest.approx(before + 1 / len(rows))
    assert set(pw.load(pw.export(slices[0], tmp_path / "a.csv")).id) == set(rows.id)
    report = pw.Study.open(tmp_path / "a.study").report()
    assert "Where the question has “bix”, it gets" in report.read_text(encoding="utf-8")
    assert "bix" not in str(view_of(slices).model(slices, Options(texts=False)))
    assert view_of(slices).model(slices, Options())["slices"][0]["cases"]["total"] == len(rows)
    with pytest.raises(InputError, match="Pass one of 's1'"):
        slices["s9"]


def test_a_slice_starts_a_search():
    table = pd.DataFrame({"question": [f"What is {n} plus 1?" for n in range(200)]})
    table = table.assign(reference=range(1, 201), big=table.index >= 150)
    study = pw.Study(table, model=_add)
    assert "evaluate()" in repr(study.slices())
    study.evaluate()
    assert len(study.search(study.slices()[0], budget=10).to_frame()) > 0


def _add(question):
    number = max(int(word) for word in question.replace("?", " ").split() if word.isdigit())
    return str(number + (number < 150))


def test_a_comparison_names_where_a_change_hurt_and_not_a_weakness_that_both_share():
    table = cases(2000)
    before = log(table, has(table, "bix"))
    after = log(table, has(table, "bix") | (table.tier == "team"), seed=1).assign(model="new")
    found = pw.compare(pw.Study(before), pw.Study(after)).slices()
    assert found.query("outcome == 'worse'").name.tolist() == ["tier is “team”"]
    unchanged = log(table, has(table, "bix"), seed=1).assign(model="new")
    assert pw.compare(pw.Study(before), pw.Study(unchanged)).slices().empty


def test_a_change_that_only_helps_has_its_slice():
    table = cases(200)
    before = table.assign(model="old", score=1.0 - has(table, "bix"))
    found = pw.compare(pw.Study(before), pw.Study(table.assign(model="new", score=1.0))).slices()
    assert found[["name", "outcome"]].values.tolist() == [["the question has “bix”", "better"]]


@pytest.mark.parametrize("date", ["03/08/2025", "03.08.2025"])
def test_a_date_is_not_called_a_fraction_or_a_decimal(date):
    log = pd.DataFrame(
        {"question": f"Parcel {n} is due {date if n % 4 == 0 else 'soon'}", "score": n % 4 > 0}
        for n in range(100)
    )
    assert pw.Study(log).slices()["s1"].name == "The question has a date"
