"""The CPU time of a report on finished results, as a share of the time to compute them.

The rows of every model in a table of responses are pooled as the cases of one model, and are
used again under new ids if there are too few. Computing starts with no cached embeddings. Reports
are made from the reopened file, so they gain nothing from results that are still in memory.

Showing the failure modes for the first time fits their boundaries, and stores them. In a notebook
that has happened before the report. The first report here pays for it, and the second does not.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from report_size import embed

import probewidgets as pw
from probewidgets.core.frames import TEXT


def pooled(table, size):
    table = table.sort_values("model", kind="stable")  # So that the first rows' questions differ.
    rows = pd.concat([table] * -(-size // len(table))).head(size).reset_index(drop=True)
    return rows.assign(id=rows.index.astype(TEXT), source=rows["model"], model="pooled")


def widened(rows, count):
    """With more columns, half of numbers and half of words."""
    rng, size = np.random.default_rng(0), len(rows)
    columns = {
        f"column {n}": rng.integers(50, size=size) if n % 2 else rng.choice(list("abcde"), size)
        for n in range(count)
    }
    return rows.join(pd.DataFrame(columns))


def timed(work):
    started = time.process_time()
    return work(), time.process_time() - started


def measure(rows, embedder):
    """CPU seconds of each step, and the report's bytes."""
    with tempfile.TemporaryDirectory() as os.environ["PROBEWIDGETS_CACHE"]:
        path, seconds = Path(os.environ["PROBEWIDGETS_CACHE"], "log.study"), {}
        study, seconds["study"] = timed(lambda: pw.Study(rows, embedder=embedder, path=path))
        for verb in (study.evaluate, study.capabilities, study.failure_modes, study.attribute):
            _, seconds[verb.__name__] = timed(lambda verb=verb: verb().to_frame())
        seconds["computing"] = sum(seconds.values())
        for name in ("first report", "second report"):
            file, seconds[name] = timed(lambda: pw.Study.open(path).report())
        return seconds, file.stat().st_size


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("responses", help="a table with questions, responses and scores")
    parser.add_argument("--sizes", type=int, nargs="+", default=[3_000, 30_000])
    parser.add_argument("--columns", type=int, default=200, help="added to the first size")
    parser.add_argument(
        "--hashing",
        action="store_true",
        help="a nearly free embedder in place of the default one, which is the hardest baseline",
    )
    arguments = parser.parse_args()
    table, embedder = pw.load(arguments.responses), embed if arguments.hashing else None

    warm_up, _ = measure(pooled(table.sample(200, random_state=0), 200), embedder)
    print(f"First report in a process, with its imports: {warm_up['first report']:.1f} s")
    runs = {}
    for size in arguments.sizes:
        runs[size], length = measure(pooled(table, size), embedder)
        computing = runs[size]["computing"]
        reports = [
            f"{name} {runs[size][name]:.1f} s ({runs[size][name] / computing:.2f} of it)"
            for name in ("first report", "second report")
        ]
        print(
            f"{size:,} attempts: computing {computing:.1f} s,", *reports, f"{length / 1e6:.2f} MB"
        )
    size = arguments.sizes[0]
    wide, _ = measure(widened(pooled(table, size), arguments.columns), embedder)
    ratios = ", ".join(f"{name} {wide[name] / runs[size][name]:.1f}" for name in wide)
    print(f"With {arguments.columns} more columns, each step's time is multiplied by: {ratios}")


if __name__ == "__main__":
    main()
