import random
import re

import pandas as pd
import pytest

import probewidgets as pw
from probewidgets.errors import InputError, ModelError

RULES = ["Be polite.", "Be brief.", "Round every number.", "Use no jargon.", "Stay on topic."]


def shop(size=24, passages=4):
    return pd.DataFrame(
        {
            "id": str(n),
            "messages": [
                {"role": "system", "content": "\n".join(RULES)},
                {"role": "user", "content": "Hello."},
                {"role": "assistant", "content": f"Welcome, guest {'x' * n}."},
                {"role": "user", "content": f"I am in a hurry. What is {n} plus 500?"},
            ],
            "contexts": [f"Note {'abcdef'[p]}{'z' * n}." for p in range(passages)],
            "reference": str(n + 500),
        }
        for n in range(size)
    )


class Model:
    """Fails with the chance that `risk` gives for the case's number and all that it is sent."""

    def __init__(self, risk):
        self.risk, self.calls, self.rng = risk, 0, random.Random(0)

    def answer(self, question, messages, contexts):
        self.calls += 1
        n = int(re.search(r"\d+", question)[0])
        sent = "\n".join([*(turn["content"] for turn in messages), *contexts])
        return "-1" if self.rng.random() < self.risk(n, sent) else str(n + 500)


def explained(risk, size=24, budget=2000):
    study = pw.Study(shop(size), model=Model(risk).answer)
    study.evaluate()
    return study, study.explain(budget=budget)


def misled_by_a_rule(n, sent):
    return n % 2 == 0 and "Round every" in sent


@pytest.mark.parametrize(
    ("part", "text"),
    [
        ("system", "Round every number."),
        ("turn", "Hello."),
        ("context", "Note c."),
        ("question", "I am in a hurry."),
    ],
)
def test_the_guilty_part_is_named(part, text):
    _, result = explained(lambda n, sent: text in sent, size=1)
    row = result.to_frame().iloc[0]
    assert (row.part, row.cause, row.steady, row.outcome) == (part, text, 1, "cause")


def test_a_shared_cause_is_tried_on_other_failures_and_on_passes_and_enters_no_rate():
    def risk(n, sent):  # The same line is what case 1 needs.
        return misled_by_a_rule(n, sent) or (n == 1 and "Round every" not in sent)

    study, result = explained(risk)
    assert "11 of 11 other failures pass, and 1 of 12 passes fails." in repr(result)
    row = result.summary().iloc[0]
    assert (row.failures, row.fixed, row.passes_tried) == (12, 1, 12) and row.fixed_low < 0.8
    assert len(study.to_frame()) == 24 and study.evaluate().accuracy == 0.5


def test_two_parts_that_mislead_only_together_are_both_named():
    _, result = explained(lambda n, sent: "Be brief" in sent and "Note b." in sent, size=1)
    row = result.to_frame().iloc[0]
    assert {row.cause, row.together_with} == {"Be brief.", "Note b."}


def test_two_parts_that_each_mislead_are_both_removed():
    _, result = explained(lambda n, sent: "Be brief" in sent or "Note b." in sent, size=1)
    assert result.to_frame().cause[0] == "Note b.\nBe brief."


def test_a_cause_is_found_beside_a_line_that_the_answer_needs():
    _, result = explained(lambda n, sent: "Be brief" in sent or "Stay on" not in sent, size=1)
    assert result.to_frame().cause[0] == "Be brief."


def test_a_part_that_misleads_only_some_of_the_time_is_found():
    _, result = explained(lambda n, sent: 0.7 if "Round every" in sent else 0.03, size=40)
    causes = result.to_frame().cause
    assert set(causes.dropna()) == {"Round every number."} and causes.notna().mean() > 0.6


@pytest.mark.parametrize("luck", [0.2, 0.5])
def test_bad_luck_gets_no_cause(luck):
    _, result = explained(lambda n, sent: luck, size=int(40 / luck), budget=10_000)
    assert result.to_frame().cause.notna().mean() <= 0.05


def test_failed_calls_prove_nothing():
    def flaky(question, messages, contexts):
        if len(contexts) < 4 or len(messages) < 4 or "polite" not in messages[0]["content"]:
            raise TimeoutError
        return "-1"

    study = pw.Study(shop(1), model=flaky)
    study.evaluate()
    assert study.explain(budget=99).to_frame().outcome.tolist() == ["untested"]


