"""From the places where a search starts to the spaces that its branches grow from."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from probewidgets.core.ports import Embed, Task
from probewidgets.core.records import Attempt, Case, digest
from probewidgets.methods.search.case_space import CaseSpace
from probewidgets.methods.search.selection import SearchSpace
from probewidgets.methods.search.task_space import TaskSpace
from probewidgets.methods.search.tree import OWN


@dataclass(frozen=True, slots=True)
class Root:
    """Cases to start from. `key` is the same whenever the same start is named again."""

    key: str
    name: str
    cases: Sequence[Case]


@dataclass(frozen=True, slots=True)
class SpaceSettings:
    """What all the spaces of one search share."""

    tasks: Sequence[Task]
    answers: Mapping[str, Attempt]
    embed: Embed
    writes_new: bool
    reword: bool
    pass_mark: float

    def search_spaces(self, roots: Sequence[Root] | None) -> dict[str, SearchSpace]:
        """By branch id. With no roots, there is a branch for the whole of each task."""
        search_spaces: dict[str, SearchSpace] = (
            {OWN: self._of_cases(OWN, "", ())} if self.reword else {}
        )
        if roots is None:
            for task in self.tasks:
                id = _branch_id("", task.name)
                search_spaces[id] = self._of_task(id, task.name, task, ())
        for root in roots or ():
            search_spaces.update(self._of_root(root, named=len(roots or ()) > 1))
        return search_spaces

    def _of_root(self, root: Root, *, named: bool) -> Iterator[tuple[str, SearchSpace]]:
        tasks = {task.name: task for task in self.tasks}
        parts: dict[str | None, list[Case]] = {}
        for case in root.cases:
            if case.question:  # A log may hold only ids and scores.
                parts.setdefault(case.task if case.task in tasks else None, []).append(case)
        for task, cases in parts.items():
            id = _branch_id(root.key, task)
            if task is not None:
                name = f"{root.name}: {task}" if named else task
                yield id, self._of_task(id, name, tasks[task], cases)
            elif self.reword:
                yield id, self._of_cases(id, root.name, cases)

    def _of_task(self, id: str, name: str, task: Task, within: Sequence[Case]) -> SearchSpace:
        # Sorted, because the order in which answers arrived must not shape the search.
        answered = [self.answers[id] for id in sorted(self.answers)]
        return TaskSpace(
            id,
            name,
            task,
            answered=[attempt for attempt in answered if attempt.case.task == task.name],
            within=within,
            reword=self.reword,
            pass_mark=self.pass_mark,
        )

    def _of_cases(self, id: str, name: str, cases: Sequence[Case]) -> SearchSpace:
        # Data often comes sorted by subject, and seeds should not all be of the first.
        order = np.random.default_rng(int(digest(id), 16)).permutation(len(cases))
        return CaseSpace(
            id,
            name,
            [cases[index] for index in order],
            answers=self.answers,
            writes_new=self.writes_new,
            embed=self.embed,
            pass_mark=self.pass_mark,
        )


def _branch_id(root: str, task: str | None) -> str:
    return "b" + digest(root, task)[:12]
