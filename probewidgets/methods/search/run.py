"""The loop of a search. Waves of probes overlap, and are scored in the order they were chosen.

Each wave is therefore chosen from the same answers whichever requests come back first, which is
what keeps a search with many requests in flight reproducible.
"""

import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass

from probewidgets.core.ports import Evaluate
from probewidgets.core.records import Json, Spending, digest
from probewidgets.errors import CapReached
from probewidgets.methods.search.planning import Planner
from probewidgets.methods.search.record import Record
from probewidgets.methods.search.tree import OWN, Node

WAVES = 3
"""In flight at once. Each is half the model's batch, so that some requests are always waiting."""
BARREN = 32
"""The search ends after this many proposals in a row are rejected, or first answers go unscored."""
FRUITLESS = 400
"""The same with no helper, when a rejection costs only time."""
GRACE = 2.0
"""Seconds for which an interrupt waits for the answers that are on their way."""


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
        self.halted = False
        """Set by an interrupt or an error, so that no further request leaves."""
        self.reason: str | None = None
        """Why it ended short of its budget."""
        self.wake = threading.Event()
        self._flights: deque[tuple[list[Node], Future[None]]] = deque()
        self._planner: Planner | None = None
        self._told = self._followed = 0
        self._waves = WAVES if sources.concurrent else 1
        self._writer: str | None = None
        self._launched: set[str] = set()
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
        self._progress, self.reason, self.halted = progress, None, False
        self._spent = self._totals()
        pool = ThreadPoolExecutor(WAVES + 1, thread_name_prefix="probewidgets-search")
        try:
            self.record.refresh()
            progress()
            self._retry(pool)
            self._loop(pool)
        except CapReached as cap:
            self.reason = str(cap)
            wait([future for _, future in self._flights])
        finally:
            self.halted = True
            wait([future for _, future in self._flights], GRACE)
            pool.shutdown(wait=False, cancel_futures=True)
            self._flights.clear()
            self._launched.clear()
            self._planner = None
            self._account()

    def _loop(self, pool: ThreadPoolExecutor) -> None:
        while True:
            self.wake.clear()
            while self.commands:
                self.commands.popleft()()
                self._progress()
            self._launch(pool)
            if self.halted:
                return self._raise_first_error()
            self.idle = self.paused and not self._flights
            if len(self._flights) < self._waves and not self.paused and self._expand():
                self._progress()
            elif self._flights and self._flights[0][1].done():
                self._backpropagate()
            elif self._flights or (self.paused and self._left() > 0):
                # The timeout lets an interrupt through on platforms where a wait blocks signals.
                self.wake.wait(0.25)
            else:
                return None

    def _left(self) -> int:
        return self.record.budget - len(self.tree.probes)

    def plant(self) -> None:
        """Store what the next probes grow from: any new branches, and who writes for them."""
        if self._left() <= 0:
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

    def _expand(self) -> bool:
        """Choose and store the next wave. False when there is none to be had just now."""
        self.plant()
        if self._left() <= 0:
            self.reason = None
            return False
        if not self._flights:
            self._follow_verdicts()
        self.reason = self._hopeless()
        if self.reason:
            return False
        moves = self.planner.plan(self.tree, min(self._wave_size(), self._left()))
        if moves:
            self.record.write(moves=moves)
        else:
            self.reason = self._exhausted()
        return bool(moves)

    def _wave_size(self) -> int:
        """Small at first, so that a small budget also gets to build on its first answers."""
        size = min(self.sources.batch_size, 16 + len(self.tree.probes) // 2)
        if self._waves == 1:
            return max(8, size)
        return max(8 if self.sources.helper else 4, size // 2)

    def _launch(self, pool: ThreadPoolExecutor) -> None:
        for wave in self.tree.waves:
            due = [node for node in wave if node.status is None and self._is_due(node)]
            if due:
                self._fly(pool, due)

    def _is_due(self, node: Node) -> bool:
        within = node.number is not None and node.number < self.record.budget
        return within and node.id not in self._launched

    def _retry(self, pool: ThreadPoolExecutor) -> None:
        """Ask again where the call failed, since that said nothing about the model."""
        failed = [node for node in self.record.probes() if node.status == "error"]
        if failed and self.sources.live:
            self._fly(pool, failed)

    def _fly(self, pool: ThreadPoolExecutor, nodes: list[Node]) -> None:
        self._launched.update(node.id for node in nodes)
        future = pool.submit(self._ask, nodes)
        self._flights.append((nodes, future))
        future.add_done_callback(lambda _: self.wake.set())

    def _ask(self, nodes: Sequence[Node]) -> None:
        if self.halted:
            return
        try:
            with closing(self.sources.evaluate([n.case for n in nodes if n.case])) as attempts:
                for attempt in attempts:
                    self.record.arrived(attempt)
                    self._progress()
                    if self.halted:
                        return
        except BaseException as error:
            # Under a cap the other waves finish the calls that they have already booked.
            self.halted = self.halted or not isinstance(error, CapReached)
            raise

    def _raise_first_error(self) -> None:
        futures = [future for _, future in self._flights]
        for future in wait(futures, GRACE).done:
            if (error := future.exception()) and not isinstance(error, CapReached):
                raise error

    def _backpropagate(self) -> None:
        nodes, future = self._flights[0]
        future.result()
        if self.halted:
            return
        while unscored := self._outdated(nodes):
            self.record.write(answers=unscored)
        self._flights.popleft()
        if time.monotonic() - self._spent_at > 2:
            self._account()
        self._progress()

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

    def _hopeless(self) -> str | None:
        helper = self.sources.helper
        if helper and (streak := self.tree.barren) >= BARREN:
            return (
                f"The last {streak} proposals of the helper {helper!r} were all rejected "
                f"({_tallied(self.tree.rejected[-streak:])}). Read them in `.rejected`, and try a "
                "stronger helper, or none. A larger budget gives this one another try."
            )
        latest = self.tree.rejected[-FRUITLESS:]
        if not helper and len(latest) == FRUITLESS and latest[0]["after"] == len(self.tree.probes):
            return (
                f"None of the last {FRUITLESS} changes could be made ({_tallied(latest)}). "
                "A `helper` can write new questions."
            )
        if any(node.failed is not None for node in self.tree.probes):
            return None
        statuses = Counter(node.status for node in self.tree.probes if node.status)
        if statuses.total() < BARREN:
            return None
        return (
            f"None of the first {statuses.total()} answers could be scored (most have the status "
            f"{statuses.most_common(1)[0][0]!r}). Read their `feedback` in `.to_frame()`, and "
            "check that the model answers and that the cases have references."
        )

    def _exhausted(self) -> str:
        reason = "There is nothing new left to ask in the branches that are open"
        if not self.tree.rejected:
            return f"{reason}. Start from more cases, or from tasks with wider ranges."
        advice = "Start from more cases" if self.sources.helper else "A `helper` can write new ones"
        return f"{reason} (rejected: {_tallied(self.tree.rejected)}). {advice}."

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


def _tallied(rejections: Sequence[Json]) -> str:
    reasons = Counter(rejection["rejected"] for rejection in rejections)
    return ", ".join(f"{reason}: {count}" for reason, count in reasons.most_common())
