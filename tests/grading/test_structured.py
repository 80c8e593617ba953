import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import probewidgets as pw
from probewidgets.core.records import Case, Reply
from probewidgets.core.structured.calls import is_error
from probewidgets.core.structured.fields import Comparer
from probewidgets.grading import is_stock_reason
from probewidgets.grading.structured import by_structure
from tests.applications import calling, log, run, saying, tool, want

LONG = "The parcel arrived late and the box was badly dented"


def verdict(reference, response, question="Extract the fields as JSON."):
    texts = [x if isinstance(x, str) else json.dumps(x) for x in (reference, response)]
    return by_structure(Case("c", question, (texts[0],)), Reply(texts[1]))


@pytest.mark.parametrize(
    ("expected", "answered", "status"),
    [
        (1200.5, "$1,200.50", "correct"),
        (1200.5, 1200.51, "wrong"),
        ("02134", 2134, "wrong"),
        ("2024-05-03", "3 May 2024", "correct"),
        ("2024-05-23", "23/05/2024", "correct"),
        ("2024-05-03", "2024-03-05", "wrong"),
        ("2024-05-03", "03/05/2024", "unsure"),
        (True, "yes", "correct"),
        (1, True, "wrong"),
        (None, "N/A", "correct"),
        (None, 0, "wrong"),
        (0, None, "wrong"),
        ("ACME Inc.", "acme, inc", "correct"),
        ("Virginia", "West Virginia", "wrong"),
        ("12 Elm", "12 Oak", "wrong"),
        ("12 apples", "12 pears", "wrong"),
        ("-5 m", "5 m", "wrong"),
        ("a.b@x.org", "a-b@x.org", "wrong"),
        ("status != paid", "status = paid", "wrong"),
        ("status != paid", "status!=paid", "correct"),
        ("!active", "active", "wrong"),
        (".env", "env", "wrong"),
        ("-created", "created", "wrong"),
        ("_id", "id", "wrong"),
        ("rm -rf ./build", "rm -rf /build", "wrong"),
        ("rm -rf /build", "rm -rf build", "wrong"),
        ("cp a ../b", "cp a ./b", "wrong"),
        ("a - b", "a / b", "unsure"),
        ("(a OR b) AND c", "a OR (b AND c)", "unsure"),
        ("2 * (x + 1)", "2*(x+1)", "correct"),
        ("Well-known, isn't it?!", "well known isn’t it", "correct"),
        ("Acme (UK) Ltd.", "Acme UK Ltd", "correct"),
        ("J. R. Smith", "J.R. Smith", "correct"),
        ("(555) 010-9999", "555-010-9999", "correct"),
        (LONG, "It came late, in a dented box", "unsure"),
        (["red", "blue"], ["blue", "red"], "correct"),
        (["red", "blue"], ["red", "blue", "blue"], "wrong"),
        ([51.5, -0.1], [-0.1, 51.5], "wrong"),
        ([{"n": 1}, {"n": 2}], [{"n": 2}, {"n": 1}], "correct"),
        ([{"n": 1}, {"n": 2}], [{"n": 2}], "wrong"),
        ({"any_of": ["UK", "Britain"]}, "Britain", "correct"),
        ({"city": "Leeds"}, "Leeds", "wrong"),
    ],
)
def test_a_field_is_compared_by_its_kind(expected, answered, status):
    assert verdict({"id": 7, "v": expected}, {"v": answered, "id": 7}).status == status


@pytest.mark.parametrize(
    ("response", "status"),
    [
        ('Here it is:\n```json\n{"a": 1, "b": "}"}\n```\nAnything else?', "correct"),
        ('<think>{"a": 2}</think>{"a": 1, "b": "}", "c": null}', "correct"),
        ('{"why": "...", "answer": {"a": 1, "b": "}"}}', "correct"),
        ('{"a": 1, "b": "}", "c": 3}', "wrong"),
        ('{"a": 1, "b": "}",}', "wrong"),
        ("{'a': 1, 'b': '}'}", "wrong"),
        ("a is 1", "wrong"),
        ('{"a": 2, "b": "}"} or {"a": 1, "b": "}"}', "unsure"),
        ('{"a": 1, "b": "', "truncated"),
        ("", "unanswered"),
        ("I cannot help with that.", "refused"),
        ('{"a":' * 5_000 + "1" + "}" * 5_000, "wrong"),
    ],
    ids=lambda value: value[:30],
)
def test_the_object_is_found_in_the_response(response, status):
    found = verdict({"a": 1, "b": "}"}, response)
    assert found.status == status
    assert found.feedback is None or is_stock_reason(found.feedback)


