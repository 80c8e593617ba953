"""Time and memory of `pw.Sampler` as the cases grow, with a history of 100 models.

Each size runs in a process of its own, so that the peak memory is its own. The baseline is one
pass over the same history that forms the models' covariance, which any method needs.
"""

import argparse
import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd

import probewidgets as pw

MODELS, BUDGET = 100, 100


def measure(cases, goal, method):
    rng = np.random.default_rng(0)
    ease = rng.normal(0, 1.5, cases)

    def model(ability):
        return (rng.logistic(size=cases) < ease + ability).astype(float)

    history = pd.DataFrame({f"m{index}": model(rng.normal()) for index in range(MODELS)})
    truth, make = pd.Series(model(0.5)), pw.Sampler
    start = time.process_time()
    np.cov(history.to_numpy(), rowvar=False)
    middle = time.process_time()
    sampler = make(history, goal=goal, method=method)
    for _ in range(BUDGET // 10):
        sampler.tell(truth[sampler.ask(10)])
    if goal == "accuracy":
        _ = sampler.estimate().interval
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return time.process_time() - middle, middle - start, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    sizes = (2_000, 20_000) if parser.parse_args().quick else (10_000, 100_000)
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as processes:
        for options in (("accuracy", "default"), ("failures", "default"), ("accuracy", "paper")):
            figures = [processes.submit(measure, size, *options).result() for size in sizes]
            for size, (seconds, baseline, peak) in zip(sizes, figures, strict=True):
                print(
                    f"{', '.join(options)}, {size:,} cases: {seconds:.2f} CPU s "
                    f"({seconds / baseline:.0f} times the covariance), peak {peak:.0f} MB"
                )
            print(f"  ten times the cases take {figures[1][0] / figures[0][0]:.1f} times as long")


if __name__ == "__main__":
    main()
