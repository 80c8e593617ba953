"""The result of a search."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Protocol

import pandas as pd

from probewidgets.core import frames
from probewidgets.core.ports import Overrule
from probewidgets.core.records import Json
from probewidgets.core.results import Result
from probewidgets.methods.search.record import Record
from probewidgets.methods.search.tree import Node


class Job(Protocol):
    """What a tree and its view need of the `SearchJob` that grows it."""

    @property
    def tree(self) -> "SearchTree": ...

    @property
    def state(self) -> str: ...

    @property
    def _steerable(self) -> bool: ...

    def _reason(self) -> str | None: ...

    def pause(self) -> object: ...

    def resume(self) -> object: ...

    def stop(self) -> object: ...

    def add_budget(self, answers: int, *, again: bool = False) -> object: ...

    def dig(self, id: str, *, again: bool = False) -> object: ...

    def drop(self, id: str, *, again: bool = False) -> object: ...

    def ask(self, question: str, reference: str | None = None) -> object: ...


class SearchTree(Result):
    """The probes of one search, and how each led to the next.

    Probes are chosen to be hard, so the share that failed is a yield, and not the model's error
    rate. Every figure follows overruled verdicts.
    """

    def __init__(
        self,
        record: Record,
        *,
        model: str,
        overrule: Overrule,
        search_from: Callable[[pd.DataFrame, int], Job] | None,
        notes: Iterable[str] = (),
    ) -> None:
        self._record, self._model, self._notes = record, model, tuple(notes)
        self._overrule, self._search_from = overrule, search_from
        self._selected: list[str] = []
        self._job: Job | None = None

    def to_frame(self) -> pd.DataFrame:
        """A row per answer that the budget paid for, in the order that they were chosen.

        Besides the standard columns, `parent` is the case that a probe was made from, `change`
        says how, and `evidence` is why its reference is believed.
        """
        return self._frame(self._record.probes())

    @property
    def selection(self) -> pd.DataFrame:
        """The attempts that are selected in the view. `study.search(tree.selection)` digs on."""
        nodes = self._record.tree.nodes
        return self._frame([nodes[id] for id in self._selected if id in nodes])

    @property
    def rejected(self) -> pd.DataFrame:
        """A row per proposal that was never asked: `parent`, `question`, `reason`, `evidence`."""
        frame = pd.DataFrame(
            self._rejections(), columns=["parent", "question", "rejected", "evidence"]
        )
        return frame.rename(columns={"rejected": "reason"})

    @property
    def stopped(self) -> str | None:
        """Why the search ended before its budget did, or None."""
        record, job = self._record, self._job
        if job is None or record.asked is None:
            unfinished = len(record.attempts_at(record.probes())) < record.budget
            return (
                "Some probes were never answered. Running it again carries on."
                if unfinished
                else None
            )
        if job.state != "done":
            return None
        if record.paused:
            return (
                f"You paused this search, at {len(record.tree.probes):,} answers. Resume it, as "
                f"with `study.start_search(..., budget={record.asked}).resume()`."
            )
        if record.budget_before_stop:
            return (
                f"You stopped this search, at {record.budget:,} answers of "
                f"{record.budget_before_stop:,}. "
                f"A budget above {max(record.asked, record.budget):,} carries on."
            )
        return job._reason()

    def summary(self) -> dict[str, Json]:
        """The counts of the search.

        Returns
        -------
        dict
            `proposed`: probes written. `rejected`: those never asked, counted by reason.
            `verified`: those whose reference was checked. `judged`: those with none, graded by a
            rubric. `answered`, `failed`, `unscored`: of the model's answers.
            `yield`: failed over scored. `calls`, `tokens`, `cost` (dollars; None
            with no known price): over all roles, for all that is stored of this search, and then
            `tokens_per_failure` and `cost_per_failure`.
        """
        record, mark = self._record, self._record.tree.pass_mark
        attempts = record.attempts_at(record.probes())
        written = [n.case for n in record.probes() if n.case and n.case.origin != "data"]
        rejected = Counter(rejection["rejected"] for rejection in self._rejections())
        scored = sum(attempt.verdict.score is not None for attempt in attempts)
        failed = sum(attempt.failed(mark) for attempt in attempts)
        # Spending covers all that is stored, even where a smaller budget shows only a part.
        paid_for = sum(a.failed(mark) for a in record.attempts_at(record.tree.probes[:]))
        tokens = record.tree.spending["tokens"]
        cost = record.tree.spending["nanodollars"] / 1e9 or None
        return {
            "proposed": len(written) + rejected.total(),
            "rejected": dict(rejected.most_common()),
            "verified": sum(case.verification == "verified" for case in written),
            "judged": sum(case.verification == "judged" for case in written),
            "answered": len(attempts),
            "failed": failed,
            "unscored": len(attempts) - scored,
            "yield": failed / scored if scored else None,
            "calls": record.tree.spending["calls"],
            "tokens": tokens,
            "cost": cost,
            "tokens_per_failure": tokens / paid_for if tokens and paid_for else None,
            "cost_per_failure": cost / paid_for if cost and paid_for else None,
        }

    def __repr__(self) -> str:
        counts = self.summary()
        text = (
            f"Search of {self._model}: {counts['failed']:,} failures in {counts['answered']:,} "
            f"answers (budget {self._record.budget:,})"
        )
        if counts["unscored"]:
            text += f", {counts['unscored']:,} unscored"
        if counts["rejected"]:
            rejected = sum(counts["rejected"].values())
            text += f"; {rejected:,} of {counts['proposed']:,} proposals rejected"
        return " ".join(filter(None, [f"{text}.", self.stopped, *self._notes]))

    def _rejections(self) -> list[Json]:
        budget = self._record.budget
        whole = budget >= len(self._record.tree.probes)
        return [r for r in self._record.tree.rejected[:] if whole or r["after"] < budget]

    def _frame(self, nodes: list[Node]) -> pd.DataFrame:
        attempts = self._record.attempts_at(nodes)
        changes = [self._record.tree.nodes[attempt.case.id].label for attempt in attempts]
        return frames.from_attempts(attempts).assign(change=pd.Series(changes, dtype=frames.TEXT))
