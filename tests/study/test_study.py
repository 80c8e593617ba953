import re

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import probewidgets as pw
from probewidgets.core import edits
from probewidgets.core.frames import COLUMNS, to_cases
from probewidgets.core.records import Case
from probewidgets.errors import InputError, ModelError, ProbeWarning

DATA = pd.DataFrame(
    {
        "id": [f"c{n}" for n in range(30)],
        "question": [f"What is {n} + 100?" for n in range(30)],
        "reference": [str(n + 100) for n in range(30)],
        "parity": ["even", "odd"] * 15,
    }
)
RECORDED = pd.concat(
    [DATA.assign(model="openai/a", response=DATA.reference), DATA.assign(model="b", response="0")]
)


def counted(wrong=lambda n: n % 2):
    def adder(question):
        adder.asked.append(question)
        n = int(re.search(r"\d+", question)[0])
        return str(n + 100 + bool(wrong(n)))

    adder.asked = []
    return adder


def test_making_a_study_calls_no_model_and_questions_go_as_they_are():
    model = counted()
    study = pw.Study(DATA, model=model)
    assert model.asked == []
    frame = study.evaluate().to_frame()
    assert sorted(model.asked) == sorted(DATA.question)
    assert tuple(frame.columns[: len(COLUMNS)]) == COLUMNS
    assert frame.groupby("parity").score.mean().to_dict() == {"even": 1, "odd": 0}


@given(budgets=st.lists(st.integers(1, 40), min_size=1, max_size=4), seed=st.integers(0, 9))
def test_budgets_extend_one_sample_and_no_answer_is_bought_twice(budgets, seed):
    model = counted()
    study = pw.Study(DATA, model=model, seed=seed)
    drawn = {budget: {a.case.id for a in study._workspace.draw(budget)} for budget in budgets}
    assert len(model.asked) == min(max(budgets), 30)
    assert all(drawn[a] <= drawn[b] for a in budgets for b in budgets if a <= b)
    assert set(study._workspace.sample().id) == drawn[max(budgets)]


def test_picked_cases_and_probes_enter_no_rate():
    workspace = pw.Study(DATA, model=counted())._workspace
    probe = Case("p1", "What is 1 + 100 ?", ("101",), origin="micro", verification="verified")
    list(workspace.evaluate([*to_cases(DATA[DATA.parity == "odd"]), probe]))
    assert len(workspace.attempts()) == 16 and workspace.sample().empty
    drawn = {attempt.case.id for attempt in workspace.draw(10)}
    assert set(workspace.scores()["adder"].dropna().index) == drawn


def test_a_draw_that_stops_early_leaves_out_picks_that_it_never_reached():
    study = pw.Study(DATA, model=counted(), max_calls=17)
    list(study._workspace.evaluate(to_cases(DATA[DATA.parity == "odd"])))
    frame = study.evaluate().to_frame()
    order = [case.id for case in study._workspace.drawn_cases(None)]
    sample = set(study._workspace.sample().id)
    assert len(sample) < 15 and sample == set(order[: len(sample)]) == set(frame.id)


def test_an_unverified_probe_gets_no_score():
    workspace = pw.Study(DATA, model=counted())._workspace
    probe = Case("p1", "What is 1 + 100 ?", ("5",), origin="macro", verification="disputed")
    [attempt] = workspace.evaluate([probe])
    assert (attempt.verdict.status, attempt.verdict.score) == ("unscored", None)


def test_a_failed_call_is_unscored_and_asked_again():
    broken = {"What is 3 + 100?"}

    def flaky(question):
        if question in broken:
            raise ConnectionError("reset")
        return "103"

    study = pw.Study(DATA, model=flaky)
    row = study.evaluate().to_frame().set_index("id").loc["c3"]
    assert row.status == "error" and pd.isna(row.score)
    broken.clear()
    assert study.evaluate().to_frame().set_index("id").score["c3"] == 1


