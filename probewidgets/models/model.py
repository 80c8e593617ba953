"""What the runner needs from any model, and what a call to one can come to."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from probewidgets.core.records import Case, Json, Reply, Request
from probewidgets.models import prompting

MAX_REPLY_CHARACTERS = 1_000_000
MAX_ERROR_CHARACTERS = 600
_SECRET_SUFFIXES = ("_KEY", "_TOKEN", "_SECRET", "_PASSWORD")


@dataclass(frozen=True, slots=True)
class Answer:
    """A reply, with what it cost in dollars where that is known."""

    reply: Reply
    cost: float | None = None


SetbackKind: TypeAlias = Literal[
    "busy", "unreachable", "adapted", "rejected", "unfit", "fault", "lost", "oversize"
]


class Setback(Exception):
    """A call that brought no reply, in a way that need not end the run.

    =========== ======================================= ================== =============
    kind        what happened                           counts for caps    sent again
    =========== ======================================= ================== =============
    busy        a rate limit                            no                 after a pause
    unreachable no connection                           no                 a few times
    adapted     a parameter was refused, and is mended  no                 at once
    rejected    this request is refused: too long, say  no                 no
    unfit       the model takes no images, or no tools  no                 no
    fault       the server failed                       as a free call     a few times
    lost        no usable reply, but it may be billed   at its booked cost a few times
    oversize    the reply is too large to take          at its booked cost no
    =========== ======================================= ================== =============
    """

    def __init__(
        self,
        kind: SetbackKind,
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
    revision: str | None = None
    """For a named function, whose identity does not follow its code: a digest of that code."""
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
    def price_confirmed(self) -> bool:
        """False while `highest_cost` rests on a list price that no bill has borne out yet."""
        return True

    @property
    def batch_size(self) -> int:
        """How many requests keep the model busy."""
        return self.concurrency * self.group

    @property
    def columns(self) -> list[str]:
        """The names under which the model may ask for a case's cells."""
        return prompting.placeholders(self.template)

    @property
    def takes_turns(self) -> bool:
        """Whether a conversation reaches it as turns, and not written out as one text."""
        return True

    def request(self, case: Case) -> Request:
        """The case as this model is asked it."""
        turns = prompting.conversation(case, self.system, self.template, add_passages=True)
        return Request(turns, tools=case.tools)

    def obstacle(self, request: Request) -> str | None:
        """Why a part of the request cannot reach the model. Such a request is never sent."""
        problems = (image.problem for turn in request.messages for image in turn.images)
        problem = next(filter(None, problems), None)
        return problem and f"The case was not sent, because an image cannot be used: {problem}"

    def caveat(self, case: Case, reply: Reply) -> str | None:
        """A warning, if the model was not given a part of the case that it may have needed."""
        return None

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


def storable(reply: Reply) -> Reply:
    """The reply, or an error if it is over the length limit."""
    turns = sum(len(t.text) + sum(len(c.arguments) for c in t.tool_calls) for t in reply.trace)
    length = max(len(reply.text), turns) + len(reply.reasoning or "")
    length += sum(map(len, reply.passages or ()))
    if length > MAX_REPLY_CHARACTERS:
        error = f"The reply has {length:,} characters, and the limit is {MAX_REPLY_CHARACTERS:,}."
        return Reply(
            error=error, input_tokens=reply.input_tokens, output_tokens=reply.output_tokens
        )
    return reply


def without_secrets(text: str, secrets: Iterable[str] = ()) -> str:
    """Error text, shortened, less the given secrets and those in the environment."""
    held = (v for name, v in os.environ.items() if name.endswith(_SECRET_SUFFIXES) and len(v) >= 8)
    for secret in sorted({*secrets, *held} - {""}, key=len, reverse=True):
        text = text.replace(secret, "[hidden]")
    return text[:MAX_ERROR_CHARACTERS].encode(errors="replace").decode()  # No half surrogates.