def test_it_replays_resumes_and_keeps_to_its_budget_and_cap(tmp_path):
    model, path = Model(misled_by_a_rule), tmp_path / "a.study"
    study = pw.Study(shop(), model=model.answer, model_name="v1", path=path)
    study.evaluate()
    short = study.explain(budget=40)
    assert model.calls - 24 <= 40 and "larger one carries on" in short.stopped
    spent = model.calls
    study.failure_modes()
    assert study.explain(budget=40).to_frame().equals(short.to_frame()) and model.calls == spent
    capped = pw.Study(shop(), model=model.answer, model_name="v1", path=path, max_calls=spent + 5)
    assert "max_calls" in capped.explain(budget=500).stopped and model.calls == spent + 5
    whole = pw.Study(shop(), model=model.answer, model_name="v1", path=path, max_calls=999)
    fresh = Model(misled_by_a_rule)
    once = pw.Study(shop(), model=fresh.answer)
    once.evaluate()
    assert whole.explain(budget=500).to_frame().equals(once.explain(budget=500).to_frame())
    assert model.calls == fresh.calls
    study.explain(budget=40)
    report = pw.Study.open(path).report().read_text(encoding="utf-8")
    assert "proved for 12 failures" in report
    assert "Round every" not in study.report(texts=False).read_text(encoding="utf-8")


def test_the_models_own_system_prompt_and_a_tool_can_be_the_cause():
    def chat(question, messages, tools):
        misled = "shout" in messages[0]["content"] if "1" in question else len(tools) == 2
        return "no" if misled else "yes"

    tools = [{"type": "function", "function": {"name": name}} for name in ("find", "wipe")]
    rows = [
        {"id": n, "question": f"Is {n} fine?", "reference": "yes", "tools": tools} for n in "12"
    ]
    study = pw.Study(rows, model=pw.Function(chat, system="Be kind. Always shout."))
    study.evaluate()
    found = study.explain(budget=99).to_frame().set_index("id")
    assert (found.cause["1"], found.part["2"]) == ("Always shout.", "tool")


def test_passages_are_moved_and_the_missing_one_is_given():
    facts = [f"The {thing} is {colour}." for thing, colour in [("sky", "blue"), ("rose", "red")]]
    rows = [
        {"question": "What colour is the rose?", "reference": "red", "contexts": [facts[0]]},
        {"question": "What colour is the sky?", "reference": "blue", "contexts": facts[::-1]},
    ]

    def reader(question, contexts):
        lost = len(contexts) < 2 or question[-4:-1] not in contexts[0]
        return "green" if lost else contexts[0].split()[-1]

    study = pw.Study(rows, model=reader)
    study.evaluate()
    found = study.explain(budget=99).to_frame().sort_values("cause")
    assert found[["change", "cause"]].values.tolist() == [
        ["with this passage added", facts[1]],
        ["with this passage first", facts[0]],
    ]


def test_the_step_that_the_model_cannot_take_is_found():
    steps = ["Two boxes hold 12.", "Half are red: 6.", "One is lost: 5.", "#### 5"]
    rows = [{"question": "How many?", "reference": "5", "solution": "\n".join(steps)}]
    study = pw.Study(rows, model=lambda question: "5" if "Half are" in question else "11")
    study.evaluate()
    assert study.explain(budget=99).to_frame()[["part", "cause"]].values.tolist() == [
        ["step", steps[1]]
    ]


def test_a_tasks_failure_shrinks_to_the_simplest():
    @pw.task(a=range(1, 1000), b=range(1, 1000))
    def total(a, b):
        return f"What is {a} plus {b}?", a + b

    def adder(question):
        a, b = map(int, re.findall(r"\d+", question))
        return a + b + (a >= 700)

    study = pw.Study([total], model=adder)
    failed = study.evaluate().to_frame().query("score == 0").id[:3]
    assert set(study.explain(failed, budget=300).to_frame().simplest) == {"What is 700 plus 1?"}


def test_a_fix_is_tried_on_failures_and_passes():
    study = pw.Study(shop(), model=Model(lambda n, sent: n % 2 and "Add up" not in sent).answer)
    study.evaluate()
    row = study.explain(budget=99, fix="Add up with care.").summary().iloc[0]
    assert (row.fixed, row.failures_tried, row.broken, row.passes_tried) == (1, 12, 0, 12)


def test_it_says_what_it_needs():
    with pytest.raises(ModelError, match="with_model"):
        pw.Study([{"question": "q", "response": "r", "score": 0}]).explain(budget=9)
    with pytest.raises(InputError, match=r"study\.evaluate"):
        pw.Study(shop(), model=Model(misled_by_a_rule).answer).explain(budget=9)


def test_a_proved_cause_becomes_the_first_card(word_embedder):
    def risk(n, sent):
        return n < 14 or (n < 20 and "Round every" in sent)

    study = pw.Study(shop(), model=Model(risk).answer, embedder=word_embedder)
    study.evaluate()
    study.explain(study.failure_modes(), budget=999)
    first = next(iter(study.failure_modes()))
    assert (first.basis, first.size) == ("experiment", 6) and "Round every number." in first.name


def test_a_known_cause_of_two_parts_is_cut_down_where_one_is_enough():
    _, result = explained(lambda n, sent: "Be brief" in sent or (n % 2 and "Be polite" in sent), 12)
    found = result.to_frame()
    assert set(zip(found.id.astype(int) % 2, found.cause, strict=True)) == {
        (0, "Be brief."),
        (1, "Be brief.\nBe polite."),
    }


