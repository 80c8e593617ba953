"""Sends requests to models: replay, caps, retries and one bounded pool of threads."""

import random
import threading
import time
import warnings
from collections import Counter, deque
from collections.abc import Generator, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from queue import Empty, SimpleQueue

from probewidgets.core.ports import Ledger
from probewidgets.core.records import Reply, Request
from probewidgets.errors import InputError, ModelError, ProbeWarning, require_count
from probewidgets.models import rate_limiter
from probewidgets.models.buffered_ledger import BufferedLedger
from probewidgets.models.model import Model, Setback
from probewidgets.models.rate_limiter import Job, Outcome, RateLimiter
from probewidgets.models.settings import MAX_CONCURRENCY, require_amount

MAX_FAILURES = 20
"""Errors in a row after which a model that gives no answers is asked no more."""
_POLL_SECONDS = 0.05


class Runner:
    """Asks models, through a ledger that replays stored replies and holds the caps."""

    def __init__(
        self, ledger: Ledger, *, max_calls: int | None = None, max_cost: float | None = None
    ) -> None:
        if max_calls is not None:
            max_calls = require_count("max_calls", max_calls, at_least=0)
        if max_cost is not None:
            max_cost = require_amount("max_cost", max_cost)
        self.ledger, self.max_calls, self.max_cost = ledger, max_calls, max_cost
        self._pool = ThreadPoolExecutor(4 * MAX_CONCURRENCY, thread_name_prefix="probewidgets")
        self._buffer = BufferedLedger(ledger, max_calls, max_cost, self._pool.submit)
        self._limiters: dict[tuple[str, int], RateLimiter] = {}

    def check(self, model: Model) -> None:
        """Raise `InputError` if there is a cost cap and the model has no known price."""
        if self.max_cost is not None and model.highest_cost(Request(())) is None:
            raise InputError(
                f"max_cost={self.max_cost:g} cannot be kept, because the price of {model.name} is "
                f"not known. {model.price_hint} Or cap the run with max_calls."
            )

    def run(
        self,
        model: Model,
        requests: Sequence[Request],
        *,
        role: str,
        offline: bool = False,
        proven: bool = False,
    ) -> Generator[list[tuple[int, Reply]], None, None]:
        """Yield lists of (index, reply) as replies arrive, each already stored.

        Stored replies come first, and equal requests are sent once. When it cannot go on it
        yields what it has, then raises `CapReached` or `ModelError`. Once closed or interrupted
        it sends nothing more, and replies in flight are stored as they land.

        With `offline`, a request that is not stored raises `ModelError`. `proven` says that the
        model has answered before, so that many errors are about these requests and not the model.
        """
        places: dict[str, list[int]] = {}
        for index, request in enumerate(requests):
            places.setdefault(model.key(request), []).append(index)

        def placed(replies: Mapping[str, Reply]) -> list[tuple[int, Reply]]:
            return [(index, reply) for key, reply in replies.items() for index in places[key]]

        stored = self.ledger.replies(list(places))
        if stored:
            yield sorted(placed(stored), key=lambda pair: pair[0])
        missing = {key: requests[at[0]] for key, at in places.items() if key not in stored}
        obstacles = {key: model.obstacle(request) for key, request in missing.items()}
        if unsent := {key: Reply(error=why) for key, why in obstacles.items() if why}:
            yield placed(unsent)
            missing = {key: request for key, request in missing.items() if key not in unsent}
        if not missing:
            return
        if offline:
            raise ModelError(
                f"{len(missing):,} of the replies needed from {model.name} are not stored, and it "
                "is not called here. Run the step that asks for them first."
            )
        self.check(model)
        model.prepare()
        limiter = self._limiters.setdefault(
            (model.identity, model.concurrency),
            RateLimiter(model.concurrency, self._pool.submit, self._buffer.land),
        )
        limiter.answered |= proven or bool(stored)
        run = _Run(self._buffer, limiter, model, role, missing)
        try:
            while run.unfinished:
                self._advance_queues()
                if arrived := run.advance():
                    yield placed(arrived)
        finally:
            run.stop()
            self._buffer.disclaim(missing, run)
            self._buffer.orphan(run.jobs)
        if run.failure is not None:
            raise run.failure

    def _advance_queues(self) -> None:
        """Start queued jobs and time out late ones, for every model.

        Under a cap, this run may be waiting for bookings of another run that nobody is reading.
        """
        for limiter in list(self._limiters.values()):
            limiter.submit(())
            for job in limiter.abandon_overdue():
                self._buffer.close(
                    job, Setback("lost", f"No reply within {job.model.timeout:g} s.")
                )


