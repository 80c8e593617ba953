"""Picks in rounds, stored as steps: a rerun replays them, and a larger budget extends them."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass

from probewidgets.core.ports import Evaluate, ResultStore, Steps
from probewidgets.core.records import Attempt, Case, Json
from probewidgets.core.results import Progress
from probewidgets.errors import CapReached, StoreError
from probewidgets.methods.estimation.picks import State, StudyScores

VERSION = 1
_MAX_UNSCORED_IN_A_ROW = 30
"""Picks in a row that may get no score before the run gives up."""


class Exhausted(Exception):
    """There is nothing left to pick. The message says why."""


def current(document: Json) -> Json:
    """A stored step or document, if this release can read it."""
    if document["version"] > VERSION:
        raise StoreError("This run was stored by a newer probewidgets. Upgrade to read it.")
    return document


@dataclass(frozen=True)
class Record:
    """What the study file holds of one run: its steps, and a note of how far it got.

    The note's `reach` is the number of steps that have been asked.
    """

    steps: Steps
    result_store: ResultStore
    key: str

    def note(self) -> dict[str, Json]:
        return dict(current(self.result_store.get(self.key) or {"version": VERSION, "reach": 0}))

    def amend(self, **fields: Json) -> None:
        if (note := self.note()) != note | fields:
            self.result_store.put(self.key, note | fields)

    def read(self) -> list[Json]:
        return [current(step) for step in self.steps.read()]

    def reached(self) -> list[Json]:
        """The steps that were asked. The last round may hold more, for a larger budget."""
        return self.read()[: self.note()["reach"]]


@dataclass(frozen=True)
class Run:
    """A step holds the `id` of a pick and its `round`, and the `case` too if it was generated."""

    record: Record
    evaluate: Evaluate
    data: Callable[[Sequence[str]], list[Case]]
    """Those of these cases that the run may still ask."""
    asked: StudyScores
    state: State

    def play(
        self,
        plan: Callable[[list[Json]], list[Json]],
        progress: Progress,
        *,
        enough: Callable[[], bool] = lambda: False,
        taken: Callable[[list[Json]], None] = lambda _: None,
    ) -> None:
        """Ask round after round. `plan` gives the next one from the steps so far."""
        steps, done, budget = self.record.read(), 0, self.state.budget
        self.state.running = True
        try:
            while (budget is None or done < budget) and not enough():
                if done == len(steps):
                    planned = [{"version": VERSION, "round": done, **s} for s in plan(steps)]
                    steps += self.record.steps.write(done, planned)
                batch = [s for s in steps[done:budget] if s["round"] == steps[done]["round"]]
                taken(batch)
                self._ask(batch, done, progress)
                done += len(batch)
                self._require_scores()
        except (CapReached, Exhausted) as reason:
            self.state.stopped = str(reason)
        finally:
            self.state.running = False
            progress(len(self.asked.attempts()))
        if done >= self.record.note()["reach"] or self.state.stopped:
            self.record.amend(stopped=self.state.stopped)

    def _ask(self, batch: list[Json], done: int, progress: Progress) -> None:
        ids = [step["id"] for step in batch]
        written = [Case.from_json(step["case"]) for step in batch if "case" in step]
        arrived: list[Attempt] = []
        answered: set[str] = set()
        try:
            with closing(self.evaluate(written or self.data(ids))) as attempts:
                for attempt in attempts:
                    arrived.append(attempt)
                    answered.add(attempt.case.id)
                    progress(done + len(answered))
        finally:
            self.asked.add(ids, arrived)
            if arrived:
                self.record.amend(reach=max(self.record.note()["reach"], done + len(batch)))

    def _require_scores(self) -> None:
        recent = list(self.asked.attempts().values())[-_MAX_UNSCORED_IN_A_ROW:]
        verdicts = [attempt.verdict for repeats in recent for attempt in repeats]
        if len(recent) == _MAX_UNSCORED_IN_A_ROW and all(
            verdict.score is None for verdict in verdicts
        ):
            last = verdicts[-1]
            raise Exhausted(
                f"Stopped because {len(recent)} picks in a row got no score. The last one's status "
                f"is {last.status!r}. See .to_frame(), mend the cause and run this again."
            )
