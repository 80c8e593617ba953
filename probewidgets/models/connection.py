"""HTTP to an OpenAI-compatible server, or to whichever of its replicas is up."""

import json
import os
import re
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote, urlsplit

from probewidgets.core.nested import dig
from probewidgets.core.records import Json
from probewidgets.errors import ModelError
from probewidgets.models.clients import Clients
from probewidgets.models.complaints import complaint_of, triage
from probewidgets.models.completions import amount
from probewidgets.models.endpoint import (
    PROVIDERS,
    Endpoint,
    addresses_of,
    provider_of,
    public_address,
)
from probewidgets.models.model import Setback, without_secrets

MAX_BODY_BYTES = 32_000_000
REST_SECONDS = 5.0
"""How long a replica that failed is passed over."""
_PARTLY_HIDDEN_KEY = re.compile(r"[\w-]{0,12}\*{4,}[\w-]{0,8}")


@dataclass(eq=False, repr=False)
class _Replica:
    address: str
    """As given, secrets and all."""
    resting_until: float = 0.0
    under_way: int = 0
    last_used: float = 0.0

    def url(self, path: str) -> str:
        parts = urlsplit(self.address)
        return parts._replace(path=parts.path.rstrip("/") + path).geturl()


class Connection:
    """Makes one try at each request, and turns whatever goes wrong into a `Setback` or error.

    It uses a plain HTTP client. OpenAI's own reads an error's body with no limit on size or time,
    sends OpenAI's environment variables to any server, and is slow to import.
    """

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._provider = PROVIDERS.get(provider_of(endpoint) or "")
        self._replicas = [_Replica(address) for address in addresses_of(endpoint)]
        self.addresses = [public_address(replica.address) for replica in self._replicas]
        self._who = f"{endpoint.name} at {', '.join(self.addresses)}"
        if self._provider is None and endpoint.name.partition("/")[0] in PROVIDERS:
            self._who += " (with base_url, the name is sent prefix and all)"
        variable = f"Set {self._provider.key_variable} or pass" if self._provider else "Pass"
        self._key_hint = f"{variable} pw.Endpoint(..., api_key=...)"
        self._lock = threading.Lock()
        self._secrets: set[str] = set()
        self._headers: dict[str, str] = {}
        self._clients = Clients(endpoint.timeout)

    def open(self) -> None:
        """Find the key, afresh for each run, so that setting it mends a run that had none."""
        provider = self._provider
        usual = os.environ.get(provider.key_variable, "") if provider else ""
        key = (self._endpoint.api_key or usual).strip()
        if not key and provider and provider.hosted and self.addresses == [provider.address]:
            raise ModelError(f"{self._endpoint.name} needs an API key. {self._key_hint}.")
        variables = provider.header_variables if provider else {}
        headers = {
            "authorization": f"Bearer {key or 'none'}",
            **{name: os.environ[v] for name, v in variables.items() if os.environ.get(v)},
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
            self._headers = {"content-type": "application/json", **headers}
            self._clients.prepare()

    def post(self, path: str, body: Json) -> Json:
        """The JSON that a server answers. A replica that does no work on it is passed over."""
        untried = list(self._replicas)
        refusals: dict[str, Setback | ModelError] = {}
        while untried:
            replica = self._choose(untried)
            untried.remove(replica)
            try:
                return self._exchange(replica.url(path), body)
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

    def _exchange(self, url: str, body: Json) -> Json:
        status, headers, text = self._fetch(url, json.dumps(body).encode())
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

    def _fetch(self, url: str, content: bytes) -> tuple[int, Mapping[str, str], str]:
        """The status, headers and body of a reply, within the limits on size and time."""
        import httpx2

        deadline, body = time.monotonic() + self._endpoint.timeout, bytearray()
        try:
            with (
                self._clients.borrowed(url) as client,
                client.stream("POST", url, content=content, headers=self._headers) as reply,
            ):
                for chunk in reply.iter_bytes():
                    body += chunk
                    if len(body) > MAX_BODY_BYTES:
                        too_large = f"The reply is too large: over {MAX_BODY_BYTES:,} bytes."
                        raise Setback("oversize", too_large)
                    if time.monotonic() > deadline:
                        raise self._late()
                return reply.status_code, reply.headers, body.decode(errors="replace")
        except httpx2.RequestError as error:
            failure = self._broken(error)
        # Raised out here, so that the library's error, which holds the key, is not chained to it.
        raise failure

    def _refusal(self, status: int, body: Json, headers: Mapping[str, str]) -> Exception:
        """The error for a status and its body, less any key that the server quotes."""
        complaint = without_secrets(complaint_of(body), self._secrets)
        complaint = _PARTLY_HIDDEN_KEY.sub("[hidden]", complaint)
        return triage(status, complaint, headers, who=self._who, key_hint=self._key_hint)

    def _broken(self, cause: Exception) -> Setback | ModelError:
        import httpx2

        reason = without_secrets(f"{type(cause).__name__}: {cause}", self._secrets)
        if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
            return Setback(
                "unreachable",
                f"{self._who} cannot be reached ({reason}). Start the server or check its address, "
                "then run this again. Answers so far are stored.",
            )
        if isinstance(cause, httpx2.LocalProtocolError):
            return ModelError(f"No request to {self._who} can be sent ({reason}). Check headers=.")
        if isinstance(cause, httpx2.TimeoutException):
            return self._late()
        return Setback("lost", f"The connection was cut ({reason}).")

    def _late(self) -> Setback:
        seconds = self._endpoint.timeout
        return Setback("lost", f"No reply within {seconds:g} s. Endpoint(timeout=...) allows more.")
