"""Look-up on the web: a MediaWiki such as Wikipedia, or a SearXNG server."""

import json

from probewidgets.core.records import Json
from probewidgets.errors import ProbeError
from probewidgets.tools.documents import passages_of

WIKIPEDIA = "https://en.wikipedia.org/w/api.php"
MAX_REPLY = 5 * 2**20
_SECONDS = 20
_HEADERS = {"User-Agent": "probewidgets (language model evaluation)"}
_ADVICE = {
    403: " A SearXNG server needs json among the search formats in its settings.yml.",
    429: " It is limiting requests: try again later.",
} | dict.fromkeys((301, 302, 303, 307, 308), " Redirects are not followed: pass the final address.")


class _Service:
    inspires = False

    def __init__(self, address: str, name: str) -> None:
        self.name, self._address = name, address
        # Derivations of one question often send the same query.
        self._found: dict[str, list[tuple[str, str]]] = {}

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
        import httpx2

        url, body = self._address + path, bytearray()
        try:
            # It follows no redirect, so queries go only to the address that the user named.
            with httpx2.stream(
                "GET", url, params=parameters, headers=_HEADERS, timeout=_SECONDS
            ) as reply:
                if not reply.is_success:
                    advice = _ADVICE.get(reply.status_code, "")
                    raise ProbeError(f"{self._address} answered {reply.status_code}.{advice}")
                for chunk in reply.iter_bytes():
                    body += chunk
                    if len(body) > MAX_REPLY:
                        break
        except (httpx2.RequestError, httpx2.InvalidURL) as error:
            raise ProbeError(f"{self._address} cannot be reached: {error}") from error
        return json.loads(body[:MAX_REPLY])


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
