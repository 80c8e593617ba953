"""Failures found in 50 picks from a pool, beside random picks and the hardest cases first.

    python benchmarks/discover_pool.py scores_a.parquet scores_b.parquet

Each file has a `score:<model>` column per model, with no gaps. Each draw takes at most 1,000 of its
cases. The five best models play the new one, with the weaker half as history. Then five models
spread over the ranking do, with every second of the others as history.
"""

import argparse
from pathlib import Path

import pandas as pd

import probewidgets as pw

BUDGET = 50


def failures(history, truth):
    """Found by the sampler, by asking the cases that most earlier models failed, and by chance."""
    sampler, found = pw.Sampler(history, goal="failures"), 0
    for _ in range(BUDGET // 10):
        scores = truth[sampler.ask(10)]
        sampler.tell(scores)
        found += (1 - scores).sum()
    hardest = history.mean(axis=1).nsmallest(BUDGET).index
    return found, (1 - truth[hardest]).sum(), BUDGET * (1 - truth.mean())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--quick", action="store_true")
    arguments, rows = parser.parse_args(), []
    for path in arguments.files:
        table = pd.read_parquet(path).filter(like="score:")
        for draw in range(1 if arguments.quick else 3):
            scores = table.sample(min(1000, len(table)), random_state=draw)
            ranked = scores.mean().sort_values(kind="stable").index
            spread = ranked[1::2]
            for kind, earlier, new in (
                ("better than its history", ranked[: len(ranked) // 2], ranked[-5:]),
                ("typical", ranked[::2], spread[:: max(1, len(spread) // 5)][-5:]),
            ):
                rows += [(kind, path.stem, *failures(scores[earlier], scores[m])) for m in new]
    columns = ["model", "file", "sampler", "hardest first", "random"]
    print(pd.DataFrame(rows, columns=columns).groupby(columns[:2]).mean().round(1))


if __name__ == "__main__":
    main()
