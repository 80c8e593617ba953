"""Search on planted bugs of several shapes, with and without learning their conditions."""

import argparse
import re
import time
from contextlib import nullcontext
from unittest import mock

import numpy as np
import pandas as pd

import probewidgets as pw
from probewidgets.methods.search import task_space

BUDGET, VALUES = 300, range(1, 1001)
SHAPES = {
    "rectangle": lambda a, b: (abs(a - 390) < 90) & (abs(b - 690) < 90),
    "multiple of 23": lambda a, b: b % 23 == 0,
    "carry in the tens": lambda a, b: a // 10 % 10 + b // 10 % 10 >= 17,
    "ratio from 2 to 2.3": lambda a, b: (a > 2 * b) & (a < 2.3 * b),
    "digit and range": lambda a, b: (a % 10 == 7) & (b > 700),
    "disc": lambda a, b: (a - 400) ** 2 + (b - 300) ** 2 < 100**2,
    "scattered": lambda a, b: (a * a * 7919 + b * b * b * 104729 + a * b) % 1009 < 30,
}
"""No term describes the last two exactly, and the last has no shape to learn."""


@pw.task(a=VALUES, b=VALUES)
def total(a, b):
    return f"What is {a} plus {b}?", a + b


def hunt(shape, seed, *, learning):
    def model(question):
        a, b = map(int, re.findall(r"\d+", question))
        return str(a + b + 7 * shape(a, b))

    study, began = pw.Study([total], model=model, seed=seed), time.process_time()
    with nullcontext() if learning else mock.patch.object(task_space, "suspicions", lambda _: []):
        failed = study.search(budget=BUDGET).summary()["failed"]
    by_chance = BUDGET * shape(*np.meshgrid(VALUES, VALUES)).mean()
    row = {"times random": failed / by_chance, "CPU s": time.process_time() - began}
    if learning:
        largest = study.failure_modes().summary().nlargest(1, "size")
        print(f"  seed {seed}: {''.join(largest['boundary'].dropna())}", flush=True)
    return row


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="one run of two shapes")
    quick = parser.parse_args().quick
    pw.Study([total], model=str).search(budget=20)  # So that imports are not timed.
    rows = []
    for name, shape in list(SHAPES.items())[: 2 if quick else None]:
        print(name)
        for seed in range(1 if quick else 3):
            for learning in (False, True):
                row = hunt(shape, seed, learning=learning)
                rows.append({"shape": name, "learning": learning, **row})
    means = pd.DataFrame(rows).groupby(["shape", "learning"], sort=False).mean().unstack()
    print(means.round(2).to_string())


if __name__ == "__main__":
    main()
