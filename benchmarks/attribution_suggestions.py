"""Label suggestions after some corrections: their real accuracy, beside the one that is shown.

The Parquet table has a row per failure, with `question`, `response` and a column of true labels.
"""

import argparse

import numpy as np
import pandas as pd

import probewidgets as pw


def trial(table: pd.DataFrame, truth: pd.Series, sizes: list[int], seed: int) -> list[list[float]]:
    attribution = pw.Study(table).attribute(sorted(truth.unique()), limit=0)
    order, rows = truth.sample(frac=1, random_state=seed), []
    for start, size in zip([0, *sizes], sizes, strict=False):
        for id, label in order.iloc[start:size].items():
            attribution.correct(id, label)
        suggested = attribution.suggestions().set_index("id")["label"]
        real, shown = (suggested == truth[suggested.index]).mean(), attribution.suggestion_accuracy
        commonest = (order.iloc[size:] == order.iloc[:size].mode()[0]).mean()
        rows.append([real, shown.value, commonest, shown.low <= real <= shown.high])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    parser.add_argument("--label", required=True, help="the column of true labels")
    parser.add_argument("--feedback", help="a column of written accounts")
    parser.add_argument("--quick", action="store_true", help="one seed, not five")
    options = parser.parse_args()
    source = pd.read_parquet(options.table).dropna(subset=options.label)
    source.index = pd.Index([str(row) for row in range(len(source))], name="id")
    table = source[["question", "response"]].assign(score=0, feedback=source.get(options.feedback))
    sizes, seeds = [20, 100], range(1 if options.quick else 5)
    results = [trial(table.reset_index(), source[options.label], sizes, seed) for seed in seeds]
    for size, (real, shown, commonest, held) in zip(sizes, np.mean(results, axis=0), strict=True):
        print(
            f"{size} corrections: real {real:.2f}, shown {shown:.2f}, commonest label "
            f"{commonest:.2f}; the interval held in {held:.0%} of {len(seeds)} runs"
        )


if __name__ == "__main__":
    main()
