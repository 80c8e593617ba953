"""Look-up on the web: a MediaWiki such as Wikipedia, or a SearXNG server."""

import json
import os
import threading
import time

from probewidgets.core.records import Json
from probewidgets.errors import ModelError, ProbeError
from probewidgets.models.complaints import retry_after
from probewidgets.models.network import http_client
from probewidgets.tools.documents import passages_of
from probewidgets.version import __version__

WIKIPEDIA = "https://en.wikipedia.org/w/api.php"
MAX_REPLY = 5 * 2**20
_SECONDS = 20
_TRIES = 4
_USUAL_WAIT = 5.0
_LONGEST_WAIT = 120.0
_ADVICE = {
    403: " A SearXNG server needs json among the search formats in its settings.yml.",
    429: " It is limiting requests. Set PROBEWIDGETS_CONTACT to your e-mail address, for which"
    " Wikipedia allows more, or try again later.",
} | dict.fromkeys((301, 302, 303, 307, 308), " Redirects are not followed: pass the final address.")


class _Service:
    inspires = False

    def __init__(self, address: str, name: str) -> None:
        self.name, self._address = name, address
        # Derivations of one question often send the same query.
        self._found: dict[str, list[tuple[str, str]]] = {}
        self._one_at_a_time = threading.Lock()

    def __call__(self, query: str) -> list[tuple[str, str]]:
        if query not in self._found:
            try:
                self._found[query] = self._search(query)
            except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
                raise ProbeError(
                    f"{self._address} did not send search results as JSON of under "
                    f"{MAX_REPLY:,} bytes. Pass the address of a SearXNG server or of an api.php."
                ) from error
        return self._found[query]

    def _search(self, query: str) -> list[tuple[str, str]]:
        raise NotImplementedError

    def _get(self, path: str = "", **parameters: str | int) -> Json:
        """The JSON at a path. When the service says that it is busy, this waits as it asks."""
        with self._one_at_a_time:
            for tried in range(1, _TRIES + 1):
                status, asked, body = self._fetch(self._address + path, parameters)
                wait = asked or _USUAL_WAIT * tried
                busy = status == 429 or (status == 503 and asked is not None)
                if not busy or tried == _TRIES or wait > _LONGEST_WAIT:
                    break
                time.sleep(wait)
        if not 200 <= status < 300:
            raise ProbeError(f"{self._address} answered {status}.{_ADVICE.get(status, '')}")
        return json.loads(body[:MAX_REPLY])

    def _fetch(self, url: str, parameters: Json) -> tuple[int, float | None, bytearray]:
        """The status, the seconds that the service asks us to wait, and the start of the body."""
        import httpx2

        body = bytearray()
        try:
            with (
                http_client(url, _SECONDS) as client,
                client.stream("GET", url, params=parameters, headers=_headers()) as reply,
            ):
                for chunk in reply.iter_bytes() if reply.is_success else ():
                    body += chunk
                    if len(body) > MAX_REPLY:
                        break
                return reply.status_code, retry_after(reply.headers), body
        except (httpx2.RequestError, httpx2.InvalidURL, ModelError) as error:
            raise ProbeError(f"{self._address} cannot be reached: {error}") from error


def _headers() -> dict[str, str]:
    """Wikipedia allows ten requests a minute to a client that names nobody to contact."""
    contact = " ".join(os.environ.get("PROBEWIDGETS_CONTACT", "").split())
    about = contact.encode("ascii", "ignore").decode() or "language model evaluation"
    return {"User-Agent": f"probewidgets/{__version__} ({about})"}


class Wiki(_Service):
    """The introductions of the pages that a MediaWiki's search finds."""

    description = "Searches an encyclopedia by keywords. Use it for facts about the world."

    def _search(self, query: str) -> list[tuple[str, str]]:
        reply = self._get(
            action="query",
            generator="search",
            gsrsearch=query,
            gsrlimit=3,
            prop="extracts|info",
            inprop="url",
            # The API gives several extracts at once only if they are introductions.
            exintro=1,
            explaintext=1,
            format="json",
            formatversion=2,
        )
        if "error" in reply:
            raise ProbeError(f"{self._address} refused the search: {reply['error']['info']}")
        pages = sorted(reply.get("query", {}).get("pages", []), key=lambda page: page["index"])
        return [
            (page["fullurl"], passage)
            for page in pages
            for passage in list(passages_of(page.get("extract", "")))[:2]
        ]


class Searxng(_Service):
    """The snippets of a SearXNG search. The pages themselves are never fetched."""

    description = "Searches the web by keywords. Use it for facts about the world."

    def _search(self, query: str) -> list[tuple[str, str]]:
        # A word that starts with ! or : would be a command to the server.
        words = " ".join(word.lstrip("!:<") for word in query.split())
        return [
            (str(result["url"]), str(result["content"]))
            for result in self._get("/search", q=words, format="json")["results"]
            if result.get("content") and result.get("url")
        ]
