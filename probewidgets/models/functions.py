"""A Python function as a model."""

import asyncio
import inspect
import threading
import uuid
import weakref
from collections.abc import Awaitable, Callable, Mapping, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Executor
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from typing import Any

from probewidgets.core.messages import Attachment, Image
from probewidgets.core.records import Case, Json, Reply, Request, digest
from probewidgets.errors import InputError, ModelError
from probewidgets.models import arguments, prompting, returns
from probewidgets.models.libraries import Adapter, adapter_for
from probewidgets.models.model import Answer, Model, without_secrets
from probewidgets.models.revisions import revision_of
from probewidgets.models.settings import check_pace, check_prompt, require_amount


@dataclass(frozen=True, eq=False)
class Function:
    """A Python function as a model, with the way it should be called.

    A plain or async function from question to answer needs no wrapper.

    Parameters
    ----------
    function
        Takes a question and returns the answer. It may be async. Its further required parameters
        are filled by name: ``messages``, ``contexts``, ``images``, ``tools`` or any column but
        the reference. A LangChain model or a Hugging Face pipeline can stand in its place.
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
        A system prompt, and a text in which ``{question}`` stands for the question and
        ``{name}`` for the cell in any other column.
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
        if not (callable(self.function) or adapter_for(self.function)):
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
        own_name = getattr(function, "__name__", type(function).__name__)
        # A batched function gets a list, which only the user's own code knows how to take.
        self._adapter = (spec.batch_size is None and adapter_for(function)) or Adapter(
            function, own_name, chat=spec.chat, bare_model=False, sees_images=spec.chat
        )
        self._parameters = arguments.further_parameters(self._adapter.function)
        self._named = [parameter.name for parameter in self._parameters]
        self.name = given or self._adapter.name
        self.anonymous = given is None
        self.identity = given or f"{self.name}#{_token(function)}"
        self.revision = given and revision_of(function)
        if spec.system is not None or spec.template is not None or spec.chat:
            self.identity += f" {digest(spec.system, spec.template, spec.chat)}"
        self.system, self.template, self.timeout = spec.system, spec.template, spec.timeout
        self.group = spec.batch_size or 1
        self.concurrency = spec.concurrency or (8 if spec.executor or _is_async(function) else 1)

    @property
    def description(self) -> dict[str, Json]:
        prompt = {"system": self.system, "template": self.template}
        return {"name": self.name, "kind": "function"} | {k: v for k, v in prompt.items() if v}

    @property
    def columns(self) -> list[str]:
        return [*super().columns, *self._named]

    @property
    def takes_turns(self) -> bool:
        return self._adapter.chat or "messages" in self._named

    def highest_cost(self, request: Request) -> float | None:
        return self._spec.price

    def request(self, case: Case) -> Request:
        """Holds only what the function is given, so that no other column changes its key."""
        bare_model = self._adapter.bare_model
        turns = prompting.conversation(case, self.system, self.template, add_passages=bare_model)
        names = [name for name in self._named if name not in arguments.FROM_TURNS]
        cells = prompting.cells_of(case) if names else {}
        # A decorator may supply an argument itself.
        unknown = [name for name in names if name not in cells]
        if unknown and not hasattr(self._adapter.function, "__wrapped__"):
            raise InputError(
                f"{self.name} asks for `{unknown[0]}`, which is no column of the data. Give that "
                "parameter a default, or name it `messages`, `contexts`, `images`, `tools` or "
                "exactly as a column."
            )
        inputs = {name: cells[name] for name in names if name in cells}
        return Request(turns, tools=case.tools if bare_model else (), inputs=inputs)

    def obstacle(self, request: Request) -> str | None:
        parts = [part for turn in request.messages for part in turn.parts]
        whole = self._adapter.sees_images or "messages" in self._named
        if request.tools and "tools" not in self._named:
            what, parameter = "tools", "tools"
        elif not whole and any(isinstance(part, Attachment) for part in parts):
            what, parameter = "audio or a file", "messages"
        elif not (whole or "images" in self._named) and any(isinstance(p, Image) for p in parts):
            what, parameter = "images", "images"
        else:
            return super().obstacle(request)
        return (
            f"The case was not sent, because it has {what}, which {self.name} does not take. Use "
            f"a function with a further parameter `{parameter}` that has no default."
        )

    def caveat(self, case: Case, reply: Reply) -> str | None:
        """An application may have passages and tools of its own, so lacking them is no error."""
        if self._adapter.bare_model or reply.error or reply.trace or reply.passages is not None:
            return None
        given = {"contexts": case.passages, "tools": case.tools}
        if name := next((n for n, part in given.items() if part and n not in self.columns), None):
            return (
                f"The data has {name}, which {self.name} does not ask for and is not given. If it "
                f"needs them, write it as `def app(question, {name})`. If it has its own, return "
                '{"response": ..., "contexts": [...]} or its messages, to show what it used.'
            )
        return None

    def send(self, requests: Sequence[Request], *, capped: bool) -> list[Answer]:
        chat, bare = self._adapter.chat, "messages" in self._named
        firsts = [arguments.first_argument(request, chat=chat, bare=bare) for request in requests]
        names = (n for n in self._named if n in arguments.FROM_TURNS or n in requests[0].inputs)
        named = {n: [arguments.named_argument(r, n) for r in requests] for n in names}
        try:
            if self._spec.batch_size is None:
                values = [self.call(firsts[0], {name: each[0] for name, each in named.items()})]
            else:
                values = _one_each(self.call(firsts, named), len(firsts))
            replies = list(map(returns.reply_of, values, requests))
        except ModelError:
            raise
        except (Exception, asyncio.CancelledError) as error:
            message = without_secrets(f"{type(error).__name__}: {error}")
            replies = [Reply(error=message)] * len(requests)
        return [Answer(reply, self._spec.price) for reply in replies]

    def call(self, argument: object, named: Mapping[str, object] | None = None) -> Any:
        """Run the function once, wherever it is meant to run."""
        keywords = dict(named or {})
        by_place = [keywords.pop(p.name) for p in self._parameters if p.kind is p.POSITIONAL_ONLY]
        bound = partial(self._adapter.function, argument, *by_place, **keywords)
        if self._spec.executor is None:
            return _run(bound, self.timeout)
        try:
            future = self._spec.executor.submit(_run, bound, self.timeout)
        except RuntimeError as error:
            raise self._executor_gone(error) from None
        try:
            return future.result(self.timeout)
        except (BrokenExecutor, CancelledError) as error:
            if isinstance(error, CancelledError) and not future.cancelled():
                raise  # The function itself raised it.
            raise self._executor_gone(error) from None
        finally:
            future.cancel()

    def _executor_gone(self, error: Exception) -> ModelError:
        return ModelError(
            f"The executor of {self.name} takes no more work ({without_secrets(repr(error))}). "
            "Answers so far are stored. Make a new executor and run this again."
        )


def _one_each(values: Any, count: int) -> list[object]:
    if isinstance(values, str | dict) or len(values := list(values)) != count:
        raise ValueError(f"a batched function must return a list of {count} answers, in order")
    return list(values)


def _is_async(function: Callable[..., Any]) -> bool:
    return any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))


def _run(function: Callable[[], object], timeout: float | None) -> object:
    value = function()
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
