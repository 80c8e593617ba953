import json
import os
import subprocess
import sys
from pathlib import Path

import pytest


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
        assert trial["edits_lost"] == 0
    # The call that is running, and any whose reply is being written. One slow write may hold more.
    assert sum(trial["paid_twice"] for trial in trials) <= 2 * len(trials)
