"""Import time beside pandas', and the size of each view's bundle.

python benchmarks/footprint.py
"""

import os
import subprocess
import sys
import tempfile
import time
from importlib.resources import files

STATEMENTS = ("import pandas", "import probewidgets", "from probewidgets import Study")


def seconds(statement: str) -> float:
    began = time.perf_counter()
    subprocess.run([sys.executable, "-c", statement], check=True)
    return time.perf_counter() - began


if __name__ == "__main__":
    # An installed package has its bytecode, and a checkout may not. The first round writes it.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as os.environ["PYTHONPYCACHEPREFIX"]:
        rounds = [[seconds(statement) for statement in STATEMENTS] for _ in range(8)]
    best = [min(times) for times in zip(*rounds, strict=True)]
    for statement, taken in zip(STATEMENTS, best, strict=True):
        print(f"{statement}: {taken:.2f} s, {taken / best[0]:.2f} times pandas")
    for bundle in sorted(files("probewidgets.widgets").joinpath("static").iterdir(), key=str):
        print(f"{bundle.name}: {len(bundle.read_bytes()) / 1000:.0f} KB")
