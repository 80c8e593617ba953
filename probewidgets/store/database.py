"""The connection to a study file: transactions, migrations, and errors that a user can act on."""

import json
import sqlite3
import threading
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from probewidgets.core.records import Json
from probewidgets.errors import StoreError
from probewidgets.store.migrations import APPLICATION_ID, MIGRATIONS, migrate

LOCK_SECONDS = 60
AMONG = "IN (SELECT value FROM json_each(?))"
"""Tests a column against a list of any length, passed through `encode`."""

_ADVICE = {
    sqlite3.SQLITE_NOTADB: "is not a study file. Pass one that probewidgets saved, or a new path",
    sqlite3.SQLITE_CORRUPT: "is damaged. Restore it from a copy, or try sqlite3's .recover",
    sqlite3.SQLITE_FULL: "cannot grow: the disk is full. What was stored is safe. Free some space "
    "and run the cell again",
    sqlite3.SQLITE_IOERR: "could not be read or written. Check that its disk is there and has "
    "space, and run the cell again",
    sqlite3.SQLITE_READONLY: "is read-only, or was moved while open. Work on a copy: "
    "study.save(new_path)",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check that it is a file, in a folder that exists "
    "and that you may write to",
    sqlite3.SQLITE_BUSY: f"has been locked by another program for {LOCK_SECONDS} s. Close that "
    "program and run the cell again",
}


def encode(value: Json) -> str:
    """JSON for a cell. Arrays and NumPy numbers become plain, and anything else its text."""
    return _ENCODER.encode(value)


_ENCODER = json.JSONEncoder(
    separators=(",", ":"),
    default=lambda value: value.tolist() if hasattr(value, "tolist") else str(value),
)


def decode(cells: Iterable[str | None]) -> list[Json]:
    """The values of JSON cells, with None for NULL. One parse of them all is much the quickest."""
    listed = [cell or "null" for cell in cells]
    try:
        values: list[Json] = json.loads(f"[{','.join(listed)}]")
    except json.JSONDecodeError as error:  # SQLite checks its own structure, but no cell's bytes.
        raise StoreError(f"The study file {_ADVICE[sqlite3.SQLITE_CORRUPT]}.") from error
    return values


def _close(connection: sqlite3.Connection) -> None:
    """Close the file, and delete its empty journal unless another kernel is writing."""
    with suppress(sqlite3.Error):
        connection.execute("PRAGMA busy_timeout = 0")
        if connection.execute("PRAGMA journal_mode").fetchone() == ("truncate",):
            connection.execute("PRAGMA journal_mode = DELETE")
    connection.close()


class Database:
    """One connection, shared by all threads.

    It keeps SQLite's rollback journal: with a write-ahead log, a copy of the file alone could lack
    the latest answers and edits. The journal is emptied after each write and deleted on closing,
    since a file that comes and goes makes JupyterLab's folder listing fail.
    """

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.lock = threading.RLock()
        with self._explained(path):
            self._connection = self._connect(path)
        self._require_whole()
        try:
            self._migrate()
        except StoreError as error:
            if getattr(error.__cause__, "sqlite_errorcode", 0) & 0xFF != sqlite3.SQLITE_READONLY:
                raise
            self._migrate_a_copy()

    def query(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        """All rows of one SELECT."""
        with self.lock, self._explained(self.path):
            return self._connection.execute(sql, values).fetchall()

    def revision(self) -> object:
        """A value that changes with every write, by this kernel or another."""
        with self.lock:
            others = self.query("PRAGMA data_version")
            return self._connection, self._connection.total_changes, others

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Write all or nothing, with other threads and kernels shut out. May be nested."""
        with self.lock, self._explained(self.path):
            if self._connection.in_transaction:
                yield self._connection
                return
            with self._connection as connection:
                # Set here and not on connecting, which would alter a file that turns out to be no
                # study.
                connection.execute("PRAGMA journal_mode = TRUNCATE")
                connection.execute("BEGIN IMMEDIATE")
                yield connection

    def move_to(self, path: Path | None) -> None:
        """Copy everything to a new file, or into memory, and carry on there."""
        with self.lock, self._explained(path):
            copy = self._connect(path)
            try:
                self._connection.backup(copy)
            except BaseException:  # What is left of the copy would pass for a study.
                copy.close()
                if path:
                    path.unlink(missing_ok=True)
                raise
            _close(self._connection)
            self._connection, self.path = copy, path

    def _connect(self, path: Path | None) -> sqlite3.Connection:
        connection = sqlite3.connect(
            path or ":memory:", LOCK_SECONDS, isolation_level=None, check_same_thread=False
        )
        weakref.finalize(self, _close, connection)
        return connection

    def _require_whole(self) -> None:
        """Refuse a damaged file. A bad index hides rows silently, and writing would spread it."""
        if self.query("PRAGMA quick_check(1)") != [("ok",)]:
            raise StoreError(f"{self.path} {_ADVICE[sqlite3.SQLITE_CORRUPT]}.")

    def _version(self) -> int:
        [(application, version, tables)] = self.query(
            "SELECT *, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        )
        if tables and application != APPLICATION_ID:
            raise StoreError(f"{self.path} {_ADVICE[sqlite3.SQLITE_NOTADB]}.")
        if version > len(MIGRATIONS):
            raise StoreError(
                f"{self.path} has format {version}, and this probewidgets reads formats up to "
                f"{len(MIGRATIONS)}. Upgrade probewidgets to open it."
            )
        return int(version)

    def _migrate(self) -> None:
        while (version := self._version()) < len(MIGRATIONS):
            with self.transaction() as connection:
                if self._version() == version:  # Another kernel may have got here first.
                    migrate(connection, version + 1, MIGRATIONS[version])

    def _migrate_a_copy(self) -> None:
        """An older file that may not be written is read through a copy, which refuses writes."""
        path = self.path
        self.move_to(None)
        self._migrate()
        self.path = path
        self._connection.execute("PRAGMA query_only = ON")

    @staticmethod
    @contextmanager
    def _explained(path: Path | None) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            # Only Python's own errors lack a code, such as the one for a cell that is not UTF-8.
            unreadable = sqlite3.SQLITE_CORRUPT * isinstance(error, sqlite3.OperationalError)
            advice = _ADVICE.get(getattr(error, "sqlite_errorcode", unreadable) & 0xFF)
            if advice is None:
                raise
            raise StoreError(f"{path or 'The study'} {advice}.") from error
