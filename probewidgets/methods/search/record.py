"""What is known of one search: its stored steps, and its answers as they now stand."""

import threading
from collections.abc import Callable, Iterable

import pandas as pd

from probewidgets.core import frames
from probewidgets.core.edits import EditLog
from probewidgets.core.ports import Steps
from probewidgets.core.records import Attempt, Json, digest
from probewidgets.methods.search.tree import VERSION, Node, Tree


class Record:
    """One thread writes steps. Any thread may read, and report answers as they arrive."""

    def __init__(
        self,
        steps: Steps,
        *,
        attempts: Callable[[], pd.DataFrame],
        log: EditLog,
        pass_mark: float,
        asked: int | None = None,
    ) -> None:
        self.tree = Tree(pass_mark, steps.read())
        self.asked = asked
        """The budget that the caller named. With None, all that is stored is shown."""
        self.answers: dict[str, Attempt] = {}
        """By case, the worst of the model's attempts. It is ahead of the stored steps."""
        self.answer_reloads = 0
        """How often `answers` was read anew from the study."""
        self._steps, self._attempts, self._log = steps, attempts, log
        self._edits_seen = -1
        self._answered_ids: set[str] = set()
        self._lock = threading.Lock()

    @property
    def budget(self) -> int:
        """What was asked for, unless steering changed it."""
        if self.asked is None:
            return len(self.tree.probes)
        return int(self._budget_steering().get("budget", self.asked))

    @property
    def budget_before_stop(self) -> int | None:
        """The budget that resuming would bring back. None unless a person stopped the search."""
        before: int | None = self._budget_steering().get("before")
        return before

    @property
    def paused(self) -> bool:
        """Whether a stored pause holds. A budget beyond the paused one carries on."""
        pause = self.tree.pause
        if pause is None or self.asked is None or len(self.tree.probes) >= self.budget:
            return False
        return bool(self.asked <= max(pause["asked"], pause["after"]))

    def _budget_steering(self) -> Json:
        """The stored steering that sets the budget, or an empty dict.

        If a search with budget 100 was raised to 300, a rerun with budget 200 gets 300 too, so that
        asking for more never gives less.
        """
        standing: Json = {}
        for asked, steering in self.tree.budgets.items():
            raised = asked < (self.asked or 0) <= steering["budget"]
            if asked == self.asked or (raised and steering["budget"] >= standing.get("budget", 0)):
                standing = steering
        return standing

    @property
    def answered(self) -> int:
        return min(len(self._answered_ids), self.budget)

    def write(self, **step: Json) -> bool:
        """Store a step and apply it to the tree.

        If another kernel has already stored a step with this number, that one is applied instead,
        and the result is False.
        """
        mine = {"version": VERSION, **step}
        [standing] = self._steps.write(self.tree.steps, [mine])[:1]
        self.tree.apply(standing)
        if digest(standing) == digest(mine):
            return True
        self._edits_seen = -1  # The other kernel's answers are in the study, so read it again.
        return False

    def append(self, **step: Json) -> None:
        """Store a step that must not be lost, such as steering, after any that others stored."""
        while not self.write(**step):
            pass

    def arrived(self, attempt: Attempt) -> None:
        with self._lock:
            self.answers[attempt.case.id] = attempt
            self._answered_ids.add(attempt.case.id)

    def refresh(self, *, everything: bool = False) -> None:
        """Follow overruled verdicts. Without `everything`, reads only the tree's own attempts."""
        with self._lock:
            edits = self._log.revision()
            if edits == self._edits_seen and not everything:
                return
            frame = self._attempts()
            if not everything:
                frame = frame[frame["id"].isin(list(self.tree.nodes))]
            worst_last = frame.sort_values(
                "score", ascending=False, na_position="first", kind="stable"
            )
            self.answers.update({a.case.id: a for a in frames.to_attempts(worst_last)})
            self._answered_ids.update(
                node.id for node in self.tree.probes[:] if node.id in self.answers
            )
            self._edits_seen = edits
            self.answer_reloads += 1

    def nodes(self) -> list[Node]:
        """The tree as it stood when the budget's last probe was chosen."""
        order, budget = self.tree.order[:], self.budget
        ends = (at for at, node in enumerate(order) if node.number == budget)
        return order[: next(ends, len(order))]

    def probes(self) -> list[Node]:
        return self.tree.probes[: self.budget]

    def attempts_at(self, nodes: Iterable[Node]) -> list[Attempt]:
        self.refresh()
        return [attempt for node in nodes if (attempt := self.answers.get(node.id))]
