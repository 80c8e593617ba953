"""Verdicts and cards on applications' results, beside what is known of them.

Each option names a Parquet table, in which lists are JSON text.
"""

import argparse
import json
import time

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import ComplementNB
from sklearn.pipeline import make_pipeline

import probewidgets as pw


def cards(table: pd.DataFrame) -> "pd.Series[str]":
    """The name of each failure's card, by id. Prints the largest cards."""
    names = pw.Study(table).failure_modes().to_frame().set_index("id")["name"]
    print(f"  {len(names):,} failures, {names.nunique()} cards, {names.isna().sum()} unassigned")
    for name, size in names.value_counts().head(6).items():
        print(f"  {size:6,}  {name}")
    return names


def calls(path: str) -> None:
    table = pw.load(path)
    hidden = table.drop(columns=["score", "status", "error_type"])
    texts = [
        json.dumps(row) for row in table[["tools", "reference_calls", "trace"]].values.tolist()
    ]
    start = time.process_time()
    for text in texts:
        json.loads(text)
    parsed = time.process_time()
    score = pw.grade(hidden)["score"]
    ratio = (time.process_time() - parsed) / (parsed - start)
    agrees = (score == table["score"]).mean()
    print(f"  agrees with the checker on {agrees:.3f} of {len(table):,}")
    print(f"  fails {((score == 0) & (table['score'] == 1)).sum()} that the checker passes")
    print(f"  passes {((score == 1) & (table['score'] == 0)).sum()} that the checker fails")
    print(f"  grading takes {ratio:.0f} times as long as parsing the same JSON")
    typed = table.dropna(subset="error_type")
    typed = typed.assign(id=typed["model"] + " " + typed["id"], model="all").set_index("id")
    counts = pd.crosstab(cards(typed.drop(columns="error_type").reset_index()), typed["error_type"])
    carried = counts.max(axis=1).sum() / len(typed)
    print(f"  have their card's commonest error type: {carried:.3f}")
    print(f"  have the commonest error type of all: {counts.sum().max() / len(typed):.3f}")


def runs(path: str) -> None:
    cards(pw.load(path))
    unscored = pw.grade(pw.load(path).drop(columns=["score", "status"]))
    print(pd.crosstab(unscored["status"], pw.load(path)["score"]))


def labels(path: str) -> None:
    train, test = (rows for _, rows in reversed([*pd.read_parquet(path).groupby("split")]))
    model = make_pipeline(TfidfVectorizer(), ComplementNB()).fit(train.question, train.reference)
    test = test.drop(columns="split").assign(response=model.predict(test.question))
    names = cards(test)
    wrong = test[test["response"] != test["reference"]]
    commonest = wrong.value_counts(["reference", "response"]).index[:10]
    named = sum(any(f"“{a}”" in n and f"“{b}”" in n for n in names.dropna()) for a, b in commonest)
    print(f"  of the ten commonest confusions, {named} have a card that names both labels")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", help="tools, reference_calls, trace, score and error_type")
    parser.add_argument("--runs", help="messages, reference_calls, trace and score")
    parser.add_argument("--labels", help="id, question, reference, and split (train or test)")
    options = vars(parser.parse_args())
    for measure in (calls, runs, labels):
        if path := options[measure.__name__]:
            print(measure.__name__)
            measure(path)


if __name__ == "__main__":
    main()