class _Run:
    """The requests of one call to `Runner.run`.

    Calls are booked only while the caller asks for more, so that a run which nobody is reading,
    as after an error in a notebook, does not go on spending.
    """

    def __init__(
        self,
        buffer: BufferedLedger,
        limiter: RateLimiter,
        model: Model,
        role: str,
        requests: dict[str, Request],
    ) -> None:
        self._buffer, self._limiter, self._model, self._role = (
            buffer,
            limiter,
            model,
            role,
        )
        self._requests = requests
        self._todo = deque(requests)
        self._later: dict[str, float] = {}
        """When to take up a request again: one that failed, or that another run has under way."""
        self._tries: Counter[str] = Counter()
        self.jobs: set[Job] = set()
        self._arrived: dict[str, Reply] = {}
        self._inbox: SimpleQueue[tuple[Job, Outcome]] = SimpleQueue()
        self._stop = threading.Event()
        self._capped_at: int | None = None
        """The ledger's `closings` when a cap last refused a booking. There is no point in booking
        again until that count grows."""
        self._last_error = ""
        self.failure: BaseException | None = None

    @property
    def unfinished(self) -> bool:
        return bool(self.jobs or (not self._stop.is_set() and (self._todo or self._later)))

    def advance(self) -> dict[str, Reply]:
        """Send what there is room for, wait a moment, and return the replies that have come."""
        if not self._stop.is_set():
            self._refill()
        if self._stop.is_set():
            self.stop()
        try:
            wait = self.unfinished and not self._arrived
            self._receive(*self._inbox.get(wait, _POLL_SECONDS))
            while True:
                self._receive(*self._inbox.get_nowait())
        except Empty:
            arrived, self._arrived = self._arrived, {}
            return arrived

    def stop(self) -> None:
        """Send nothing more, and give back what was booked but not sent."""
        self._stop.set()
        self._buffer.write([(job, None) for job in self._limiter.withdraw(self.jobs)])

    def _fail(self, failure: BaseException) -> None:
        self.failure = self.failure or failure
        self._stop.set()

    def _refill(self) -> None:
        now = time.monotonic()
        due = [key for key, moment in self._later.items() if moment <= now]
        for key in reversed(due):
            del self._later[key]
            self._todo.appendleft(key)
        # Bookings stay counted if the process is killed, so under a cap few are made ahead.
        capped = self._buffer.max_calls is not None or self._buffer.max_cost is not None
        window = self._limiter.window(32 if capped else 256)
        if self._buffer.max_cost is not None and not self._model.price_confirmed:
            window = 1
        room = (window - len(self.jobs)) * self._model.group - len(self._later)
        if self._capped_at == self._buffer.closings and not self._buffer.idle:
            return
        if keys := self._claim(room):
            self._book(keys)

    def _claim(self, room: int) -> list[str]:
        """The next requests that no other run has under way or has had answered meanwhile."""
        keys = []
        for _ in range(min(room, len(self._todo))):
            key = self._todo.popleft()
            if self._buffer.claim(key, self):
                keys.append(key)
            else:
                self._later[key] = 0.0
        stored = self._buffer.ledger.replies(keys) if keys else {}
        self._buffer.disclaim(stored, self)
        self._arrived |= stored
        return [key for key in keys if key not in stored]

    def _book(self, keys: list[str]) -> None:
        requests = [self._requests[key] for key in keys]
        costs = [self._model.highest_cost(request) for request in requests]
        closings, idle = self._buffer.closings, self._buffer.idle
        tickets = self._buffer.reserve(self._role, self._model, costs)
        booked, size = len(tickets), self._model.group
        parts = [slice(at, min(at + size, booked)) for at in range(0, booked, size)]
        shared = (self._buffer.max_cost is not None, self._stop, self._inbox)
        jobs = [
            Job(self._model, keys[p], requests[p], tickets[p], costs[p], *shared) for p in parts
        ]
        self.jobs.update(jobs)
        self._buffer.open(jobs)
        self._limiter.submit(jobs)
        self._buffer.disclaim(keys[booked:], self)
        self._todo.extendleft(reversed(keys[booked:]))
        # Calls in flight are booked at their highest cost, so there may be room once they land.
        self._capped_at = closings if booked < len(keys) else None
        if not booked and idle and self._buffer.idle and closings == self._buffer.closings:
            self._fail(self._buffer.cap_reached(self._model, costs[0]))

    def _receive(self, job: Job, outcome: Outcome) -> None:
        self.jobs.discard(job)
        if isinstance(outcome, list):
            self._deliver(zip(job.keys, (answer.reply for answer in outcome), strict=True))
        elif isinstance(outcome, Setback):
            for key in job.keys:
                self._try_again(key, outcome)
        elif outcome is not None:
            self._fail(outcome)

    def _try_again(self, key: str, setback: Setback) -> None:
        if setback.kind == "adapted" and str(setback):
            warnings.warn(f"For {self._model.name}, {setback}.", ProbeWarning, stacklevel=1)
        if setback.kind in ("busy", "adapted"):
            self._todo.appendleft(key)
            return
        if setback.kind == "unfit":  # It says nothing about the other requests.
            self._arrived[key] = Reply(error=str(setback))
            return
        self._tries[key] += 1
        tries, retries = self._tries[key], self._model.retries
        if setback.kind == "unreachable" and not self._limiter.answered:
            retries = min(retries, 1)  # Most likely a wrong address, which waiting will not mend.
        final = setback.kind in ("rejected", "oversize")
        if not final and tries <= retries:
            jitter = 1 + random.Random(key).random() / 2
            wait = setback.wait or rate_limiter.FIRST_WAIT * 2 ** (tries - 1) * jitter
            self._later[key] = time.monotonic() + min(wait, rate_limiter.LONGEST_WAIT)
        elif setback.kind == "unreachable":
            self._fail(ModelError(str(setback)))
        else:
            self._deliver([(key, Reply(error=str(setback)))], outage=not final)

    def _deliver(self, replies: Iterable[tuple[str, Reply]], *, outage: bool = False) -> None:
        limiter = self._limiter
        for key, reply in replies:
            self._arrived[key] = reply
            if reply.error is None:
                limiter.answered, limiter.failures = True, 0
            elif outage or not limiter.answered:
                limiter.failures += 1
                self._last_error = reply.error
                if limiter.failures == MAX_FAILURES // 2:
                    # Neighbouring cases may share a fault. Keys are digests, so sorting shuffles.
                    self._todo = deque(sorted(self._todo))
        if limiter.failures >= MAX_FAILURES:
            message = (
                f"The last {limiter.failures} calls to {self._model.name} all failed, so no more "
                f"were made. The last error was: {self._last_error}\nMend that and run this again."
            )
            limiter.failures = 0
            self._fail(ModelError(message))
