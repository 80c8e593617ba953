"""What a judge is shown, and the check of each claim against the passages."""

import json

import pandas as pd
import pytest
from PIL import Image

import probewidgets as pw
from probewidgets.core.frames import to_attempts
from probewidgets.core.records import Reply
from probewidgets.grading import judge
from tests.applications import calling, tool

PASSAGES = ["The tower opened in 1889.", "It is 330 metres tall."]
ROW = {"question": "Tell me of the tower.", "response": "It opened in 1889. It is made of gold."}
OPENED = {"claim": "It opened in 1889", "quote": "the tower opened in 1889", "verdict": "Supported"}


def by_claims(*claims, **columns):
    frame = pd.DataFrame([ROW | {"contexts": PASSAGES} | columns])
    return pw.grade(frame, pw.Judge(claims=True, model=lambda _: {"claims": list(claims)})).iloc[0]


def test_an_answer_fails_on_its_first_unsupported_claim():
    row = by_claims(OPENED, {"claim": "It is made of gold", "verdict": "absent"})
    assert (row["score"], row["extracted"]) == (0, "It is made of gold")
    assert row["feedback"].startswith("1 of 2 claims are supported. The passages do not say")
    assert by_claims(OPENED)["score"] == 1


@pytest.mark.parametrize("quote", ["The tower is made of gold.", ""])
@pytest.mark.parametrize("verdict", ["supported", "contradicted"])
def test_a_quote_that_is_not_in_the_passages_proves_nothing(quote, verdict):
    claim = {"claim": "It is made of gold", "quote": quote, "verdict": verdict}
    assert by_claims(OPENED, claim)["status"] == "unsure"


def test_a_claim_is_not_called_absent_from_passages_that_were_shortened():
    claim = {"claim": "It is made of gold", "verdict": "absent"}
    assert by_claims(claim, contexts=["Iron. " * 20_000])["status"] == "unsure"


def test_with_no_passage_or_no_claim_there_is_no_score():
    assert by_claims(OPENED, contexts=None)["status"] == by_claims()["status"] == "unscored"


def test_the_judge_sees_passages_tools_trace_and_images():
    class Helper:
        def ask(self, prompts, shape, **_):
            self.prompts = prompts
            return [shape(reason="Seen.", verdict="correct")]

    trace = [
        *calling(("look_up", {"name": "tower"})),
        {"role": "tool", "content": "It is iron."},
        {"role": "assistant", "content": "Iron."},
    ]
    parts = {"contexts": PASSAGES, "tools": [tool("look_up")], "trace": trace}
    row = {"question": "What is it?", "images": [Image.new("RGB", (4, 4))], **parts}
    frame = pw.load(pd.DataFrame([row]))
    [attempt] = to_attempts(frame)
    helper = Helper()
    judge.ask(helper, [(attempt.case, Reply("Iron.", trace=attempt.trace))], "Be true.")
    [(prompt, image)] = helper.prompts
    material, _ = json.JSONDecoder().raw_decode(prompt, prompt.index("{\n"))
    assert material["passages"] == PASSAGES and "look_up" in material["tools"][0]
    assert "look_up" in material["trace"][0] and "It is iron." in material["trace"][1]
    assert image == attempt.case.images[0]


def test_a_verdict_with_latex_a_trailing_comma_and_capitals_is_read():
    said = '{"Reason": "It is \\frac{1}{2}, as \\sqrt{4} is 2.", "Verdict": "Correct",}'
    graded = pw.grade(pd.DataFrame([ROW]), pw.Judge("Be right.", model=lambda _: said))
    assert graded["score"].item() == 1
