"""The threads of a search: waves of probes on their way to the model and back."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing

from probewidgets.core.ports import Evaluate
from probewidgets.core.records import Attempt
from probewidgets.errors import CapReached
from probewidgets.methods.search.tree import Node

MAX_WAVES = 3
"""Waves in flight at once. Each is half of the model's batch, so the model is never left idle."""
INTERRUPT_WAIT_SECONDS = 2.0
"""Seconds for which an interrupt waits for the answers that are on their way."""


class WavesInFlight:
    """Waves come back in the order they left, whichever the model answers first.

    So each wave is chosen from the same answers in every run, which keeps a search reproducible.
    """

    def __init__(
        self,
        evaluate: Evaluate,
        arrived: Callable[[Attempt], None],
        *,
        halt: threading.Event,
        wake: threading.Event,
    ) -> None:
        """Once `halt` is set no further request leaves. `wake` is set whenever a wave is done."""
        self.sent: set[str] = set()
        self._evaluate, self._arrived, self._halt, self._wake = evaluate, arrived, halt, wake
        self._waves: deque[tuple[list[Node], Future[None]]] = deque()
        self._pool = ThreadPoolExecutor(MAX_WAVES + 1, thread_name_prefix="probewidgets-search")

    def __len__(self) -> int:
        return len(self._waves)

    def send(self, nodes: list[Node]) -> None:
        self.sent.update(node.id for node in nodes)
        future = self._pool.submit(self._ask, nodes)
        self._waves.append((nodes, future))
        future.add_done_callback(lambda _: self._wake.set())

    def next_finished(self) -> list[Node] | None:
        """The oldest wave, if it has all of its answers. Raises what asking it raised."""
        if not self._waves or not self._waves[0][1].done():
            return None
        self._waves[0][1].result()
        return None if self._halt.is_set() else self._waves.popleft()[0]

    def finish(self) -> None:
        """Wait until every wave has ended."""
        wait(self._futures())

    def raise_first_error(self) -> None:
        for future in wait(self._futures(), INTERRUPT_WAIT_SECONDS).done:
            if (error := future.exception()) and not isinstance(error, CapReached):
                raise error

    def close(self) -> None:
        self._halt.set()
        wait(self._futures(), INTERRUPT_WAIT_SECONDS)
        self._pool.shutdown(wait=False, cancel_futures=True)

    def _futures(self) -> list[Future[None]]:
        return [future for _, future in self._waves]

    def _ask(self, nodes: Sequence[Node]) -> None:
        if self._halt.is_set():
            return
        try:
            with closing(self._evaluate([n.case for n in nodes if n.case])) as attempts:
                for attempt in attempts:
                    self._arrived(attempt)
                    if self._halt.is_set():
                        return
        except BaseException as error:
            # Under a cap the other waves finish the calls that they have already booked.
            if not isinstance(error, CapReached):
                self._halt.set()
            raise