@pytest.mark.filterwarnings("ignore:.*no question column")
def test_a_log_without_questions_is_put_to_no_model():
    model, log = counted(), DATA[["id", "reference"]].assign(model="old", score=0)
    with pytest.raises(InputError, match="no question text"):
        pw.Study(log).with_model(model).evaluate()
    assert model.asked == []


def test_an_edited_function_never_replays_and_old_answers_stay_readable(tmp_path):
    path = tmp_path / "a.study"
    pw.Study(DATA, model=counted(), path=path).evaluate()
    fixed = counted(wrong=lambda n: False)
    study = pw.Study(DATA, model=fixed, path=path)
    assert study.to_frame().score.mean() == 0.5
    study.evaluate(budget=10)
    assert len(fixed.asked) == 10
    assert study.to_frame().groupby("model").score.agg(["mean", "size"]).loc["adder"].tolist() == [
        1,
        10,
    ]
    assert len(pw.Study.open(path, "adder (earlier 1)").to_frame()) == 30


def test_a_named_function_replays_in_a_new_study(tmp_path):
    models = [counted(), counted()]
    for model in models:
        pw.Study(DATA, model=model, model_name="v1", path=tmp_path / "a.study").evaluate()
    assert [len(model.asked) for model in models] == [30, 0]


def test_two_functions_of_one_name_stay_apart_and_share_the_cap():
    first = pw.Study(DATA, model=counted(), max_calls=40)
    second = first.with_model(counted(wrong=lambda n: True))
    first.evaluate()
    second.evaluate()
    sizes = first.to_frame(all_models=True).groupby("model").size().to_dict()
    assert sizes == {"adder": 30, "adder (2)": 10}


def test_recorded_models_are_chosen_by_name_graded_on_first_use_and_never_called():
    with pytest.raises(InputError, match="'openai/a', 'b'"):
        pw.Study(RECORDED)
    study = pw.Study(RECORDED, model="openai/a")
    assert study._workspace.scores().mean().to_dict() == {"openai/a": 1, "b": 0}
    with pytest.raises(ModelError, match="with_model"):
        list(study._workspace.evaluate([Case("p", "New?", ("1",), origin="user")]))
    with pytest.raises(InputError, match="'openai/a', 'b'"):
        study.with_model("c")


def test_imported_scores_feedback_and_repeats_are_kept():
    row = {"id": "a", "question": "1 + 1?", "reference": "2", "response": "It is 2.", "model": "m"}
    data = [row | {"score": 0, "feedback": "Too wordy", "ms": 5}, row | {"score": 1, "ms": 7}]
    study = pw.Study(data)
    frame = study.to_frame()
    assert frame[["repeat", "score", "ms"]].values.tolist() == [[0, 0, 5], [1, 1, 7]]
    assert (frame.feedback[0], frame.extracted[0]) == ("Too wordy", "2")
    assert study._workspace.scores()["m"].tolist() == [0.5]


def test_a_column_may_have_any_name_that_the_file_uses_itself():
    columns = ["ending", "drawn", "imported", "extra", "position", "reason", "grader"]
    rows = [{"id": "a", "score": 1, **dict.fromkeys(columns, text)} for text in ("x", "y")]
    frame = pw.Study(rows).to_frame()
    assert frame[columns].values.tolist() == [["x"] * 7, ["y"] * 7]


def test_changed_data_is_regraded_or_asked_again_and_changing_back_is_free(tmp_path):
    model = counted()

    def run(data):
        study = pw.Study(data, model=model, model_name="m", path=tmp_path / "a.study")
        return study.evaluate().to_frame().set_index("id").score

    before = run(DATA)
    changed = DATA.head(5).copy()
    changed.loc[1, "reference"] = "102"
    changed.loc[2, "question"] = "What is 4 + 100?!"
    assert run(changed).to_dict() == {"c0": 1, "c1": 1, "c2": 0, "c3": 0, "c4": 1}
    assert run(DATA).equals(before) and len(model.asked) == 31


