import pytest

from probewidgets.methods.capabilities.masking import masked


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Janet has 3 ducks and gives Tom 1,200.50 eggs.", "X has # ducks and gives X # eggs."),
        ("Russell works for 2 days. What does he earn?", "X works for # days. What does he earn?"),
        ("Water boils at what heat?", "Water boils at what heat?"),
        (
            "State and use Newton's law for DNA and CO2.",
            "State and use Newton's law for DNA and CO2.",
        ),
        ("What Is The Capital Of Peru?", "What Is The Capital Of Peru?"),
        ("Which is true?\n(A) cats bark\n(B) dogs bark", "Which is true? cats bark dogs bark"),
        (
            "Which one of these animals is known to bark at night?\nA. cats\nB. dogs",
            "Which one of these animals is known to bark at night?",
        ),
        ("Add H2O to B12.", "Add H2O to B12."),
        ("", ""),
    ],
)
def test_particulars_are_masked_and_the_skill_stays(question, expected):
    assert masked(question) == expected


def test_a_long_question_keeps_its_start_and_its_end():
    text = masked("read this " + "passage " * 200_000 + "and sum it up")
    assert text.startswith("read this")
    assert text.endswith("and sum it up")
    assert len(text.split()) < 70
