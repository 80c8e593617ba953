"""Code answers, checked by a case's tests in the sandbox."""

import builtins
import re
import sys
from textwrap import dedent

from probewidgets.core.frames import references
from probewidgets.core.parsing.responses import visible
from probewidgets.core.records import Case, Reply, Verdict
from probewidgets.grading import replies
from probewidgets.tools.sandbox import run_python

VERSION = "tests-3"

_DEFINES = re.compile(r"^(?:def|class|import|from|async def) ", re.M)
_PYTHON = ("", "py", "python", "python3")
_DEMO = re.compile(r"""^if __name__ ?== ?["']__main__["']:.*(?:\n(?:[ \t].*)?$)*""", re.M)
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
    error = _error(program, tests)
    if not error:
        return Verdict("correct", 1.0, program, None, "rule")
    if _is_sandbox_limit(error):
        return Verdict("unsure", None, program, f"The sandbox cannot run this: {error}", "rule")
    if shortfall := replies.shortfall(reply):
        return replies.verdict_for(shortfall)
    solution = _program(case.reference[0], case.question) if case.reference else ""
    unreadable = _error(tests).startswith("SyntaxError")
    if unreadable or (_DEFINES.search(solution) and _error(solution, tests)):
        note = f"The tests cannot be read, or also fail on the reference: {error}"
        return Verdict("unsure", None, program, note, "rule")
    return Verdict("wrong", 0.0, program, f"The tests failed: {error}", "rule")


def _tests(case: Case) -> str:
    """The tests, followed by a call to each test function, and to a `check` not yet called."""
    tests = "\n".join(references(case.extra.get("tests", ()))).strip()
    calls = [f"{name}()" for name in re.findall(r"^def (test\w*)\(\)", tests, re.M)]
    if re.search(r"^def check\(\w+\)", tests, re.M) and not re.search(r"^check\(", tests, re.M):
        defined = re.findall(r"^def (\w+)\(", case.question, re.M) or ["candidate"]
        calls.append(f"check({case.extra.get('entry_point', defined[-1])})")
    return "\n".join([tests, *calls])


def _program(response: str, question: str) -> str:
    """The fenced blocks that define something, or else the whole text."""
    said = visible(response).text
    text = response if said == response.strip() else said  # The first line may be indented.
    fenced = [part.partition("\n") for part in text.split("```")[1::2]]
    blocks = [code for tag, _, code in fenced if tag.strip().lower() in _PYTHON]
    is_stub = _DEFINES.match(question.lstrip())
    # A block inside a numbered list is indented as a whole. So is the body of a stub.
    defining = [
        code for code in (blocks if is_stub else map(dedent, blocks)) if _DEFINES.search(code)
    ]
    program = _DEMO.sub("", "\n".join(defining or blocks[:1]) or text)
    if not is_stub:
        return program.strip()
    # The question is the start of a file, whose imports and helpers the answer may rely on.
    continues = program.lstrip("\n").startswith((" ", "\t"))
    return f"{question}\n{program}" if continues or not _error(question) else program.strip()


def _error(*parts: str) -> str:
    """What goes wrong when the parts run as one program. Empty if nothing does."""
    return (run_python("\n".join([*parts, "None"])).error or "")[:300]


def _is_sandbox_limit(error: str) -> bool:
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