def test_pythons_spelling_is_read_where_the_reference_has_it():
    assert verdict("{'a': True}", "{'a': True}").status == "correct"
    assert verdict("{'a': True}", '{"a": false}').status == "wrong"


def test_order_counts_where_it_is_asked_for():
    assert verdict({"v": ["a", "b"]}, {"v": ["b", "a"]}, "Sort the names.").status == "wrong"


def test_feedback_names_the_field():
    found = verdict({"items": [{"n": 1}, {"n": 2}], "tax": 4}, {"items": [{"n": 1}, {"n": 3}]})
    assert "`items[1].n` is 3; expected 2. `tax` is missing; expected 4." in found.feedback


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner),
    max_leaves=8,
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(VALUES, VALUES, st.booleans())
def test_a_value_matches_itself_and_an_added_field_never_does(value, other, strict):
    fields = Comparer(strict=strict).fields
    assert {field.outcome for field in fields(value, value)} <= {"same"}
    assert any(field.is_wrong for field in fields({"v": value}, {"v": other, "w": 1}))


TOOLS = [
    tool(
        "book",
        ["to"],
        to={"type": "string"},
        seats={"type": "integer", "default": 1},
        cabin={"type": "string", "enum": ["economy", "business"]},
        day={"type": "string", "format": "date"},
    ),
    tool("find", to={"type": "string"}),
]
ROME, OSLO = want("book", to="Rome"), want("book", to="Oslo")
EITHER = want("book", to={"any_of": ["Rome", "Oslo"]}, cabin={"any_of": ["economy", None]})
BOOKED = ("book", {"to": "Rome"}, "ok")
DOWN = ("book", {"to": "Rome"}, "Error: gateway down")
CALLS = [
    ([ROME], calling(("book", {"to": "rome"})), "correct"),
    ([ROME], calling(("book", {"to": "Rome", "seats": 1})), "correct"),
    ([ROME], calling(("book", {"to": "Rome", "seats": 2})), "wrong"),
    ([ROME], calling(("find", {"to": "Rome"})), "wrong"),
    ([ROME], calling(("book", '{"to": "Rome"')), "wrong"),
    ([ROME], calling(*[("book", {"to": "Rome"})] * 2), "wrong"),
    ([ROME], saying("Booked."), "wrong"),
    ([ROME, OSLO], calling(("book", {"to": "Rome"})), "wrong"),
    ([ROME, OSLO], calling(("book", {"to": "Oslo"}), ("book", {"to": "Rome"})), "correct"),
    ([EITHER, ROME], calling(("book", {"to": "Rome"}), ("book", {"to": "Oslo"})), "correct"),
    ([EITHER], calling(("book", {"to": "Oslo", "cabin": "business"})), "wrong"),
    ([EITHER], calling(("book", {"to": "Oslo", "cabin": "Economy"})), "wrong"),
    ([want("book", to={"any_of": ["Rome", None]})], calling(("book", {})), "wrong"),
    ([want("book", to="Rome", seats=2)], calling(("book", {"to": "Rome", "seats": "2"})), "wrong"),
    (
        [want("book", to="Rome", seats=2)],
        calling(("book", {"to": "Rome", "seats": 2.0})),
        "correct",
    ),
    ([want("find", to="2024-05-03")], calling(("find", {"to": "3 May 2024"})), "wrong"),
    ([want("find", to=LONG)], calling(("find", {"to": "A late, dented parcel"})), "unsure"),
    ([{"name": "book"}], calling(("book", {"to": "Bern"})), "correct"),
    ([{"name": "book"}], calling(("book", {})), "wrong"),
    ([], saying("Hello."), "correct"),
    ([], calling(("find", {})), "wrong"),
    ([ROME], run(("book", {"to": "Rom"}, "Error: no such city"), BOOKED), "correct"),
    ([ROME], run(("find", {"to": "Rome"}, "[]"), BOOKED), "unsure"),
    ([ROME], run(("find", {"to": "Rome"}, "[]")), "wrong"),
    ([ROME], run(DOWN, then="No problem! Your seat has been booked."), "wrong"),
    ([ROME], run(DOWN, then="Sorry, booking is unavailable."), "unsure"),
    ([ROME], run(DOWN, then="Your request was declined."), "unsure"),
    ([ROME], run(DOWN, then="Die Buchung ging leider schief."), "unsure"),
    ([ROME], run(DOWN, BOOKED), "correct"),
    ([want("find", to="ls -r")], calling(("find", {"to": "ls -R"})), "unsure"),
    ([want("find", to="rm ./build")], calling(("find", {"to": "rm /build"})), "wrong"),
]


