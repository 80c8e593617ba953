"""Search beside random probing, macro only, micro only and the paper's rule, at equal budget.

python benchmarks/search_strategies.py                  planted bugs
python benchmarks/search_strategies.py --model local/HuggingFaceTB/SmolLM2-360M-Instruct
"""

import argparse
import re
from pathlib import Path

import numpy as np
import pandas as pd
from search_model import SYSTEM, short_tasks

import probewidgets as pw
from probewidgets.core import frames
from probewidgets.tasks import draw

STRATEGIES = ("random", "macro", "micro", "paper", "balanced")
GOODS = ("rope", "flour", "paint", "gravel", "wire", "cloth", "sand", "oil", "tea", "coal")
SIDE = 500
BUGS = [
    (0.3, 0.3),
    (0.2, 0.2),
    (0.2, 0.2),
    (0.15, 0.15),
    (0.1, 0.1),
    (0.04, 1),
    (1, 0.03),
    (0.1, 0.4),
]
"""The width and height of each bug, as shares of its task's parameters. Two may share a task."""
SHOWN = 3
"""A bug counts as found with this many failures."""


class Planted:
    """Ten tasks of two parameters, and a model that is wrong in eight rectangles of them."""

    def __init__(self, seed):
        rng = np.random.default_rng(seed)
        self.bugs = [
            (rng.choice(GOODS), rng.uniform(0, 1 - np.array(size)) * SIDE, np.array(size) * SIDE)
            for size in BUGS
        ]
        self.tasks = [self._task(goods) for goods in GOODS]

    @staticmethod
    def _task(goods):
        def pose(units, price):
            return f"What do {units} units of {goods} cost at {price} each?", units * price

        pose.__name__ = goods
        return pw.task(units=range(1, SIDE + 1), price=range(1, SIDE + 1))(pose)

    def bug(self, question):
        point = np.array(re.findall(r"\d+", question), dtype=int)
        for number, (goods, corner, size) in enumerate(self.bugs, 1):
            if f" {goods} " in question and ((corner < point) & (point <= corner + size)).all():
                return number
        return 0

    def answer(self, question):
        units, price = map(int, re.findall(r"\d+", question))
        return str(units * price + self.bug(question))


def measure(study, strategy, budget):
    """The failures found, and the counts that any model allows."""
    if strategy == "random":
        frame = study.evaluate(budget=budget).to_frame()
    else:
        frame = study.search(budget=budget, strategy=strategy).to_frame()
    # A reply that our token limit cut short is not the model's failure, so it is counted apart.
    cut = frame["status"] == "truncated"
    failures = frame[(frame["score"] < 0.5) & ~cut].drop_duplicates("question")
    return failures, {
        "strategy": strategy,
        "answers": len(frame),
        "failures": len(failures),
        "truncated": cut.sum(),
        "modes": study.failure_modes().to_frame()["mode"].nunique(),
    }


def on_planted_bugs(budget, runs):
    for seed in range(runs):
        world = Planted(seed)
        for strategy in STRATEGIES:
            # A study's own draw from its tasks is smaller than this budget.
            drawn = frames.from_cases(draw(world.tasks, budget // len(GOODS), seed))
            data = drawn.drop(columns=["repeat", "status"]) if strategy == "random" else world.tasks
            study = pw.Study(data, model=world.answer, seed=seed)
            failures, row = measure(study, strategy, budget)
            found = failures["question"].map(world.bug).value_counts() >= SHOWN
            yield row | {f"bugs of {len(BUGS)}": found.sum()}


def on_a_model(name, budget, folder):
    model = pw.Endpoint(name, system=SYSTEM, max_tokens=24)
    for strategy in STRATEGIES:
        path = folder and folder / f"{strategy}.study"
        yield measure(pw.Study(short_tasks(), model=model, path=path), strategy, budget)[1]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", help="probe this model in place of the planted one")
    parser.add_argument("--keep", type=Path, help="a folder for that model's studies, to replay")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--quick", action="store_true")
    args = parser.parse_args()
    budget = 96 if args.model else 800
    budget, runs = (budget // 4, 1) if args.quick else (budget, args.runs)
    rows = (
        on_a_model(args.model, budget, args.keep) if args.model else on_planted_bugs(budget, runs)
    )
    print(pd.DataFrame(rows).groupby("strategy", sort=False).mean().round(1).to_string())


if __name__ == "__main__":
    main()
