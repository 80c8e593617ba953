"""How often `explain` names a planted cause, blames bad luck on a part, and what it costs.

python benchmarks/experiments.py [SEEDS]
"""

import random
import sys
from collections.abc import Callable

import pandas as pd

import probewidgets as pw
from probewidgets.core.statistics import Rate

RULES = [f"Follow house rule {letter}." for letter in "abcdefghijkl"]
CASES, PASSAGES, LUCK = 90, 6, 0.15

Culprits = Callable[[list[str], random.Random], list[str]]
# Each has the parts that mislead a third of the cases, and how often they do.
KINDS: dict[str, tuple[Culprits, float]] = {
    "a line of the system prompt": (lambda passages, rng: [RULES[7]], 1.0),
    "a passage of its own": (lambda passages, rng: [rng.choice(passages)], 1.0),
    "a line and a passage together": (lambda passages, rng: [RULES[2], rng.choice(passages)], 1.0),
    "a line, 70% of the time": (lambda passages, rng: [RULES[7]], 0.7),
}


def trial(culprits: Culprits, strength: float, seed: int) -> tuple[pd.DataFrame, int]:
    """The failures, with `truth`, and the calls that explaining them took."""
    rng, rows, truth, calls = random.Random(seed), [], {}, []
    for n in range(CASES):
        passages = [f"Leaflet {'x' * n}{letter}." for letter in "uvwxyz"[:PASSAGES]]
        rows.append({"id": str(n), "question": f"Say {n}.", "reference": n, "contexts": passages})
        truth[str(n)] = culprits(passages, rng) if n % 3 == 0 else []

    def model(question: str, messages: list[dict[str, str]], contexts: list[str]) -> str:
        calls.append(n := question[4:-1])
        sent = "\n".join([messages[0]["content"], *contexts])
        misled = truth[n] and all(part in sent for part in truth[n]) and rng.random() < strength
        return "-1" if misled or rng.random() < LUCK else n

    study = pw.Study(rows, model=pw.Function(model, system="\n".join(RULES)))
    study.evaluate()
    found = study.explain(budget=100 * CASES).to_frame()
    return found.assign(truth=found["id"].map(truth)), len(calls) - CASES


def main(seeds: int) -> None:
    for name, (culprits, strength) in KINDS.items():
        tables, calls = zip(*(trial(culprits, strength, s) for s in range(seeds)), strict=True)
        found = pd.concat(tables)
        real, unlucky = found[found["truth"].map(bool)], found[~found["truth"].map(bool)]
        named = [row.cause in row.truth for row in real.itertuples()]
        print(
            f"{name}: true cause {Rate.of(named)}; partner named "
            f"{real['together_with'].notna().mean():.2f}; a cause for bad luck "
            f"{Rate.of(unlucky['cause'].notna())}; {sum(calls) / len(found):.1f} calls a failure"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 3)
