"""Does `failure_modes` scale with the failures, and is an edit quick beside it?

Embeddings are cached: an embedder that looks vectors up stands in for a warm cache. Half of the
failures have written accounts, and the others only their working. Times are CPU seconds.
"""

import argparse
import random
import tempfile
import time
import zlib
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from written_accounts import FAULTS, account

import probewidgets as pw
from probewidgets.views.modes import VIEW
from probewidgets.views.view import Options

WORD_VECTORS = np.random.default_rng(0).normal(size=(4096, 384)).astype(np.float32)
GOODS = ["apples", "stamps", "tickets", "bricks", "lamps", "coins", "seeds", "books"]


def embed(texts):
    rows = ([zlib.crc32(word.encode()) % 4096 for word in text.split()] for text in texts)
    return np.stack([WORD_VECTORS[each].sum(axis=0) for each in rows])


def attempts(failures):
    """That many failures, and half as many passes."""
    rng, rows = random.Random(0), []
    for number in range(failures * 3 // 2):
        a, b, c = (rng.randrange(3, 900) for _ in range(3))
        right = a * b + c
        failed = number < failures
        product = a * b + (failed and rng.random() < 0.2)
        given = rng.choice([-right, 10 * right, right + 1, product, 2 * right]) if failed else right
        question = (
            f"A shop has {a} boxes of {b} {rng.choice(GOODS)} and {c} more. How many is that?"
        )
        response = f"{a} * {b} = {product}\n{product} + {c} = {product + c}\nA: {given}"
        rows.append((str(number), question, str(right), response, float(not failed)))
    table = pd.DataFrame(rows, columns=["id", "question", "reference", "response", "score"])
    told = table.iloc[:failures:2]
    accounts = [account(rng.choice(list(FAULTS)), row, rng, False) for row in told.itertuples()]
    return table.assign(model="m", feedback=pd.Series(accounts, told.index))


def timed(work):
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def measure(failures, folder):
    study = pw.Study(attempts(failures), embedder=embed, path=folder / f"{failures}.study")
    study.to_frame()  # Finding the answers in the responses is the grader's work.
    clustering, modes = timed(study.failure_modes)
    showing, _ = timed(lambda: VIEW.model(modes, Options()))

    def shown(edit):
        """The median of three, since any one may meet a pause of the garbage collector."""
        return median(
            timed(lambda n=n: (edit(n), VIEW.model(modes, Options())))[0] for n in range(3)
        )

    return {
        "failure_modes": clustering,
        "first view": showing,
        "rename and view": shown(lambda n: modes.rename("m1", f"Mine {n}")),
        "merge and view": shown(lambda n: modes.merge("m1", f"m{n + 2}")),
        "not a failure and view": shown(lambda n: modes.not_a_failure(str(n))),
        "undo it and view": shown(lambda n: modes.undo(modes.not_a_failure(str(n)))),
    }


def with_columns(table, count):
    """With that many more columns, of numbers and of categories, that tell nothing."""
    rng = np.random.default_rng(0)
    cells = (
        rng.random(len(table)) if n % 2 else rng.choice(GOODS, len(table)) for n in range(count)
    )
    return pd.concat([table, pd.DataFrame({f"c{n}": each for n, each in enumerate(cells)})], axis=1)


def first_and_second(table):
    """The time to the first cards, and to the same cards from a second call."""
    study = pw.Study(table, embedder=embed)
    study.to_frame()
    return [timed(lambda: VIEW.model(study.failure_modes(), Options()))[0] for _ in range(2)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    sizes = (300, 3000) if parser.parse_args().quick else (2000, 20000)
    with tempfile.TemporaryDirectory() as folder:
        measure(100, Path(folder))  # Imports would otherwise flatter the ratio.
        small, large = (measure(size, Path(folder)) for size in sizes)
    for name in small:
        print(f"{name}: {small[name]:.2f} s at {sizes[0]:,}; {large[name]:.2f} s at {sizes[1]:,}")
    print(f"ratio: {large['failure_modes'] / small['failure_modes']:.1f} (bound: 15)")
    first, second = first_and_second(attempts(sizes[0]))
    wide, _ = first_and_second(with_columns(attempts(sizes[0]), 200))
    print(f"a second call and its view, to the first: {second / first:.2f}")
    print(f"with 200 more columns, to without: {wide / first:.2f} (bound: 2)")


if __name__ == "__main__":
    main()
