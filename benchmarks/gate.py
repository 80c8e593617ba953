"""How often the gate fails a version that is no worse, and one that is.

python benchmarks/gate.py [RUNS]
"""

import sys
from dataclasses import dataclass

import numpy as np
import pandas as pd

from probewidgets.core.statistics import Rate
from probewidgets.methods.comparison.gate import checks
from probewidgets.methods.comparison.pairing import Pairing


@dataclass(frozen=True)
class Scenario:
    """Each case has its own chance of passing, 0.75 on average, and each run draws afresh."""

    name: str
    cases: int
    repeats: int = 1
    metrics: int = 0
    unsure: float = 0.0
    errors: float = 0.0
    max_error_rise: float = 0.0
    drop: float = 0.0

    def run(self, chance: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
        chance = np.tile(chance, self.repeats)
        ids = [str(n) for n in range(self.cases)] * self.repeats
        shares = [1 - self.unsure - self.errors, self.unsure, self.errors]
        status = rng.choice(["correct", "unsure", "error"], len(ids), p=shares)
        names = ["score", *(f"metric:{n}" for n in range(self.metrics))]
        scores = np.where(status == "correct", rng.random((len(names), len(ids))) < chance, np.nan)
        return pd.DataFrame(scores.T, columns=names).assign(id=ids, question=ids, status=status)

    def fails(self, rng: np.random.Generator) -> bool:
        chance = rng.beta(0.9, 0.3, self.cases)
        runs = [self.run(chance, rng), self.run(chance * (1 - self.drop / 0.75), rng)]
        found = checks(Pairing(runs, [0.5, 0.5]), max_drop=None, max_error_rise=self.max_error_rise)
        return any(check.state == "failed" for check in found)


SCENARIOS = (
    Scenario("no change", 100),
    Scenario("no change", 1000),
    Scenario("no change, 3 repeats", 300, repeats=3),
    Scenario("no change, 3 more metrics, 5% unsure", 300, metrics=3, unsure=0.05),
    Scenario("no change, 1% of calls fail", 300, errors=0.01),
    Scenario("the same, --max-error-rise 0.02", 300, errors=0.01, max_error_rise=0.02),
    Scenario("5 points worse", 300, drop=0.05),
    Scenario("5 points worse", 1000, drop=0.05),
)

if __name__ == "__main__":
    for scenario in SCENARIOS:
        random = np.random.default_rng(0)
        rate = Rate.of([scenario.fails(random) for _ in range(int((sys.argv[1:] or [500])[0]))])
        interval = f"{rate.value:.1%} ({rate.low:.1%} to {rate.high:.1%})"
        print(f"| {scenario.name} | {scenario.cases:,} | {interval} |", flush=True)
