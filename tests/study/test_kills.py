import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import probewidgets as pw
from tests.study.killed_runs import SECONDS_PER_ANSWER

IN_FLIGHT = 1 + 0.05 / SECONDS_PER_ANSWER
"""The call that is running, and those that the runner books ahead of it."""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and SIGKILL")
@pytest.mark.timeout(600)
def test_a_run_killed_at_any_moment_ends_like_an_uninterrupted_one(tmp_path):
    program = Path(__file__).with_name("killed_runs.py")
    threads = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}  # Thread pools don't fork.
    output = subprocess.check_output([sys.executable, program, tmp_path], env=os.environ | threads)
    whole, trials = json.loads(output).values()
    assert len(whole["attempts"]) == 50 and len(whole["edits"]) == 26
    assert len(trials) == 50
    assert {trial["stage"] for trial in trials} == {"evaluating", "searching", "editing"}
    for trial in trials:
        assert trial["end"] == whole
        assert trial["edits_lost"] == 0 and trial["paid_twice"] <= IN_FLIGHT


KERNEL = """
import sys, time
import probewidgets as pw
path, name = sys.argv[1:]
def model(question):
    print("call", flush=True)
    time.sleep(0.02)
    return "0"
cases = [{"id": n, "question": f"What is {n} + 1?", "reference": n + 1} for n in range(80)]
study = pw.Study(cases, model=model, model_name="m", path=path, max_calls=60, seed=int(name))
evaluation = study.evaluate()
for case in evaluation.to_frame().id[:10]:
    evaluation.overrule(case, int(name) / 10)
"""


def test_two_kernels_on_one_file_share_its_cap_and_keep_each_others_edits(tmp_path):
    path = tmp_path / "a.study"
    commands = ([sys.executable, "-c", KERNEL, path, name] for name in "12")
    kernels = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for command in commands]
    calls = sum(kernel.communicate()[0].count("call") for kernel in kernels)
    assert [kernel.returncode for kernel in kernels] == [0, 0]
    workspace = pw.Study.open(path)._workspace
    assert calls == workspace.spending()[0].calls == 60
    assert len(workspace.log.entries()) == 20 and len(workspace.attempts()) >= 50
