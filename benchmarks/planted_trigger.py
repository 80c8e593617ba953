"""Whether a helper's pairs of probes find a trigger that is planted in a model.

The model gives the reference, unless the question matches a pattern. It answers 32 cases, of which
8 match, and a search then starts from its failures.

python benchmarks/planted_trigger.py QUESTIONS PATTERN --helper NAME [--budget 8]
"""

import argparse
import re

import pandas as pd

import probewidgets as pw
from probewidgets.core import frames


def is_right(response, reference):
    """A grader of its own, so that the helper is asked only to write and to verify."""
    return response == reference


def measure(data, pattern, helper, budget, **options):
    matches = data["question"].map(lambda question: bool(re.search(pattern, question)))
    some = pd.concat(
        [data[matches].sample(8, random_state=0), data[~matches].sample(24, random_state=0)]
    )
    answers = list(some["reference"].unique())

    def planted(question, id):
        [case] = frames.to_cases(study._workspace.setup.store.cases.shown([id]))
        wrong = next(answer for answer in answers if answer not in case.reference)
        return wrong if re.search(pattern, question) else case.reference[0]

    cases = some[["question", "reference"]].sample(frac=1, random_state=0)
    study = pw.Study(cases, model=planted, grader=is_right, helper=helper, **options)
    study.evaluate()
    tree = study.search(budget=budget, strategy="micro")
    lines = [repr(tree), *tree.rejected["reason"]]
    lines += [
        f"{p.status} [{p.change}] {p.question} ({p.reference})"
        for p in tree.to_frame().itertuples()
    ]
    # Opened without the helper, so that making the cards asks it nothing.
    modes = pw.Study._around(study._workspace.offline()).failure_modes()
    lines += [f"{m.name}: {m.description}" for m in modes if m.basis == "experiment"]
    return "\n".join(lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", help="a file with question and reference")
    parser.add_argument("pattern", help="a regular expression")
    parser.add_argument("--helper", required=True)
    parser.add_argument("--budget", type=int, default=8)
    options = parser.parse_args()
    data = pw.load(options.questions).drop_duplicates("question")
    print(measure(data, options.pattern, options.helper, options.budget))


if __name__ == "__main__":
    main()
