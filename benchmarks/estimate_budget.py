"""Error and coverage against budget for each prior, beside random and stratified sampling.

    python benchmarks/estimate_budget.py scores_a.parquet scores_b.parquet --chart curves.svg

Each file has `id`, perhaps `question`, and a `score:<model>` column per model, with no gaps.
Each of ten models, spread over the ranking, plays the new model in turn. In the `frontier` rows
the five best do, with only the weaker half as history. Tuned embeddings learn from the other files.
In the `fumbled` and `leaked` rows, a random share of the new model's scores is set to 0 or to 1.
"""

import argparse
import re
from pathlib import Path

import altair as alt
import numpy as np
import pandas as pd

from probewidgets import models, store
from probewidgets.methods.estimation.estimate import Estimate
from probewidgets.methods.estimation.picks import ReportedScores
from probewidgets.methods.estimation.pool import Pool
from probewidgets.methods.estimation.priors import PriorInputs
from probewidgets.methods.estimation.surrogate import random_interval
from probewidgets.views.static import PALETTE

BUDGETS = (10, 25, 50, 100, 200, 400)
PRECISIONS = (0.05, 0.02)
STOPPED = ("scores", "frontier: scores", "embeddings", "nothing")
FAMILIES = (
    *("llama|athene", "qwen", "gpt|^o1", "claude", "gemini|gemma", "m(is|ix|aths)tral", "^yi"),
    *("deepseek", "phi-", "command", "reka", "starc", "codegen", "codet5", "wizard"),
)


def relatives(model, names):
    patterns = [family for family in FAMILIES if re.search(family, model, re.IGNORECASE)]
    return [n for n in names if n == model or any(re.search(p, n, re.IGNORECASE) for p in patterns)]


