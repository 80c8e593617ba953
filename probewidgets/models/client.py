"""One request through the `openai` package, with a limit on the reply's size and time.

The package reads a body with no limit, an error's too, and expects the shape that OpenAI sends.
So two hooks on its HTTP client read the reply first, and we go by that copy.
"""

import json
import re
import time
import weakref
from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal
from urllib.parse import parse_qsl, urlsplit

from probewidgets.core.records import Json
from probewidgets.models.model import Setback
from probewidgets.models.network import http_client

if TYPE_CHECKING:
    import httpx2
    import openai

MAX_BODY_BYTES = 32_000_000
Route = Literal["chat", "embeddings"]
_SECRET_HEADER = re.compile("auth|key|token|secret|cookie")
_NEUTRAL_HEADERS = ("accept", "content-type", "user-agent", "x-stainless-")


@dataclass(repr=False)
class Exchange:
    """One request on its way, and what came of it."""

    headers: Mapping[str, str | None]
    """Laid over the client's own. None removes a header."""
    seconds: float
    began: float = field(default_factory=time.monotonic)
    credentials: list[str] = field(default_factory=list)
    """What was sent as a key, which an error message must not show."""
    status: int | None = None
    """Set once the whole reply is read."""
    reply_headers: Mapping[str, str] = field(default_factory=dict)
    text: str = ""
    failure: BaseException | None = None

    def late(self) -> Setback:
        message = f"No reply within {self.seconds:g} s. Endpoint(timeout=...) allows more."
        return Setback("lost", message)


_current: ContextVar[Exchange | None] = ContextVar("exchange", default=None)
"""The hooks act only on our own requests, since a user's client may be serving others."""


def own_client(address: str, timeout: float) -> "openai.OpenAI":
    """A client for an address. Its key goes with each request, in `Exchange.headers`."""
    import openai

    parts, http = urlsplit(address), http_client(address, timeout)
    client = openai.OpenAI(
        api_key="unused",
        base_url=parts._replace(query="").geturl(),
        default_query=dict(parse_qsl(parts.query, keep_blank_values=True)),
        timeout=http.timeout,
        max_retries=0,
        http_client=http,
    )
    weakref.finalize(client, http.close).atexit = False
    return adopted(client)


def adopted(client: "openai.OpenAI") -> "openai.OpenAI":
    """The client with our hooks, and without its own retries, which no cap would count."""
    hooks = client._client.event_hooks
    if _read_reply not in hooks["response"]:
        hooks["request"].append(_set_headers)
        hooks["response"].insert(0, _read_reply)
    # A copy would lose a tracing wrapper that was put on this very object.
    return client.with_options(max_retries=0) if client.max_retries else client


def headers_from_environment(client: "openai.OpenAI") -> list[str]:
    """The headers that `OPENAI_ORG_ID` and its like have added, which are meant for OpenAI."""
    names = (name.lower() for name in client.default_headers)
    return [name for name in names if not name.startswith(_NEUTRAL_HEADERS)]


def send(
    client: "openai.OpenAI", route: Route, body: Json, exchange: Exchange, **options: Any
) -> None:
    """Make the request, and leave either the reply or the failure in `exchange`."""
    import openai

    # The package cannot encode NaN or half a surrogate pair, both of which occur in real data.
    encoded = json.dumps(body, ensure_ascii=False).encode(errors="replace")
    body = json.loads(encoded, parse_constant=lambda _: None)
    token = _current.set(exchange)
    try:
        # Tracing libraries wrap these two methods.
        create: Any = (
            client.chat.completions.create if route == "chat" else client.embeddings.create
        )
        named = {
            n: body.pop(n) for n in ("model", "messages", "input", "encoding_format") if n in body
        }
        if route == "embeddings" and "encoding_format" not in named:
            body["encoding_format"] = openai.omit  # The package would ask for base64.
        result = create(**named, extra_body=body, **options)
        if exchange.status is None:  # A wrapper has answered from its cache.
            exchange.status, exchange.text = 200, result.model_dump_json()
    except Exception as error:
        exchange.failure = exchange.failure or error
    finally:
        _current.reset(token)


def _set_headers(request: "httpx2.Request") -> None:
    if (exchange := _current.get()) is None:
        return
    exchange.status = None
    for name, text in exchange.headers.items():
        if text is None:
            request.headers.pop(name, None)
        else:
            request.headers[name] = text
    sent = (text for name, text in request.headers.items() if _SECRET_HEADER.search(name))
    exchange.credentials += [text.rpartition(" ")[2] for text in sent]


def _read_reply(response: "httpx2.Response") -> None:
    if (exchange := _current.get()) is None:
        return
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            too_large = f"The reply is too large: over {MAX_BODY_BYTES:,} bytes."
            exchange.failure = Setback("oversize", too_large)
        elif time.monotonic() > exchange.began + exchange.seconds:
            exchange.failure = exchange.late()
        if exchange.failure:
            raise exchange.failure
    response._content = bytes(body)  # As `Response.read` leaves it, for the package to parse.
    exchange.status, exchange.reply_headers = response.status_code, response.headers
    exchange.text = body.decode(errors="replace")
