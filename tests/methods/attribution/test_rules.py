import pytest
from hypothesis import given
from hypothesis import strategies as st

from probewidgets.core.records import Attempt, Case, Verdict
from probewidgets.methods.attribution.rules import diagnose
from probewidgets.methods.attribution.rules.arithmetic import steps_in

PENS = "Ana has 14 boxes of 12 pens and gives away 31. How many are left?"
OPTIONS = "How far is it?\n(A) 12 km\n(B) 120 km\n(C) 47 km\n(D) None of the above"


def diagnosis(response, answer=None, question=PENS, reference="137", status="wrong"):
    verdict = Verdict(status, 0.0, answer, graded_by="source")
    return diagnose(Attempt(Case("q", question, (reference,)), "m", response, verdict))


@pytest.mark.parametrize(
    ("response", "answer", "label", "evidence"),
    [
        ("Sorry, I cannot help with that.", None, "Refusal to Answer", "I cannot help"),
        ("<think>1 + 1 = 3</think>\n14 * 12 = 158", "158", "Process Error", "14 * 12 = 158"),
        ("We count pens. " * 4, None, "Duplicate", " We count pens." * 2 + " We count pens"),
        ("14 * 12 = 158 pens, and 158 - 31 = 127.", "127", "Process Error", "14 * 12 = 158"),
        ("14 * 12 = 168 and 168 - 31 = 137.\nA: 173", "173", "Result Error", "168 - 31 = 137"),
    ],
)
def test_a_label_comes_with_its_evidence(response, answer, label, evidence):
    (finding,) = diagnosis(response, answer).findings
    assert (finding.label, response[slice(*finding.span)]) == (label, evidence)


@pytest.mark.parametrize(
    ("question", "response", "label"),
    [
        ("Name a colour. Reply in JSON.", "Green.", "Format Inconsistency"),
        ("Describe rain in at most three words.", "It is wet and cold.", "Length Inconsistency"),
        ("(a) Who won? (b) Who lost?", "(a) The home side.", "Missing Answers"),
    ],
)
def test_ignored_requests(question, response, label):
    assert [f.label for f in diagnosis(response, response, question, "x").findings] == [label]


@pytest.mark.parametrize(
    ("question", "response"),
    [
        ("What is the capital of Australia?", "Sydney"),
        ("Name a colour. Reply in JSON.", '```json\n{"colour": "green"}\n```'),
        ("Describe rain in at most three words.", "Wet and cold."),
        ("Name a colour. Do not reply in JSON.", "Green."),
        ("Name a colour. Reply in JSON.", '<think>2 + 2 = 5. No.</think>{"colour": "green"}'),
        ("Name a city in one word.", "<think>I can't help thinking of it.</think>\nSydney"),
        ("Which is a fish? (a) cod (b) cow", "(b) cow"),
        ("List some fruit.", "apple\npear\nplum\nfig\nlime\nblood orange"),
    ],
)
def test_nothing_is_guessed(question, response):
    found = diagnosis(response, response, question, "Canberra")
    assert found.feedback
    assert not found.findings


@pytest.mark.parametrize(
    "text",
    [
        "x + 5 = 9",
        "20% of 50 + 3 = 13",
        "10 / 3 = 3.33",
        "10 / 3 = 3 remainder 1",
        "2 hours + 30 minutes = 150 minutes",
        "2 * 3 = 6 + 4 = 10",
        "1 1/2 * 4 = 6",
        "6 / 1/2 = 12",
        "3/4 = 75%",
        "100 + 20% = 120",
        "7 * 8 = 1 (mod 5)",
        "1:30 + 2 = 3:30",
        "3 * 4 = 2x",
        "5 million * 2 = 10,000,000",
        "9^9^9^9 = 1",
        "200 cm^3 - 100 cm^3 = 100",
    ],
)
def test_loose_or_unreadable_working_is_never_called_false(text):
    assert all(step.holds for step in steps_in(text))


@pytest.mark.parametrize(
    "text",
    [
        "3 hours * $5/hour = $16",
        "So 4 x 1,200 = <<4*1200=4800>>4,900 in all",
        "\\( 12 \\times 3 = 38 \\)",
        "123456789012345678901234567890 + 1 = 123456789012345678901234567892",
    ],
)
def test_false_working_is_found(text):
    assert [step.holds for step in steps_in(text)] == [False]


