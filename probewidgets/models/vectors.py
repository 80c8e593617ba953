"""Places to keep embeddings, so that no text is embedded twice."""

import sqlite3
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import Protocol

import numpy as np

from probewidgets.errors import ModelError, ProbeWarning
from probewidgets.models.machine import cache_folder

_KEYS_PER_QUERY = 900


def packed(embedder: str, keys: Sequence[str], vectors: object) -> dict[str, bytes]:
    """Each key's vector as it is kept: of unit length, in little-endian float32."""
    try:
        rows = np.array(vectors, np.float64)
    except (TypeError, ValueError):
        rows = np.zeros(0)
    if rows.ndim != 2 or len(rows) != len(keys) or not rows.size or not np.isfinite(rows).all():
        raise ModelError(
            f"The embedder {embedder} gave no usable vectors for {len(keys)} texts. It must give "
            "one row of finite numbers for each text, all of the same length."
        )
    rows[~rows.any(axis=1)] = 1  # A zero vector has no direction, so all such texts share one.
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    return {key: row.tobytes() for key, row in zip(keys, rows.astype("<f4"), strict=True)}


class VectorStore(Protocol):
    """The part of `ports.Ledger` that keeps vectors."""

    def vectors(self, embedder: str, keys: Sequence[str]) -> dict[str, bytes]: ...

    def add_vectors(self, embedder: str, vectors: Mapping[str, bytes]) -> None: ...


class InMemory:
    """Keeps one embedder's vectors for as long as it lives."""

    def __init__(self) -> None:
        self._kept: dict[str, bytes] = {}

    def vectors(self, embedder: str, keys: Sequence[str]) -> dict[str, bytes]:
        return {key: self._kept[key] for key in keys if key in self._kept}

    def add_vectors(self, embedder: str, vectors: Mapping[str, bytes]) -> None:
        self._kept |= vectors


class UserCache:
    """Keeps vectors for all of a user's studies. A cache that does not work only costs time."""

    def __init__(self, variant: str = "") -> None:
        self._variant = variant
        """Keeps apart the vectors of one model's different files, such as quantised weights."""
        self._spare: InMemory | None = None

    def vectors(self, embedder: str, keys: Sequence[str]) -> dict[str, bytes]:
        found = self._spare.vectors(embedder, keys) if self._spare else {}
        with self._forgiving(), closing(_connect()) as database:
            for start in range(0, len(keys), _KEYS_PER_QUERY):
                part = keys[start : start + _KEYS_PER_QUERY]
                marks = ",".join("?" * len(part))
                query = f"SELECT key, vector FROM vectors WHERE embedder = ? AND key IN ({marks})"
                found.update(database.execute(query, [embedder + self._variant, *part]))
        return found

    def add_vectors(self, embedder: str, vectors: Mapping[str, bytes]) -> None:
        with self._forgiving(), closing(_connect()) as database, database:
            rows = ((embedder + self._variant, key, vector) for key, vector in vectors.items())
            database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)", rows)
        if self._spare:
            self._spare.add_vectors(embedder, vectors)

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            if self._spare is None:
                self._spare = InMemory()
                warnings.warn(
                    f"Embeddings cannot be cached in {cache_folder()} ({error}), so they last only "
                    "for this study. Delete that folder, or set PROBEWIDGETS_CACHE to another.",
                    ProbeWarning,
                    stacklevel=2,
                )


def _connect() -> sqlite3.Connection:
    cache_folder().mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(cache_folder() / "embeddings.sqlite", timeout=60)
    database.execute(
        "CREATE TABLE IF NOT EXISTS vectors"
        " (embedder TEXT, key TEXT, vector BLOB NOT NULL, PRIMARY KEY (embedder, key))"
    )
    return database
