"""Several kernels, or several studies in one kernel, on one file."""

import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import probewidgets as pw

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


SAME_WORK = """
import sys, time
import probewidgets as pw
@pw.task(a=range(1000), b=range(1000))
def total(a, b):
    return f"What is {a} + {b}?", a + b
def model(question):
    sys.stdout.write(question + "\\n")
    time.sleep(0.03)
    return "0"
study = pw.Study([total], model=pw.Function(model, name="m", concurrency=2), path=sys.argv[1])
print("ready", flush=True)
input()
assert len(study.evaluate().to_frame()) == 50 and len(study.search(budget=30).to_frame()) == 30
"""


@pytest.mark.skipif(os.name != "posix", reason="kernels share claims through POSIX locks")
def test_two_kernels_at_the_same_work_pay_for_each_answer_once(tmp_path):
    command, pipe = [sys.executable, "-c", SAME_WORK, tmp_path / "a.study"], subprocess.PIPE
    kernels = [subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) for _ in range(2)]
    assert [kernel.stdout.readline() for kernel in kernels] == ["ready\n"] * 2
    with ThreadPoolExecutor() as pool:
        printed = "".join(pool.map(lambda kernel: kernel.communicate("go\n")[0], kernels))
    assert [kernel.returncode for kernel in kernels] == [0, 0]
    assert len(asked := printed.splitlines()) == len(set(asked)) == 80


def test_two_studies_of_one_file_in_one_kernel_pay_for_each_answer_once(tmp_path):
    asked = []

    def model(question):
        asked.append(question)
        time.sleep(0.01)
        return "0"

    cases = [{"question": f"What is {n} + 1?", "reference": n + 1} for n in range(40)]
    studies = [pw.Study(cases, model=model, model_name="m", path=tmp_path / "a") for _ in range(2)]
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(lambda study: len(study.evaluate().to_frame()), studies)) == [40, 40]
    assert len(asked) == 40


@pytest.mark.filterwarnings("ignore:The code of")
def test_a_new_study_does_not_wait_for_a_call_that_hung_in_an_interrupted_one(tmp_path):
    cases, path = [{"question": q, "reference": "0"} for q in ("hang", "stop")], tmp_path / "a"
    hanging, released = threading.Event(), threading.Event()

    def stuck(question):
        if question == "hang":
            hanging.set()
            released.wait(60)
        hanging.wait(60)
        return "0"

    first = pw.Study(cases, model=pw.Function(stuck, name="m", concurrency=2), path=path)
    with closing(first._workspace.draw(None)) as attempts:
        assert next(attempts).case.question == "stop"
    mended = pw.Study(cases, model=lambda question: "mended", model_name="m", path=path)
    assert mended.evaluate().to_frame()["response"].tolist() == ["mended", "0"]
    released.set()
