"""The loop of a search: select, expand, evaluate and back up.

It follows ProbeLLM (arXiv 2602.12966), with a wave of probes where the paper has one.
"""

import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from probewidgets.core.ports import Evaluate
from probewidgets.core.records import Attempt, Json, Spending, digest
from probewidgets.errors import CapReached
from probewidgets.methods.search import endings
from probewidgets.methods.search.flights import WAVES, Flights
from probewidgets.methods.search.planning import Planner
from probewidgets.methods.search.record import Record
from probewidgets.methods.search.selection import Choice
from probewidgets.methods.search.tree import OWN, Node


@dataclass(frozen=True, slots=True)
class Sources:
    """What a search needs of its study."""

    planner: Callable[[], Planner]
    """Called when the first new probe is needed, so a replay needs no tasks, model or helper."""
    evaluate: Evaluate
    spending: Callable[[], list[Spending]]
    batch_size: int
    concurrent: bool
    """If the model takes one batch at a time, further waves would only be chosen knowing less."""
    helper: str | None
    helper_key: str
    """Changes with the helper's code or settings. Empty with no helper."""
    live: bool


class Run:
    """Grows a record's tree to its budget. `work` is for one thread; the rest is for any."""

    def __init__(self, record: Record, sources: Sources) -> None:
        self.record, self.tree, self.sources = record, record.tree, sources
        self.commands: deque[Callable[[], None]] = deque()
        """Steering, to be carried out between steps."""
        self.paused = False
        self.idle = False
        """Paused, with nothing being written or asked."""
        self.halt = threading.Event()
        """Set by an interrupt or an error, so that no further request leaves."""
        self.reason: str | None = None
        """Why it ended short of its budget."""
        self.wake = threading.Event()
        self._planner: Planner | None = None
        self._told = self._followed = 0
        self._waves = WAVES if sources.concurrent else 1
        self._writer: str | None = None
        self._progress: Callable[[], None] = lambda: None
        self._spent, self._spent_at = self._totals(), time.monotonic()

    @property
    def planner(self) -> Planner:
        if self._planner is None:
            self.record.refresh(everything=True)
            self._planner = self.sources.planner()
        new = self.tree.order[self._told :]
        self._planner.seen.update(node.case.fingerprint for node in new if node.case)
        self._told = len(self.tree.order)
        return self._planner

    def work(self, progress: Callable[[], None]) -> None:
        """Search until the budget is used, or it cannot go on."""
        self._progress, self.reason = progress, None
        self._spent = self._totals()
        flights = Flights(self.sources.evaluate, self._arrived, halt=self.halt, wake=self.wake)
        try:
            self.record.refresh()
            progress()
            self._retry(flights)
            self._search(flights)
        except CapReached as cap:
            self.reason = str(cap)
            flights.finish()
        finally:
            flights.close()
            self.halt = threading.Event()  # A new one, so that calls still in flight stay halted.
            self._planner = None
            self._account()

    def _search(self, flights: Flights) -> None:
        while self._take_steering(flights):
            if (choices := self._select(flights)) and self._expand(choices):
                self._evaluate(flights)
            elif wave := flights.landed():
                self._back_up(wave)
            elif not self._wait(flights):
                return

    def _select(self, flights: Flights) -> list[Choice]:
        """The nodes that the next wave grows from. Empty when no wave is due just now."""
        if len(flights) >= self._waves or self.paused or self.record.paused:
            return []
        self.plant()
        if self._left() <= 0:
            self.reason = None
            return []
        if not flights:
            self._follow_verdicts()
        self.reason = endings.hopeless(self.tree, self.sources.helper)
        if self.reason:
            return []
        choices = self.planner.select(self.tree, min(self._wave_size(), self._left()))
        if not choices:
            self.reason = endings.exhausted(self.tree, self.sources.helper)
        return choices

    def _expand(self, choices: Sequence[Choice]) -> bool:
        """Make a probe from each chosen node, and store them before any is asked."""
        if moves := self.planner.expand(self.tree, choices):
            self.record.write(moves=moves)
            self._progress()
        else:
            self.reason = endings.exhausted(self.tree, self.sources.helper)
        return bool(moves)

    def _evaluate(self, flights: Flights) -> None:
        """Send the model every stored probe within the budget that has no answer."""
        budget = self.record.budget
        for wave in self.tree.waves:
            waiting = [node for node in wave if node.status is None and node.id not in flights.sent]
            if due := [n for n in waiting if n.number is not None and n.number < budget]:
                flights.send(due)

    def _back_up(self, wave: Sequence[Node]) -> None:
        """Store a wave's outcomes, which the tree adds to each probe's ancestors."""
        while unscored := self._outdated(wave):
            self.record.write(answers=unscored)
        if time.monotonic() - self._spent_at > 2:
            self._account()
        self._progress()

    def _take_steering(self, flights: Flights) -> bool:
        """Carry out what a person asked for. False once the search is halted."""
        self.wake.clear()
        while self.commands:
            self.commands.popleft()()
            self._progress()
        self._evaluate(flights)  # A person's question, or probes that an interrupt left unasked.
        if self.halt.is_set():
            flights.raise_first_error()
            return False
        self.idle = self.paused and not flights and not self.commands
        return True

    def _wait(self, flights: Flights) -> bool:
        """For an answer, or for the end of a pause. False when neither is to come."""
        if not flights and not (self.paused and self._left() > 0):
            return False
        # The timeout lets an interrupt through on platforms where a wait blocks signals.
        self.wake.wait(0.25)
        return True

    def _arrived(self, attempt: Attempt) -> None:
        self.record.arrived(attempt)
        self._progress()

    def _left(self) -> int:
        return self.record.budget - len(self.tree.probes)

    def plant(self) -> None:
        """Store what the next probes grow from: any new branches, and who writes for them."""
        if self._left() <= 0 or self.record.paused:
            return
        branches = {
            id: search_space.name
            for id, search_space in self.planner.search_spaces.items()
            if id != OWN
        }
        while new := {id: name for id, name in branches.items() if id not in self.tree.nodes}:
            self.record.write(branches=new)
        writer = self.sources.helper_key and digest(self.sources.helper_key, self.record.budget)
        # Once only, or two kernels with different helpers would take turns for ever.
        if writer not in (self.tree.writer, self._writer):
            self.record.insist(writer=writer)
        self._writer = writer

    def _wave_size(self) -> int:
        """Small at first, so that a small budget also gets to build on its first answers."""
        size = min(self.sources.batch_size, 16 + len(self.tree.probes) // 2)
        if self._waves == 1:
            return max(8, size)
        return max(8 if self.sources.helper else 4, size // 2)

    def _retry(self, flights: Flights) -> None:
        """Ask again where the call failed, since that said nothing about the model."""
        failed = [node for node in self.record.probes() if node.status == "error"]
        if failed and self.sources.live:
            flights.send(failed)

    def _outdated(self, nodes: Sequence[Node]) -> list[Json]:
        """The answers that differ from what the steps say of these nodes."""
        answers = []
        for node in nodes:
            if (attempt := self.record.answers.get(node.id)) is not None:
                verdict = attempt.verdict
                failed = None if verdict.score is None else attempt.failed(self.tree.pass_mark)
                if (verdict.status, failed) != (node.status, node.failed):
                    answers.append([node.id, verdict.status, verdict.score])
        return answers

    def _follow_verdicts(self) -> None:
        """Let new steps know of verdicts that were overruled since the old ones."""
        self.record.refresh()
        if self._followed == self.record.readings:
            return
        self._followed = self.record.readings
        if changed := self._outdated([node for node in self.tree.order if node.status]):
            self.record.write(answers=changed)

    def _totals(self) -> Counter[str]:
        totals: Counter[str] = Counter()
        for row in self.sources.spending():
            totals["calls"] += row.calls
            totals["tokens"] += row.input_tokens + row.output_tokens
            # Counters hold whole numbers, and a call can cost far less than a cent.
            totals["nanodollars"] += round((row.cost or 0) * 1e9)
        return totals

    def _account(self) -> None:
        """Store what was spent since the last time, so that a replay can report it."""
        totals = self._totals()
        spent = {name: totals[name] - self._spent[name] for name in totals}
        self._spent, self._spent_at = totals, time.monotonic()
        if any(spent.values()):
            self.record.insist(spending=spent)
