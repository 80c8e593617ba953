"""Fuzzes the rules that grade and diagnose. A crash, a broken invariant or a slow input stops it.

    pip install atheris
    python tests/fuzz/fuzz_grading.py -max_total_time=600 -timeout=10 -len_control=0 -max_len=96

Add each finding to tests/grading/test_any_text.py.
"""

import sys
from dataclasses import replace

import atheris

from probewidgets.core.records import Attempt, Case, Reply

with atheris.instrument_imports(include=["probewidgets"]):
    from probewidgets.grading import resolve, same_answer, status_of
    from probewidgets.methods.attribution.rules import diagnose

# Coverage cannot see inside a regular expression, so the words that matter are offered as bytes.
PIECES = (
    'The answer is |Final answer: |\\boxed{|{"answer": "|#### |<think>|</think>|Answer: |\\frac|'
    "\\sqrt|\\binom|\\log_|\\sin|\\text{|\\pi|\\infty|\\cup|\\begin{pmatrix}|\\overline{|\\pm|\nQ:|"
    "\n(A) |\n(B) |Which is larger, | or | and | is | not |Sort |Who |When |How many minutes |"
    " than |smaller|May |Monday|2021|12:30| pm| km| m| hours |twenty| hundred| point |one|six|"
    " million|half| dozen| thirds|-first|e999|e-999|1,000|0.|12|7|yes|Ann|Bob|```|**|, |. | = |"
    " + |12 * 7 = |× 10|Reply in | words| JSON|I can't help|Wait|½|²|⁻|٣|İ|ſ|\u212a|\ud800|\u200b|"
    f"−|Ｂ|{'9' * 30}"
).split("|")
RULES = resolve(None, helper=None)


def check(data: bytes) -> None:
    fields = [
        "".join(chr(byte) if byte < 128 else PIECES[byte % len(PIECES)] for byte in field)
        for field in data.split(b"\0", 2)
    ]
    reference, response, question = [*fields, "", ""][:3]
    case, reply = Case("c", question, (reference,)), Reply(response)
    [verdict] = RULES([(case, reply)])
    assert verdict.score == {"correct": 1, "unsure": None, "unscored": None, "error": None}.get(
        verdict.status, 0
    )
    assert same_answer(reference, response) == same_answer(response, reference)
    # An imported failure may be anything that the rules would pass, so every input is diagnosed.
    failed = replace(verdict, status=status_of(reply), score=0.0)
    symptoms = diagnose(Attempt(case, "m", reply.text, failed)).symptoms
    assert symptoms
    assert all(0 <= s.span[0] <= s.span[1] <= len(reply.text) for s in symptoms if s.span)


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
