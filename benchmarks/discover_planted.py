"""Guided against unguided generation, on a model with planted bugs.

Eight tasks are the topics. Six have a bug in a square of their two parameters that covers a
sixteenth of the task. Every method starts knowing nothing, and gets the same number of answers.
"""

import argparse

import numpy as np
import pandas as pd

import probewidgets as pw
from probewidgets import models, store
from probewidgets.methods.estimation.topics import entropy
from probewidgets.study.verbs.probing import write_probes

SIDE, SQUARE, BUGS = 400, 100, 6
TASKS = {
    "tickets": ("{a} adults and {b} children buy tickets. How many in all?", lambda a, b: a + b),
    "tiles": ("A floor has {a} rows of {b} tiles. How many tiles?", lambda a, b: a * b),
    "altitude": ("A drone at {a} m climbs {b} m twice. How high is it?", lambda a, b: a + 2 * b),
    "cheaper": ("Lamps cost {a} and {b} euros. What is the lower price?", min),
    "days": ("How many days are {a} weeks and {b} days?", lambda a, b: 7 * a + b),
    "legs": ("How many legs have {a} goats and {b} hens?", lambda a, b: 4 * a + 2 * b),
    "boxes": ("{a} eggs go in boxes of {b}. How many boxes are full?", lambda a, b: a // b),
    "grams": ("How many grams are {a} kg and {b} g?", lambda a, b: 1000 * a + b),
}


def planted_study(seed, embed):
    rng, answers = np.random.default_rng(seed), {}
    buggy = rng.permutation(list(TASKS))[:BUGS]
    corners = {name: rng.integers(1, SIDE - SQUARE, 2) for name in buggy}

    def task(name):
        template, solve = TASKS[name]

        def pose(a, b):
            offsets = np.array([a, b]) - corners.get(name, -SIDE)
            question = template.format(a=a, b=b)
            answers[question] = solve(a, b) + int(all((offsets >= 0) & (offsets < SQUARE)))
            return question, solve(a, b)

        pose.__name__ = name
        return pw.task(a=range(1, SIDE), b=range(1, SIDE))(pose)

    def model(question):
        return str(answers[question])

    return pw.Study([task(name) for name in TASKS], model=model, embedder=embed, seed=seed)


def attempts(strategy, study, budget, seed):
    if strategy != "unguided":
        return study.discover(budget, strategy=strategy).to_frame()
    workspace = study._workspace
    list(workspace.evaluate(write_probes(workspace)([], budget, seed=seed)))
    return workspace.attempts()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    budget, runs = (100, 1) if parser.parse_args().quick else (200, 5)
    local = models.embedder(None, models.Runner(store.Store(None).ledger))
    rows = []
    for seed in range(runs):
        for strategy in ("unguided", "generate", "topics"):
            study = planted_study(seed, lambda texts: local(texts))
            frame = attempts(strategy, study, budget, seed)
            failed = frame.loc[frame["score"] == 0, "task"]
            shown = (failed.value_counts() >= 3).sum()
            rows.append((strategy, len(failed), failed.nunique(), shown, entropy(frame["task"])))
    columns = ["strategy", "failures", "topics with one", "with three", "topic entropy"]
    means = pd.DataFrame(rows, columns=columns).groupby("strategy", sort=False).mean()
    print(
        means.assign(gain=means["failures"] / means.loc["unguided", "failures"])
        .round(2)
        .to_string()
    )


if __name__ == "__main__":
    main()
