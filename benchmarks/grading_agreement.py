"""The rule grader against a table's own verdicts, beside substring matching.

The Parquet table has `question`, `reference`, `response`, and `score` or `correct`.
"""

import argparse
import re
import time

import pandas as pd

import probewidgets as pw


def plain(text: str) -> str:
    return " ".join(re.sub(r"\b(?:an?|the)\b|\W", " ", text.lower()).split())


def report(name: str, score: pd.Series, truth: pd.Series) -> None:
    print(
        f"  {name}: agrees {(score == truth)[score.notna()].mean():.3f}, "
        f"failures that are false {truth[score == 0].mean():.3f}, "
        f"true failures caught {(score[truth == 0] == 0).mean():.3f}, "
        f"passes that are false {1 - truth[score == 1].mean():.3f}, "
        f"unsure {score.isna().mean():.3f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    parser.add_argument("--split", help="what separates several accepted answers")
    parser.add_argument("--quick", action="store_true", help="a sample of 1,000 rows")
    options = parser.parse_args()
    table = pd.read_parquet(options.table)
    if options.quick:
        table = table.sample(min(1_000, len(table)), random_state=0)
    truth = table["score" if "score" in table else "correct"].astype(float)
    accepted = [
        text.split(options.split) if options.split else [text] for text in table["reference"]
    ]

    start = time.process_time()
    graded = pw.grade(table[["question", "response"]].assign(reference=accepted))
    print(f"{len(table):,} rows, {(time.process_time() - start) / len(table) * 1e3:.1f} ms each")
    report("rules", graded["score"], truth)
    contained = [
        any(plain(answer) in plain(response) for answer in answers if plain(answer))
        for answers, response in zip(accepted, table["response"], strict=True)
    ]
    report("substring", pd.Series(contained, table.index, dtype=float), truth)


if __name__ == "__main__":
    main()
