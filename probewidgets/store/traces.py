"""A reply's trace and retrieved passages, as two cells of the `replies` or `attempts` table."""

from collections.abc import Sequence
from dataclasses import replace

from probewidgets.core.codec import decode_messages, encode_messages
from probewidgets.core.records import Reply
from probewidgets.store.database import Database
from probewidgets.store.images import pack, unpack


def trace_cells(database: Database, reply: Reply) -> tuple[str | None, str | None]:
    """The `trace` and `contexts` cells."""
    return (
        pack(database, encode_messages(reply.trace)) if reply.trace else None,
        None if reply.passages is None else pack(database, reply.passages),
    )


def with_trace(database: Database, reply: Reply, cells: Sequence[str | None]) -> Reply:
    """The reply with what `trace_cells` stored."""
    if not any(cells):
        return reply
    trace, passages = unpack(database, cells)
    retrieved = None if passages is None else tuple(passages)
    return replace(reply, trace=decode_messages(trace or ()), passages=retrieved)
