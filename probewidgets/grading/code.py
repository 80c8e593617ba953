"""Code answers, checked by a case's tests in the sandbox."""

import builtins
import re
import sys

from probewidgets.frames import references
from probewidgets.grading import replies
from probewidgets.records import Case, Reply, Verdict
from probewidgets.tools.sandbox import run_python

VERSION = "tests-2"

_DEFINES = re.compile(r"^(?:def|class|import|from|async def) ", re.M)
_LACKS = re.compile(
    r"No module named '(?P<module>\w+)|name '(?P<name>\w+)' is not defined"
    r"|'(?P<owner>\w+)'(?: object)? has no attribute '(?P<attribute>\w+)'"
    r"|cannot import name '\w+' from '(?P<source>\w+)"
)


def by_tests(case: Case, reply: Reply) -> Verdict:
    """Run the response's code, then the case's `tests`. Any exception fails it."""
    tests = _tests(case)
    if not tests:
        return Verdict("unscored", feedback="The case has no `tests`.")
    if verdict := replies.if_empty(reply):
        return verdict
    program = _program(reply.text, case.question)
    error = _run(program, tests)
    if error is None:
        return Verdict("correct", 1.0, program, None, "rule")
    if _is_the_sandbox(error):
        return Verdict("unsure", None, program, f"The sandbox cannot run this: {error}", "rule")
    if shortfall := replies.shortfall(reply):
        return replies.verdict_for(shortfall)
    solution = _program(case.reference[0], case.question) if case.reference else ""
    if _run("", tests, at_fault="SyntaxError") or (
        _DEFINES.search(solution) and _run(solution, tests)
    ):
        note = f"The tests cannot be read, or also fail on the reference: {error}"
        return Verdict("unsure", None, program, note, "rule")
    return Verdict("wrong", 0.0, program, f"The tests failed: {error}", "rule")


def _tests(case: Case) -> str:
    """The tests, followed by a call to each test function that nothing else calls."""
    tests = "\n".join(references(case.extra.get("tests", ()))).strip()
    calls = [f"{name}()" for name in re.findall(r"^def (test\w*)\(\)", tests, re.M)]
    if re.search(r"^def check\(\w+\)", tests, re.M) and not re.search(r"^check\(", tests, re.M):
        defined = re.findall(r"^def (\w+)\(", case.question, re.M) or ["candidate"]
        calls.append(f"check({case.extra.get('entry_point', defined[-1])})")
    return "\n".join([tests, *calls])


def _program(response: str, question: str) -> str:
    """The fenced blocks that define something, or else the whole text."""
    text = replies.visible(response).text if "</" in response else response
    fenced = [part.partition("\n") for part in text.split("```")[1::2]]
    blocks = [
        code for tag, _, code in fenced if tag.strip().lower() in ("", "py", "python", "python3")
    ]
    program = "\n".join([b for b in blocks if _DEFINES.search(b)] or blocks[:1]) or text
    continues = program.lstrip("\n").startswith((" ", "\t")) and _DEFINES.match(question.lstrip())
    return f"{question}\n{program}" if continues else program.strip()


def _run(program: str, tests: str, at_fault: str = "") -> str | None:
    """The error, if there is one and it starts with `at_fault`."""
    error = run_python(f"{program}\n{tests}\nNone").error
    return error[:300] if error and error.startswith(at_fault) else None


def _is_the_sandbox(error: str) -> bool:
    """Whether the code needs a part of Python that the sandbox lacks or forbids."""
    if error.startswith(("NotImplementedError: The monty", "PermissionError")):
        return True
    lacks = _LACKS.search(error)
    if not lacks:
        return False
    if lacks["name"]:
        return hasattr(builtins, lacks["name"])
    if lacks["owner"]:
        owner = getattr(builtins, lacks["owner"], None) or sys.modules.get(lacks["owner"])
        return (
            hasattr(owner, lacks["attribute"])
            if owner
            else lacks["owner"] in sys.stdlib_module_names
        )
    return True
