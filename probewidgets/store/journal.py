"""What a model's runs leave behind: edits, steps and finished results."""

import getpass
import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from probewidgets.core.edits import UNDO, Edit
from probewidgets.core.records import Json, digest
from probewidgets.core.results import display
from probewidgets.core.wording import mended
from probewidgets.store.database import AMONG, Database, decode, encode
from probewidgets.store.images import pack, unpack

WHOLE_STUDY = ""
"""In place of a model's name, for what belongs to no one model."""


def _author() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # Containers may run under a user id that has no name.
        return "unknown"


def _documents(cells: Sequence[str]) -> list[Json]:
    """An edit's call and effect as JSON, with any half of an emoji from a browser mended."""
    return [
        mended(value) if "\\ud" in cell else value
        for cell, value in zip(cells, decode(cells), strict=True)
    ]


def _canonical(call: Mapping[str, Json]) -> str:
    return encode(dict(sorted(call.items())))


@dataclass(frozen=True)
class StoredEdits:
    """See `edits.EditLog`."""

    database: Database
    model: str = WHOLE_STUDY

    @property
    def saved(self) -> bool:
        return self.database.path is not None

    def entries(self) -> list[Edit]:
        return self._where("1")

    def revision(self) -> int:
        [(last,)] = self.database.query("SELECT coalesce(max(number), 0) FROM edits")
        return int(last)

    def of_any_model(self, kinds: Sequence[str]) -> list[Edit]:
        """The entries of these kinds in every model's log, and all the entries that undo one."""
        return self._select(f"kind {AMONG}", encode([*kinds, UNDO]))

    def find(self, kind: str, call: Mapping[str, Json]) -> Edit | None:
        found = self._where("kind = ? AND call = ?", kind, _canonical(call))
        return replace(found[0], repeated=True) if found else None

    def record(
        self,
        kind: str,
        call: Mapping[str, Json],
        effect: Mapping[str, Json] | None = None,
        *,
        again: bool = False,
    ) -> Edit:
        with self.database.transaction() as connection:
            if not again and (known := self.find(kind, call)):
                return known
            time = datetime.now(UTC).isoformat(timespec="seconds")
            added = connection.execute(
                "INSERT INTO edits VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                (self.model, time, _author(), kind, _canonical(call), encode(effect or {})),
            )
            edit = self._where("number = ?", added.lastrowid)[0]
        display().edited()
        return edit

    def _where(self, condition: str, *values: object) -> list[Edit]:
        return self._select(f"model = ? AND {condition}", self.model, *values)

    def _select(self, condition: str, *values: object) -> list[Edit]:
        rows = self.database.query(
            "SELECT number, time, author, kind, call, effect FROM edits"
            f" WHERE {condition} ORDER BY number",
            values,
        )
        return [
            Edit(number, time, author, kind, *_documents(documents))
            for number, time, author, kind, *documents in rows
        ]


@dataclass(frozen=True)
class StoredSteps:
    """See `ports.Steps`."""

    database: Database
    model: str
    verb: str
    run: str
    options: Mapping[str, Json]

    @classmethod
    def of(
        cls, database: Database, model: str, verb: str, options: Mapping[str, Json], seed: int
    ) -> "StoredSteps":
        """The run with these options and this seed, whether or not it has begun."""
        return cls(database, model, verb, digest(json.loads(encode(options)), seed), options)

    @classmethod
    def begun(cls, database: Database, model: str, verb: str) -> list["StoredSteps"]:
        """The runs of a verb that have a step, oldest first."""
        sql = "SELECT run, options FROM runs WHERE model = ? AND verb = ? ORDER BY rowid"
        rows = database.query(sql, [model, verb])
        return [cls(database, model, verb, run, *unpack(database, [text])) for run, text in rows]

    def read(self, first: int = 0, count: int = -1) -> list[Json]:
        rows = self.database.query(
            "SELECT step FROM steps WHERE model = ? AND verb = ? AND run = ? AND number >= ?"
            " ORDER BY number LIMIT ?",
            [self.model, self.verb, self.run, first, count],
        )
        return unpack(self.database, (step for (step,) in rows))

    def write(self, first: int, steps: Sequence[Json]) -> list[Json]:
        key = (self.model, self.verb, self.run)
        with self.database.transaction() as connection:
            connection.execute(
                "INSERT OR IGNORE INTO runs VALUES (?, ?, ?, ?)",
                (*key, pack(self.database, self.options)),
            )
            connection.executemany(
                "INSERT OR IGNORE INTO steps VALUES (?, ?, ?, ?, ?)",
                [(*key, n, pack(self.database, step)) for n, step in enumerate(steps, first)],
            )
            return self.read(first, len(steps))


@dataclass(frozen=True)
class StoredResults:
    """See `ports.ResultStore`."""

    database: Database
    model: str = WHOLE_STUDY

    def get(self, key: str) -> Json | None:
        return unpack(self.database, [self._text(key)])[0]

    def put(self, key: str, document: Json) -> None:
        text = pack(self.database, document)
        # A replay writes nothing, so it also works on a read-only file.
        if text != self._text(key):
            with self.database.transaction() as connection:
                connection.execute(
                    "INSERT OR REPLACE INTO documents VALUES (?, ?, ?)", (self.model, key, text)
                )

    def update(self, key: str, change: Callable[[Json | None], Json]) -> Json:
        with self.database.transaction():
            self.put(key, change(self.get(key)))
            return self.get(key)

    def transaction(self) -> AbstractContextManager[object]:
        return self.database.transaction()

    def keys(self, prefix: str = "") -> list[str]:
        sql = "SELECT key FROM documents WHERE model = ? ORDER BY rowid"
        return [key for (key,) in self.database.query(sql, [self.model]) if key.startswith(prefix)]

    def touch(self, key: str) -> None:
        with self.database.transaction() as connection:
            connection.execute(
                "INSERT OR REPLACE INTO documents SELECT * FROM documents"
                " WHERE model = ? AND key = ?",
                (self.model, key),
            )

    def _text(self, key: str) -> str | None:
        sql = "SELECT document FROM documents WHERE model = ? AND key = ?"
        rows = self.database.query(sql, [self.model, key])
        return rows[0][0] if rows else None
