import re

import pandas as pd
import pytest

import probewidgets as pw


def sums_and_products():
    rows = [
        {"question": f"What is {n + 20} {sign} 3?", "reference": answer, "capability": skill}
        for n in range(60)
        for sign, answer, skill in (
            ("+", n + 23, "Adding numbers"),
            ("*", 3 * n + 60, "Multiplying"),
        )
    ]
    return pd.DataFrame(rows)


def calculator(**slips):
    def answer(question):
        answer.calls += 1
        number, sign = re.search(r"(\d+) ([+*]) 3", question).groups()
        right = int(number) + 3 if sign == "+" else int(number) * 3
        return str(slips.get("plus" if sign == "+" else "times", lambda x: x)(right))

    answer.calls = 0
    return answer


@pytest.fixture
def versions(word_embedder):
    """v2 mends v1's sums, and breaks its products."""
    first = pw.Study(
        sums_and_products(),
        model=calculator(plus=lambda x: -x),
        model_name="v1",
        embedder=word_embedder,
    )
    second = first.with_model(calculator(times=lambda x: 10 * x if x % 2 else x), model_name="v2")
    first.evaluate()
    second.evaluate()
    return first, second
