"""HTTP clients that each serve one request at a time.

One shared client looks over all of its connections twice for each request, under a lock, so its
work grows with the square of the concurrency.
"""

import weakref
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import httpx2


class Clients:
    """As many as have been needed at once. Each keeps its connection open."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._settings: dict[str, Any] = {}
        self._idle: dict[str, deque[httpx2.Client]] = defaultdict(deque)

    def prepare(self) -> None:
        """Do the slow part once, before any worker needs it."""
        import httpx2

        self._settings = self._settings or {
            "timeout": httpx2.Timeout(self._timeout, connect=min(self._timeout, 10)),
            "follow_redirects": False,  # Questions go only where the user sent them.
            "verify": httpx2.create_ssl_context(),
        }

    @contextmanager
    def borrowed(self, url: str) -> Iterator["httpx2.Client"]:
        import httpx2

        try:
            client = self._idle[url].pop()
        except IndexError:
            client = httpx2.Client(**self._settings)
            weakref.finalize(self, client.close).atexit = False
        try:
            yield client
        finally:
            self._idle[url].append(client)
