"""HTTP to an OpenAI-compatible server, or to whichever of its replicas is up."""

import json
import os
import re
import threading
import time
import weakref
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, unquote, urlsplit

from probewidgets.errors import ModelError
from probewidgets.models.complaints import complaint_of, triage
from probewidgets.models.completions import amount, field
from probewidgets.models.endpoint import (
    PROVIDERS,
    Endpoint,
    addresses_of,
    provider_of,
    public_address,
)
from probewidgets.models.model import Setback, without_secrets
from probewidgets.models.settings import MAX_CONCURRENCY
from probewidgets.records import Json

if TYPE_CHECKING:
    import httpx2
    import openai

MAX_BODY_BYTES = 32_000_000
REST_SECONDS = 5.0
"""How long a replica that failed is passed over."""
_PARTLY_HIDDEN_KEY = re.compile(r"[\w-]{0,12}\*{4,}[\w-]{0,8}")


@dataclass
class _Replica:
    client: "openai.OpenAI"
    resting_until: float = 0.0
    under_way: int = 0
    last_used: float = 0.0


class Connection:
    """Makes one try at each request, and turns whatever goes wrong into a `Setback` or error."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._provider = PROVIDERS.get(provider_of(endpoint) or "")
        self._addresses = addresses_of(endpoint)
        self.addresses = [public_address(address) for address in self._addresses]
        self._who = f"{endpoint.name} at {', '.join(self.addresses)}"
        if self._provider is None and endpoint.name.partition("/")[0] in PROVIDERS:
            self._who += " (with base_url, the name is sent prefix and all)"
        variable = f"Set {self._provider.key_variable} or pass" if self._provider else "Pass"
        self._key_hint = f"{variable} pw.Endpoint(..., api_key=...)"
        self._lock = threading.Lock()
        self._key: str | None = None
        self._secrets: list[str] = []
        self._replicas: list[_Replica] = []

    def open(self) -> None:
        """Find the key, afresh for each run, so that setting it mends a run that had none."""
        provider = self._provider
        usual = os.environ.get(provider.key_variable, "") if provider else ""
        key = (self._endpoint.api_key or usual).strip()
        if not key and provider and provider.hosted and self.addresses == [provider.address]:
            raise ModelError(f"{self._endpoint.name} needs an API key. {self._key_hint}.")
        headers = list(self._endpoint.headers.values())
        if not all(text.isascii() and text.isprintable() for text in (key, *headers)):
            raise ModelError(
                f"The API key or a header for {self._endpoint.name} has a line break or another "
                "character that HTTP cannot carry. Copy it again."
            )
        with self._lock:
            if key == self._key:
                return
            secrets = [key, *headers, *(header.rpartition(" ")[2] for header in headers)]
            for parts in map(urlsplit, self._addresses):
                secrets += [unquote(parts.password or ""), *dict(parse_qsl(parts.query)).values()]
            # A placeholder such as "x" is no secret, and hiding it would garble every message.
            self._secrets += [secret for secret in secrets if len(secret) >= 6]
            self._replicas = [_Replica(self._client(address, key)) for address in self._addresses]
            for replica in self._replicas:
                weakref.finalize(replica, replica.client.close).atexit = False
            self._key = key

    def post(self, path: str, body: Json) -> Json:
        """The JSON that a server answers. A replica that cannot be reached is passed over."""
        untried = list(self._replicas)
        while True:
            replica = self._choose(untried)
            untried = [other for other in untried if other is not replica]
            try:
                return self._exchange(replica.client, path, body)
            except Setback as setback:
                if setback.kind != "rejected":
                    replica.resting_until = time.monotonic() + REST_SECONDS
                if setback.kind not in ("unreachable", "busy") or not untried:
                    raise
            finally:
                with self._lock:
                    replica.under_way -= 1

    def refusal(self, status: int, body: Json, headers: Mapping[str, str]) -> Setback | ModelError:
        """The error for a status and its body, less any key that the server quotes."""
        complaint = without_secrets(complaint_of(body), self._secrets)
        complaint = _PARTLY_HIDDEN_KEY.sub("[hidden]", complaint)
        return triage(status, complaint, headers, who=self._who, key_hint=self._key_hint)

    def _choose(self, replicas: list[_Replica]) -> _Replica:
        now = time.monotonic()
        with self._lock:
            best = min(
                replicas, key=lambda r: (max(r.resting_until, now), r.under_way, r.last_used)
            )
            best.under_way, best.last_used = best.under_way + 1, now
            return best

    def _client(self, address: str, key: str) -> "openai.OpenAI":
        import httpx2
        import openai

        headers: dict[str, Any] = {}
        if provider_of(self._endpoint) != "openai":
            # The library sends these from the environment, where they are meant for OpenAI alone.
            custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
            names = [line.partition(":")[0].strip() for line in custom]
            headers = dict.fromkeys([*names, "OpenAI-Organization", "OpenAI-Project"], openai.omit)
        headers |= {"Authorization": f"Bearer {key or 'none'}", **self._endpoint.headers}
        parts = urlsplit(address)
        seconds = self._endpoint.timeout
        return openai.OpenAI(
            api_key=key or "none",
            admin_api_key="",
            base_url=parts._replace(query="").geturl(),
            default_query=dict(parse_qsl(parts.query)),
            default_headers=headers,
            max_retries=0,
            timeout=httpx2.Timeout(seconds, connect=min(seconds, 10)),
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False,  # Questions go only where the user sent them.
                limits=httpx2.Limits(
                    max_connections=None, max_keepalive_connections=MAX_CONCURRENCY
                ),
            ),
        )

    def _exchange(self, client: "openai.OpenAI", path: str, body: Json) -> Json:
        import httpx2
        import openai

        deadline = time.monotonic() + self._endpoint.timeout
        try:
            content = json.dumps(body).encode()
            response = client.post(path, cast_to=httpx2.Response, content=content, stream=True)
            answer = self._read(response, deadline)
        except openai.APIStatusError as error:
            failure = self.refusal(error.status_code, error.body, error.response.headers)
        except (openai.APIConnectionError, httpx2.RequestError) as error:
            failure = self._broken(error.__cause__ if isinstance(error, openai.APIError) else error)
        else:
            # A gateway that has already sent its 200 reports a later error in the body.
            holder = field(answer, "choices", 0) or answer
            if not field(holder, "error"):
                return answer
            status = int(amount(holder, "error", "code") or 500)
            failure = self.refusal(status if 400 <= status < 600 else 500, holder, response.headers)
        # Raised out here, so that the library's error, which holds the key, is not chained to it.
        raise failure

    def _read(self, response: "httpx2.Response", deadline: float) -> Json:
        body = bytearray()
        try:
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > MAX_BODY_BYTES:
                    raise Setback("lost", f"The reply is over {MAX_BODY_BYTES:,} bytes.")
                if time.monotonic() > deadline:
                    raise self._late()
        finally:
            response.close()
        try:
            return json.loads(body.decode(errors="replace"))
        except (ValueError, RecursionError):
            start = without_secrets(body[:4000].decode(errors="replace"), self._secrets)[:80]
            raise Setback("fault", f"The server's reply is not JSON: {start!r}") from None

    def _broken(self, cause: BaseException | None) -> Setback:
        import httpx2

        reason = without_secrets(f"{type(cause).__name__}: {cause}", self._secrets)
        if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
            return Setback(
                "unreachable",
                f"{self._who} cannot be reached ({reason}). Start the server or check its address, "
                "then run this again. Answers so far are stored.",
            )
        if isinstance(cause, httpx2.TimeoutException):
            return self._late()
        return Setback("lost", f"The connection was cut ({reason}).")

    def _late(self) -> Setback:
        seconds = self._endpoint.timeout
        return Setback("lost", f"No reply within {seconds:g} s. Endpoint(timeout=...) allows more.")
