"""The text in a file, which may be compressed."""

import gzip
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow as pa

from probewidgets.readers import limits
from probewidgets.readers.table import NotATable

_UNPACKERS: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b\x08": gzip.open,
    b"\x28\xb5\x2f": lambda path: pa.input_stream(path, compression="zstd"),
}


def read_text(path: Path) -> tuple[str, str | None]:
    """The text, with plain line ends, and the encoding that it was read in."""
    from bs4.dammit import UnicodeDammit

    limits.require_size(path.name, "its size in bytes", path.stat().st_size, limits.MAX_FILE_BYTES)
    with path.open("rb") as file:
        unpack = _UNPACKERS.get(file.read(3))
    data = _unpacked(path, unpack) if unpack else path.read_bytes()
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text = (decoded.unicode_markup or "").replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\0", 0, 1000) > 2:
        raise NotATable(f"{path.name} is not text in a known encoding. Save it as UTF-8.")
    return text, decoded.original_encoding


def _unpacked(path: Path, unpack: Callable[[Path], Any]) -> bytes:
    size = 0  # Counted without keeping anything, so that it is known before memory is spent.
    with unpack(path) as stream:
        while block := stream.read(2**20):
            size += len(block)
            limits.require_size(path.name, "its unpacked size", size, limits.MAX_FILE_BYTES)
    with unpack(path) as stream:
        return bytes(stream.read(size))
