"""Search against random probing on a real model, over several seeds, at equal budget.

python benchmarks/search_model.py                  SmolLM2-360M, five seeds of 160 answers a side
python benchmarks/search_model.py --keep FOLDER    keeps the answers, so that a rerun carries on
"""

import argparse
import re
import tempfile
from pathlib import Path

import pandas as pd
from scipy import stats

import probewidgets as pw
from probewidgets.core import frames
from probewidgets.tasks import draw

MODEL = "local/HuggingFaceTB/SmolLM2-360M-Instruct"
SYSTEM = "Answer the question directly in one short sentence."


def short_tasks():
    """Short questions that a small model mostly gets right, so that the search has work to do."""

    @pw.task(a=range(1, 400), b=range(1, 400))
    def addition(a, b):
        return f"What is {a} + {b}?", a + b

    @pw.task(a=range(1, 200), b=range(1, 100))
    def subtraction(a, b):
        return f"What is {a + b} - {b}?", a

    @pw.task(a=range(2, 60), b=range(2, 13))
    def multiplication(a, b):
        return f"What is {a} * {b}?", a * b

    @pw.task(a=range(2, 40), b=range(2, 13))
    def division(a, b):
        return f"What is {a * b} / {b}?", a

    return [addition, subtraction, multiplication, division]


def drops_a_carry(question):
    """Stands in for the model with --quick, which only checks that the benchmark runs."""
    a, sign, b = re.findall(r"(\d+) (.) (\d+)", question)[0]
    a, b = int(a), int(b)
    right = {"+": a + b, "-": a - b, "*": a * b, "/": a // b}[sign]
    return str(right - 10 * (sign == "+" and a % 10 + b % 10 >= 14))


def counted(frame):
    # A reply that our token limit cut short is not the model's failure, so it is counted apart.
    cut = frame["status"] == "truncated"
    wrong = frame[(frame["score"] < 0.5) & ~cut]
    return {
        "answers": len(frame),
        "failures": wrong["question"].nunique(),
        "cut off": cut.sum(),
        "unscored": frame["score"].isna().sum(),
    }


def one_seed(model, seed, budget, folder):
    """Each side has a study of its own, so that search gets no free seeds from the other."""
    tasks = short_tasks()
    drawn = frames.from_cases(draw(tasks, budget // len(tasks), seed))
    sample = drawn.drop(columns=["repeat", "status"])
    random = pw.Study(sample, model=model, path=folder / f"random-{seed}.study")
    search = pw.Study(tasks, model=model, seed=seed, path=folder / f"search-{seed}.study")
    sides = {"random": random.evaluate(), "search": search.search(budget=budget)}
    return pd.concat({name: pd.Series(counted(side.to_frame())) for name, side in sides.items()})


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--budget", type=int, default=160)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--quick", action="store_true", help="a function in place of the model")
    args = parser.parse_args()
    model, budget, seeds = drops_a_carry, 40, 2
    if not args.quick:
        model = pw.Endpoint(args.model, system=SYSTEM, max_tokens=24)
        budget, seeds = args.budget, args.seeds
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for seed in range(seeds):
            rows.append(one_seed(model, seed, budget, folder))
            print(f"seed {seed}:", rows[-1].xs("failures", level=1).to_dict(), flush=True)
    table = pd.DataFrame(rows).rename_axis("seed")
    print(table.to_string())
    random, search = table["random", "failures"], table["search", "failures"]
    gains = search - random
    margin = stats.t.ppf(0.975, seeds - 1) * gains.sem()
    print(
        f"Search found {search.mean():.1f} failures, and random probing {random.mean():.1f}: "
        f"{search.sum() / max(1, random.sum()):.2f} times as many. The gain is {gains.mean():.1f} "
        f"[{gains.mean() - margin:.1f}, {gains.mean() + margin:.1f}] (95%, t over seeds)."
    )


if __name__ == "__main__":
    main()
