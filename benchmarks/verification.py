"""The share of reported failures that are false, when every derivation may slip.

A search runs with a scripted helper. One baseline trusts the writer, and the other
trusts it when one more derivation agrees. Both are taken from the same drafts.

python benchmarks/verification.py [--quick]
"""

import argparse
import re

import numpy as np
import pandas as pd

import probewidgets as pw
from probewidgets.core.frames import TEXT
from tests.methods.probes.conftest import Scripted


def is_failed(question):
    """The model is wrong on about one product in twelve."""
    return Scripted.solve(question) % 10 in (3, 7)


def model(question):
    return f"The answer is {Scripted.solve(question) + 10 * is_failed(question)}."


def embed(texts):
    return np.array([[1.0, len(text), text.count("e")] for text in texts])


def false_share(rows):
    """Of the failures that these (question, reference) pairs would report."""
    wrong = [int(reference) != Scripted.solve(question) for question, reference in rows]
    failures = sum(bad or is_failed(row[0]) for bad, row in zip(wrong, rows, strict=True))
    return f"{sum(wrong)} of {failures} ({sum(wrong) / failures:.1%})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    budget = 100 if parser.parse_args().quick else 1000
    helper = Scripted(slips=0.3)
    data = pd.DataFrame({"question": ["What is 11 times 13?"], "reference": ["143"]})
    tree = pw.Study(data, model=model, helper=helper, embedder=embed).search(budget=budget)
    probes = tree.to_frame().query("origin != 'data'")
    drafts = pd.concat([probes, tree.rejected.query("reason == 'derivations disagree'")])
    answers = [
        (row.question, re.findall(r"Answer: (\d+)", row.evidence)) for row in drafts.itertuples()
    ]
    print(f"{len(probes)} of {len(drafts)} drafts kept, {len(helper.prompts)} helper calls")
    print("False failures, trusting the writer:", false_share([(q, a[0]) for q, a in answers]))
    print(
        "  after one agreeing derivation:",
        false_share([(q, a[0]) for q, a in answers if a[0] == a[1]]),
    )
    failures = probes.query("score == 0")
    false = failures.question.map(Scripted.solve).astype(TEXT) != failures.reference
    print(f"  as reported by the search: {false.sum()} of {len(false)} ({false.mean():.1%})")


if __name__ == "__main__":
    main()
