"""A search that runs on a thread of its own, and can be steered meanwhile."""

import threading
from collections import Counter
from collections.abc import Callable, Generator
from concurrent.futures import Future, wait
from contextlib import ExitStack
from functools import partial
from typing import Any

from probewidgets.core import results
from probewidgets.core.records import Json, digest
from probewidgets.errors import InputError, require_count, require_text
from probewidgets.methods.search.result import SearchTree
from probewidgets.methods.search.run import Run
from probewidgets.methods.search.steering import Steering
from probewidgets.methods.search.tree import Node

MAX_BUDGET = 100_000
MAX_QUESTION = 100_000


def require_budget(name: str, value: object) -> int:
    budget = require_count(name, value)
    if budget > MAX_BUDGET:
        raise InputError(f"{name}={budget} is too much for one search. Pass at most {MAX_BUDGET}.")
    return budget


class SearchJob:
    """A search under way. `await job` in a notebook, or `job.wait()`, gives its tree.

    Steering is stored with the search, so a rerun gives the same tree. A steering call that an
    earlier run has logged changes nothing, unless it is given `again=True`, as the buttons do.
    Steering a job that has ended starts it again.
    """

    def __init__(self, run: Run, tree: SearchTree) -> None:
        self._run, self._tree = run, tree
        tree._job = self
        self._steering = Steering(run)
        self._logged = Counter(steering["call"] for steering in run.tree.steering)
        self._added = 0
        self._lock = threading.RLock()
        self._ended: Future[None] = Future()
        self._ended.set_result(None)
        self._working = self._blocking = self._stopping = self._interrupted = self._pause_called = (
            False
        )

    @property
    def tree(self) -> SearchTree:
        """The result so far."""
        return self._tree

    @property
    def _steerable(self) -> bool:
        """Whether buttons can steer it: the model can be called, and no cell is blocked on it."""
        return self._run.sources.live and not self._blocking

    @property
    def state(self) -> str:
        """`running`, `pausing` or `stopping` (requests are still in flight), `paused` or `done`."""
        if not self._working:
            return "done"
        if self._stopping:
            return "stopping"
        if self._run.paused:
            return "paused" if self._run.idle else "pausing"
        return "running"

    def pause(self) -> None:
        """Choose no new probes until `resume`, in a rerun too. Those chosen are still answered."""
        with self._lock:
            self._run.paused, self._pause_called = self._working, True
            if self._working:
                self._command(self._steering.pause)

    def resume(self) -> None:
        """Carry on after a pause, an interrupt, an error or a stop."""
        # Ending a pause undoes no stop, or a rerun of pause, resume and stop would spend more.
        undo_stop = not self._pause_called
        self._pause_called = self._run.paused = False
        self._command(lambda: self._steering.resume(undo_stop=undo_stop))

    def stop(self) -> None:
        """End with the probes chosen so far. A rerun with the same budget ends there too."""
        with self._lock:
            self._pause_called = False
            if not self._ended.done():
                self._stopping = True
                self._command(self._steering.stop)

    def add_budget(self, answers: int, *, again: bool = False) -> None:
        """Allow this many more answers."""
        record = self._run.record
        more = require_count("answers", answers)
        require_budget("budget", record.budget + more)
        self._added += more
        planned = (record.asked or 0) + self._added
        # If this call was logged under a smaller `budget=`, the cell has been edited and rerun.
        # The answers are then added to the new budget, and not on top of the logged addition.
        smaller = [asked for asked in record.tree.budgets if asked < (record.asked or 0)]
        repeated = not again and any(self._logged[digest(["add", a, more])] for a in smaller)

        def add(call: str) -> None:
            budget = max(record.budget, planned) if repeated else record.budget + more
            self._steering.set_budget(budget, call)

        self._steer(["add", record.asked, more], again, add)

    def dig(self, id: str, *, again: bool = False) -> None:
        """Spend the next 12 answers below a probe or a branch, adding budget if too little is left.

        Parameters
        ----------
        id
            A probe's id, or the name of a branch, such as a task's.
        """
        node = self._node(id)
        self._steer(["dig", node.id], again, partial(self._steering.dig, node))

    def drop(self, id: str, *, again: bool = False) -> None:
        """Spend nothing more below a probe or a branch. Its answers stay, and `dig` reopens it."""
        node = self._node(id)
        self._steer(["drop", node.id], again, partial(self._steering.drop, node))

    def ask(self, question: str, reference: str | None = None) -> None:
        """Try a question of your own, even while paused. None is asked twice.

        Without a `reference` the helper derives and checks one. With neither, the answer is shown
        and gets no score. Asking again with another `reference` grades the stored answer by it,
        unless the question is a probe whose reference was verified.
        """
        question = require_text("question", question, MAX_QUESTION)
        answer = "" if reference is None else str(reference).strip()
        self._command(lambda: self._steering.ask(question, answer))

    def wait(self, timeout: float | None = None) -> SearchTree:
        """Block until the search ends, and return its tree. A paused search waits to be resumed.

        Raises
        ------
        TimeoutError
            After `timeout` seconds. The search goes on.
        """
        try:
            self._ended.result(timeout)
        except KeyboardInterrupt:
            self._interrupt()
            raise
        return self._tree

    def __await__(self) -> Generator[Any, None, SearchTree]:
        import asyncio

        try:
            # Shielded, since a cancelled cell must not cancel the future that the thread will set.
            yield from asyncio.shield(asyncio.wrap_future(self._ended)).__await__()
        except (asyncio.CancelledError, KeyboardInterrupt):
            self._interrupt()
            raise
        return self._tree

    def __repr__(self) -> str:
        return f"<search job, {self.state}: {self._tree!r}>"

    def _ipython_display_(self) -> None:
        self._tree._ipython_display_()

    def _display_(self) -> object:
        return self._tree._display_()

    def _start(self, *, blocking: bool = False, shown: bool = True) -> None:
        """Begin work. The display opens here, so that it lands in the calling cell."""
        self._ended, self._blocking, self._interrupted = Future(), blocking, False
        self._working, self._run.halt = True, threading.Event()
        stack = ExitStack()
        watch = results.watch("Search", self._run.record.budget, self._tree)
        report = stack.enter_context(watch) if shown else lambda done: self._tree._changed()
        if blocking:
            self._work(stack, report)
        else:
            threading.Thread(target=self._work, args=(stack, report), daemon=True).start()

    def _work(self, stack: ExitStack, report: results.Progress) -> None:
        ended, error = self._ended, None
        while True:
            try:
                self._run.work(lambda: report(self._run.record.answered))
            except BaseException as caught:
                error = caught
                self._interrupted |= isinstance(caught, KeyboardInterrupt)
                self._run.reason = str(caught) or None
            with self._lock:
                # Steering may have come in just as the loop ran out of work.
                if self._run.commands and error is None and not self._interrupted:
                    continue
                self._run.paused = self._run.idle = False
                self._working = self._blocking = self._stopping = False
                try:
                    with stack:
                        self._tree._changed()
                finally:
                    if error is None:
                        ended.set_result(None)
                    else:
                        ended.set_exception(error)
            return

    def _interrupt(self) -> None:
        if not self._ended.done():
            self._interrupted = True
            self._run.halt.set()
            self._run.wake.set()
            wait([self._ended], 5)

    def _reason(self) -> str | None:
        if self._interrupted:
            return "Interrupted. Every answer so far is kept, and running it again carries on."
        return self._run.reason

    def _command(self, command: Callable[[], None]) -> None:
        """Have the search's thread run a command, and start that thread if it has ended."""
        with self._lock:
            self._run.commands.append(command)
            self._run.wake.set()
            if self._ended.done():
                self._start(shown=False)
        self._tree._changed()

    def _steer(self, call: Json, again: bool, action: Callable[[str], None]) -> None:
        """Queue an action, unless this call is the rerun of one that is already stored."""
        key = digest(call)
        if self._logged[key] > 0 and not again:
            self._logged[key] -= 1
        else:
            self._command(lambda: action(key))

    def _node(self, id: str) -> Node:
        tree = self._run.tree
        node = tree.nodes.get(id) or next((b for b in tree.root.children if b.label == id), None)
        if node is None:
            names = ", ".join(repr(branch.label) for branch in tree.root.children[:8])
            raise InputError(
                f"The tree has no node {id!r}. Pass an id from `job.tree.to_frame()`, "
                f"or the name of a branch ({names or 'there is none yet'})."
            )
        return node