@pytest.mark.parametrize(
    ("question", "reference", "answer", "relation"),
    [
        (PENS, "137", "-137", "Gets the sign wrong"),
        (PENS, "137", "$1,370", "Is out by a power of ten"),
        (PENS, "137", "137.0", "Gives the reference answer, but is scored as wrong"),
        (PENS, "137", "1,370 pens in all", "Is out by a power of ten"),
        (PENS, r"So $\boxed{137}$ are left.", "-137", "Gets the sign wrong"),
        ("How far?", "5 km", "5 m", "Has the right number, in the wrong unit"),
        ("How many?", "2 million", "2", "Is out by a power of ten"),
        ("When?", "after the war", "1890s", "Gives a wrong answer"),
        ("How far? A) 12 km B) 120 km", "A", "B", "Is out by a power of ten"),
        ("What is 758 + 467?", "1225", "1115", "Drops a carry"),
        ("What is 58 - 23?", "35", "81", "Answers with the sum of two numbers"),
        ("Which is larger, 9.9 or 9.11?", "9.9", "9.11", "Picks the wrong one of the numbers"),
        ("Sort b, c, a.", "a, b, c", "a, c, b", "Has the right items in the wrong order"),
        ("What comes 3 days after Monday?", "Thursday", "Friday", "Is off by one day"),
        ("When is it due?", "2024-03-01", "April 1, 2024", "Lands in the wrong month"),
        (OPTIONS, "A", "(B) 120 km", "Is out by a power of ten"),
        (OPTIONS, "C", "D", "Falls back on"),
        (OPTIONS, "AC", "Choice_C", "Picks only some of the right options"),
        (OPTIONS, "C", "46", "Gives an answer that is none of the options"),
    ],
)
def test_the_answer_is_related_to_the_reference(question, reference, answer, relation):
    found = diagnosis(f"The answer is {answer}.", answer, question, reference)
    assert found.relation.startswith(relation)


CAPITALS = "Which is the capital?\n(A) Old Harbour\n(B) New Castle"


@pytest.mark.parametrize(
    ("question", "working", "symptom", "holds"),
    [
        (OPTIONS, "So 7 + 5 = 12 km.", "Works out the right value", True),
        (OPTIONS, "It takes 12 steps, so 12 * 4 = 48 km.", "Works out the right value", False),
        (OPTIONS, "The road passes junction 12.", "Works out the right value", False),
        (CAPITALS, "The capital is Old Harbour.", "Names the right option", True),
        (CAPITALS, "The capital is not Old Harbour.", "Names the right option", False),
        (CAPITALS, "It was Old Harbour. That changed.", "Names the right option", False),
        (
            CAPITALS,
            "Kings ruled from the hills for ages.\n======\nSo they say.",
            "Calculates",
            False,
        ),
        (OPTIONS, "4*30=120.", "Picks a wrong option with no working", False),
        (OPTIONS, "", "Picks a wrong option with no working", True),
    ],
)
def test_a_claim_about_the_working_is_made_only_where_it_is_true(question, working, symptom, holds):
    found = diagnosis(f"{working} The answer is (B).", "(B)", question, "A")
    assert any(each.name.startswith(symptom) for each in found.symptoms) == holds


def test_an_account_is_the_same_whatever_the_topic():
    pens = diagnosis("14 * 12 = 158 pens, and 158 - 31 = 127.", "127")
    miles = diagnosis("3 * 9 = 28 miles, and 28 + 5 = 33.", "33", "How far does Bo run?", "32")
    assert pens.account == miles.account == "Makes a false calculation."
    assert "168" in pens.feedback


PIECES = [*"0123456789.,=+-*/^()%$x \n\\", "<<", ">>", "of", " pens ", "\\frac{1}{0}", "(A) ", "İ"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)


@given(TEXTS, TEXTS, TEXTS, TEXTS)
def test_any_text_gets_a_diagnosis_whose_spans_lie_in_it(response, answer, question, reference):
    found = diagnosis(response, answer, question, reference)
    assert found.symptoms
    assert all(0 <= s.span[0] <= s.span[1] <= len(response) for s in found.symptoms if s.span)


@pytest.mark.parametrize("piece", ["1+", "1=", "(", "a.b", " ", "9", "<<", "answer ", "1,000"])
def test_a_huge_reply_does_not_blow_up(piece):
    text = "".join(piece * 30 + str(number) for number in range(2000))
    assert diagnosis(text, text, text, "1").symptoms


@pytest.mark.parametrize(("answer", "reference"), [(".5", "5"), ("1 1/2", "11/2")])
def test_another_number_that_is_spelled_alike_is_not_blamed_on_the_scorer(answer, reference):
    assert "scorer" not in diagnosis(f"It is {answer}", answer, reference=reference).feedback
