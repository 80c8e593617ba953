"""What the runner needs from any model, and what a call to one can come to."""

import json
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from probewidgets.core.codec import encode_messages
from probewidgets.core.messages import Message
from probewidgets.core.records import Case, Json, Reply, Request

MAX_REPLY_CHARACTERS = 1_000_000
MAX_ERROR_CHARACTERS = 600
_SECRET_SUFFIXES = ("_KEY", "_TOKEN", "_SECRET", "_PASSWORD")


@dataclass(frozen=True, slots=True)
class Answer:
    """A reply, with what it cost in dollars where that is known."""

    reply: Reply
    cost: float | None = None


class Setback(Exception):
    """A call that brought no reply, in a way that need not end the run.

    =========== ======================================= ================== =============
    kind        what happened                           counts for caps    sent again
    =========== ======================================= ================== =============
    busy        a rate limit                            no                 after a pause
    unreachable no connection                           no                 a few times
    adapted     a parameter was refused, and is mended  no                 at once
    rejected    this request is refused: too long, say  no                 no
    fault       the server failed                       as a free call     a few times
    lost        no usable reply, but it may be billed   at its booked cost a few times
    oversize    the reply is too large to take          at its booked cost no
    =========== ======================================= ================== =============
    """

    def __init__(
        self,
        kind: Literal["busy", "unreachable", "adapted", "rejected", "fault", "lost", "oversize"],
        message: str,
        *,
        wait: float | None = None,
    ) -> None:
        super().__init__(message)
        self.kind = kind
        self.wait = wait


class Model(ABC):
    """Something that answers requests. Making one calls nothing and downloads nothing."""

    name: str
    identity: str
    """Covers the endpoint, the model and its settings, and never a key."""
    anonymous = False
    """Whether the identity is that of a function object, and so ends with this process."""
    system: str | None = None
    template: str | None = None
    concurrency = 1
    """How many calls to `send` may run at once."""
    group = 1
    """How many requests one call to `send` takes."""
    timeout: float | None = None
    """Seconds after which the runner stops waiting for a call to `send`."""
    retries = 0
    stores_replies = True
    price_hint = ""
    """How to state a price, for a model that has none."""

    @property
    @abstractmethod
    def description(self) -> dict[str, Json]:
        """The model and its settings, for a report. Holds no secret."""

    @property
    def batch_size(self) -> int:
        """How many requests keep the model busy."""
        return self.concurrency * self.group

    def request(self, case: Case) -> Request:
        """The case as this model is asked it. A case's own system turn yields to the user's."""
        # Replaced and not formatted, so that other braces in the template stay text.
        question = (self.template or "{question}").replace("{question}", case.question)
        turns = replace(case, question=question).chat
        if self.system is not None:
            others = (turn for turn in turns if turn.role not in ("system", "developer"))
            turns = (Message("system", self.system), *others)
        return Request(turns, tools=case.tools)

    def key(self, request: Request) -> str:
        """Where the reply to a request is stored."""
        return request.key(self.identity)

    def prepare(self) -> None:  # noqa: B027 - most models need nothing
        """Do what must come before the first call, in the caller's thread. Raises `ModelError`."""

    @abstractmethod
    def highest_cost(self, request: Request) -> float | None:
        """The most that a request can cost under a cost cap, or None with no known price."""

    @abstractmethod
    def send(self, requests: Sequence[Request], *, capped: bool) -> list[Answer]:
        """Make one try. Raises `Setback`, or `ModelError` when no further call can succeed.

        With `capped`, no answer may cost more than `highest_cost`.
        """

    def __repr__(self) -> str:
        return f"<model {self.name}>"


def chat_of(request: Request) -> list[dict[str, Json]]:
    """A request's turns as chat messages, with any schema spelt out after the last.

    Servers that enforce a schema do not all show it to the model, and some ignore it.
    """
    *earlier, last = request.messages
    if request.schema is not None:
        schema = json.dumps(request.schema, ensure_ascii=False)
        order = f"Reply with only a JSON object that fits this schema:\n{schema}"
        last = last.with_text(f"{last.text}\n\n{order}")
    return encode_messages([*earlier, last])


def storable(reply: Reply) -> Reply:
    """The reply, or an error if it is over the length limit."""
    length = len(reply.text) + len(reply.reasoning or "")
    if length > MAX_REPLY_CHARACTERS:
        error = f"The reply has {length:,} characters, and the limit is {MAX_REPLY_CHARACTERS:,}."
        return replace(reply, text="", reasoning=None, error=error)
    return reply


def without_secrets(text: str, secrets: Iterable[str] = ()) -> str:
    """Error text, shortened, less the given secrets and those in the environment."""
    held = (v for name, v in os.environ.items() if name.endswith(_SECRET_SUFFIXES) and len(v) >= 8)
    for secret in sorted({*secrets, *held} - {""}, key=len, reverse=True):
        text = text.replace(secret, "[hidden]")
    return text[:MAX_ERROR_CHARACTERS].encode(errors="replace").decode()  # No half surrogates.
