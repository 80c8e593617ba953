"""`%probe` and `%%probe`, which `%load_ext probewidgets` adds to a notebook."""

import re
import shlex
from argparse import ArgumentParser
from pathlib import Path
from typing import NoReturn

from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell

from probewidgets.core.records import Case, probe_id
from probewidgets.methods.evaluation import Trial
from probewidgets.study import Study
from probewidgets.study.verbs.evaluating import try_cases

_ANSWER_MARK = re.compile(r"(?<!\S)=>(?!\S)")


def parse_questions(cell: str) -> list[Case]:
    """The questions of a `%%probe` cell: one a line, or one a paragraph if it has blank lines."""
    lines = [line.rstrip() for line in cell.strip().splitlines()]
    blocks = "\n".join(lines).split("\n\n") if "" in lines else lines
    cases = {}
    for block in filter(str.strip, blocks):
        marks = list(_ANSWER_MARK.finditer(block))
        start, end = marks[-1].span() if marks else (len(block), len(block))
        question, answer = block[:start].strip(), block[end:].strip()
        if not question:
            raise UsageError(f"{block!r} has no question. Write: question => answer")
        reference = (answer,) if answer else ()
        cases[question] = Case(probe_id(question), question, reference, origin="user")
    return list(cases.values())


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}. Write: %probe [FILE] [--model NAME]")


class ProbeMagics:
    """Shortcuts for looking at a study, and for trying questions on its model."""

    def __init__(self, shell: InteractiveShell) -> None:
        self._shell = shell

    def open_study(self, line: str) -> Study:
        """Open a study or a log, and show its overview::

            %probe [FILE or VARIABLE] [--model NAME]

        With no argument it shows the notebook's study. `study = %probe FILE` keeps what it opens.
        """
        parser = _Parser(prog="%probe", add_help=False)
        parser.add_argument("source", nargs="?", type=_unquoted)
        parser.add_argument("-m", "--model", type=_unquoted)
        arguments = parser.parse_args(shlex.split(line, posix=False))
        source, model = arguments.source, arguments.model
        if not source or isinstance(self._shell.user_ns.get(source), Study):
            study = self._study(source)
            return study.with_model(model) if model else study
        if Path(source).suffix == ".study":
            return Study.open(source, model)
        return Study(source, model=model)

    def ask(self, line: str, cell: str) -> Trial:
        """Try the cell's questions on a study's model, and add them to the study.

        Write a question on each line, or part longer ones by blank lines. An answer to grade by
        may follow `=>`. Name the study's variable after `%%probe` if there are several::

            %%probe study
            What is 17 * 23? => 391
            Name a prime above 100.
        """
        if not (cases := parse_questions(cell)):
            raise UsageError("The cell has no questions. Write one a line: question => answer")
        return try_cases(self._study(line.strip())._workspace, cases)

    def _study(self, name: str | None) -> Study:
        """The study in a variable: the one named, the only one, or else `study`."""
        studies = {
            variable: value
            for variable, value in self._shell.user_ns.items()
            if isinstance(value, Study) and not variable.startswith("_")
        }
        name = name or (next(iter(studies)) if len(studies) == 1 else "study")
        if name not in studies:
            known = f"Name one of {', '.join(studies)}." if studies else "Make one with pw.Study."
            raise UsageError(f"There is no study in a variable {name!r}. {known}")
        return studies[name]


def _unquoted(text: str) -> str:
    """Splitting without POSIX rules keeps the backslashes of Windows paths, but also quotes."""
    return text[1:-1] if text[0] == text[-1] and text[0] in "'\"" else text


def load_ipython_extension(shell: InteractiveShell) -> None:
    """Register the magics. IPython calls this for `%load_ext probewidgets`."""
    magics = ProbeMagics(shell)
    shell.magics_manager.register_function(magics.open_study, "line", "probe")
    shell.magics_manager.register_function(magics.ask, "cell", "probe")
