"""Faulty helpers must not cause false failures."""

import re
from functools import partial

import pytest

from probewidgets.core.records import Case, ProbeRequest
from probewidgets.methods.probes import rejections
from probewidgets.methods.probes.programs import computes, output_of
from probewidgets.methods.probes.verifying import derivations_needed
from probewidgets.study.verbs import probing
from probewidgets.tools.sandbox import run_python

ANCHOR = Case("a", "What is 11 times 13?", ("143",))


def python(template):
    """Plans and repairs that always bring this program, for the question's numbers a and b."""

    def code(material):
        a, b = map(int, re.findall(r"\d+", material["question"]))
        comment = "#" * len(material.get("code", ""))  # So that each repair differs.
        return template.format(a=a, b=b, product=a * b) + f"\n{comment}"

    return {
        "Plan": lambda material: {"tool": "python", "input": code(material), "answer": ""},
        "Repair": lambda material: {"code": code(material)},
    }


def propose(study, origin="micro", anchor=ANCHOR, count=1):
    requests = [ProbeRequest(origin, (anchor,), seed) for seed in range(count)]
    return probing.proposer(study._workspace)(requests, ())


def drafting(question, answer):
    return lambda _: {"question": question, "working": "", "answer": answer}


def test_a_helper_that_slips_three_times_in_ten_makes_few_false_failures(study_with, scripted):
    tree = study_with(scripted(slips=0.3)).search(budget=300)
    failures = tree.to_frame().query("score == 0")
    false = failures.question.map(scripted.solve).astype(str) != failures.reference
    assert len(failures) > 15 and false.mean() < 0.02
    assert (tree.rejected.reason == rejections.DISAGREEMENT).sum() > 300


def test_an_erratic_helper_must_derive_once_more(study_with, scripted):
    for slips, derivations in ((0, 3), (0.3, 4)):
        proposals = propose(study_with(scripted(slips)), count=30)
        kept = [proposal.case for proposal in proposals if not proposal.rejected]
        assert {case.evidence.count("Answer:") for case in kept} == {derivations}


def test_closed_questions_need_more_derivations():
    assert [derivations_needed(wrong) for wrong in (None, 9, 3, 1)] == [3, 3, 4, 7]


@pytest.mark.parametrize(
    ("replies", "reason"),
    [
        ({"Draft": drafting(ANCHOR.question, "999")}, rejections.COPY),
        ({"Draft": drafting("what is eleven times 13, please", "999")}, rejections.NEAR_COPY),
        ({"Draft": lambda _: "Sorry, no."}, rejections.UNREADABLE),
        (python("print({a} *"), rejections.BROKEN_CODE),
        (python("while {a}: pass"), rejections.BROKEN_CODE),
        (python("print({product})"), rejections.STATED_ANSWER),
    ],
)
def test_a_useless_helper_ends_the_search_with_a_reason(
    study_with, scripted, monkeypatch, replies, reason
):
    monkeypatch.setattr(probing, "run_python", partial(run_python, seconds=0.005))
    tree = study_with(scripted(**replies)).search(budget=200)
    assert set(tree.to_frame().origin) <= {"data"}
    assert set(tree.rejected.reason) == {reason} and reason in tree.stopped


def test_derivations_see_the_question_alone_and_become_the_evidence(study_with, scripted):
    repair = python("print(sum([{a}] * {b}))")["Repair"]
    helper = scripted(**python("print({a} * {b} / 1)") | {"Repair": repair})
    (proposal,) = propose(study_with(helper))
    case = proposal.case
    assert (proposal.rejected, case.verification, case.parent) == (None, "verified", "a")
    assert helper.asked("Plan") == [{"question": case.question}] * 2
    assert case.evidence.count(f"Answer: {scripted.solve(case.question)}. By Python:\nprint(") == 2
    assert "used already" in helper.asked("Repair")[0]["problem"] and "sum(" in case.evidence


def test_one_program_twice_is_one_derivation(study_with, scripted):
    helper = scripted(
        **python("print({a} * {b})") | {"Repair": python("x = {b}\nprint(x * {a})")["Repair"]}
    )
    assert propose(study_with(helper))[0].rejected == rejections.SAME_METHOD


def test_code_is_repaired_up_to_three_times(study_with, scripted):
    helper = scripted(**python("print({a} *"))
    assert propose(study_with(helper))[0].rejected == rejections.BROKEN_CODE
    assert [m["problem"].split(":")[0] for m in helper.asked("Repair")] == ["SyntaxError"] * 3

    repairs = iter(["```python\nprint({a} * {b})\n```", "print(sum([{a}] * {b}))"])
    mended = python("print({a} *") | {"Repair": lambda m: python(next(repairs))["Repair"](m)}
    assert propose(study_with(scripted(**mended)))[0].case.verification == "verified"


