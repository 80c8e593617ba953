"""Asking the model changed cases for experiments. Replies are stored, but no attempt is."""

from collections.abc import Generator, Sequence
from contextlib import closing
from copy import copy
from dataclasses import replace

from probewidgets.core.messages import Message, with_system_prompt
from probewidgets.core.records import Attempt, Case, Request, Verdict
from probewidgets.store.attempts import StoredAttempt
from probewidgets.study.asking import requests_for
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
        workspace.setup.require_grader()
        self._workspace, self._model = workspace, workspace.tested
        self.system, self.identity = self._model.system, self._model.identity
        self._unprompted = copy(self._model)
        self._unprompted.system = None

    def sent(self, case: Case) -> str:
        """A digest of what the model would be sent. Equal digests mean that a change is unseen."""
        return self._requests([case])[0].key("")

    def _requests(self, cases: Sequence[Case]) -> list[Request]:
        return requests_for(self._unprompted, cases, self._workspace.setup.store)

    def ask(self, trials: Sequence[tuple[Case, int]]) -> Generator[tuple[int, Attempt], None, None]:
        """Ask each case, with its number of sample. Yields its index and the graded attempt."""
        workspace, plain = self._workspace, self._requests([case for case, _ in trials])
        requests = [
            replace(request, sample=FIRST_SAMPLE + number)
            for request, (_, number) in zip(plain, trials, strict=True)
        ]
        run = workspace.runner.run(self._model, requests, role="model", proven=True)
        with closing(run) as batches:
            for batch in batches:
                answers = [
                    StoredAttempt(str(at), 0, r, Verdict("unscored"), None) for at, r in batch
                ]
                cases = {str(at): trials[at][0] for at, _ in batch}
                marked, halt = workspace.grader.mark(answers, cases)
                if halt:
                    raise halt
                for (at, reply), answer in zip(batch, marked, strict=True):
                    graded = Attempt(trials[at][0], workspace.model, reply.text, answer.verdict)
                    yield at, replace(graded, trace=reply.trace)
