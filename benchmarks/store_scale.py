"""Load, store and reopen a million attempts, beside a tenth as many in the same run.

python benchmarks/store_scale.py [--quick]
"""

import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import probewidgets as pw
from probewidgets.core.frames import TEXT

MODELS = 10


def write_log(path: Path, attempts: int) -> None:
    number = pd.Series(np.arange(attempts) // MODELS).astype(TEXT)
    pd.DataFrame(
        {
            "id": "case-" + number,
            "question": "A depot sends " + number + " crates on each of 7 days. How many is that?",
            "reference": number,
            "model": "model-" + pd.Series(np.arange(attempts) % MODELS).astype(TEXT),
            "response": "Let us work through it step by step. " * 5 + "The answer is " + number,
            "score": np.random.default_rng(0).random(attempts) < 0.7,
            "topic": "topic-" + number.str[-1],
        }
    ).to_parquet(path)


def seconds(attempts: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        log, file = Path(folder, "log.parquet"), Path(folder, "log.study")
        write_log(log, attempts)
        began = time.perf_counter()
        pw.Study(log, model="model-0", path=file)
        stored = time.perf_counter()
        rows = len(pw.Study.open(file).to_frame(all_models=True))
        ended = time.perf_counter()
    assert rows == attempts
    print(f"{attempts:>9,}: load and store {stored - began:.1f} s, reopen {ended - stored:.1f} s")
    return ended - began


if __name__ == "__main__":
    large = 100_000 if "--quick" in sys.argv else 1_000_000
    seconds(1_000)  # Pays for the imports.
    baseline = seconds(large // 10)
    ratio = seconds(large) / baseline
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"ten times the attempts take {ratio:.1f} times as long; peak memory {peak:.2f} GB")
