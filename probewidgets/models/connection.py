"""Requests to an OpenAI-compatible server, or to whichever of its replicas is up."""

import json
import math
import os
import re
import threading
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import cycle
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from probewidgets.core.nested import dig
from probewidgets.core.records import Json
from probewidgets.errors import ModelError
from probewidgets.models import client
from probewidgets.models.complaints import complaint_of, triage
from probewidgets.models.completions import amount
from probewidgets.models.endpoint import (
    DEFAULT_TIMEOUT,
    PROVIDERS,
    Endpoint,
    addresses_of,
    provider_of,
    public_address,
)
from probewidgets.models.model import Setback, without_secrets

REST_SECONDS = 5.0
"""How long a replica that failed is passed over."""
_REQUESTS_PER_CLIENT = 16
"""An HTTP client scans all its connections for each request, so high concurrency needs several."""
_PARTLY_HIDDEN_KEY = re.compile(r"[\w-]{0,12}\*{4,}[\w-]{0,8}")


@dataclass(eq=False, repr=False)
class _Replica:
    address: str
    """As given, secrets and all."""
    resting_until: float = 0.0
    under_way: int = 0
    last_used: float = 0.0
    clients: Iterator[Any] | None = None
    """Taken in turn. None until the connection is open."""


class Connection:
    """Makes one try at each request, and turns whatever goes wrong into a `Setback` or error."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._provider = PROVIDERS.get(provider_of(endpoint) or "")
        self._replicas = [_Replica(address) for address in addresses_of(endpoint)]
        self.addresses = [public_address(replica.address) for replica in self._replicas]
        self._who = f"{endpoint.name} at {', '.join(self.addresses)}"
        if self._provider is None and endpoint.name.partition("/")[0] in PROVIDERS:
            self._who += " (with base_url or client, the name is sent prefix and all)"
        variable = f"Set {self._provider.key_variables[0]} or pass" if self._provider else "Pass"
        self._key_hint = f"{variable} pw.Endpoint(..., api_key=...)"
        if endpoint.client is not None:
            self._key_hint = "Check the key of the client that you passed"
        self._lock = threading.Lock()
        self._secrets: set[str] = set()
        self._unwanted_headers: list[str] = []
        self._headers: dict[str, str | None] = {}

    def open(self, concurrency: int) -> None:
        """Find the key, afresh for each run, so that setting it mends a run that had none."""
        provider = self._provider
        variables = provider.key_variables if provider else ()
        usual = next(filter(None, map(os.environ.get, variables)), "")
        key = (self._endpoint.api_key or usual).strip()
        if not key and provider and provider.hosted and self.addresses == [provider.address]:
            raise ModelError(f"{self._endpoint.name} needs an API key. {self._key_hint}.")
        headers = {
            **({"authorization": f"Bearer {key}"} if key else {}),
            **{name.lower(): text.strip() for name, text in self._endpoint.headers.items()},
        }
        if not all(text.isascii() and text.isprintable() for text in (*headers, *headers.values())):
            raise ModelError(
                f"The API key or a header for {self._endpoint.name} has a line break or another "
                "character that HTTP cannot carry. Copy it again."
            )
        secrets = [key, *self._endpoint.headers.values()]
        secrets += [text.rpartition(" ")[2] for text in headers.values()]
        for parts in (urlsplit(replica.address) for replica in self._replicas):
            secrets += [unquote(parts.password or ""), *dict(parse_qsl(parts.query)).values()]
        with self._lock:
            # A placeholder such as "x" is no secret, and hiding it would garble every message.
            self._secrets = self._secrets | {secret for secret in secrets if len(secret) >= 6}
            for replica in self._replicas:
                replica.clients = replica.clients or cycle(self._clients(replica, concurrency))
            self._headers = {**dict.fromkeys(self._unwanted_headers), **headers}

    def _clients(self, replica: _Replica, concurrency: int) -> list[Any]:
        if self._endpoint.client is not None:
            return [client.adopted(self._endpoint.client)]
        count = math.ceil(concurrency / len(self._replicas) / _REQUESTS_PER_CLIENT)
        clients = [client.own_client(replica.address, self._endpoint.timeout) for _ in range(count)]
        self._unwanted_headers = ["authorization"]  # Our clients hold only a placeholder.
        if provider_of(self._endpoint) != "openai":
            self._unwanted_headers += client.headers_from_environment(clients[0])
        return clients

    def post(self, route: client.Route, body: Json) -> Json:
        """The JSON that a server answers. A replica that does no work on it is passed over."""
        untried = list(self._replicas)
        refusals: dict[str, Setback | ModelError] = {}
        while untried:
            replica = self._choose(untried)
            untried.remove(replica)
            try:
                return self._exchange(replica, route, body)
            except (Setback, ModelError) as error:
                kind = error.kind if isinstance(error, Setback) else "fatal"
                if kind not in ("rejected", "unfit"):
                    replica.resting_until = time.monotonic() + REST_SECONDS
                if kind not in ("unreachable", "busy", "fatal"):
                    raise
                refusals[kind] = error
            finally:
                with self._lock:
                    replica.under_way -= 1
        # While one replica is only busy, another's 404 must not end the run.
        raise refusals.get("busy") or refusals.get("fatal") or refusals["unreachable"]

    def _choose(self, replicas: list[_Replica]) -> _Replica:
        now = time.monotonic()
        with self._lock:
            best = min(
                replicas, key=lambda r: (max(r.resting_until, now), r.under_way, r.last_used)
            )
            best.under_way, best.last_used = best.under_way + 1, now
            return best

    def _exchange(self, replica: _Replica, route: client.Route, body: Json) -> Json:
        assert replica.clients, "The connection is not open."
        timeout = self._endpoint.timeout
        exchange = client.Exchange(self._headers, timeout)
        # A user's client keeps its own time-out, unless the endpoint was given one.
        overridden = self._endpoint.client is not None and timeout != DEFAULT_TIMEOUT
        options = {"timeout": timeout} if overridden else {}
        client.send(next(replica.clients), route, body, exchange, **options)
        if unseen := {key for key in exchange.credentials if len(key) >= 6} - self._secrets:
            with self._lock:
                self._secrets = self._secrets | unseen
        if exchange.status is None:
            raise self._broken(exchange)
        status, headers, text = exchange.status, exchange.reply_headers, exchange.text
        try:
            answer = json.loads(text)
        except (ValueError, RecursionError):
            answer = text
        if not 200 <= status < 300:
            raise self._refusal(status, answer, headers)
        if isinstance(answer, str):
            start = without_secrets(text, self._secrets)[:80]
            raise Setback("fault", f"The server's reply is not JSON: {start!r}")
        # A gateway that has already sent its 200 reports a later error in the body.
        holder = dig(answer, "choices", 0) or answer
        if dig(holder, "error"):
            status = int(amount(holder, "error", "code") or 500)
            raise self._refusal(status if 400 <= status < 600 else 500, holder, headers)
        return answer

    def _refusal(self, status: int, body: Json, headers: Mapping[str, str]) -> Exception:
        """The error for a status and its body, less any key that the server quotes."""
        complaint = without_secrets(complaint_of(body), self._secrets)
        complaint = _PARTLY_HIDDEN_KEY.sub("[hidden]", complaint)
        return triage(status, complaint, headers, who=self._who, key_hint=self._key_hint)

    def _broken(self, exchange: client.Exchange) -> Setback | ModelError:
        """The library's own error holds the key, so it is described and not chained."""
        failure = exchange.failure
        if isinstance(failure, Setback):
            return Setback(failure.kind, str(failure))
        # By name, because openai 2 is built on httpx and openai 3 on httpx2.
        causes = [failure, failure and failure.__cause__]
        kinds = {kind.__name__ for cause in causes for kind in type(cause).__mro__}
        cause = causes[1] or failure
        reason = without_secrets(f"{type(cause).__name__}: {cause}", self._secrets)
        if kinds & {"ConnectError", "ConnectTimeout", "ProxyError"}:
            return Setback(
                "unreachable",
                f"{self._who} cannot be reached ({reason}). Start the server or check its address, "
                "then run this again. Answers so far are stored.",
            )
        if "LocalProtocolError" in kinds:
            return ModelError(f"No request to {self._who} can be sent ({reason}). Check headers=.")
        if "TimeoutException" in kinds:
            return exchange.late()
        if kinds & {"RequestError", "APIConnectionError"}:
            return Setback("lost", f"The connection was cut ({reason}).")
        return ModelError(
            f"The client for {self._who} sent no request ({reason}). Check its sign-in."
        )
