"""The CPU time of a report on finished results, as a share of the time to compute them.

The rows of every model in a table of responses are pooled as the cases of one model, and are
used again under new ids if there are too few. The report is made from the reopened file, so it
gains nothing from results that are still in memory.
"""

import argparse
import tempfile
import time
from pathlib import Path

import pandas as pd
from report_size import embed

import probewidgets as pw
from probewidgets.core.frames import TEXT


def pooled(table, size):
    table = table.sort_values("model", kind="stable")  # So that the first rows' questions differ.
    rows = pd.concat([table] * -(-size // len(table))).head(size).reset_index(drop=True)
    return rows.assign(id=rows.index.astype(TEXT), source=rows["model"], model="pooled")


def measure(rows, embedder, folder):
    """CPU seconds to compute, CPU seconds to report, and the report's bytes."""
    path = Path(folder) / f"{len(rows)}.study"
    started = time.process_time()
    study = pw.Study(rows, embedder=embedder, path=path)
    for verb in (study.evaluate, study.capabilities, study.failure_modes, study.attribute):
        verb().to_frame()
    computed = time.process_time()
    size = pw.Study.open(path).report().stat().st_size
    return computed - started, time.process_time() - computed, size


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("responses", help="a table with questions, responses and scores")
    parser.add_argument("--sizes", type=int, nargs="+", default=[3_000, 30_000])
    parser.add_argument(
        "--hashing",
        action="store_true",
        help="a nearly free embedder in place of the default one, which is the hardest baseline",
    )
    arguments = parser.parse_args()
    table, embedder = pw.load(arguments.responses), embed if arguments.hashing else None

    with tempfile.TemporaryDirectory() as folder:
        warm_up = measure(pooled(table.sample(200, random_state=0), 200), embedder, folder)
        print(f"First report in a process, with its imports: {warm_up[1]:.1f} s")
        for size in arguments.sizes:
            rows = pooled(table, size)
            computing, report, length = measure(rows, embedder, folder)
            print(
                f"{size:,} attempts at {rows['question'].nunique():,} questions: "
                f"computing {computing:.1f} s, report {report:.1f} s "
                f"({report / computing:.2f} of it, {1000 * report / size:.2f} ms an attempt), "
                f"{length / 1e6:.2f} MB"
            )


if __name__ == "__main__":
    main()
