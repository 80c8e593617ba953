"""No reply, however odd or long, breaks the rules."""

from hypothesis import example, given
from hypothesis import strategies as st

from probewidgets.core.records import Case, Reply
from probewidgets.grading import resolve, same_answer
from probewidgets.grading.replies import MAX_REPLY

RULES = resolve(None, helper=None)
PIECES = [
    *("The answer is ", "\\boxed{", "\\frac{", '{"answer": "', "#### ", "<think>", "\nQ:", "(A) "),
    *("}", "{", "(", ")", "[", "]", ",", ".", " ", "\n", "=", "^", "/", "-", "$", "%", "!", "*"),
    *(
        "0",
        "12",
        "1e999",
        "twenty ",
        "May ",
        "12:30",
        "Monday",
        "yes",
        " or ",
        "not ",
        "Paris",
        "é",
    ),
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=14).map("".join) | st.text(max_size=30)


def verdict(question, reference, response):
    return RULES([(Case("c", question, (reference,)), Reply(response))])[0]


@given(TEXTS, TEXTS, TEXTS)
def test_score_and_status_agree(question, reference, response):
    found = verdict(question, reference, response)
    scores = {"correct": 1, "unsure": None, "unscored": None}
    assert found.score == scores.get(found.status, 0)


@given(TEXTS.filter(lambda text: text.strip() and "<think>" not in text))
@example(".")
@example("#### ")
@example("\nQ:\n(A) ")
@example("4x</think>$")
def test_the_reference_itself_always_passes(reference):
    assert verdict("", reference, reference).status == "correct"


@given(TEXTS, TEXTS)
def test_same_answer_is_symmetric_and_reflexive(a, b):
    assert same_answer(a, a) and same_answer(a, b) == same_answer(b, a)


@given(
    st.integers(-(10**30), 10**30), st.integers(0, 2), st.sampled_from(["{}", "{:,}", "${:,}.00"])
)
def test_a_number_passes_exactly_when_it_is_the_reference(number, error, form):
    response = (
        f"The total is {form.format(number + error) if abs(number) < 10**15 else number + error}."
    )
    assert verdict("What is the total?", str(number), response).score == (error == 0)


def test_a_long_reply_is_read_at_its_end_up_to_the_limit():
    reply = "Let me think. " * (MAX_REPLY // 14 - 2) + "The answer is 42."
    assert verdict("How many?", "42", reply).status == "correct"
    over = verdict("How many?", "42", "Well. " * 20 + reply)
    assert over.status == "unsure" and "limit" in over.feedback
