"""What the embedded model loses when other processes share its cores.

Each run is a new process, since OpenMP reads its settings once. The baseline lets the engine's
threads spin while they wait, which is OpenMP's default. Loading the model is not timed.
"""

import argparse
import os
import subprocess
import sys
from contextlib import ExitStack

ANSWER = """
import sys, time
from probewidgets.core.records import Case
from probewidgets.models import Endpoint, resolve

model = resolve(Endpoint("local/HuggingFaceTB/SmolLM2-135M-Instruct", max_tokens=int(sys.argv[1])))
requests = [model.request(Case("", f"Tell a story about {n} cats.")) for n in range(2, 10)]
model.prepare()
began, cpu = time.perf_counter(), time.process_time()
assert all(answer.reply.text for answer in model.send(requests, capped=False))
print(time.perf_counter() - began, time.process_time() - cpu)
"""
SPINNING = {"GOMP_SPINCOUNT": "300000"}
"""GNU OpenMP's own count, which overrides the waiting policy that the engine sets."""


def answer(tokens: int, busy: int, settings: dict[str, str]) -> tuple[float, float]:
    """Seconds and CPU seconds for eight answers, beside so many busy processes."""
    with ExitStack() as stack:
        for _ in range(busy):
            process = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while 1: 0"]))
            stack.callback(process.kill)
        printed = subprocess.run(
            [sys.executable, "-c", ANSWER, str(tokens)],
            env=os.environ | {"OMP_NUM_THREADS": str(os.cpu_count())} | settings,
            check=True,
            stdout=subprocess.PIPE,
            text=True,
        ).stdout
    seconds, cpu = printed.split()
    return float(seconds), float(cpu)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="8 tokens an answer in place of 32")
    parser.add_argument("--busy", type=int, default=1, help="how many busy processes")
    options = parser.parse_args()
    tokens = 8 if options.quick else 32
    for name, settings in (("probewidgets", {}), ("spinning threads", SPINNING)):
        alone, alone_cpu = answer(tokens, 0, settings)
        shared, shared_cpu = answer(tokens, options.busy, settings)
        print(
            f"{name}: {alone:.1f} s alone ({alone_cpu:.1f} s of CPU), {shared:.1f} s beside "
            f"{options.busy} busy ({shared_cpu:.1f} s of CPU), {alone / shared:.0%} of the speed"
        )


if __name__ == "__main__":
    main()
