"""Input past each limit is refused by a process that has no room to unpack it."""

import gzip
import io
import json
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import zstandard
from openpyxl.xml.constants import SHEET_MAIN_NS

from probewidgets.readers import limits

READ_EACH = """
import json, resource, sys
import probewidgets as pw
read = {"load": pw.load, "batch": pw.Study(["Sum?"], model="vllm/never-called").read_batch}
def refusal(how, path):
    try:
        read[how](path)
    except pw.ProbeError as error:
        return str(error)
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
print(json.dumps([refusal(*pair.split(":")) for pair in sys.argv[1:]]))
"""


def huge(path):
    with path.open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)


def gzipped(path):
    path.write_bytes(gzip.compress(b"a" * 2**24) * 200)


def zstd_packed(path):
    path.write_bytes(zstandard.compress(b"a" * 2**24) * 200)


def zipped(path, size=limits.MAX_UNPACKED_BYTES + 1):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("header.json", "{}" + " " * 10**6)
        archive.getinfo("header.json").file_size = size


def large_member(path):
    zipped(path, limits.MAX_MEMBER_BYTES + 1)


def member_larger_than_it_says(path):
    zipped(path, 2)


def one_attachment_many_times(path):
    turn = {"role": "user", "content": ["attachment://a"] * 20_000}
    sample = {"id": 1, "input": [turn], "attachments": {"a": "a" * 500_000}}
    path.write_text(json.dumps({"eval": {"model": "m", "task": "t"}, "samples": [sample]}))


def repeated_text():
    return pa.DictionaryArray.from_arrays(np.zeros(20_000, np.int32), ["a" * 500_000])


def one_text_many_times(path):
    pq.write_table(pa.table({"question": repeated_text()}), path, store_schema=False)


def one_nested_text_many_times(path):
    lists = pa.ListArray.from_arrays([0, 20_000], repeated_text())
    column = pa.StructArray.from_arrays([lists], ["choices"])
    pq.write_table(pa.table({"doc": column}), path, store_schema=False)


def one_number_many_times(path):
    zeros = pa.nulls(limits.MAX_VALUES // 200 + 1, pa.bool_())
    pq.write_table(pa.table({f"c{n}": zeros for n in range(200)}), path)


def sheet(path, rows, shared=""):
    """A workbook as Excel stores it: with no gaps, and with each text once."""
    book = openpyxl.Workbook()
    book.active.append(["question"])
    book.save(plain := io.BytesIO())
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    changes = {
        "</sheetData>": f"{''.join(rows)}</sheetData>",
        "</Types>": f'<Override PartName="/texts.xml" ContentType="{kind}"/></Types>',
    }
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(path, "w") as archive:
        texts = f"<si><t>question</t></si><si><t>{shared} </t></si>"
        archive.writestr("texts.xml", f'<sst xmlns="{SHEET_MAIN_NS}">{texts}</sst>')
        for name in source.namelist():
            text = source.read(name).decode()
            for old, new in changes.items():
                text = text.replace(old, new)
            archive.writestr(name, text.replace("/xl/sharedStrings.xml", "/texts.xml"))


def far_right(path):
    sheet(path, (f'<row r="{n}"><c r="XFD{n}"><v>1</v></c></row>' for n in range(2, 30_000)))


def far_down(path):
    sheet(path, ['<row r="9000000000"><c r="A9000000000"><v>1</v></c></row>'])


def one_shared_text_many_times(path):
    sheet(path, ['<row><c t="s"><v>1</v></c></row>'] * 5000, "a" * 10**6)


def long_cell(path):
    path.write_text("question\n" + "a" * (limits.MAX_FIELD_CHARACTERS + 1))


def long_line(path):
    path.write_text("question\n" + "," * (limits.MAX_LINE_CHARACTERS + 1))


def many_lines(path):
    path.write_text("question" + "\n" * (limits.MAX_ROWS + 1))


def deep(path):
    path.write_text('{"question": ' + "[" * 10**6)


def wide(path):
    path.write_text("question" + ",x" * limits.MAX_COLUMNS + "\na\n")


def short_rows(path):
    path.write_text(",".join(["question", *(f"c{n}" for n in range(4000))]) + "\nSum?" * 6000)


def sparse_records(path):
    path.write_text("".join(f'{{"question": "Sum?", "c{n % 4000}": 1}}\n' for n in range(6000)))


CAUSES = {
    huge: "size in bytes",
    gzipped: "unpacked size",
    zstd_packed: "unpacked size",
    zipped: "unpacked size",
    large_member: "size of header.json",
    member_larger_than_it_says: "damaged",
    one_attachment_many_times: "text of sample 1",
    one_text_many_times: "its text",
    one_nested_text_many_times: "its text",
    one_number_many_times: "number of values",
    far_right: "empty cells",
    far_down: "number of rows",
    one_shared_text_many_times: "its text",
    long_cell: "4,000,000",
    long_line: "length of line 2",
    many_lines: "number of lines",
    deep: "nested",
    wide: "number of columns",
    short_rows: "empty cells",
    sparse_records: "empty cells",
}
BATCH_CAUSES = (huge, zstd_packed, deep)


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory with Linux's RLIMIT_DATA")
def test_input_past_each_limit_is_refused_under_a_cap_on_memory(tmp_path):
    for write in CAUSES:
        write(tmp_path / write.__name__)
    tries = [*(("load", write) for write in CAUSES), *(("batch", write) for write in BATCH_CAUSES)]
    command = [sys.executable, "-c", READ_EACH, *(f"{how}:{w.__name__}" for how, w in tries)]
    refusals = json.loads(subprocess.check_output(command, cwd=tmp_path))
    for (_, write), refusal in zip(tries, refusals, strict=True):
        assert CAUSES[write] in str(refusal), write.__name__
