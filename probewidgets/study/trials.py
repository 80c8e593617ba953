"""Asking the model changed cases for experiments. Replies are stored, but no attempt is."""

from collections.abc import Generator, Sequence
from contextlib import closing
from copy import copy
from dataclasses import replace

from probewidgets.core.messages import Message, with_system_prompt
from probewidgets.core.records import Attempt, Case, Verdict
from probewidgets.store.attempts import StoredAttempt
from probewidgets.study.workspace import Workspace

FIRST_SAMPLE = 1_000_000
"""Experiments number their samples from here, above any repeat's number.

So a repeat in an experiment is a new answer, never the stored failure that it examines.
"""


def with_system(case: Case, system: str | None) -> Case:
    """The case with the model's own system prompt in place of its own, as it is sent."""
    if system is None:
        return case
    turns = case.messages or (Message("user", case.question),)
    return replace(case, messages=with_system_prompt(turns, system))


class Trials:
    """Takes cases that `with_system` made, so that the system prompt can be changed too."""

    def __init__(self, workspace: Workspace) -> None:
        assert workspace.tested is not None
        self._workspace, self._model = workspace, workspace.tested
        self.system = self._model.system
        self._unprompted = copy(self._model)
        self._unprompted.system = None

    def sent(self, case: Case) -> str:
        return self._unprompted.request(case).key("")

    def ask(self, trials: Sequence[tuple[Case, int]]) -> Generator[tuple[int, Attempt], None, None]:
        workspace = self._workspace
        requests = [
            replace(self._unprompted.request(case), sample=FIRST_SAMPLE + number)
            for case, number in trials
        ]
        run = workspace.runner.run(self._model, requests, role="model", proven=True)
        with closing(run) as batches:
            for batch in batches:
                answers = [
                    StoredAttempt(str(at), 0, r, Verdict("unscored"), None) for at, r in batch
                ]
                cases = {str(at): trials[at][0] for at, _ in batch}
                marked, halt = workspace._grader.mark(answers, cases)
                if halt:
                    raise halt
                for (at, reply), answer in zip(batch, marked, strict=True):
                    graded = Attempt(trials[at][0], workspace.model, reply.text, answer.verdict)
                    yield at, replace(graded, trace=reply.trace)
