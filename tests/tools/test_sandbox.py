from concurrent.futures import ThreadPoolExecutor

import pytest

from probewidgets.core.records import Execution
from probewidgets.tools.sandbox import MAX_CODE, run_python


def test_it_gives_what_was_printed_and_the_last_value():
    assert run_python("print('hi')\n2 ** 70") == Execution("hi\n", str(2**70))
    assert run_python("x = 1") == Execution()


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("while True: pass", "TimeoutError"),
        ("'a' * 10**10", "MemoryError"),
        ("print('a' * 10**6)", "MemoryError"),
        pytest.param("1\n" * MAX_CODE, "MemoryError", id="long code"),
        ("def f(): return f()\nf()", "RecursionError"),
        ("def f(:", "SyntaxError"),
        ("1 / 0", "ZeroDivisionError"),
    ],
)
def test_what_goes_wrong_is_in_the_result(code, kind):
    assert run_python(code, seconds=0.3).error.startswith(kind)


def test_files_are_out_of_reach(tmp_path):
    (tmp_path / "note").write_text("kept")
    for action in ("read()", "write('lost')"):
        mode = "r" if action == "read()" else "w"
        code = f"open({str(tmp_path / 'note')!r}, {mode!r}).{action}"
        assert run_python(code).error.startswith("PermissionError")
    assert (tmp_path / "note").read_text() == "kept"


def test_runs_share_nothing_and_repeat_exactly_from_any_thread():
    run_python("secret = 1")
    assert run_python("secret").error.startswith("NameError")
    with ThreadPoolExecutor(3) as pool:
        draws = set(pool.map(run_python, ["import random\nrandom.random()"] * 3))
    assert len(draws) == 1 and draws.pop().value
