"""The rate of `search` on the built-in tasks, on a server with 200 ms latency, beside the ideal."""

import argparse
import tempfile
import time
from pathlib import Path

from evaluate import CONCURRENCY, LATENCY, report
from slow_server import slow_server

import probewidgets as pw


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="480 answers in place of 2,000")
    budget = 480 if parser.parse_args().quick else 2000
    with slow_server(LATENCY) as url, tempfile.TemporaryDirectory() as folder:
        model = pw.Endpoint("slow", base_url=url, concurrency=CONCURRENCY)
        for verb in ("evaluate", "search"):
            study = pw.Study(pw.builtin_tasks(), model=model, path=Path(folder) / f"{verb}.study")
            began, cpu = time.perf_counter(), time.process_time()
            getattr(study, verb)(budget=budget)
            report(verb, url, LATENCY, time.perf_counter() - began, time.process_time() - cpu)


if __name__ == "__main__":
    main()
