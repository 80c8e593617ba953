"""Kills a whole job at random moments, reruns it, and prints what each trial came to as JSON.

It is a program of its own so that each run is a fork, which need not import anything again.
"""

import json
import os
import random
import signal
import sys
import time
import traceback
from itertools import islice
from pathlib import Path

import probewidgets as pw

SECONDS_PER_ANSWER = 0.004


@pw.task(a=range(1000), b=range(1000))
def total(a, b):
    return f"What is {a} + {b} ?", a + b


@pw.task(a=range(1000), b=range(1000))
def product(a, b):
    return f"What is {a} * {b} ?", a * b


def job(folder):
    def jot(name, line):
        with (folder / name).open("a") as file:
            file.write(f"{line}\n")

    def model(question):
        jot("calls", question)
        time.sleep(SECONDS_PER_ANSWER)
        _, _, a, sign, b, _ = question.split()
        right = int(a) + int(b) if sign == "+" else int(a) * int(b)
        return str(-right if int(a) > 500 else right)

    jot("stage", "evaluating")
    study = pw.Study([total, product], model=model, model_name="m", path=folder / "a.study")
    study.evaluate(budget=25)
    jot("stage", "searching")
    probes = study.search(budget=25).to_frame()
    modes = study.failure_modes()
    jot("stage", "editing")
    for number in range(25):
        jot("edits", modes.annotate("m1", f"Note {number}").number)
    modes.merge("m1", "m2")
    columns = ["id", "response", "score", "origin"]
    return {
        "attempts": sorted(study.to_frame()[columns].values.tolist()),
        "probes": probes.id.tolist(),
        "modes": [(mode.id, mode.name, mode.note, mode.size) for mode in modes],
        "edits": modes.history().arguments.tolist(),
    }


def fork(folder):
    folder.mkdir(exist_ok=True)
    if child := os.fork():
        return child
    try:
        (folder / "end").write_text(json.dumps(job(folder)))
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def lines(path):
    return path.read_text().splitlines() if path.exists() else []


def trial(folder, stage, delay):
    child = fork(folder)
    while stage not in lines(folder / "stage"):
        assert not os.waitpid(child, os.WNOHANG)[0]
        time.sleep(0.002)
    time.sleep(delay)
    os.kill(child, signal.SIGKILL)
    if not os.WIFSIGNALED(os.waitpid(child, 0)[1]):
        return None  # It had already finished.
    stage, acknowledged, kept = lines(folder / "stage")[-1], len(lines(folder / "edits")), 0
    if acknowledged:
        workspace = pw.Study.open(folder / "a.study")._workspace
        kept = len(workspace.log.entries())
    assert os.waitpid(fork(folder), 0)[1] == 0
    calls = lines(folder / "calls")
    return {
        "stage": stage,
        "edits_lost": max(0, acknowledged - kept),
        "paid_twice": len(calls) - len(set(calls)),
        "end": json.loads((folder / "end").read_text()),
    }


if __name__ == "__main__":
    root, rng = Path(sys.argv[1]), random.Random(0)
    whole = json.loads(json.dumps(job(root)))
    stages = ["evaluating", "searching", "editing"]
    tries = (trial(root / str(n), stages[n % 3], rng.uniform(0, 0.12)) for n in range(150))
    trials = list(islice(filter(None, tries), 50))
    print(json.dumps({"whole": whole, "trials": trials}))  # noqa: T201
