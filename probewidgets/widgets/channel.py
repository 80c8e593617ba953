"""Keeps the browser's copy of a view in step with its result, and carries out its requests."""

import json
import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Literal
from weakref import WeakSet

import pandas as pd
from markupsafe import Markup

from probewidgets.core.edits import Edit
from probewidgets.core.records import Json
from probewidgets.core.results import Progress, Result
from probewidgets.errors import InputError, ProbeError
from probewidgets.views.view import Options, encode
from probewidgets.widgets.markup import Snapshot, join_beneath, require_view

INTERVAL = 0.1
"""Seconds between updates. A browser falls behind when they come much faster."""
REST = 4
"""After making an update, wait this many times as long, so the work itself keeps the CPU."""
QUIET = 1.0
QUIET_WHILE_GROWING = 5.0
"""Seconds without a change before the saved output is refreshed."""
UNLINKED_INTERVAL = 10.0
"""An output that has no link to its widget sees progress only by refreshes, this far apart."""

KernelState = Literal["ready", "busy", "awaiting"]
"""`awaiting`: a cell is in an `await`, and this kernel is too old to take clicks meanwhile."""

_GROWING = Options(room=150_000)
_log = logging.getLogger(__name__)

acting: ContextVar["Channel | None"] = ContextVar("acting", default=None)
"""The channel whose action is running. What the action displays belongs beneath that view."""

_open: "WeakSet[Channel]" = WeakSet()


def touch_all() -> None:
    """Refresh every result that is on show."""
    for channel in _open.copy():
        channel.touch()


def catch_up_all() -> None:
    """Let every result on show see whether work that has just ended changes it."""
    for channel in _open.copy():
        with suppress(ProbeError):  # Its study's file may be gone, which is not this work's fault.
            channel.result._catch_up()


