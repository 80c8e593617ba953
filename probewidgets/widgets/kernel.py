"""Whether the kernel could answer a click right now."""

import time

import ipykernel
from IPython.core.getipython import get_ipython

from probewidgets.widgets.channel import Channel, KernelState

BLOCKED_AFTER = 0.5
"""Seconds without a turn of the kernel's event loop, after which a cell counts as blocking."""
ANSWERS_DURING_AWAIT = ipykernel.version_info >= (7, 4)  # type: ignore[attr-defined]
"""An older kernel holds a widget's messages back until the running cell has ended."""


class KernelCheck:
    """Asks the kernel's event loop to run a callback, and sees whether it does."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._shell = get_ipython()
        self._loop = getattr(getattr(self._shell, "kernel", None), "io_loop", None)
        self._asked_at: float | None = None
        self._state: KernelState = "ready"
        self._has_answered = False
        self.state()

    def state(self) -> KernelState:
        """What to tell the browser. When that changes by itself, the channel is touched."""
        if self._loop is None:
            return "ready"
        asked_at = self._asked_at
        if asked_at is None:
            self._asked_at = time.monotonic()
            self._loop.add_callback(self._answer)
        elif not self._has_answered or time.monotonic() - asked_at > BLOCKED_AFTER:
            # Until the first answer, the cell that made the view has not let the loop run.
            self._state = "busy"
        return self._state

    def _answer(self) -> None:
        self._asked_at, self._has_answered = None, True
        before = self._state
        self._state = "awaiting" if self._held_up_by_await() else "ready"
        if self._state == "awaiting" and self._loop is not None:
            self._asked_at = time.monotonic() + BLOCKED_AFTER
            self._loop.call_later(BLOCKED_AFTER, self._answer)
        if self._state != before:
            for channel in self._channel.family():
                channel.touch()

    def _held_up_by_await(self) -> bool:
        """The loop runs this, so a cell that has not ended must be in an `await`."""
        in_cell = self._shell is not None and self._shell.displayhook.exec_result is not None
        return in_cell and not ANSWERS_DURING_AWAIT
