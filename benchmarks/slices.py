"""How the search for slices grows with the data, beside splitting the questions into words.

python benchmarks/slices.py [CASES]
"""

import sys
import time

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer

from probewidgets.core.conditions import Features, Finder, described


def log(size: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Questions of about 45 words, with one weak word and one weak pair of conditions."""
    rng = np.random.default_rng(0)
    words = np.array(["".join(rng.choice(list("abcdefghiklmnoprstu"), 6)) for _ in range(20_000)])
    picks = np.minimum(rng.zipf(1.2, (size, 70)), rng.integers(1, len(words), (size, 70)))
    lengths = rng.integers(20, 70, size)
    questions = [" ".join(words[row[:length]]) for row, length in zip(picks, lengths, strict=True)]
    cases = pd.DataFrame({"question": questions, "tier": rng.choice(list("abcd"), size)})
    weak = cases["question"].str.contains(words[60]) | ((cases["tier"] == "a") & (lengths > 60))
    return cases, rng.random(size) < np.where(weak, 0.6, 0.15)


def main(largest: int) -> None:
    for size in (largest // 10, largest):
        cases, failed = log(size)
        start = time.process_time()
        CountVectorizer(binary=True).fit_transform(cases["question"])
        middle = time.process_time()
        found = Finder(Features(cases)).find(failed)
        seconds = time.process_time() - middle
        print(
            f"{size:,} cases: {seconds:.1f} s, {seconds / (middle - start):.1f} times the baseline"
        )
        print(*(f"  {described(each.conditions)}" for each in found), sep="\n")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
