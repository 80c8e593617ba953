"""The rate of `evaluate` on a server with 200 ms latency, beside the ideal rate and Inspect's.

Each tool is timed over its whole call, with set-up, grading and storing, but not over imports.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import openai.resources  # noqa: F401 - imported ahead of the clock, as it is for Inspect
import pandas as pd
from slow_server import slow_server, traffic

from probewidgets import Endpoint, Study

LATENCY, CONCURRENCY = 0.2, 32
INSPECT = """
import sys, time, openai
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.scorer import match

url, count, concurrency, folder = sys.argv[1:]
began, cpu = time.perf_counter(), time.process_time()
samples = [Sample(f"What is {n} + {42 - n}?", target="42") for n in range(int(count))]
(log,) = eval(
    Task(samples, scorer=match(numeric=True)), model="openai-api/slow/slow", model_base_url=url,
    model_args={"api_key": "none"}, max_connections=int(concurrency), log_dir=folder,
    display="none",
)
assert log.results.completed_samples == int(count), log.error
print(time.perf_counter() - began, time.process_time() - cpu)
"""


def sums(count: int) -> pd.DataFrame:
    questions = [f"What is {n} + {42 - n}?" for n in range(count)]
    return pd.DataFrame({"question": questions, "reference": "42"})


def evaluate(data: pd.DataFrame, url: str, path: Path) -> tuple[float, float]:
    """Seconds and CPU seconds to make a study, or find it in its file, and evaluate it."""
    model = Endpoint("slow", base_url=url, concurrency=CONCURRENCY)
    began, cpu = time.perf_counter(), time.process_time()
    result = Study(data, model=model, path=path).evaluate()
    times = time.perf_counter() - began, time.process_time() - cpu
    assert (result.to_frame()["status"] == "correct").sum() == len(data)
    return times


def inspect(python: str, count: int, url: str, folder: str) -> tuple[float, float]:
    command = [python, "-c", INSPECT, url, str(count), str(CONCURRENCY), folder]
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    seconds, cpu = printed.split()[-2:]
    return float(seconds), float(cpu)


def report(tool: str, url: str, latency: float, seconds: float, cpu: float) -> None:
    calls, sending = traffic(url)
    ideal = calls * latency / CONCURRENCY
    print(
        f"{tool}: {calls:,} calls in {seconds:.1f} s, {ideal / seconds:.0%} of the ideal rate "
        f"({ideal / sending:.0%} while sending), {1000 * cpu / calls:.1f} ms of CPU a call"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="320 cases in place of 2,000")
    parser.add_argument("--inspect", metavar="PYTHON", help="a Python with inspect-ai and openai")
    parser.add_argument("--latency", type=float, default=LATENCY, help="seconds for each reply")
    options = parser.parse_args()
    count, latency = 320 if options.quick else 2000, options.latency
    with slow_server(latency) as url, tempfile.TemporaryDirectory() as folder:
        report(
            "probewidgets", url, latency, *evaluate(sums(count), url, Path(folder, "sums.study"))
        )
        if options.inspect:
            report("Inspect", url, latency, *inspect(options.inspect, count, url, folder))


if __name__ == "__main__":
    main()
