"""Do modes recover kinds of error from written accounts of them?

Takes a table of worked solutions (`question`, `reference`, `response`), and gives each a
model-written account of one of nine kinds of error, put together from the phrases below and the
solution's own words and numbers. A share of the accounts is vague or names a second kind.
Tidy accounts name their kind. Wordy ones often don't, and end with one of six stock sentences.
"""

import argparse
import random
import re
from itertools import product

import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score

import probewidgets as pw

FAULTS = {
    "arithmetic": (
        "{a} times {b} is computed as {c}|the sum for {x} is miscalculated as {c}"
        "|the arithmetic is off: {a} - {b} does not equal {c}|the product is wrongly given as {c}"
        "|the calculation of {x} yields {c} instead of {a}|the division is carried out incorrectly",
        "calculation error|arithmetic mistake|computational slip",
    ),
    "counting": (
        "the days from Monday to Friday are counted as {a}|{x} is miscounted as {a} people"
        "|the count of {x} wrongly includes the first one|the weekend is taken to have three days"
        "|the number of {x} is counted as {c} rather than {b}|one member is left out of the count",
        "counting error|miscount|off-by-one count",
    ),
    "misread": (
        "{x} is taken as {c}, though the problem states {a}|the wrong value is used for {x}"
        "|the figure for {x} is misquoted from the question"
        "|{c} is referenced instead of the given {a}"
        "|the original problem specifies {a} for {x}, not {c}|the stated amount of {x} is misread",
        "referencing error|misreading of the given value|wrong context value",
    ),
    "invented": (
        "an extra {a} {x} is introduced that the problem never mentions|a discount is made up"
        "|fictitious information about {x} is added|it assumes a bonus not present in the question"
        "|an unsupported detail about {y} is included|an unrelated fee of {c} appears from nowhere",
        "hallucination|fabricated detail|irrelevant addition",
    ),
    "units": (
        "an hour is converted to 100 minutes|a foot is treated as {b} inches|a dozen is taken as 10"
        "|the conversion of {x} uses the wrong factor|kilograms are converted to grams at {c} each"
        "|it wrongly assumes that a year has {a} weeks when converting {x}",
        "unit conversion error|conversion mistake|wrong conversion rate",
    ),
    "operator": (
        "{x} is added where it should be subtracted|multiplication is used instead of division"
        "|the operator is changed from plus to minus|it divides {a} by {b} rather than multiplying"
        "|the wrong operation is applied to {x}"
        "|addition is mistakenly used in place of multiplication",
        "operator error|wrong operation|swapped operator",
    ),
    "formula": (
        "the perimeter formula is used for the area of {x}|the formula for volume is misapplied"
        "|simple interest is confused with compound interest|the wrong formula is chosen for {x}"
        "|the average is found with the formula for a sum|circumference is confused with area",
        "formula confusion|misapplied formula|conceptual mix-up",
    ),
    "skipped": (
        "the step that finds {x} is missing|{c} is used without ever being derived"
        "|it jumps to {x} with no explanation of {y}|the calculation of {x} has been omitted"
        "|it is unclear where {c} comes from|a necessary intermediate result is skipped",
        "missing step|gap in the reasoning|omission",
    ),
    "contradiction": (
        "{x} is given as {c}, although it was found earlier to be {a}|it contradicts step {m}"
        "|{c} is used instead of the {a} previously calculated|the value of {x} changes midway"
        "|{x} is inconsistent with the preceding result"
        "|the figure established before is not carried over",
        "contradiction|inconsistency|discrepancy between steps",
    ),
}
OPENINGS = (
    "In step {n}, |Step {n} is wrong because |Here |The error occurs in step {n}, where "
    "|When working out {y}, |The solution goes astray when "
)
LINKS = "This {kind} |The {kind} |This |This mistake |That error "
ENDINGS = (
    "leads to an incorrect final answer of {c}.|affects all subsequent steps."
    "|makes the total for {y} wrong; it should be {a}.|propagates to the result for {y}."
    "|causes {y} to be overestimated.|changes the outcome, as the correct value is {a}."
)
UPSHOTS = (
    "an incorrect final answer|the wrong total for {y}|an incorrect {y} of {c}|the wrong result"
)
NOISE = 0.1
VAGUE = "the value for {x} is not right|{x} comes out as {c}|the reasoning about {x} is flawed"


def account(kind, row, rng, wordy):
    def one(phrases):
        return rng.choice(phrases.split("|"))

    words = re.findall(r"[A-Za-z]{4,}", row.question)
    slots = {name: " ".join(words[(at := rng.randrange(len(words))) : at + 2]) for name in "xy"}
    slots |= {name: rng.randrange(2, 90) for name in "abc"} | {
        name: rng.randrange(1, 6) for name in "nm"
    }
    fault = one(VAGUE if rng.random() < NOISE else FAULTS[kind][0])
    if rng.random() < 0.4:
        fault += ", and " + one(
            FAULTS[rng.choice(list(FAULTS)) if rng.random() < NOISE else kind][0]
        )
    if wordy:
        text = f"{one(OPENINGS)}{fault}. {one(LINKS)}{one(ENDINGS)}"
    else:
        text = f"{one(OPENINGS)}{fault}. This {{kind}} leads to {one(UPSHOTS)}."
    return text.format(**slots, kind=one(FAULTS[kind][1]))


def failures(path, count, seed, wordy):
    rng = random.Random(seed)
    table = pd.read_parquet(path).query("score == 0").drop_duplicates("question")
    table = table.sample(count, random_state=seed)[["question", "reference", "response"]]
    kinds = [rng.choice(list(FAULTS)) for _ in range(count)]
    told = [account(k, row, rng, wordy) for k, row in zip(kinds, table.itertuples(), strict=True)]
    return table.assign(
        id=[str(n) for n in range(count)], feedback=told, score=0.0, model="m"
    ), kinds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("solutions", help="a Parquet file, with a score of 0 on wrong solutions")
    parser.add_argument("--quick", action="store_true")
    options = parser.parse_args()
    for seed, style in product(range(1 if options.quick else 3), ("tidy", "wordy")):
        table, kinds = failures(options.solutions, 830, seed, wordy=style == "wordy")
        study = pw.Study(table)
        for method in ("mechanism", "paper"):
            found = (
                study.failure_modes(method=method).to_frame().set_index("id")["mode"][table["id"]]
            )
            agreement = adjusted_mutual_info_score(kinds, pd.factorize(found)[0])
            print(
                f"seed {seed}, {style}, {method}: AMI {agreement:.2f}, {found.nunique()} modes, "
                f"{found.isna().mean():.0%} unassigned"
            )


if __name__ == "__main__":
    main()