class Channel:
    """One displayed result. Changes only set a flag; a thread of its own does the sending."""

    def __init__(self, result: Result, *, growing: bool = False) -> None:
        self.result = result
        self.view = require_view(result)
        self.key = uuid.uuid4().hex
        self.send: Callable[[Json, list[bytes]], None] = lambda message, buffers: None
        self.save: Callable[[], None] | None = None
        """Refreshes the copy in the notebook's file, if there is one."""
        self.kernel_state: Callable[[], KernelState] = lambda: "ready"
        self.on_select: Callable[[pd.DataFrame], None] = lambda frame: None
        self.on_settled: Callable[[], None] = lambda: None
        self.version = 0
        self.growing = growing
        self.beneath: dict[str, Channel] = {}
        """The results that this view's buttons started, by key. They share its widget."""
        self._saved = 0
        self._saved_at = time.monotonic()
        self._linked = False
        self._changed_at = 0.0
        self._dirty = False
        self._pump: threading.Thread | None = None
        self._flag_lock = threading.Lock()
        self._send_lock = threading.RLock()
        self.snapshot = self._take()
        result._listeners.append(self.touch)
        _open.add(self)

    def close(self) -> None:
        _open.discard(self)
        if self.touch in self.result._listeners:
            self.result._listeners.remove(self.touch)
        for channel in tuple(self.beneath.values()):
            channel.close()

    def family(self) -> Iterator["Channel"]:
        """This channel and all beneath it, in the order shown: the latest comes first."""
        yield self
        for channel in reversed(tuple(self.beneath.values())):
            yield from channel.family()

    def html(self) -> str:
        """This view and those beneath it, as one output."""
        own, *others = (channel._own_html() for channel in self.family())
        return str(own + join_beneath(others))

    def show_beneath(self, result: Result, *, growing: bool) -> "Channel":
        """Show what a button made below this view, and save it in the same output."""
        for known in self.beneath.values():
            if known.result is result:
                return known
        added = Channel(result, growing=growing)
        added.kernel_state, added.save = self.kernel_state, self.save
        added.send = lambda message, buffers: self.send(
            {"type": "relay", "key": added.key, "message": message}, buffers
        )
        self.beneath[added.key] = added
        self._introduce(added)
        if self.save:
            self.save()
        return added

    @contextmanager
    def watched(self) -> Iterator[Progress]:
        """While the result grows, updates hold few cases. The last one holds them all."""
        self.growing = True
        try:
            yield lambda done: None
        finally:
            self.growing = False
            self.touch()
            self.flush()
            catch_up_all()

    def touch(self) -> None:
        """Note that the result changed. Returns at once."""
        with self._flag_lock:
            self._dirty = True
            self._changed_at = time.monotonic()
            if self._pump is None:
                self._pump = threading.Thread(target=self._run, name="view", daemon=True)
                self._pump.start()

    def flush(self) -> None:
        """Bring the browser and the saved output up to date now."""
        with self._send_lock:
            self._push()
            self.on_settled()
            if self.save and self._saved < self.version:
                self._saved, self._saved_at = self.version, time.monotonic()
                self.save()
                self._announce()

    def receive(self, message: Mapping[str, Json]) -> None:
        """Handle a message from the browser."""
        if message["type"] == "relay":
            self.beneath[message["key"]].receive(message["message"])
            return
        if message["type"] == "hello":
            self._linked = True
            with self._send_lock:
                self._announce(with_data=message["version"] < self.version, answering=True)
            for channel in tuple(self.beneath.values()):
                self._introduce(channel)
            return
        try:
            handle = self._select if message["type"] == "select" else self._act
            outcome = {"value": handle(message)}
        except ProbeError as error:
            outcome = {"error": str(error)}
        except Exception as error:
            outcome = {"error": f"{type(error).__name__}: {error}"}
        self.send({"type": "reply", "id": message["id"], **outcome}, [])

    def _take(self) -> Snapshot:
        return Snapshot.of(self.result, _GROWING if self.growing else Options())

    def _introduce(self, channel: "Channel") -> None:
        self.send({"type": "beneath", "key": channel.key, "html": str(channel._own_html())}, [])

    def _own_html(self) -> Markup:
        version = self.version  # Read first: old data under a new number would never be replaced.
        return self.snapshot.html(self.key, version)

    def _announce(self, *, with_data: bool = False, answering: bool = False) -> None:
        kernel = "ready" if answering else self.kernel_state()
        saved = self._saved if self.save else None
        state = {"type": "state", "version": self.version, "saved": saved, "kernel": kernel}
        self.send(state, [self.snapshot.packed] if with_data else [])

    def _push(self, *, answering: bool = False) -> None:
        with self._send_lock:
            with self._flag_lock:
                dirty, self._dirty = self._dirty, False
            if not dirty:
                return
            snapshot = self._take()
            differs = snapshot.packed != self.snapshot.packed
            self.snapshot = snapshot
            self.version += differs
            self._announce(with_data=differs, answering=answering)

    def _run(self) -> None:
        while True:
            time.sleep(INTERVAL)
            quiet = QUIET_WHILE_GROWING if self.growing else QUIET
            settled = time.monotonic() - self._changed_at > quiet
            unlinked = self.save is not None and not self._linked
            overdue = unlinked and time.monotonic() - self._saved_at > UNLINKED_INTERVAL
            started = time.thread_time()
            try:
                self.flush() if settled or overdue else self._push()
            except Exception:
                # The work goes on, and the last update, made in its own thread, raises in the open.
                _log.debug("A view could not be updated.", exc_info=True)
            with self._flag_lock:
                if settled and not self._dirty:
                    self._pump = None
                    return
            time.sleep(REST * (time.thread_time() - started))

    def _select(self, request: Mapping[str, Json]) -> None:
        if self.view.select:
            self.on_select(self.view.select(self.result, request["value"]))

    def _act(self, request: Mapping[str, Json]) -> Json:
        name = request["action"]
        action = self.view.actions.get(name) or self.view.queries.get(name)
        if action is None:
            raise InputError(f"The {self.view.name} view has no action {name!r}.")
        token = acting.set(self)
        try:
            value = self._for_browser(action(self.result, **request["args"]))
        finally:
            acting.reset(token)
        if name in self.view.actions:
            self.touch()
            self._push(answering=True)
        return value

    def _for_browser(self, value: object) -> Json:
        if isinstance(value, Edit):
            return {"edit": value.number}
        if show := getattr(value, "_ipython_display_", None):
            show()
            return None
        return json.loads(encode(value))
