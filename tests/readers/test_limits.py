"""Input past each limit is refused by a process that has no room to unpack it."""

import gzip
import json
import subprocess
import sys
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from probewidgets.readers import limits

LOAD_EACH = """
import json, resource, sys
import probewidgets as pw
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
def refusal(path):
    try:
        pw.load(path)
    except pw.ProbeError as error:
        return str(error)
print(json.dumps([refusal(path) for path in sys.argv[1:]]))
"""


def huge(path):
    with path.open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)


def gzipped(path):
    path.write_bytes(gzip.compress(b"a" * 2**24) * 200)


def zipped(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("header.json", "{}")
        archive.getinfo("header.json").file_size = limits.MAX_UNPACKED_BYTES + 1


def one_text_many_times(path):
    column = pa.DictionaryArray.from_arrays(np.zeros(20_000, np.int32), ["a" * 500_000])
    pq.write_table(pa.table({"question": column}), path, store_schema=False)


def long_cell(path):
    path.write_text("question\n" + "a" * (limits.MAX_FIELD_CHARACTERS + 1))


def deep(path):
    path.write_text('{"question": ' + "[" * 10**6)


def wide(path):
    path.write_text("question" + ",x" * limits.MAX_COLUMNS + "\na\n")


CAUSES = {
    huge: "size in bytes",
    gzipped: "unpacked size",
    zipped: "unpacked size",
    one_text_many_times: "its text",
    long_cell: "4,000,000",
    deep: "nested",
    wide: "number of columns",
}


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory with Linux's RLIMIT_DATA")
def test_input_past_each_limit_is_refused_under_a_cap_on_memory(tmp_path):
    paths = [tmp_path / write.__name__ for write in CAUSES]
    for write, path in zip(CAUSES, paths, strict=True):
        write(path)
    refusals = json.loads(subprocess.check_output([sys.executable, "-c", LOAD_EACH, *paths]))
    for cause, refusal in zip(CAUSES.values(), refusals, strict=True):
        assert cause in refusal
