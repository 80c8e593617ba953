"""A Python function as a model."""

import asyncio
import inspect
import json
import threading
import uuid
import weakref
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Executor
from dataclasses import KW_ONLY, dataclass, field
from datetime import date
from numbers import Number
from typing import Any

import numpy as np

from probewidgets.core.records import Json, Reply, Request, digest
from probewidgets.errors import InputError, ModelError
from probewidgets.models.model import Answer, Model, chat_of, storable, without_secrets
from probewidgets.models.settings import check_pace, check_prompt, require_amount


@dataclass(frozen=True, eq=False)
class Function:
    """A Python function as a model, with the way it should be called.

    A plain or async function from question to answer needs no wrapper.

    Parameters
    ----------
    function
        Takes a question and returns the answer. It may be async.
    name
        Files its attempts, and lets its replies be reused after a restart. Change the name
        when you change the function.
    batch_size
        If given, the function takes a list of up to this many questions, and returns a list.
    concurrency
        How many calls run at once: 8 for an async function or with an executor, otherwise 1.
    executor
        Any `concurrent.futures.Executor` to run the calls on, such as a process pool or
        Dask's ``client.get_executor(pure=False)``.
    chat
        Pass a list of ``{"role", "content"}`` messages in place of the question's text.
    system, template
        A system prompt, and a text in which ``{question}`` stands for the question.
    price
        Dollars for each question, which `max_cost` needs. 0 says that the function is free.
    timeout
        Seconds after which a call counts as an error, or None to wait for ever.
    """

    function: Callable[..., Any] = field(repr=False)  # A `partial` would show a key that it holds.
    _: KW_ONLY
    name: str | None = None
    batch_size: int | None = None
    concurrency: int | None = None
    executor: Executor | None = None
    chat: bool = False
    system: str | None = None
    template: str | None = None
    price: float | None = None
    timeout: float | None = 600

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise InputError(
                f"Function needs something to call, and got a {type(self.function).__name__}. "
                "Pass a function from question to answer."
            )
        if self.executor is not None and not isinstance(self.executor, Executor):
            raise InputError(
                f"executor is a {type(self.executor).__name__}. Pass a concurrent.futures "
                "Executor; with Dask, that is client.get_executor(pure=False)."
            )
        check_pace(self.concurrency, self.batch_size)
        if self.timeout is not None:
            require_amount("timeout", self.timeout, positive=True)
        check_prompt(self.system, self.template)
        if self.price is not None:
            require_amount("price", self.price)


class FunctionModel(Model):
    """Calls a `Function`. Its exception is an error reply, and is not tried again."""

    price_hint = (
        "Pass pw.Function(fn, price=...) with the dollars for each call, or 0 if it is free."
    )

    def __init__(self, spec: Function, name: str | None = None) -> None:
        function, given = spec.function, name or spec.name
        self._spec = spec
        self.name = given or getattr(function, "__name__", type(function).__name__)
        self.anonymous = given is None
        self.identity = given or f"{self.name}#{_token(function)}"
        if spec.system is not None or spec.template is not None or spec.chat:
            self.identity += f" {digest(spec.system, spec.template, spec.chat)}"
        self.system, self.template, self.timeout = spec.system, spec.template, spec.timeout
        self.group = spec.batch_size or 1
        self.concurrency = spec.concurrency or (8 if spec.executor or _is_async(function) else 1)

    @property
    def description(self) -> dict[str, Json]:
        prompt = {"system": self.system, "template": self.template}
        return {"name": self.name, "kind": "function"} | {k: v for k, v in prompt.items() if v}

    def highest_cost(self, request: Request) -> float | None:
        return self._spec.price

    def send(self, requests: Sequence[Request], *, capped: bool) -> list[Answer]:
        questions = [self._argument(request) for request in requests]
        try:
            if self._spec.batch_size is None:
                values = [self.call(questions[0])]
            else:
                values = _one_each(self.call(questions), len(questions))
            replies = [_reply_of(value) for value in values]
        except ModelError:
            raise
        except Exception as error:
            message = without_secrets(f"{type(error).__name__}: {error}")
            replies = [Reply(error=message)] * len(requests)
        return [Answer(reply, self._spec.price) for reply in replies]

    def call(self, argument: object) -> Any:
        """Run the function once, wherever it is meant to run."""
        if self._spec.executor is None:
            return _run(self._spec.function, argument, self.timeout)
        try:
            future = self._spec.executor.submit(_run, self._spec.function, argument, self.timeout)
        except RuntimeError as error:
            raise self._executor_gone(error) from None
        try:
            return future.result(self.timeout)
        except (BrokenExecutor, CancelledError) as error:
            raise self._executor_gone(error) from None
        finally:
            future.cancel()

    def _executor_gone(self, error: Exception) -> ModelError:
        return ModelError(
            f"The executor of {self.name} takes no more work ({without_secrets(repr(error))}). "
            "Answers so far are stored. Make a new executor and run this again."
        )

    def _argument(self, request: Request) -> str | list[dict[str, str]]:
        chat = chat_of(request)
        if self._spec.chat:
            return chat
        if len(chat) == 1:
            return str(chat[0]["content"])
        return "\n\n".join(f"{turn['role']}: {turn['content']}" for turn in chat)


