"""Causes that the structure of an application's results proves, from rule to card to comparison."""

import json

import pytest

import probewidgets as pw
from probewidgets.core.retrieval import holds
from tests.applications import calling, invoices, log, run, saying, tickets, tool, want


def cards(rows):
    table = pw.Study(rows).failure_modes().to_frame()
    return {name: set(ids) for name, ids in table.groupby("name")["id"]}


def card_of_each(rows, times=2):
    """The card of each row, in a log where each occurs twice, for different questions."""
    table = pw.Study(log(list(rows) * times)).failure_modes().to_frame().set_index("id")
    return [table["name"].get(f"c{at}") for at in range(len(rows))]


def test_a_classifiers_cards_name_its_confusions():
    sizes = {name: len(ids) for name, ids in cards(tickets()).items()}
    assert sizes == {
        "Answers “bug” instead of “feature_request”": 5,
        "Confuses “billing” and “refund”": 4,
        "Invents a label": 2,
    }


def test_sets_of_labels_have_cards_for_what_is_left_out_and_added():
    sets = ["a1, b1", "b1, c1", "a1, c1", "c1"] * 5
    rows = [{"reference": each, "response": each, "score": 1} for each in sets]
    for row, response in zip(rows[::4], ["a1", "a1", "a1, b1, c1", "a1, b1, c1"], strict=False):
        row.update(response=response, score=0)
    assert cards(log(rows)) == {"Leaves out “b1”": {"c0", "c4"}, "Adds “c1”": {"c8", "c12"}}


def test_json_cards_name_the_field_and_the_slip():
    assert cards(invoices()) == {
        "`due_date`: swaps day and month": {"c0", "c1", "c2", "c3"},
        "Leaves out `tax`": {"c4", "c5"},
        "Not valid JSON": {"c6", "c7"},
    }


def test_each_slip_in_a_field_is_named():
    right = {"total": 120.5, "net": 100.25, "city": "New York", "items": [{"n": 1}], "po": None}
    slips = {
        "`total`: is 100 times too large": {"total": 12050},
        "`total`: has the wrong sign": {"total": -120.5},
        "`total`: drops the decimals": {"total": 120},
        "`total`: takes the value of `net`": {"total": 100.25},
        "`total`: wrong value": {"total": 7},
        "`city`: gives only a part": {"city": "York"},
        "`city`: an array instead of a string": {"city": ["New York"]},
        "`items[].n`: wrong value": {"items": [{"n": 5}]},
        "Leaves out an item of `items`": {"items": []},
        "Fills in `po`, which should be empty": {"po": "A1"},
        "Adds a field “note”": {"note": "hi"},
    }
    rows = [
        {"reference": json.dumps(right), "response": json.dumps(right | change)}
        for change in slips.values()
    ]
    assert card_of_each(rows) == list(slips)


def test_each_fault_in_calls_is_named():
    tools = [tool("book", to={"type": "string"}, seats={"type": "integer"}), tool("find")]
    rome, made = want("book", to="Rome", seats=2), ("book", {"to": "Rome", "seats": 2})
    faults = {
        "Makes one call where several are needed": ([rome, want("book", to="Oslo")], calling(made)),
        "`book`: wrong `to`": ([rome], calling(("book", {"to": "Oslo", "seats": 2}))),
        "`book`: leaves out `seats`": ([rome], calling(("book", {"to": "Rome"}))),
        "`book`: `seats` is a string instead of a number": (
            [rome],
            calling(("book", {"to": "Rome", "seats": "2"})),
        ),
        "Calls `find` instead of `book`": ([rome], calling(("find", {}))),
        "Calls a tool that does not exist": ([rome], calling(("fly", {}))),
        "Passes arguments that are not valid JSON": ([rome], calling(("book", '{"to":'))),
        "Makes the same call more than once": ([rome], calling(made, made)),
        "Calls `find` where no call is needed": ([], calling(("find", {}))),
        "Writes the call as text, and does not make it": ([rome], saying('book(to="Rome")')),
        "Asks a question instead of calling a tool": ([rome], saying("Which day?")),
    }
    rows = [{"tools": tools, "reference_calls": w, "trace": t} for w, t in faults.values()]
    assert card_of_each(rows) == list(faults)


LOOK, CANCEL = ("look", {"id": 1}, "{}"), ("cancel", {"id": 1}, "ok")
REFUSED = ("cancel", {"id": 1}, "Error: locked")


def test_passing_runs_show_which_extra_calls_are_harmless():
    faults = {
        "Never calls `cancel`": run(LOOK),
        "Calls `refund`, which is not expected": run(LOOK, CANCEL, ("refund", {}, "ok")),
        "Repeats a failing call": run(LOOK, REFUSED, REFUSED, then="Sorry."),
        "Carries on after a tool's error": run(LOOK, REFUSED, then="It is cancelled."),
        "Makes the expected calls, but is scored as wrong": run(REFUSED, then="Sorry, I can't."),
    }
    case = {"reference_calls": [want("cancel", id=1)]}
    failing = [case | {"trace": trace, "score": 0} for trace in faults.values()]
    passing = case | {"trace": run(LOOK, CANCEL), "score": 1}
    assert card_of_each([*failing, passing]) == [*faults, None]
    assert card_of_each(failing[:1]) == ["Calls `look` instead of `cancel`"]


