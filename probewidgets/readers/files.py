"""One file, recognised by its content."""

import gzip
import zipfile
import zlib
from pathlib import Path
from typing import Any, TypeAlias
from xml.etree.ElementTree import ParseError

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import zstandard
from bs4.dammit import UnicodeDammit

from probewidgets.errors import InputError
from probewidgets.readers import documents, grids, limits
from probewidgets.readers.logs import batch, inspect, lighteval, lm_eval, promptfoo
from probewidgets.readers.logs.fields import dig
from probewidgets.readers.table import NotATable, Options, Table, unindexed

BatchLines: TypeAlias = list[dict[str, Any]]
"""Half of an OpenAI Batch, which becomes a table only with its other half."""

_OTHER_KINDS = {
    b"SQLite format 3": "is a database. If it is a study, open it with pw.Study.open(path)",
    b"\xd0\xcf\x11\xe0": "is an old or password-protected Office file. Save it as .xlsx or CSV",
}
# What a parser raises on a damaged file, or a log reader on a layout that it doesn't know.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, zstandard.ZstdError, pa.ArrowException, ParseError, EOFError),
    *(OSError, ValueError, LookupError, TypeError, AttributeError, RuntimeError, OverflowError),
)


def read_file(path: Path, options: Options) -> Table | BatchLines:
    """The rows of a file, under its own column names."""
    try:
        return _read(path, options)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(
            f"{path.name} cannot be read: it is damaged, cut off, or laid out in an unknown way "
            f"({type(error).__name__}: {error!s:.200}). Save or export it again."
        ) from error


def _read(path: Path, options: Options) -> Table | BatchLines:
    limits.require_size(path.name, "its size in bytes", path.stat().st_size, limits.MAX_FILE_BYTES)
    with path.open("rb") as file:
        start = file.read(16)
    for signature, advice in _OTHER_KINDS.items():
        if start.startswith(signature):
            raise NotATable(f"{path.name} {advice}.")
    if start.startswith(b"PAR1"):
        return _parquet(path, options)
    if start.startswith(b"PK\x03\x04"):
        return _archive(path, options)
    data = _gunzipped(path) if start.startswith(b"\x1f\x8b") else path.read_bytes()
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text = (decoded.unicode_markup or "").replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text[:1000]:
        raise NotATable(f"{path.name} is not text in a known encoding. Save it as UTF-8.")
    found = _text(text, path, options)
    if decoded.original_encoding == "windows-1252" and isinstance(found, Table):
        found.notes.append("read it as Windows-1252, since it is not UTF-8")
    return found


def _gunzipped(path: Path) -> bytes:
    with gzip.open(path) as file:
        size = 0  # Counted without keeping anything, so that it is known before memory is spent.
        while size <= limits.MAX_FILE_BYTES and (block := file.read(2**20)):
            size += len(block)
    limits.require_size(path.name, "its unpacked size", size, limits.MAX_FILE_BYTES)
    return gzip.decompress(path.read_bytes())


def _parquet(path: Path, options: Options) -> Table:
    with pq.ParquetFile(path) as file:
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        size = sum(group.total_byte_size for group in groups)
        limits.require_size(path.name, "its unpacked size", size, limits.MAX_UNPACKED_BYTES)
        limits.require_size(
            path.name, "the number of rows", file.metadata.num_rows, limits.MAX_ROWS
        )
        limits.require_size(path.name, "its text", _text_bytes(path), limits.MAX_UNPACKED_BYTES)
        rows = file.read()
    if lighteval.recognises(rows.column_names):
        return lighteval.read(rows.to_pylist(), path, options)
    frame = unindexed(rows.to_pandas(integer_object_nulls=True))
    return Table(frame.set_axis(frame.index + 1), path.name)


def _text_bytes(path: Path) -> int:
    """Parquet stores a repeated text once, so its own sizes say little of what it unpacks to."""
    kinds = (pa.string(), pa.large_string())
    names = [f.name for f in pq.read_schema(path) if getattr(f.type, "value_type", f.type) in kinds]
    with pq.ParquetFile(path, read_dictionary=names) as file:
        return sum(
            pc.sum(pc.binary_length(column.dictionary).take(column.indices)).as_py() or 0
            for batch in file.iter_batches(columns=names)
            for column in batch.columns
            if pa.types.is_dictionary(column.type)
        )


def _archive(path: Path, options: Options) -> Table:
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
        limits.require_size(path.name, "its unpacked size", size, limits.MAX_UNPACKED_BYTES)
        names = set(archive.namelist())
        if names.intersection(inspect.HEADERS):
            return inspect.read_archive(archive, path.name, options)
    if "xl/workbook.xml" in names:
        return grids.read_excel(path, options)
    raise NotATable(
        f"{path.name} is neither an Inspect log nor .xlsx. Unpack it, or save it as CSV."
    )


def _text(text: str, path: Path, options: Options) -> Table | BatchLines:
    if not documents.looks_like_json(text):
        return grids.read_csv(text, path.name, options)
    values = documents.parse(text, path.name)
    lines = list(values.values())
    first = lines[0]
    records = first if isinstance(first, list) and len(lines) == 1 else lines
    if lm_eval.recognises(dig(records, 0)):
        return lm_eval.read(records, path, options)
    if records and all(batch.is_request(record) or batch.is_reply(record) for record in records):
        return records
    if inspect.recognises(first):
        return inspect.read(first, first.get("samples") or [], path.name, options)
    if results := promptfoo.results_in(first) or promptfoo.results_in({"results": lines}):
        return promptfoo.read(results, path.name, options)
    if isinstance(dig(first, "results"), dict) and {"config", "config_general"} & first.keys():
        raise NotATable(
            f"{path.name} holds only a run's totals. Load its folder, with the samples that "
            "--log_samples (lm-evaluation-harness) or --save-details (lighteval) writes."
        )
    return documents.records(values, path.name)
