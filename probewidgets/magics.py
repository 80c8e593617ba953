"""`%probe` and `%%probe`, which `%load_ext probewidgets` adds to a notebook."""

import re
import shlex
from argparse import ArgumentParser
from pathlib import Path
from textwrap import dedent
from typing import NoReturn

from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell

from probewidgets.core.paths import is_database
from probewidgets.core.records import Case, probe_id
from probewidgets.methods.evaluation import Trial
from probewidgets.study import Study
from probewidgets.study.verbs.evaluating import try_cases

_SPACED_MARK = re.compile(r"(?<!\S)=>(?!\S)")
_ANY_MARK = re.compile(r"(?<![<=])=>")
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
_PARAGRAPH_END = re.compile(r"\n{2,}")


def parse_questions(cell: str) -> list[Case]:
    """The questions of a `%%probe` cell: one a line, or one a paragraph if it has blank lines."""
    text = "\n".join(line.rstrip() for line in dedent(cell).strip().splitlines())
    # Code is blanked out in a copy of the same length, so its arrows and blank lines part nothing.
    paragraphs = _split(text, _CODE.sub(lambda code: "_" * len(code[0]), text), _PARAGRAPH_END)
    cases = {}
    for paragraph in paragraphs:
        lines = _split(*paragraph, re.compile(r"\n(?=\S)(?!=>)"))
        whole = _is_one_question([bare for _, bare in lines], len(paragraphs) > 1)
        for block, bare in [paragraph] if whole else lines:
            start, end = _answer_mark(bare) or (len(block), len(block))
            question, answer = block[:start].strip(), block[end:].strip()
            if not question:
                raise UsageError(f"{block!r} has no question. Write: question => answer")
            reference = (answer,) if answer else ()
            cases[question] = Case(probe_id(question), question, reference, origin="user")
    return list(cases.values())


def _split(text: str, bare: str, gap: re.Pattern[str]) -> list[tuple[str, str]]:
    """Both copies of a text, cut where the one without code has a gap."""
    edges = [0, *(at for match in gap.finditer(bare) for at in match.span()), len(bare)]
    spans = zip(edges[::2], edges[1::2], strict=True)
    return [(text[start:end], bare[start:end]) for start, end in spans if start < end]


def _is_one_question(lines: list[str], among_paragraphs: bool) -> bool:
    """Whether a paragraph is one question, and not a run of questions of one line each."""
    *earlier, last = lines
    answered = any(_answer_mark(line.split("\n")[0]) or "\n=>" in line for line in earlier)
    if "\n=>" in last:  # An answer on a line of its own is for all that stands above it.
        return not any("\n=>" in line for line in earlier) and (among_paragraphs or not answered)
    return among_paragraphs and not answered and not all(line.endswith("?") for line in earlier)


def _answer_mark(bare: str) -> tuple[int, int] | None:
    """The last `=>`. Without spaces around it, one inside a sentence is part of the question."""
    if spaced := list(_SPACED_MARK.finditer(bare)):
        return spaced[-1].span()
    for mark in reversed(list(_ANY_MARK.finditer(bare))):
        after_sentence = bare[: mark.start()].rstrip().endswith(("?", ".", "!", ":", "\uff1f"))
        if after_sentence or not bare.endswith(("?", ".", "\uff1f")):
            return mark.span()
    return None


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
        try:
            arguments = parser.parse_args(shlex.split(line, posix=False))
        except ValueError as error:
            parser.error(str(error))
        source, model = arguments.source, arguments.model
        if not source or isinstance(self._shell.user_ns.get(source), Study):
            study = self._study(source)
            return study.with_model(model) if model else study
        if source.endswith(".study") or is_database(Path(source).expanduser()):
            return Study.open(source, model)
        return Study(source, model=model)

    def ask(self, line: str, cell: str) -> Trial:
        """Try the cell's questions on a study's model, and add them to the study.

        Write a question on each line, or part longer ones by blank lines. An answer to grade by
        may follow `=>`. Put code that holds `=>` in backticks.

        Name the study's variable after `%%probe` if there are several::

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
