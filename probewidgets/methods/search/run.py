"""The loop of a search: select, expand, evaluate and back up.

It follows ProbeLLM (arXiv 2602.12966). The paper asks one probe at a time. Here each turn of the
loop handles a wave of them, and `waves.py` has the threads that ask several waves at once.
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
from probewidgets.methods.search.planning import Planner
from probewidgets.methods.search.record import Record
from probewidgets.methods.search.selection import Choice
from probewidgets.methods.search.tree import OWN, Node
from probewidgets.methods.search.waves import MAX_WAVES, WavesInFlight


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
    """Whether the model can be called. A recording cannot."""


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
        self._nodes_seen = self._reloads_followed = 0
        self._max_waves = MAX_WAVES if sources.concurrent else 1
        self._writer: str | None = None
        self._progress: Callable[[], None] = lambda: None
        self._spent, self._spent_at = self._totals(), time.monotonic()

    @property
    def planner(self) -> Planner:
        if self._planner is None:
            self.record.refresh(everything=True)
            self._planner = self.sources.planner()
        new = self.tree.order[self._nodes_seen :]
        self._planner.seen.update(node.case.fingerprint for node in new if node.case)
        self._nodes_seen = len(self.tree.order)
        return self._planner

    def work(self, progress: Callable[[], None]) -> None:
        """Search until the budget is used, or it cannot go on."""
        self._progress, self.reason = progress, None
        self._spent = self._totals()
        in_flight = WavesInFlight(
            self.sources.evaluate, self._arrived, halt=self.halt, wake=self.wake
        )
        try:
            self.record.refresh()
            progress()
            self._retry_errors(in_flight)
            self._search(in_flight)
        except CapReached as cap:
            self.reason = str(cap)
            in_flight.finish()
        finally:
            in_flight.close()
            self.halt = threading.Event()  # A new one, so that calls still in flight stay halted.
            self._planner = None
            self._store_spending()

    def _search(self, in_flight: WavesInFlight) -> None:
        """Select, expand and evaluate while there is room for a wave. Back up each that returns."""
        while self._take_steering(in_flight):
            if (choices := self._select(in_flight)) and self._expand(choices):
                self._evaluate(in_flight)
            elif wave := in_flight.next_finished():
                self._back_up(wave)
            elif not self._wait(in_flight):
                return

    def _select(self, in_flight: WavesInFlight) -> list[Choice]:
        """The nodes that the next wave grows from. Empty when no wave is due just now."""
        if len(in_flight) >= self._max_waves or self.paused or self.record.paused:
            return []
        self.store_branches()
        if self._budget_left() <= 0:
            self.reason = None
            return []
        if not in_flight:
            self._follow_verdicts()
        self.reason = endings.reason_to_give_up(self.tree, self.sources.helper)
        if self.reason:
            return []
        choices = self.planner.select(self.tree, min(self._wave_size(), self._budget_left()))
        if not choices:
            self.reason = endings.nothing_left(self.tree, self.sources.helper)
        return choices

    def _expand(self, choices: Sequence[Choice]) -> bool:
        """Make a probe from each chosen node, and store them before any is asked."""
        if moves := self.planner.expand(self.tree, choices):
            self.record.write(moves=moves)
            self._progress()
        else:
            self.reason = endings.nothing_left(self.tree, self.sources.helper)
        return bool(moves)

    def _evaluate(self, in_flight: WavesInFlight) -> None:
        """Send the model every stored probe within the budget that has no answer."""
        budget = self.record.budget
        for wave in self.tree.waves:
            waiting = [
                node for node in wave if node.status is None and node.id not in in_flight.sent
            ]
            if due := [n for n in waiting if n.number is not None and n.number < budget]:
                in_flight.send(due)

    def _back_up(self, wave: Sequence[Node]) -> None:
        """Store a wave's outcomes, which the tree adds to each probe's ancestors."""
        while outcomes := self._unstored_outcomes(wave):
            self.record.write(answers=outcomes)
        if time.monotonic() - self._spent_at > 2:
            self._store_spending()
        self._progress()

    def _take_steering(self, in_flight: WavesInFlight) -> bool:
        """Carry out what a person asked for. False once the search is halted."""
        self.wake.clear()
        while self.commands:
            self.commands.popleft()()
            self._progress()
        self._evaluate(in_flight)  # A person's question, or probes that an interrupt left unasked.
        if self.halt.is_set():
            in_flight.raise_first_error()
            return False
        self.idle = self.paused and not in_flight and not self.commands
        return True

    def _wait(self, in_flight: WavesInFlight) -> bool:
        """Wait a moment for an answer or the end of a pause. False when neither is to come."""
        if not in_flight and not (self.paused and self._budget_left() > 0):
            return False
        # The timeout lets an interrupt through on platforms where a wait blocks signals.
        self.wake.wait(0.25)
        return True

    def _arrived(self, attempt: Attempt) -> None:
        self.record.arrived(attempt)
        self._progress()

    def _budget_left(self) -> int:
        return self.record.budget - len(self.tree.probes)

    def store_branches(self) -> None:
        """Store any branches that the tree lacks, and a change of helper or budget."""
        if self._budget_left() <= 0 or self.record.paused:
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
            self.record.append(writer=writer)
        self._writer = writer

    def _wave_size(self) -> int:
        """Waves are small at first, so that even a small budget builds on its first answers."""
        size = min(self.sources.batch_size, 16 + len(self.tree.probes) // 2)
        if self._max_waves == 1:
            return max(8, size)
        return max(8 if self.sources.helper else 4, size // 2)

    def _retry_errors(self, in_flight: WavesInFlight) -> None:
        """Ask again where the call failed, since that said nothing about the model."""
        failed = [node for node in self.record.probes() if node.status == "error"]
        if failed and self.sources.live:
            in_flight.send(failed)

    def _unstored_outcomes(self, nodes: Sequence[Node]) -> list[Json]:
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
        if self._reloads_followed == self.record.answer_reloads:
            return
        self._reloads_followed = self.record.answer_reloads
        if changed := self._unstored_outcomes([node for node in self.tree.order if node.status]):
            self.record.write(answers=changed)

    def _totals(self) -> Counter[str]:
        totals: Counter[str] = Counter()
        for row in self.sources.spending():
            totals["calls"] += row.calls
            totals["tokens"] += row.input_tokens + row.output_tokens
            # Counters hold whole numbers, and a call can cost far less than a cent.
            totals["nanodollars"] += round((row.cost or 0) * 1e9)
        return totals

    def _store_spending(self) -> None:
        """Store what was spent since the last time, so that a replay can report it."""
        totals = self._totals()
        spent = {name: totals[name] - self._spent[name] for name in totals}
        self._spent, self._spent_at = totals, time.monotonic()
        if any(spent.values()):
            self.record.append(spending=spent)
