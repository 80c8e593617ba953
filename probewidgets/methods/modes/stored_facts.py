"""The modes' boundaries and contrasts, kept in the study file so that each is found once."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property

from probewidgets.core.ports import ResultStore
from probewidgets.core.records import Json, digest
from probewidgets.errors import StoreError
from probewidgets.methods.modes.evidence import Evidence, Key, key_of
from probewidgets.version import __version__

_KEY = "modes/facts"


class StoredFacts:
    """Facts about groups of failures. They are dropped when any attempt or verdict changes."""

    def __init__(self, evidence: Evidence, result_store: ResultStore) -> None:
        self.result_store, self._evidence = result_store, evidence
        self._has_new = False

    def get(self, name: str, members: Sequence[Key], work_out: Callable[[], Json]) -> Json:
        """The stored fact of that name about these failures, or else the one worked out now."""
        key = f"{name} {digest(members)}"
        if key not in self._facts:
            self._facts[key], self._has_new = work_out(), True
        return self._facts[key]

    def save(self) -> None:
        """Store what has been worked out, in one write."""
        if self._has_new:
            self._has_new = False
            document = {"version": 1, "evidence": self._digest, "facts": dict(self._facts)}
            with suppress(StoreError):  # A file that is read-only can still be looked at.
                self.result_store.put(_KEY, document)

    @cached_property
    def _facts(self) -> dict[str, Json]:
        document = self.result_store.get(_KEY)
        return document["facts"] if document and document["evidence"] == self._digest else {}

    @cached_property
    def _digest(self) -> str:
        evidence = self._evidence
        # Failures come first, so their number says which attempts failed.
        attempts = [(*key_of(a), a.case.reference, a.case.passages) for a in evidence.attempts]
        sampled = sorted(evidence.sampled)
        return digest(__version__, evidence.data, attempts, len(evidence.failures), sampled)