def trials(table, others, embed, count, rng):
    """(label, prior, the new model's scores) for each way of knowing the cases."""
    scores = table.filter(like="score:").rename(columns=lambda name: name.removeprefix("score:"))
    questions = table.get("question", pd.Series(None, table.index, dtype=object))
    ranked = scores.mean().sort_values(kind="stable").index

    def prior(kind, history=None, elsewhere=None):
        return PriorInputs(questions, history, elsewhere).prior(kind, embed, 0)

    shared = {"nothing": prior("none")}
    if "question" in table:
        shared["embeddings"] = prior("embeddings")
        if with_texts := [other for other in others if "question" in other]:
            shared["tuned"] = prior("tuned", elsewhere=pd.concat(with_texts))
    for model in ranked[np.linspace(0, len(ranked) - 1, count).astype(int)]:
        rest = scores.drop(columns=model)
        histories = {
            "scores": rest,
            "scores, family left out": scores.drop(columns=relatives(model, ranked)),
            "scores, 70% missing": rest.mask(rng.random(rest.shape) < 0.7),
            "one earlier model": rest[[rng.choice(rest.columns)]],
        }
        known = {label: prior("scores", history) for label, history in histories.items()}
        yield from ((label, made, scores[model]) for label, made in (known | shared).items())
        luck = rng.random(len(scores))
        yield "scores, 20% fumbled", known["scores"], scores[model].mask(luck < 0.2, 0)
        yield "scores, 30% leaked", known["scores"], scores[model].mask(luck < 0.3, 1)
    weaker = prior("scores", scores[ranked[: len(ranked) // 2]])
    yield from (("frontier: scores", weaker, scores[model]) for model in ranked[-count // 2 :])


def by_budget(pool, truth, budgets):
    scores = {}
    for budget in budgets:
        while len(scores) < budget:
            count = min(budget - len(scores), max(10, len(scores) // 3))
            scores |= truth[pool.pick(count, scores)].to_dict()
        yield budget, pool.belief(pool.answers(scores))


def by_precision(pool, truth):
    """Stops as `study.estimate(precision=)` does, with the same rounds."""
    scores = {}
    estimate = Estimate(pool, ReportedScores(scores))
    for precision in PRECISIONS:
        while not estimate._within(precision):
            scores |= truth[pool.pick(max(10, len(scores) // 10), scores)].to_dict()
        low, high = estimate.interval
        yield precision, len(scores), low <= truth.mean() <= high


def stratified(prior, truth, budget, rng):
    """One case from each of `budget` equal strata of earlier models' mean score."""
    order = np.lexsort([rng.random(len(truth)), prior.values.mean(axis=1)])
    places = (np.arange(budget) + rng.random()) * len(truth) / budget
    sample = truth.to_numpy()[order[places.astype(int)]]
    within = (np.sum(np.diff(sample) ** 2) / 2 + 0.5) / (budget * sample.var() + 0.5)
    return random_interval(sample.mean(), budget, len(truth), within)


def measure(label, prior, truth, repeats, rng):
    budgets = [budget for budget in BUDGETS if budget < len(truth)]
    draws = rng.permuted(np.tile(truth.to_numpy(), (200, 1)), axis=1)
    chance = {n: np.abs(draws[:, :n].mean(axis=1) - truth.mean()).mean() for n in budgets}
    pool, beliefs, stops = Pool(prior, "default", "accuracy", 0), [], []
    for repeat in range(repeats * (10 if label == "nothing" else 1)):
        pool.seed = int(rng.integers(2**31))
        beliefs += [(label, *point) for point in by_budget(pool, truth, budgets)]
        if label in STOPPED and repeat < (repeats if label.startswith("frontier") else repeats / 2):
            pool.seed += 1
            stops += [(label, *stop) for stop in by_precision(pool, truth)]
    if label in ("scores", "frontier: scores", "embeddings", "tuned"):
        paper = Pool(prior, "paper", "accuracy", 0)
        beliefs += [(f"{label} (paper)", *point) for point in by_budget(paper, truth, budgets)]
    if label in ("scores", "frontier: scores"):
        name = label.replace("scores", "stratified")
        beliefs += [(name, n, stratified(prior, truth, n, rng)) for n in budgets * 40]
    true = truth.mean()
    rows = [
        (name, n, abs(b.accuracy - true), chance[n], b.low <= true <= b.high, len(truth))
        for name, n, b in beliefs
    ]
    return rows, stops


def summarise(rows):
    columns = ["method", "budget", "error", "random", "coverage", "cases"]
    means = pd.DataFrame(rows, columns=columns).groupby(columns[:2]).mean().reset_index()
    means["ratio"] = means["error"] / means["random"]
    # A random sample of n from N has a variance in proportion to 1/n - 1/N.
    spare = 1 / means["budget"] - 1 / means["cases"]
    means["worth"] = 1 / (means["ratio"] ** 2 * spare + 1 / means["cases"])
    return means.replace({"method": {"nothing": "random (nothing known)"}})


def draw(means, path):
    chance = means[means["method"] == "frontier: scores"].drop(columns="coverage")
    chance = chance.assign(method="frontier: random (nothing known)", error=chance["random"])
    means = pd.concat([means[~means["method"].str.contains("fumbled|leaked")], chance])
    frontier = means["method"].str.startswith("frontier")
    curves = means.assign(
        regime=np.where(frontier, "Better than its history", "Typical model"),
        kind=np.where(means["method"].str.endswith("(paper)"), "paper", "default"),
        guide=means["method"].str.replace(r"^frontier: | \(paper\)$", "", regex=True),
        points=100 * means["error"],
    )
    budget = alt.X("budget", title="Cases asked").scale(type="log", nice=False).axis(values=BUDGETS)
    lines = alt.Chart(curves, width=260, height=200).mark_line()
    lines = lines.encode(budget, alt.Color("guide", title=None), alt.StrokeDash("kind", title=None))
    error = alt.Y("points", title="Mean error, in points").scale(type="log", nice=False)
    coverage = alt.Y("coverage", title="95% interval holds the truth")
    regime = alt.Column("regime", title=None, sort="descending")
    figure = lines.encode(error, regime) & lines.encode(coverage, regime)
    figure.configure(background="white").configure_range(category=list(PALETTE)).save(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--chart", type=Path, default=Path("estimate_budget.svg"))
    parser.add_argument("--quick", action="store_true")
    arguments = parser.parse_args()
    size, count, repeats = (150, 2, 1) if arguments.quick else (1000, 10, 3)
    tables = [pd.read_parquet(path).set_index("id") for path in arguments.files]
    tables = [table.sample(min(size, len(table)), random_state=0) for table in tables]
    embed = models.embedder(None, models.Runner(store.Store(None).ledger))
    rows, stops = [], []
    for at, table in enumerate(tables):
        others = [other for other in tables if other is not table]
        listed = trials(table, others, embed, count, np.random.default_rng(at))
        for number, trial in enumerate(listed):
            measured, stopped = measure(*trial, repeats, np.random.default_rng([at, number, 1]))
            rows += measured
            stops += stopped
    report(rows, stops, arguments.chart)


def report(rows, stops, chart):
    means = summarise(rows)
    for figure, title in (
        ("ratio", "Error / random sampling's"),
        ("coverage", "Coverage of the 95% interval"),
        ("worth", "Random cases that give the same error"),
    ):
        print(f"\n{title}\n{means.pivot(index='method', columns='budget', values=figure).round(2)}")
    stops = pd.DataFrame(stops, columns=["method", "precision", "cases", "coverage"])
    groups = stops.groupby(["precision", "method"])
    print(f"\nStopping at a precision\n{groups.mean().assign(runs=groups.size()).round(2)}")
    draw(means, chart)


if __name__ == "__main__":
    main()
