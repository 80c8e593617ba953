"""What comparing two logs costs, beside reading them, and how that grows with their size.

python benchmarks/comparison.py [CASES ...]
"""

import sys
import time
from collections.abc import Callable
from typing import TypeVar

import numpy as np
import pandas as pd

import probewidgets as pw
from probewidgets.methods.comparison.gate import checks
from probewidgets.views.comparison import VIEW
from probewidgets.views.view import Options

Value = TypeVar("Value")


def logs(size: int) -> pd.DataFrame:
    """Two models on worked sums in 30 capabilities. The new one slips more often in one."""
    rng = np.random.default_rng(0)
    terms = rng.integers(100, 100_000, (size, 2)).tolist()
    rows = []
    for model in ("old", "new"):
        for n, (a, b) in enumerate(terms):
            fails = rng.random() < (0.6 if (model, n % 30) == ("new", 0) else 0.3)
            answer = a + b + fails * int(rng.choice([1, -10, 100, -2 * b, 7919]))
            rows.append(
                {
                    "id": f"c{n}",
                    "question": f"A shop sold {a} items, then {b} more. How many in all?",
                    "reference": str(a + b),
                    "capability": f"Stock of shop {n % 30}",
                    "model": model,
                    "response": f"First add: {a} + {b} = {answer}. The answer is {answer}.",
                    "score": float(not fails),
                }
            )
    return pd.DataFrame(rows)


def embed(texts: list[str]) -> np.ndarray:
    """Costs nothing, so that the figures are the comparison's own."""
    return np.array([np.random.default_rng(list(text.encode())).normal(size=16) for text in texts])


def timed(work: Callable[[], Value]) -> tuple[Value, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def measure(size: int) -> None:
    table = logs(size)
    study, baseline = timed(lambda: pw.Study(table, model="old", embedder=embed))

    def step(name: str, work: Callable[[], Value]) -> Value:
        value, spent = timed(work)
        ratio = f"{spent / baseline:6.2f} x making the study"
        print(f"2 x {size:,}  {name:16}{spent:7.2f} CPU s  {ratio}", flush=True)
        return value

    comparison = step("compare", lambda: pw.compare(study))
    pairing = comparison._now().pairing
    step("gate's checks", lambda: checks(pairing, max_drop=None, max_error_rise=0))
    step("to_frame()", comparison.to_frame)
    step("first view", lambda: VIEW.model(comparison, Options()))
    step("modes()", comparison.modes)


if __name__ == "__main__":
    for cases in sys.argv[1:] or ["3000", "30000"]:
        measure(int(cases))
