"""`%probe` and `%%probe`, which `%load_ext probewidgets` adds to a notebook."""

import re
from pathlib import Path
from typing import Any

from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic import Magics, cell_magic, line_magic, magics_class, no_var_expand
from IPython.core.magic_arguments import argument, magic_arguments, parse_argstring

from probewidgets.evaluation import Trial
from probewidgets.records import Case, probe_id
from probewidgets.study import Study
from probewidgets.study.evaluating import try_cases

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


@magics_class
class ProbeMagics(Magics):
    """Shortcuts for looking at a study, and for trying questions on its model."""

    @magic_arguments(name="probe")
    @argument("source", nargs="?", help="a study file, a log or a table, or a study's variable")
    @argument("-m", "--model", help="which model to look at, where several are recorded")
    @line_magic("probe")
    def open_study(self, line: str) -> Study:
        """Open a study or a log, and show its overview. `study = %probe FILE` keeps it."""
        arguments = parse_argstring(self.open_study, line)
        source, model = (text and _unquoted(text) for text in (arguments.source, arguments.model))
        if not source or isinstance(self._variables.get(source), Study):
            study = self._study(source)
            return study.with_model(model) if model else study
        if Path(source).suffix == ".study":
            return Study.open(source, model)
        return Study(source, model=model)

    @no_var_expand
    @cell_magic("probe")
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

    @property
    def _variables(self) -> dict[str, Any]:
        return self.shell.user_ns if self.shell else {}

    def _study(self, name: str | None) -> Study:
        """The study in a variable: the one named, the only one, or else `study`."""
        studies = {
            variable: value
            for variable, value in self._variables.items()
            if isinstance(value, Study) and not variable.startswith("_")
        }
        name = name or (next(iter(studies)) if len(studies) == 1 else "study")
        if name not in studies:
            known = f"Name one of {', '.join(studies)}." if studies else "Make one with pw.Study."
            raise UsageError(f"There is no study in a variable {name!r}. {known}")
        return studies[name]


def _unquoted(text: str) -> str:
    """IPython keeps the quotes around an argument."""
    return text[1:-1] if text[0] == text[-1] and text[0] in "'\"" else text


def load_ipython_extension(shell: InteractiveShell) -> None:
    """Register the magics. IPython calls this for `%load_ext probewidgets`."""
    shell.register_magics(ProbeMagics)