def _one_each(values: Any, count: int) -> list[object]:
    if isinstance(values, str | dict) or len(values := list(values)) != count:
        raise ValueError(f"a batched function must return a list of {count} answers, in order")
    return list(values)


def _reply_of(value: object) -> Reply:
    if isinstance(value, dict | list | tuple):
        return storable(Reply(json.dumps(value, ensure_ascii=False, default=str)))
    if isinstance(value, str | Number | date | np.bool_):
        return storable(Reply(str(value)))
    # Such as a client's response object, whose `repr` would be graded as a wrong answer.
    what = "None" if value is None else f"a {type(value).__name__}"
    return Reply(error=f"The function returned {what}. Return the answer as text.")


def _is_async(function: Callable[..., Any]) -> bool:
    return any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))


def _run(function: Callable[..., Any], argument: object, timeout: float | None) -> object:
    value = function(argument)
    if not inspect.isawaitable(value):
        return value
    value = asyncio.run_coroutine_threadsafe(_await(value, timeout), _loop()).result()
    if isinstance(value, BaseException):
        raise value
    return value


async def _await(value: Awaitable[object], timeout: float | None) -> object:
    try:
        async with asyncio.timeout(timeout):
            return await value
    except (KeyboardInterrupt, SystemExit) as stop:
        return stop  # Raised here, it would end the loop that all async functions share.


_lock = threading.RLock()
_loops: list[tuple[asyncio.AbstractEventLoop, threading.Thread]] = []
_tokens: dict[int, tuple[str, object]] = {}


def _loop() -> asyncio.AbstractEventLoop:
    """A loop of our own, apart from a notebook's. It lasts, since async clients bind to one."""
    with _lock:
        if not _loops or not _loops[0][1].is_alive():  # A forked process inherits no thread.
            loop = asyncio.new_event_loop()
            thread = threading.Thread(target=loop.run_forever, name="probewidgets", daemon=True)
            thread.start()
            _loops[:] = [(loop, thread)]
        return _loops[0][0]


def _token(function: object) -> str:
    """Text that stands for this very object, and never for a later one at the same address."""
    if inspect.ismethod(function):
        return _token(function.__self__) + _token(function.__func__)
    if inspect.isbuiltin(function):
        return _token(function.__self__) + function.__qualname__
    with _lock:
        if id(function) not in _tokens:
            try:
                guard: object = weakref.finalize(function, _tokens.pop, id(function), None)
            except TypeError:
                guard = function  # It cannot be watched, so keep its address from being reused.
            _tokens[id(function)] = (uuid.uuid4().hex[:16], guard)
        return _tokens[id(function)][0]
