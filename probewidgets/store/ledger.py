"""Replies and spending: the `Ledger` port."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from probewidgets.core.ports import Settled
from probewidgets.core.records import Reply, Spending
from probewidgets.errors import StoreError
from probewidgets.store.database import AMONG, Database, encode
from probewidgets.store.traces import trace_cells, with_trace

_SPENT = """
    SELECT role, model, sum(calls), sum(input_tokens), sum(output_tokens), sum(cost)
    FROM (SELECT * FROM spending UNION ALL SELECT role, model, 1, 0, 0, cost FROM bookings)
    GROUP BY role, model
"""
_ADD_SPENDING = """
    INSERT INTO spending SELECT role, model, 1, ?, ?, ? FROM bookings WHERE ticket = ?
    ON CONFLICT (role, model) DO UPDATE SET
        calls = calls + 1,
        input_tokens = input_tokens + excluded.input_tokens,
        output_tokens = output_tokens + excluded.output_tokens,
        cost = coalesce(cost + excluded.cost, cost, excluded.cost)
"""
_ADD_REPLY = "INSERT OR IGNORE INTO replies VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
_ROUNDING = 1e-12
"""Lets ten calls at 0.1 fit a cap of 1."""


class StoredLedger:
    """See `ports.Ledger`."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._unwritten: list[Settled] = []

    @property
    def file(self) -> Path | None:
        return self._database.path

    def replies(self, keys: Sequence[str]) -> dict[str, Reply]:
        with suppress(StoreError):  # Reading must still work. `reserve` refuses any new call.
            self._write()
        rows = self._database.query(f"SELECT * FROM replies WHERE key {AMONG}", [encode(keys)])
        return {
            key: with_trace(
                self._database,
                Reply(text, reasoning, bool(truncated), bool(refused), None, *tokens),
                (trace, passages),
            )
            for key, text, reasoning, truncated, refused, *tokens, trace, passages in rows
        }

    def reserve(
        self,
        role: str,
        model: str,
        costs: Sequence[float | None],
        *,
        max_calls: int | None,
        max_cost: float | None,
    ) -> list[int]:
        self._write()
        tickets = []
        with self._database.transaction() as connection:
            spent = self.spending()
            calls, total = sum(row.calls for row in spent), sum(row.cost or 0 for row in spent)
            for cost in costs:
                calls, total = calls + 1, total + (cost or 0)
                if max_calls is not None and calls > max_calls:
                    break
                if max_cost is not None and total > max_cost + _ROUNDING:
                    break
                booked = connection.execute(
                    "INSERT INTO bookings VALUES (NULL, ?, ?, ?)", (role, model, cost)
                )
                tickets.append(booked.lastrowid or 0)
        return tickets

    def settle(self, calls: Iterable[Settled]) -> None:
        self._unwritten.extend(calls)
        self._write()

    def _write(self) -> None:
        """Store replies. After a full disk or a lock, they stay in memory to be stored later."""
        if not self._unwritten:
            return
        with self._database.lock:
            waiting = list(self._unwritten)
            with self._database.transaction() as connection:
                for ticket, key, reply, cost in waiting:
                    tokens = (reply.input_tokens, reply.output_tokens)
                    connection.execute(_ADD_SPENDING, (*tokens, cost, ticket))
                    self.release([ticket])
                    if key is not None and reply.error is None:
                        cells = (key, reply.text, reply.reasoning, reply.truncated, reply.refused)
                        trace = trace_cells(self._database, reply)
                        connection.execute(_ADD_REPLY, (*cells, *tokens, *trace))
            del self._unwritten[: len(waiting)]

    def release(self, tickets: Iterable[int]) -> None:
        with self._database.transaction() as connection:
            connection.executemany("DELETE FROM bookings WHERE ticket = ?", zip(tickets))

    def forget(self, keys: Sequence[str]) -> None:
        with self._database.transaction() as connection:
            connection.execute(f"DELETE FROM replies WHERE key {AMONG}", [encode(keys)])

    def vectors(self, embedder: str, keys: Sequence[str]) -> dict[str, bytes]:
        sql = f"SELECT key, vector FROM vectors WHERE embedder = ? AND key {AMONG}"
        return dict(self._database.query(sql, [embedder, encode(keys)]))

    def add_vectors(self, embedder: str, vectors: Mapping[str, bytes]) -> None:
        with self._database.transaction() as connection:
            connection.executemany(
                "INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)",
                ((embedder, *pair) for pair in vectors.items()),
            )

    def spending(self) -> list[Spending]:
        return [Spending(*row) for row in self._database.query(_SPENT)]
