"""Parquet, in which a few kilobytes can stand for terabytes."""

import json
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from probewidgets.core.nested import dig
from probewidgets.readers import features, limits
from probewidgets.readers.logs import lighteval
from probewidgets.readers.table import Options, Table, unindexed


def read(path: Path, options: Options) -> Table:
    """A table, or lighteval's details."""
    _require_small(path)
    with pq.ParquetFile(path) as file:
        rows = file.read()
    if lighteval.recognises(rows.column_names):
        return lighteval.read(rows.to_pylist(), path, options)
    frame = unindexed(rows.to_pandas(integer_object_nulls=True))
    table = Table(frame.set_axis(frame.index + 1), path.name)
    about = json.loads((rows.schema.metadata or {}).get(b"huggingface", "{}"))
    features.apply(table, dig(about, "info", "features"), options)
    return table


def _require_small(path: Path) -> None:
    about = pq.read_metadata(path)
    groups = [about.row_group(at) for at in range(about.num_row_groups)]
    values = sum(group.column(at).num_values for group in groups for at in range(group.num_columns))
    for what, size, limit in (
        ("its unpacked size", sum(g.total_byte_size for g in groups), limits.MAX_UNPACKED_BYTES),
        ("the number of rows", about.num_rows, limits.MAX_ROWS),
        ("the number of columns", about.num_columns, limits.MAX_COLUMNS),
        ("the number of values", values, limits.MAX_VALUES),
    ):
        limits.require_size(path.name, what, size, limit)
    # A repeated text is stored once, and the sizes above count it once. Read as a dictionary, it
    # is not repeated in memory either, and can be counted in full.
    texts = [column.path for column in about.schema if column.physical_type == "BYTE_ARRAY"]
    size = 0
    with pq.ParquetFile(path, read_dictionary=texts) as file:
        for group in range(len(groups)):
            columns = file.read_row_group(group, texts).columns
            size += sum(_text_bytes(chunk) for column in columns for chunk in column.chunks)
            limits.require_size(path.name, "its text", size, limits.MAX_UNPACKED_BYTES)


def _text_bytes(array: Any) -> int:
    if isinstance(array, pa.DictionaryArray):
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0
    if isinstance(array, pa.StructArray):
        return sum(map(_text_bytes, array.flatten()))
    return _text_bytes(array.values) if hasattr(array, "values") else 0
