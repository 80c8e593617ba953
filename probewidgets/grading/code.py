"""Code answers, checked by a case's tests in the sandbox."""

import re

from probewidgets.frames import references
from probewidgets.grading import replies
from probewidgets.records import Case, Reply, Verdict
from probewidgets.tools.sandbox import run_python

VERSION = "tests-1"


def by_tests(case: Case, reply: Reply) -> Verdict:
    """Run the response's code, then the `tests` column."""
    tests = "\n".join(references(case.extra.get("tests", ())))
    if not tests.strip():
        return Verdict("unscored", feedback="The case has no `tests`.")
    if verdict := replies.if_empty(reply):
        return verdict
    text = replies.visible(reply.text).text
    program = "\n".join(re.findall(r"```[a-z0-9]*\n(.*?)```", text, re.S)) or text
    error = run_python(f"{program}\n{tests}\nNone").error
    return Verdict("wrong" if error else "correct", float(not error), program, error, "rule")
