"""Fuzzes the answer extractor with atheris. A crash, a broken invariant or a slow input stops it.

    pip install atheris
    python tests/fuzz/fuzz_grading.py -max_total_time=600 -timeout=10

Add each finding to tests/grading/test_any_text.py.
"""

import sys

import atheris

from probewidgets.records import Case, Reply

with atheris.instrument_imports(include=["probewidgets"]):
    from probewidgets.grading import resolve, same_answer, status_of

# Coverage cannot see inside a regular expression, so the words that matter are offered as bytes.
PIECES = [
    *(
        "The answer is ",
        "Final answer: ",
        "\\boxed{",
        '{"answer": "',
        "#### ",
        "<think>",
        "</think>",
    ),
    *(
        "\\frac",
        "\\sqrt",
        "\\binom",
        "\\log_",
        "\\text{",
        "\\pi",
        "\\infty",
        "\\cup",
        "\\begin{pmatrix}",
    ),
    *(
        "\nQ:",
        "\n(A) ",
        "\n(B) ",
        "Which is larger, ",
        " or ",
        " and ",
        " is ",
        " not ",
        "Sort ",
        "Who ",
    ),
    *(
        "When ",
        "How many minutes ",
        " than ",
        "smaller",
        "May ",
        "Monday",
        "2021",
        "12:30",
        " pm",
        " km",
    ),
    *(
        " hours ",
        "twenty",
        " hundred",
        " point ",
        "one",
        " million",
        "half",
        "e999",
        "9" * 30,
        "1,000",
    ),
    *(
        "yes",
        "Ann",
        "Bob",
        "```",
        "**",
        ", ",
        ". ",
        "½",
        "²",
        "٣",
        "İ",
        "ſ",
        "K",
        "\ud800",
        "\u200b",
        "−",
    ),
]
RULES = resolve(None, helper=None)


def check(data: bytes) -> None:
    fields = [
        "".join(chr(byte) if byte < 128 else PIECES[byte % len(PIECES)] for byte in field)
        for field in data.split(b"\0", 2)
    ]
    reference, response, question = [*fields, "", ""][:3]
    [verdict] = RULES([(Case("c", question, (reference,)), Reply(response))])
    assert verdict.score == {"correct": 1, "unsure": None, "unscored": None}.get(verdict.status, 0)
    assert same_answer(reference, response) == same_answer(response, reference)
    status_of(Reply(response))


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