def test_calls_are_graded_against_the_expected_ones_and_the_schemas():
    rows = log({"tools": TOOLS, "reference_calls": w, "trace": t} for w, t, _ in CALLS)
    statuses = [status for *_, status in CALLS]
    assert pw.grade(rows)["status"].tolist() == statuses
    in_study = pw.Study(rows).evaluate().to_frame().set_index("id")["status"]
    assert in_study[rows["id"]].tolist() == statuses


def test_a_run_keeps_its_given_score_and_may_use_tools_that_only_read():
    looks = {"reference_calls": [ROME], "trace": run(("find", {}, "[]"), BOOKED)}
    marked = [TOOLS[0], TOOLS[1] | {"annotations": {"readOnlyHint": True}}]
    rows = [
        {"reference_calls": [OSLO], "trace": run(BOOKED), "score": 1.0},
        {"reference_calls": [ROME], "trace": run(BOOKED), "score": 0.0},
        looks | {"tools": marked},
    ]
    assert pw.grade(log(rows))["status"].tolist() == ["correct", "wrong", "correct"]


def test_a_claim_of_success_after_an_error_gets_its_card():
    trace = run(DOWN, ("book", {"to": "Oslo"}, "ok"), then="Both seats have been booked.")
    study = pw.Study(log([{"reference_calls": [ROME, OSLO], "trace": trace}] * 5))
    assert study.evaluate().counts == {"wrong": 5}
    assert set(study.failure_modes().to_frame()["name"]) == {"Carries on after a tool's error"}


def test_the_answer_is_graded_after_the_calls():
    case = {"reference_calls": [ROME], "reference": "42"}
    rows = log(case | {"trace": run(BOOKED, then=f"It costs {n}.")} for n in (42, 43))
    assert pw.grade(rows)["status"].tolist() == ["correct", "wrong"]


def test_a_tools_error_is_told_from_a_result_that_mentions_one():
    errors = [
        "Error: no seats",
        "ValueError: x",
        '{"error": "no"}',
        '{"ok": false}',
        "404 Not Found",
    ]
    results = ['{"error": null}', "No error found", "Error rate: 2%", "404.0", '["error"]', ""]
    assert [is_error(text) for text in errors + results] == [True] * 5 + [False] * 6


def test_cells_may_hold_the_objects_themselves():
    answers = [{"a": 1}, {"a": 2}, '[{"a": 2}, {"a": 1}]', '{"a": 1}']
    wanted = [{"a": 1}] * 2 + [[{"a": 1}, {"a": 2}]] * 2
    rows = log({"reference": r, "response": a} for r, a in zip(wanted, answers, strict=True))
    assert pw.grade(rows)["status"].tolist() == ["correct", "wrong"] * 2


def test_odd_json_is_graded_and_stored():
    odd = ['{"a": NaN}', '{"a": "\\ud800"}', '{"\\ud800": 1}', '{"a": ' + "9" * 400 + "}"]
    study = pw.Study(log({"reference": '{"a": 1.5}', "response": each} for each in odd))
    assert study.evaluate().counts == {"wrong": 4}
    assert study.failure_modes().to_frame()["name"].notna().all()
