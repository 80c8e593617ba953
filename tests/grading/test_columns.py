"""Grading by the kind of the whole reference column, and saying how far verdicts can be trusted."""

import pandas as pd
import pytest

import probewidgets as pw
from probewidgets.core.parsing.labels import distinct, labels_among
from probewidgets.core.records import Case
from probewidgets.grading import rules

LABELS = ["spam", "not_spam", "billing", "billing_refund", "Feature Request"]


def tickets(references=LABELS, times=4):
    references = list(references) * times
    return pd.DataFrame(
        {"question": [f"Route ticket {n}." for n in range(len(references))]}
    ).assign(reference=references, response=references)


def graded(reference, response, references=LABELS, **options):
    row = pd.DataFrame([{"question": "Route it.", "reference": reference, "response": response}])
    return pw.grade(pd.concat([row, tickets(references)]), **options).iloc[0]


@pytest.mark.parametrize(
    ("reference", "response", "status", "extracted"),
    [
        ("not_spam", "NOT SPAM.", "correct", "not_spam"),
        ("not_spam", "This message is not spam.", "correct", "not_spam"),
        ("Feature Request", "**featureRequest**", "correct", "Feature Request"),
        ("billing", '{"label": "Billing", "why": "no billing refund"}', "correct", "billing"),
        ("billing", "Category: billing\nThe sender asks about a charge.", "correct", "billing"),
        ("billing", "It is not spam, so I would label it billing.", "unsure", None),
        ("spam", "not-spam", "wrong", "not_spam"),
        ("billing", "I would file this under billing refund.", "wrong", "billing_refund"),
        ("billing_refund", "billing", "wrong", "billing"),
        ("billing", "billing_dispute", "wrong", "billing_dispute"),
        ("billing", "The label is billing_dispute.", "wrong", "billing_dispute"),
        ("billing", "Payment trouble", "wrong", "Payment trouble"),
        ("billing", "billing, spam", "wrong", "billing, spam"),
        ("billing", "billing or spam", "wrong", "billing, spam"),
        ("billing", "billing. Sorry, I mean spam.", "wrong", "spam"),
        ("billing", "I can't help with that.", "refused", None),
    ],
)
def test_a_response_must_pick_exactly_one_label(reference, response, status, extracted):
    row = graded(reference, response)
    assert row["status"] == status and (extracted is None or row["extracted"] == extracted)


@pytest.mark.parametrize(
    ("response", "status"),
    [
        ("Urgent; bug", "correct"),
        ('["urgent", "bug"]', "correct"),
        ("The labels are bug and urgent.", "correct"),
        ("bug", "wrong"),
        ("bug, urgent, billing", "wrong"),
        ("bug, urgent, other", "wrong"),
    ],
)
def test_a_set_of_labels_is_compared_whole(response, status):
    sets = ["bug, urgent", "bug", "billing, urgent", "billing"]
    assert graded("bug, urgent", response, sets)["status"] == status


@pytest.mark.parametrize(
    "references",
    [["1", "2", "3"], ["A", "B", "C"], ["Monday", "Friday"], ["x^2", "x^3"], ["[1]", "[2]"]],
)
def test_other_kinds_that_recur_are_not_labels(references):
    assert labels_among([Case(str(n), f"Q{n}", (r,)) for n, r in enumerate(references * 9)]) is None


def test_labels_that_the_question_lists_are_still_answers():
    frame = tickets().assign(question=lambda rows: f"One of {LABELS}. " + rows["question"])
    frame.loc[0, "response"] = "This could be billing, but since it sells pills, it's spam."
    assert pw.grade(frame)["status"][0] != "wrong"


def test_yes_and_no_are_extracted_as_the_column_spells_them():
    assert graded("Yes", "true", ["Yes", "No"])["extracted"] == "Yes"
    assert graded("Yes", "Nope.", ["Yes", "No"])["extracted"] == "No"


def test_repeats_of_a_question_do_not_make_its_answer_a_label():
    cases = [Case("", f"Capital of {n}?", (city,)) for n, city in enumerate(["Rome", "Oslo"])]
    assert labels_among(distinct(cases * 10)) is None


def test_a_frame_says_how_it_was_graded_and_that_can_be_changed():
    assert "as one of 5 labels" in pw.grade(tickets()).attrs["graded"]
    assert "as text" in pw.grade(tickets(), "values").attrs["graded"]
    assert "as one of 5 labels" in pw.grade(tickets(times=1), "labels").attrs["graded"]
    assert graded("billing_refund", "billing", grader="values")["status"] == "unsure"
    assert graded("billing", "Billing", grader="exact")["status"] == "wrong"


def test_a_small_batch_is_graded_as_the_whole_column_is():
    data = tickets(["billing_refund", "billing"]).drop(columns="response")
    evaluation = pw.Study(data, model=lambda question: "Billing.").evaluate(budget=2)
    assert set(evaluation.to_frame()["extracted"]) == {"billing"}
    assert "as one of 2 labels" in repr(evaluation)


def test_stored_verdicts_follow_the_rules_and_the_column_but_overruled_ones_stay(
    tmp_path, monkeypatch
):
    def statuses(data):
        study = pw.Study(data, model=lambda question: "billing", model_name="m", path=path)
        return study.evaluate(), study.to_frame().set_index("question")["status"]

    path, data = (
        tmp_path / "s.study",
        tickets(["billing_refund", "billing"])[["question", "reference"]],
    )
    assert statuses(data.head(2))[1]["Route ticket 0."] == "unsure"
    evaluation, now = statuses(data)
    assert now["Route ticket 0."] == "wrong"
    evaluation.overrule(evaluation.to_frame()["id"].iloc[0], 0.0)
    monkeypatch.setattr(rules, "VERSION", "rules-next")
    monkeypatch.setattr(rules, "by_rules", lambda *_, **__: rules.Verdict("correct", 1.0))
    assert statuses(data)[0].counts == {"correct": 7, "wrong": 1}


def test_the_helper_checks_a_sample_of_the_rules_verdicts(tmp_path):
    prompts = []

    def helper(prompt):
        prompts.append(prompt)
        return {"reason": "Seen.", "verdict": "wrong" if len(prompts) == 1 else "correct"}

    study = pw.Study(tickets(), helper=helper, path=tmp_path / "s.study")
    evaluation = study.evaluate()
    said = "checked 4 of the rules' verdicts, chosen at random, and disputed 1."
    assert said in repr(evaluation) and evaluation.accuracy == 1
    assert said in repr(study.evaluate()) and len(prompts) == 4
    assert said in repr(pw.Study.open(tmp_path / "s.study").evaluate())
    disputed = repr(evaluation).rpartition("See ")[2].rstrip(".")
    evaluation.overrule(disputed, 0.0)
    assert "checked 3 of the rules' verdicts, chosen at random, and disputed none" in repr(
        evaluation
    )


def test_a_result_that_is_mostly_unsure_leads_with_that():
    responses = ["Paris or Lyon"] * 8 + ["Lyon"] * 2
    data = pd.DataFrame({"id": range(10), "question": "Which city?", "response": responses})
    first = repr(pw.Study(data.assign(reference="Paris")).evaluate()).splitlines()[0]
    assert "unsure of 8 of 10" in first and "from 0% to 80%" in first and "helper=" in first


def test_a_context_column_reaches_a_grader_function():
    rows = pd.DataFrame({"response": ["Oslo", "Rome"], "context": ["It is in Oslo."] * 2})
    graded = pw.grade(rows, lambda response, context: response in context)
    assert graded["score"].tolist() == [1, 0]