def test_the_example_shows_the_planted_line_with_no_model():
    found = pw.example("prompt").explain(budget=150).summary()
    assert found.cause[0] == "Delivery always takes 14 days." and found.broken[0] == 0


def test_a_needed_passage_that_was_given_is_not_blamed_on_retrieval():
    def app(question, contexts):
        return "Monday" if contexts[0] == "We open as the week does." else "Friday"

    passages = ["Parking is free.", "We open as the week does."]
    case = {"question": "When?", "reference": "Monday", "reference_contexts": passages[1:]}
    study = pw.Study([case | {"contexts": passages}], model=app)
    study.evaluate()
    assert study.explain(budget=99).to_frame().change[0] == "without this passage"
    study = pw.Study([case | {"contexts": passages[:1]}], model=app)
    study.evaluate()
    assert study.explain(budget=99).to_frame().change[0] == "with this passage added"


@pytest.mark.parametrize(
    ("column", "outcome"),
    [
        ("workedSolution", "cause"),
        ("resolution", "no cause found"),
        ("networking", "no cause found"),
    ],
)
def test_only_a_solution_column_gives_hints(column, outcome):
    def app(question):
        return "4" if "Count on" in question else "5"

    study = pw.Study([{"question": "2 + 2?", "reference": "4", column: "Count on."}], model=app)
    study.evaluate()
    assert study.explain(budget=99).to_frame().outcome[0] == outcome


@pytest.mark.parametrize(("crashing", "unscored"), [(range(24), 24), (range(1, 24, 2), 12)])
def test_a_fix_says_how_many_cases_got_no_verdict(crashing, unscored):
    def risk(n, sent):
        if "with care" in sent and n in crashing:
            raise RuntimeError("down")
        return n % 2 == 0 and "with care" not in sent

    study = pw.Study(shop(), model=Model(risk).answer)
    study.evaluate()
    result = study.explain(budget=200, fix="Add up with care.")
    assert f"{unscored} more cases got no verdict" in repr(result)
    assert "0 passed" not in repr(result)
    assert result.summary().unscored[0] == unscored


def test_it_says_when_the_budget_ends_while_a_cause_is_tried_on_other_cases():
    study = pw.Study(shop(), model=Model(misled_by_a_rule).answer)
    study.evaluate()
    result = study.explain(["0"], budget=30)
    assert result.to_frame().outcome[0] == "cause" and result.summary().failures_tried[0] == 0
    assert "budget" in result.stopped
    assert study.explain(["0"], budget=200).stopped is None


def test_a_stored_finding_follows_the_corrected_reference():
    data = shop(2)
    data.loc[0, "reference"] = "-1"
    study = pw.Study(data, model=Model(lambda n, sent: "Round every" in sent).answer)
    study.evaluate()
    modes = study.failure_modes()
    modes.correct_reference("0", "500")
    study.explain(budget=200)

    def proved():
        cards = [mode for mode in study.failure_modes() if mode.basis == "experiment"]
        return {id for mode in cards for id in mode.to_frame()["id"]}

    assert proved() == {"0", "1"}
    modes.correct_reference("1", "7")  # Removing the line was never shown to bring this answer.
    assert proved() == {"0"}


def test_an_edited_function_inherits_no_proved_cause(tmp_path):
    def run(risk):
        study = pw.Study(shop(4), model=Model(risk).answer, path=tmp_path / "a.study")
        study.evaluate()
        return study

    run(misled_by_a_rule).explain(budget=200)
    assert "experiment" not in {mode.basis for mode in run(lambda *_: 1).failure_modes()}


def test_one_text_that_misleads_in_two_places_makes_two_cards():
    data = shop(16)
    for row in data.index[8:]:
        data.at[row, "messages"][0]["content"] = "Be brief."
        data.at[row, "contexts"].append("Round every number.")
    study = pw.Study(data, model=Model(lambda n, sent: "Round every" in sent).answer)
    study.evaluate()
    study.explain(budget=2000)
    assert [mode.size for mode in study.failure_modes()] == [8, 8]


def test_a_blank_cell_is_passed_to_the_function_as_in_an_evaluation():
    def app(question, locale):
        return "0" if "hurry" in question else "4"

    rows = [("I am in a hurry. What is 2 + 2?", "4", None), ("What is 3 + 1?", "4", "fr")]
    study = pw.Study(pd.DataFrame(rows, columns=["question", "reference", "locale"]), model=app)
    study.evaluate()
    assert list(study.explain(budget=60).to_frame()["cause"]) == ["I am in a hurry."]


def test_experiments_are_never_graded_by_other_means_than_the_study(tmp_path):
    path, model = tmp_path / "a.study", Model(misled_by_a_rule).answer

    def grader(response, reference):
        return response == reference

    pw.Study(shop(2), model=model, model_name="app", grader=grader, path=path).evaluate()
    with pytest.raises(InputError, match="Pass it again"):
        pw.Study.open(path).with_model(model, model_name="app").explain(budget=60)
