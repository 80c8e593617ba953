"""Rule out false verdicts on responses that only look right, or only look wrong."""

import pytest

from probewidgets.core.records import Case, Reply
from probewidgets.grading.rules import by_rules
from tests.grading.traps import TRAPS


@pytest.mark.parametrize("kind", TRAPS)
def test_no_firm_verdict_is_false_and_most_right_answers_pass(kind):
    def scores(column):
        return {
            (entry[1], response): by_rules(Case("c", entry[0], (entry[1],)), Reply(response)).score
            for entry in TRAPS[kind]
            for response in entry[column]
        }

    right, wrong = scores(2), scores(3)
    assert [pair for pair, score in right.items() if score == 0] == []
    assert [pair for pair, score in wrong.items() if score == 1] == []
    assert list(right.values()).count(1) >= 0.7 * len(right)
