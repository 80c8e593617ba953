"""One file, recognised by its content."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias
from xml.etree.ElementTree import ParseError

import pyarrow as pa
import zstandard

from probewidgets.core.nested import dig
from probewidgets.errors import InputError
from probewidgets.readers import delimited, documents, excel, limits, parquet
from probewidgets.readers.images import ImageReader
from probewidgets.readers.logs import batch, inspect, lm_eval, promptfoo
from probewidgets.readers.table import NotATable, Options, Table
from probewidgets.readers.texts import read_text

BatchLines: TypeAlias = list[dict[str, Any]]
"""The requests or the replies of an OpenAI Batch, which make a table only when joined."""

_OTHER_KINDS = {
    b"SQLite format 3": "is a database. If it is a study, open it with pw.Study.open(path)",
    b"\xd0\xcf\x11\xe0": "is an old or password-protected Office file. Save it as .xlsx or CSV",
}
# What a parser raises on a damaged file, or a log reader on a layout that it doesn't know.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, zstandard.ZstdError, pa.ArrowException, ParseError, EOFError),
    *(OSError, ValueError, LookupError, TypeError, AttributeError, RuntimeError, OverflowError),
)


@contextmanager
def reading(source: str) -> Iterator[None]:
    """Turn whatever a parser raises into an error that names the source."""
    try:
        yield
    except InputError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(
            f"{source} cannot be read ({error.strerror}). Check its path, and close it in any "
            "program that has it open."
        ) from error
    except _DAMAGE as error:
        raise InputError(
            f"{source} cannot be read: it is damaged, cut off, or laid out in an unknown way "
            f"({type(error).__name__}: {error!s:.200}). Save or export it again."
        ) from error


def read_file(path: Path, options: Options) -> Table | BatchLines:
    """The rows of a file, under its own column names."""
    found = _recognised(path, options)
    if isinstance(found, Table):
        found.images = ImageReader(path.parent)
    return found


def _recognised(path: Path, options: Options) -> Table | BatchLines:
    with reading(path.name):
        size = path.stat().st_size
        limits.require_size(path.name, "its size in bytes", size, limits.MAX_FILE_BYTES)
        with path.open("rb") as file:
            start = file.read(16)
        for signature, advice in _OTHER_KINDS.items():
            if start.startswith(signature):
                raise NotATable(f"{path.name} {advice}.")
        if start.startswith(b"PAR1"):
            return parquet.read(path, options)
        if start.startswith(b"PK\x03\x04"):
            return _archive(path, options)
        text, encoding = read_text(path)
        if documents.looks_like_json(text):
            found = _json(documents.parse(text, path.name), path, options)
        else:
            found = delimited.read(text, path.name, options)
    if encoding and not encoding.startswith(("utf", "ascii")) and isinstance(found, Table):
        found.notes.append(f"read it as {encoding}, since it is not UTF-8")
    return found


def _archive(path: Path, options: Options) -> Table:
    with zipfile.ZipFile(path) as archive:
        sizes = {member.filename: member.file_size for member in archive.infolist()}
        limits.require_size(
            path.name, "its unpacked size", sum(sizes.values()), limits.MAX_UNPACKED_BYTES
        )
        for name, size in sizes.items():
            limits.require_size(path.name, f"the size of {name}", size, limits.MAX_MEMBER_BYTES)
        # zipfile unpacks the other methods with no bound, and neither Excel nor Inspect uses them.
        methods = {member.compress_type for member in archive.infolist()}
        if methods.isdisjoint((zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)):
            if sizes.keys() & inspect.HEADERS:
                return inspect.read_archive(archive, path.name, options)
            if "xl/workbook.xml" in sizes:
                return excel.read(path, options)
    raise NotATable(
        f"{path.name} is neither an Inspect log nor .xlsx. Unpack it, or save it as CSV."
    )


def _json(values: dict[int, Any], path: Path, options: Options) -> Table | BatchLines:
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
    if isinstance(first, dict) and {"prompts", "providers"} <= first.keys():
        raise NotATable(f"{path.name} configures promptfoo. Load what its -o option writes.")
    return documents.records(values, path.name)
