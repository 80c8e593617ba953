"""Agent runs beside a tenth as many, and a plain text study beside an earlier release.

    python benchmarks/transcripts.py [--runs 10000] [--rows 20000] [--earlier FOLDER]

FOLDER is a checkout of the earlier release. Each figure comes from a process of its own, in
seconds of CPU time, after a first small study has paid for the imports.
"""

import argparse
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

POLICY = "You book ferries. Confirm each change with the customer before you make it.\n" * 80
WORDS = "the booking for two adults on the morning ferry was moved to a later sailing".split()


def agent_run(number: int, dice: random.Random) -> dict[str, object]:
    """About 17 KB in 26 turns, as real runs of a customer service agent have."""

    def said(role: str, words: int) -> dict[str, object]:
        return {"role": role, "content": " ".join(dice.choices(WORDS, k=words))}

    trace: list[object] = []
    for step in range(6):
        function = {"name": f"step_{dice.randrange(8)}", "arguments": json.dumps({"id": number})}
        call = {"id": f"c{step}", "type": "function", "function": function}
        trace += [
            {"role": "assistant", "content": None, "tool_calls": [call]},
            said("tool", 180) | {"tool_call_id": call["id"]},
            said("user", 20),
            said("assistant", 60),
        ]
    asked = {"role": "user", "content": f"Please move booking {number}."}
    return {
        "messages": [{"role": "system", "content": POLICY}, asked],
        "trace": trace,
        "reference_calls": [{"name": "step_0", "arguments": {"id": number}}],
        "score": int(dice.random() < 0.6),
    }


def plain_row(number: int, dice: random.Random) -> dict[str, object]:
    total = 7 * number + (dice.random() < 0.3)
    return {
        "question": f"A depot sends {number} crates on each of 7 days. How many is that?",
        "answer": 7 * number,
        "response": f"Let us work through it step by step. The answer is {total}.",
    }


def steps(kind: str, count: int, folder: Path) -> Iterator[str]:
    """Does each step, and then yields its name."""
    import probewidgets as pw

    make, dice = agent_run if kind == "agent" else plain_row, random.Random(0)
    with (log := folder / f"{count}.jsonl").open("w") as file:
        file.writelines(json.dumps(make(number, dice)) + "\n" for number in range(count))
    yield "write"
    frame = pw.load(log)
    yield "load"
    study = pw.Study(frame, path=folder / f"{count}.study")
    yield "store"
    result = study.evaluate()
    yield "evaluate"
    pw.view(result)
    yield "show"
    if kind == "plain":
        study.with_model(lambda question: "7").evaluate(budget=count // 10)
        yield "ask"


def measure(kind: str, count: int) -> dict[str, float]:
    def peak() -> float:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024

    figures = {}
    with tempfile.TemporaryDirectory() as folder:
        list(steps(kind, 20, Path(folder)))
        before, began = peak(), time.process_time()
        for name in steps(kind, count, Path(folder)):
            figures[name], began = time.process_time() - began, time.process_time()
    del figures["write"]
    return figures | {"all": sum(figures.values()), "MB": peak() - before}


def apart(kind: str, count: int, code: Path) -> dict[str, float]:
    command = [sys.executable, __file__, "--measure", kind, str(count)]
    done = subprocess.run(
        command, env=os.environ | {"PYTHONPATH": str(code)}, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(done.stderr)
    figures: dict[str, float] = json.loads(done.stdout)
    print(f"{count:,} {kind} rows, {code.name}:", *(f"{k} {v:.2f}" for k, v in figures.items()))
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10_000)
    parser.add_argument("--rows", type=int, default=20_000)
    parser.add_argument("--earlier", type=Path)
    parser.add_argument("--measure", nargs=2, help=argparse.SUPPRESS)
    given, here = parser.parse_args(), Path(__file__).resolve().parents[1]
    if given.measure:
        print(json.dumps(measure(given.measure[0], int(given.measure[1]))))
        return
    if given.runs:
        few, many = (apart("agent", count, here) for count in (given.runs // 10, given.runs))
        time_ratio, memory_ratio = (many[name] / few[name] for name in ("all", "MB"))
        print(f"Ten times the runs: {time_ratio:.1f} times the time, {memory_ratio:.1f} the memory")
    if given.earlier:
        then, now = (apart("plain", given.rows, code) for code in (given.earlier, here))
        print(f"Plain text takes {now['all'] / then['all']:.2f} times the earlier release's time")


if __name__ == "__main__":
    main()
