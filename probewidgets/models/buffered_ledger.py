"""The runner's bookkeeping: caps, requests under way, and writing replies as they land."""

import threading
from collections.abc import Callable, Iterable, Sequence

from probewidgets.core.ports import Ledger
from probewidgets.core.records import Reply
from probewidgets.errors import CapReached
from probewidgets.models import claims
from probewidgets.models.model import Answer, Model, Setback
from probewidgets.models.rate_limiter import Job, Outcome, is_fatal


class BufferedLedger:
    """Writes to the ledger in groups, since each write is a commit.

    A request is first claimed, so that nobody else sends it, and then booked at its highest cost.
    When its job lands, the booking is settled at the real cost, or released.
    """

    def __init__(
        self,
        ledger: Ledger,
        max_calls: int | None,
        max_cost: float | None,
        spawn: Callable[[Callable[[], None]], object],
    ) -> None:
        self.ledger, self.max_calls, self.max_cost = ledger, max_calls, max_cost
        self._spawn = spawn
        self._lock = threading.Lock()
        self._claims: dict[str, object] = {}
        self._shared: dict[str, int] = {}
        """The same claims, as other studies and kernels on the file see them."""
        self._open: set[Job] = set()
        self._landed: list[tuple[Job, Outcome]] = []
        self._writing = False
        self.closings = 0
        """Grows whenever bookings are closed, which may leave room under a cap."""

    def claim(self, key: str, owner: object) -> bool:
        """Take on a request, unless another run, in any kernel, has it under way."""
        with self._lock:
            if self._claims.setdefault(key, owner) is not owner:
                return False
            if (file := self.ledger.file) is None:
                return True
            if claims.take(self._shared.setdefault(key, claims.claim_for(file, key)), self):
                return True
        self.disclaim([key], owner)
        return False

    def disclaim(self, keys: Iterable[str], owner: object) -> None:
        with self._lock:
            for key in keys:
                if self._claims.get(key) is owner:
                    del self._claims[key]
                    self._unshare(key)

    def orphan(self, jobs: Iterable[Job]) -> None:
        """Give up the shared claims of a run that has ended.

        Its jobs may hang with nobody left to time them out, so no other study may wait for them.
        """
        with self._lock:
            for key in (key for job in jobs for key in job.keys):
                self._unshare(key)

    def _unshare(self, key: str) -> None:
        if key in self._shared:
            claims.give_back(self._shared.pop(key), self)

    def reserve(self, role: str, model: Model, costs: Sequence[float | None]) -> list[int]:
        return self.ledger.reserve(
            role, model.name, costs, max_calls=self.max_calls, max_cost=self.max_cost
        )

    def open(self, jobs: Sequence[Job]) -> None:
        """Pass the requests' claims to their jobs, so that they hold even if the run ends first."""
        with self._lock:
            self._open.update(jobs)
            self._claims.update((key, job) for job in jobs for key in job.keys)

    @property
    def idle(self) -> bool:
        """Whether no booking is open that could still turn out cheaper."""
        return not self._open

    def cap_reached(self, model: Model, cost: float | None) -> CapReached:
        spending = self.ledger.spending()
        calls, spent = sum(s.calls for s in spending), sum(s.cost or 0 for s in spending)
        if self.max_cost is None or (self.max_calls is not None and calls >= self.max_calls):
            return CapReached(
                f"max_calls={self.max_calls} is reached: the study has made {calls:,} calls. "
                "Raise max_calls and run this again to carry on."
            )
        return CapReached(
            f"max_cost={self.max_cost:g} is reached: ${spent:.4f} is spent, and the next call to "
            f"{model.name} could cost ${cost or 0:.4f}. Raise max_cost and run this again to "
            "carry on."
        )

    def land(self, job: Job, outcome: Outcome) -> None:
        """Have an outcome written, without holding up the worker that brings it."""
        with self._lock:
            self._landed.append((job, outcome))
            if self._writing:
                return
            self._writing = True
        try:
            self._spawn(self._write_landed)
        except RuntimeError:  # Python is exiting, and starts no more threads.
            self._write_landed()

    def _write_landed(self) -> None:
        while True:
            with self._lock:
                landed, self._landed = self._landed, []
                if not landed:
                    self._writing = False
                    return
            self.write(landed)

    def write(self, landed: Sequence[tuple[Job, Outcome]]) -> None:
        """Close the bookings of finished jobs, and only then tell the runs that wait for them."""
        settled: list[tuple[int, str | None, Reply, float | None]] = []
        released: list[int] = []
        for job, outcome in landed:
            answers = _charged(job, outcome)
            if answers is None:
                released += job.tickets
                continue
            for ticket, key, answer in zip(job.tickets, job.keys, answers, strict=True):
                kept = key if job.model.stores_replies else None
                settled.append((ticket, kept, answer.reply, answer.cost))
        failure = None
        try:
            if settled:
                self.ledger.settle(settled)
            if released:
                self.ledger.release(released)
        except Exception as error:  # Such as a full disk. Paying for more would be waste.
            failure = error
        for job, outcome in landed:
            self.close(job, failure or outcome)

    def close(self, job: Job, outcome: Outcome) -> None:
        """Hand a job's outcome to its run, once."""
        with self._lock:
            if job not in self._open:
                return
            self._open.remove(job)
            self.closings += 1
        if is_fatal(outcome):
            job.stop.set()
        self.disclaim(job.keys, job)
        job.inbox.put((job, outcome))


def _charged(job: Job, outcome: Outcome) -> list[Answer] | None:
    """What to record for a job, or None if the model did no work on it."""
    if isinstance(outcome, list):
        return outcome
    if not isinstance(outcome, Setback) or outcome.kind not in ("fault", "lost", "oversize"):
        return None
    reply = Reply(error=str(outcome))
    if outcome.kind == "fault":
        return [Answer(reply, None if cost is None else 0.0) for cost in job.bookings]
    return [Answer(reply, cost) for cost in job.bookings]  # The server may well have billed it.
