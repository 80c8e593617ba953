"""One model's queue: how many calls run at once, and when all of them hold back."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from queue import SimpleQueue
from typing import TypeAlias

from probewidgets.core.records import Request
from probewidgets.errors import ModelError
from probewidgets.models.model import Answer, Model, Setback

FIRST_WAIT = 0.5
"""Seconds before a second try. Each further try waits twice as long."""
LONGEST_WAIT = 120.0
MAX_PAUSES = 8
"""Pauses in a row, with no answer between them, after which a rate limit ends the run."""
_BOOKED_AHEAD_SECONDS = 0.5
"""How much work is booked ahead, so that no worker waits while replies are graded and written."""

Outcome: TypeAlias = list[Answer] | BaseException | None
"""None for a job that was never sent."""


@dataclass(eq=False)
class Job:
    """One booked call to `Model.send`."""

    model: Model
    keys: list[str]
    requests: list[Request]
    tickets: list[int]
    bookings: list[float | None]
    """The highest cost of each request."""
    capped: bool
    stop: threading.Event
    """Shared by the jobs of one run. Once it is set, none of them is sent."""
    inbox: SimpleQueue[tuple["Job", Outcome]]
    taken: bool = False
    """Whether a worker has it, or it was withdrawn."""


def is_fatal(outcome: Outcome) -> bool:
    """Whether an outcome ends its run."""
    return isinstance(outcome, BaseException) and not isinstance(outcome, Setback)


class RateLimiter:
    """Runs jobs in order, a limited number at once.

    A rate limit pauses all of them and halves that number. Each answer then raises it a little.
    """

    def __init__(
        self,
        concurrency: int,
        spawn: Callable[[Callable[[], None]], object],
        land: Callable[[Job, Outcome], None],
    ) -> None:
        self._spawn, self._land = spawn, land
        self._lock = threading.Lock()
        self._queue: deque[Job] = deque()
        self._running: dict[Job, float] = {}
        self._concurrency = concurrency
        self._limit = float(concurrency)
        self._latency = math.inf
        self._paused_at = self._resume_at = -math.inf
        self._pauses = 0
        self.answered = False
        self.failures = 0
        """Requests that ended in an error since the last answer, over all runs."""

    def window(self, most_ahead: int) -> int:
        """How many jobs to keep booked: those running, and enough to cover the next booking."""
        ahead = int(_BOOKED_AHEAD_SECONDS * self._limit / max(self._latency, 1e-6))
        return int(self._limit) + min(ahead, most_ahead)

    def submit(self, jobs: Iterable[Job]) -> None:
        """Queue jobs, and start as many workers as there is room for."""
        with self._lock:
            self._queue.extend(jobs)
            paused = time.monotonic() < self._resume_at
            room = 0 if paused else min(len(self._queue), int(self._limit) - len(self._running))
        for _ in range(room):
            self._spawn(self._work)

    def withdraw(self, jobs: Iterable[Job]) -> list[Job]:
        """Take back those of the jobs that no worker has, whether or not they were queued."""
        with self._lock:
            waiting = [job for job in jobs if not job.taken]
            for job in waiting:
                job.taken = True
            self._queue = deque(job for job in self._queue if not job.taken)
        return waiting

    def abandon_overdue(self) -> list[Job]:
        """Stop waiting for jobs past their time. Their threads go on, so a reply may still come."""
        now = time.monotonic()
        with self._lock:
            late = [
                j for j, at in self._running.items() if now - at > (j.model.timeout or math.inf)
            ]
            for job in late:
                del self._running[job]
        return late

    def _work(self) -> None:
        while job := self._take():
            began = time.monotonic()
            outcome: Outcome = None
            try:
                if not job.stop.is_set():
                    outcome = job.model.send(job.requests, capped=job.capped)
            except Setback as setback:
                outcome = self._back_off(job, setback, began) if setback.kind == "busy" else setback
            except BaseException as error:  # Raised again in the thread that asked.
                outcome = error
            if isinstance(outcome, list) and any(a.reply.error is None for a in outcome):
                self._record_success(time.monotonic() - began)
            with self._lock:
                awaited = self._running.pop(job, None) is not None
                if awaited and is_fatal(outcome):
                    job.stop.set()
            self._land(job, outcome)

    def _take(self) -> Job | None:
        now = time.monotonic()
        with self._lock:
            if not self._queue or len(self._running) >= int(self._limit) or now < self._resume_at:
                return None
            job = self._queue.popleft()
            job.taken, self._running[job] = True, now
            return job

    def _record_success(self, seconds: float) -> None:
        with self._lock:
            self._pauses = 0
            self._limit = min(self._concurrency, self._limit + 1 / self._limit)
            known = math.isfinite(self._latency)
            self._latency = 0.8 * self._latency + 0.2 * seconds if known else seconds

    def _back_off(self, job: Job, setback: Setback, began: float) -> Exception:
        now = time.monotonic()
        with self._lock:
            # Calls that left before the last pause tell of the same overload, not of a new one.
            if began > self._paused_at:
                self._paused_at = now
                self._pauses += 1
                self._limit = max(1.0, self._limit / 2)
            wait = FIRST_WAIT * 2 ** (self._pauses - 1) if setback.wait is None else setback.wait
            if wait <= LONGEST_WAIT and self._pauses <= MAX_PAUSES:
                self._resume_at = max(self._resume_at, now + wait)
                return setback
            self._pauses = 0
        asked = f" and asks for a wait of {setback.wait:.0f} s" if setback.wait else ""
        return ModelError(
            f"{job.model.name} stays busy{asked}: {setback} Answers so far are stored. "
            "Run this again later to carry on."
        )
