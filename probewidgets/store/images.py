"""The `images` table. A picture is stored once, and JSON cells name it by its hash."""

import re
from collections.abc import Iterable, Mapping

from probewidgets.core.records import Json, digest
from probewidgets.store.database import AMONG, Database, decode, encode

# Inside a JSON text a quote is escaped, so these match only a whole string.
_DATA_URL = re.compile(r'(?<=[\[,:])"(data:image/[^"\\]*)"')
_MARK = "stored-image:"
_STORED = re.compile(f'"({_MARK}[0-9a-f]{{32}})"')


def pack(database: Database, value: Json) -> str:
    """Like `encode`, with each data URL moved into the table."""

    def store(found: re.Match[str]) -> str:
        key = _MARK + digest(found[1])
        if not database.query("SELECT 1 FROM images WHERE key = ?", [key]):
            with database.transaction() as connection:
                connection.execute("INSERT OR IGNORE INTO images VALUES (?, ?)", (key, found[1]))
        return f'"{key}"'

    text = encode(value)
    return _DATA_URL.sub(store, text) if '"data:image/' in text else text


def unpack(database: Database, cells: Iterable[str | None]) -> list[Json]:
    """The inverse of `pack`. Values that hold one picture share its memory."""
    texts = list(cells)
    values = decode(texts)
    named = {at: _STORED.findall(text) for at, text in enumerate(texts) if text and _MARK in text}
    if named:
        keys = encode(list({key for found in named.values() for key in found}))
        urls = dict(database.query(f"SELECT key, url FROM images WHERE key {AMONG}", [keys]))
        for at in named:
            values[at] = _restored(values[at], urls)
    return values


def _restored(value: Json, urls: Mapping[str, str]) -> Json:
    if isinstance(value, dict):
        return {key: _restored(item, urls) for key, item in value.items()}
    if isinstance(value, list):
        return [_restored(item, urls) for item in value]
    return urls.get(value, value) if isinstance(value, str) else value