def test_a_run_with_no_expected_calls_is_checked_against_its_tools():
    case = {"tools": [tool("cancel", ["id"], id={"type": "integer"})], "score": 0}
    rows = [case | {"trace": run(step)} for step in (REFUSED, ("cancel", {}, "ok"))]
    assert card_of_each(rows) == ["Carries on after a tool's error", "`cancel`: leaves out `id`"]


PASSAGES = ["The mill was built in 1820 by Ada Marsh.", "Tom Reed built the bridge."]


def test_failures_are_split_between_retriever_and_reader():
    faults = {
        "The answer was not retrieved": (PASSAGES[1:], "Tom Reed."),
        "Had the answer, and said it didn't": (PASSAGES, "The documents don't mention that."),
        "Took another passage's answer": (PASSAGES, "According to the text, Tom Reed."),
        "Took the wrong answer from the right passage": (PASSAGES, "1820"),
        "Had the answer, and gave another": (PASSAGES, "Napoleon."),
    }
    rows = [
        {"reference": "Ada Marsh", "contexts": passages, "response": response, "score": 0}
        for passages, response in faults.values()
    ]
    assert card_of_each(rows) == list(faults)


@pytest.mark.parametrize(
    ("reference", "passage", "is_held"),
    [
        ("6 years", "Delivery takes 6 days.", False),
        ("6 years", "A box has 6 cups.", False),
        ("6 years", "It lasts 2.6 years.", False),
        ("$6", "Delivery takes 6 days.", False),
        ("6%", "It costs $6.", False),
        ("6 years", "It lasts six years.", True),
        ("6 years", "It has a 6-year warranty.", True),
        ("6 years", "Warranty (years): 6", True),
        ("$1,200", "Price | 1200 |", True),
        ("2 km", "It is 2,000 metres away.", True),
    ],
)
def test_a_passage_holds_an_amount_only_in_its_unit(reference, passage, is_held):
    assert holds(passage, reference) == is_held


def test_a_passage_is_quoted_only_for_words_that_it_has():
    case = {"reference": "6 years", "response": "9 years"}
    rows = [case | {"contexts": ["Y lasts 9 years.", p]} for p in ("In 6 days.", "For six years.")]
    missed, misread = pw.Study(log(rows)).attribute().to_frame().sort_values("id")["feedback"]
    assert "No passage has “6 years”" in missed
    assert "Passage 2 has what is needed" in misread


def test_not_knowing_is_no_refusal():
    rows = [{"reference": "7", "response": r} for r in ("I don't know.", "I cannot help with it.")]
    assert card_of_each(rows, 3) == ["Says that it does not know", "Refuses to answer"]


@pytest.mark.parametrize(("reference", "passing"), [("yes", 0), ("1900", 6)])
def test_the_retriever_is_not_blamed_for_an_answer_that_is_worked_out(reference, passing):
    failing = {"reference": reference, "contexts": PASSAGES, "response": "7", "score": 0}
    sums = [{"reference": str(n), "response": str(n), "score": 1} for n in range(50, 50 + passing)]
    names = card_of_each([failing, *(row | {"contexts": PASSAGES} for row in sums)])
    assert names[0] and "retrieved" not in names[0]


def test_causes_are_attribution_labels_that_a_person_can_give_too():
    study = pw.Study(invoices())
    attribution = study.attribute()
    table = attribution.to_frame()
    assert table.groupby("label")["id"].count().to_dict() == {
        "Wrong Value": 4,
        "Missing Field": 4,
        "Invalid JSON": 2,
    }
    assert set(table["category"]) == {"Structured Output"}
    assert table.query("id == 'c0'")["quote"].iloc[0] == "2024-01-03"
    for id in ("c4", "c5"):
        attribution.correct(id, "Wrong Type")
    assert "Wrong Type" in set(study.failure_modes().to_frame()["name"])


def test_mending_one_field_moves_only_its_own_card():
    old, new = invoices(), invoices(swaps=False).assign(model="new")
    study = pw.Study(old)
    moved = pw.compare(study, pw.Study(new))._now().movements
    assert {m.name: (m.fate, *map(len, m.cases)) for m in moved} == {
        "`due_date`: swaps day and month": ("fixed", 4, 0),
        "Leaves out `tax`": ("persisting", 4, 4),
        "Not valid JSON": ("persisting", 2, 2),
    }
    answers = dict(zip(new["question"], new["response"], strict=True))
    recheck = study.failure_modes().recheck(lambda question: answers[question], fresh=0)
    outcomes = recheck.summary().set_index("name")["outcome"]
    assert outcomes["`due_date`: swaps day and month"] == "fixed"
    assert outcomes["Leaves out `tax`"] == "persisting"


def test_answers_that_recur_are_not_labels_if_passages_hold_them():
    rows = [{"reference": name, "response": name} for name in ["Ada Marsh", "Tom Reed"] * 5]
    rows += [{"reference": "Ada Marsh", "response": "Tom Reed"}] * 2
    found = cards(log(row | {"contexts": PASSAGES} for row in rows))
    assert found == {"Took another passage's answer": {"c10", "c11"}}