def test_a_new_grader_regrades_and_a_reopened_study_asks_for_it(tmp_path):
    model, path = counted(), tmp_path / "a.study"
    pw.Study(DATA, model=model, model_name="m", path=path).evaluate(budget=20)
    kind = pw.Study(DATA, model=model, model_name="m", path=path, grader=lambda q, a, r: 1)
    assert kind.to_frame().score.mean() == 1 and len(model.asked) == 20
    reopened = pw.Study.open(path)
    assert reopened.to_frame().score.mean() == 1
    with pytest.raises(InputError, match="grader="):
        reopened.with_model(model, model_name="m").evaluate()


def test_a_grader_with_state_sees_each_response_once_and_status_follows_the_pass_mark(tmp_path):
    seen = []

    def grader(question, reference, response):
        seen.append(question)
        return 0.6

    study = pw.Study(DATA, model=counted(), grader=grader, pass_mark=0.8)
    assert {attempt.verdict.status for attempt in study._workspace.draw(None)} == {"wrong"}
    assert study.evaluate().counts == {"wrong": 30}
    study.report(tmp_path / "a.html")
    assert len(seen) == 30


def test_an_overrule_moves_every_figure_and_lapses_with_its_response(tmp_path):
    path = tmp_path / "a.study"
    workspace = pw.Study(DATA, model=counted(), path=path)._workspace
    list(workspace.draw(None))
    edit = workspace.overrule("c1", 1)
    assert workspace.overrule("c1", 1.0).repeated
    reopened = pw.Study.open(path)._workspace
    assert reopened.scores()["adder"].sum() == reopened.sample().score.sum() == 16
    assert next(reopened.evaluate(to_cases(DATA[1:2]))).verdict.graded_by == "person"
    undo = edits.undo(workspace.log, edit)
    assert reopened.scores()["adder"].sum() == 15
    edits.undo(workspace.log, undo)
    other = pw.Study(DATA, model=counted(wrong=lambda n: False), path=path)._workspace
    list(other.draw(None))
    assert other.lapsed_overrules() == [edit]


def test_saving_moves_the_study_to_its_file_and_replaces_no_other(tmp_path):
    study = pw.Study(DATA, model=counted())
    study.evaluate(budget=5)
    path = study.save(tmp_path / "a.study")
    study.evaluate(budget=9)
    assert len(pw.Study.open(path).to_frame()) == 9
    with pytest.raises(InputError, match="exists"):
        pw.Study(DATA).save(path)


def test_a_reopened_study_keeps_its_caps(tmp_path):
    pw.Study(DATA, model=counted(), path=tmp_path / "a.study", max_calls=12).evaluate(budget=10)
    other = counted()
    pw.Study.open(tmp_path / "a.study").with_model(other, model_name="other").evaluate()
    assert len(other.asked) == 2
    with pytest.warns(ProbeWarning, match="had max_calls=12"):
        pw.Study(DATA, path=tmp_path / "a.study")


@pytest.mark.parametrize(
    "option",
    [{"seed": -1}, {"max_calls": 1.5}, {"max_cost": "2"}, {"pass_mark": 50}, {"model": "gpt"}],
)
def test_a_bad_option_is_named(option):
    with pytest.raises(InputError, match=f"{next(iter(option))}="):
        pw.Study(DATA, **option)


def test_a_plain_function_among_tasks_is_explained():
    with pytest.raises(InputError, match=r"@pw\.task"):
        pw.Study([counted()])


@pytest.mark.filterwarnings("error::pandas.errors.PerformanceWarning")
def test_a_table_with_hundreds_of_columns_raises_no_warning(tmp_path):
    sums = [(f"What is {n} + 1?", n + 1, n + 1 + n % 2) for n in range(30)]
    columns = pd.DataFrame({f"c{n}": range(30) if n % 2 else ["a"] * 30 for n in range(300)})
    table = pd.DataFrame(sums, columns=["question", "reference", "response"]).join(columns)
    study = pw.Study(table, embedder=lambda texts: [[len(text), 1] for text in texts])
    for verb in (study.evaluate, study.failure_modes, study.attribute):
        assert verb().to_frame().assign(mine=1)["c199"].notna().all()
    study.capabilities()
    study.report(tmp_path / "wide.html")