@pytest.mark.parametrize(
    ("code", "honest"),
    [
        ("print(17 * 9)", True),
        ("max(17, 9)", True),
        ("print('yes' if 17 > 9 else 'no')", True),
        ("print('banana'.count('n'))", True),
        ("print(153)", False),
        ("print(17)", False),
        ("print('banana')", False),
        ("x = 17 * 9\nprint(153)", False),
        ("print(150 + 3)", False),
        ("print(153 + 0 * 17)", False),
        pytest.param("print(17" + " + 1" * 400 + ")", False, id="too deep to alter"),
        ("assert 17 * 9 == 153\nprint(153)", False),
    ],
)
def test_code_must_compute_its_answer(code, honest):
    question = "Take 17, nine and a banana."
    assert computes(code, output_of(run_python(code)), question, run_python) == honest


@pytest.mark.parametrize(
    ("question", "code"),
    [
        ("Is 91 prime?", "n = 91\nprint('yes' if all(n % d for d in range(2, n)) else 'no')"),
        ("Is 97 prime?", "n = 97\nprint(all(n % d for d in range(2, n)))"),
        ("Is 150 a perfect square?", "import math\nn = 150\nprint(math.isqrt(n) ** 2 == n)"),
        ("Is 1234 divisible by 7?", "print(1234 % 7 == 0)"),
        ("Is 2022 a leap year?", "y = 2022\nprint(y % 4 == 0 and (y % 100 != 0 or y % 400 == 0))"),
        (
            "How many days had February 1900?",
            "from datetime import date\ny = 1900\nprint((date(y, 3, 1) - date(y, 2, 1)).days)",
        ),
        (
            "Which weekday, counted from Monday, was 4 July 1976?",
            "from datetime import date\nprint(date.fromisoformat('1976-07-04').isoweekday())",
        ),
        ("Is 'garden' a palindrome?", "w = 'garden'\nprint(w == w[::-1])"),
        ("What is the sum of the numbers up to 100?", "print(sum(range(101)))"),
        ("How many seconds are in one week?", "print(7 * 24 * 60 * 60)"),
    ],
)
def test_correct_programs_are_accepted_and_their_bare_answers_are_not(question, code):
    output = output_of(run_python(code))
    assert output and computes(code, output, question, run_python)
    literal = output if output.isdecimal() else repr(output)
    assert not computes(f"print({literal})", output, question, run_python)


@pytest.mark.parametrize(
    ("origin", "question", "answer", "reason"),
    [
        ("micro", "A dozen dozen is 144. What is a dozen dozen?", "144", rejections.GIVEAWAY),
        ("micro", "Which is red?\nA. Sky\nB. Blood\nAnswer: B", "B", rejections.GIVEAWAY),
        ("micro", "Which is red?\nA. Sky\nB. Blood", "Grass", rejections.UNCHECKABLE),
        ("micro", "Discuss the tides.", "They rise. " * 20, rejections.UNCHECKABLE),
        ("macro", "What is 58 times 31?", "1798", rejections.NEAR_COPY),
    ],
)
def test_poor_drafts_are_rejected_before_any_derivation(
    study_with, scripted, origin, question, answer, reason
):
    helper = scripted(Draft=drafting(question, answer))
    assert propose(study_with(helper), origin)[0].rejected == reason
    assert helper.asked("Plan") == []


def test_an_option_may_be_named_by_letter_or_by_text(study_with, scripted):
    answers = iter(["(B)", "blood", "B) Blood", "b", "B.", "B"])
    helper = scripted(
        Draft=drafting("Which is red?\nA. Sky\nB. Blood", "Blood"),
        Plan=lambda _: {"tool": "reasoning", "input": "It is.", "answer": next(answers)},
    )
    case = propose(study_with(helper))[0].case
    assert (case.reference, case.verification) == (("B",), "verified")


def test_one_batch_never_holds_a_question_twice(study_with, scripted):
    helper = scripted(Draft=drafting("What is 58 times 31?", "1798"))
    proposals = propose(study_with(helper), count=3)
    assert [proposal.rejected for proposal in proposals] == [None, "copy", "copy"]


def test_a_persons_question_is_asked_even_if_it_cannot_be_scored(study_with, scripted):
    own = Case("", "What is 58 times 31?")
    outcomes = [
        propose(study_with(helper), "user", own)[0] for helper in (scripted(), scripted(1), None)
    ]
    assert [p.case.verification for p in outcomes] == ["verified", "disputed", "unverified"]
    assert outcomes[0].case.reference == ("1798",) and not any(p.rejected for p in outcomes)


def test_the_evidence_says_when_a_model_checks_itself(study_with, scripted):
    helper = scripted()
    assert "also the helper" in propose(study_with(helper, model=helper))[0].case.evidence
