"""How often `estimate` warns of a regression, before and after real models lose some topics.

    python benchmarks/estimate_warning.py scores.parquet

The file has a `topic` column and a `score:<model>` column per model. Each model in turn plays the
new one, with all the others as its history.
"""

import argparse
import warnings
from collections import defaultdict

import numpy as np
import pandas as pd

import probewidgets as pw

CASES, ROUND = 1_000, 20
BUDGETS = (60, 200)


def warned(history: pd.DataFrame, scores: pd.Series, seed: int) -> list[bool]:
    """Whether there is a warning at each of the budgets."""
    sampler, found = pw.Sampler(history, seed=seed), []
    for asked in range(ROUND, max(BUDGETS) + 1, ROUND):
        sampler.tell(scores[sampler.ask(ROUND)].to_dict())
        if asked in BUDGETS:
            found.append(any("behave" in text for text in sampler.estimate().warnings))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    table = pd.read_parquet(parser.parse_args().file).sample(CASES, random_state=1)
    scores, topics = table.filter(like="score:").astype(float), table["topic"].unique()
    rng, runs = np.random.default_rng(0), defaultdict(list)
    warnings.simplefilter("ignore")
    for seed, model in enumerate(scores):
        for lost in (0, 1, len(topics) // 3):
            broken = table["topic"].isin(rng.choice(topics, lost, replace=False))
            changed = scores[model].mask(broken, 0)
            drop = scores[model].mean() - changed.mean()
            runs[lost].append([drop, *warned(scores.drop(columns=model), changed, seed)])
    for lost, rows in runs.items():
        drops, *counts = np.transpose(rows)
        found = [
            f"{count.sum():.0f} at {n} picks" for n, count in zip(BUDGETS, counts, strict=True)
        ]
        print(
            f"{lost} of {len(topics)} topics lost ({100 * drops.mean():.0f} points): "
            f"of {len(rows)} models, it warns of {' and '.join(found)}"
        )


if __name__ == "__main__":
    main()
