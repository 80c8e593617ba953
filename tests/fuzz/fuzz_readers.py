"""Fuzz `pw.load`: any file gives a frame or an InputError. Not run by pytest; needs atheris.

    python tests/fuzz/fuzz_readers.py -max_total_time=300

Random bytes almost never get past a JSON parser or a zip's checksum. So the fuzzer's bytes choose
a sound file of some format and a few changes to its values, and only now and then to its bytes.
Each new kind of failure is printed, and its files are kept. The run then goes on.
"""

import copy
import csv
import io
import json
import logging
import random
import shutil
import sys
import tempfile
import traceback
import warnings
import zipfile
from contextlib import suppress
from pathlib import Path

import atheris
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

import probewidgets.grading  # noqa: F401  Imported first, so that it is not instrumented.

with atheris.instrument_imports(include=["probewidgets.readers"]):
    from probewidgets.errors import InputError
    from probewidgets.readers import documents, folders, load, roles

FIXTURES = Path(__file__).parents[1] / "readers/fixtures"
SCRATCH = Path(tempfile.mkdtemp(prefix="fuzz-readers-"))
CHAT = [{"role": role, "content": "Sum?"} for role in ("system", "user", "assistant")]
VALUES = [
    *(
        None,
        True,
        0,
        1,
        -1,
        0.5,
        10**30,
        float("nan"),
        float("inf"),
        [],
        {},
        [[]],
        [None],
        [1, "a"],
    ),
    *("", " ", "0", "1,5", "1,250", "²", "\ud800", "\0", "'=1", "pass", "error", "B", "a|b", "[1"),
    *("['a', 'b']", "{1: {2}}", '["\\ud800"]', "[invalid]", "attachment://a", "{{a}}", "9" * 5000),
    *({"text": ["a"]}, {"a": {"b": 1}}, [{"type": "text"}], [{"role": "user"}], json.dumps(CHAT)),
    *(CHAT, CHAT[2:], [{"role": "user", "content": [{"type": "image"}, {"type": "text"}, 1]}]),
]
NAMES = [
    *roles.ROLES,
    *"answers messages correct error images file A B score:a source_status data columns".split(),
    *("", "ID", "\ud800"),
]


def as_json(value):
    return json.dumps(value).encode()


def as_lines(records):
    return b"\n".join(map(as_json, records))


def as_csv(records, separator=","):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(_grid(records))
    return text.getvalue().encode(errors="replace")


def as_excel(records):
    book = openpyxl.Workbook()
    for row in _grid(records):
        book.active.append([str(cell) if isinstance(cell, list | dict) else cell for cell in row])
    book.save(file := io.BytesIO())
    return file.getvalue()


def as_parquet(records):
    pq.write_table(pa.Table.from_pylist(records), file := io.BytesIO())
    return file.getvalue()


def as_eval(log):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("header.json", as_json(log | {"samples": None}))
        for number, sample in enumerate(log["samples"]):
            archive.writestr(f"samples/{number}.json", as_json(sample))
    return file.getvalue()


def _grid(records):
    return [list(records[0]), *(list(record.values()) for record in records)]


def seeds():
    """For each format, the content of its files, each with the function that writes it."""

    def fixture(pattern):
        return next(FIXTURES.glob(pattern))

    def lines(pattern):
        return [json.loads(line) for line in fixture(pattern).read_text().splitlines()[:2]]

    log = json.loads(fixture("inspect/*.json").read_text())
    read = ("id", "epoch", "input", "choices", "target", "messages", "output", "scores", "metadata")
    log = {
        "status": log["status"],
        "eval": {name: log["eval"][name] for name in ("model", "task")},
        "samples": [{name: sample[name] for name in read} for sample in log["samples"][:2]],
    }
    results = json.loads(fixture("promptfoo/*.json").read_text())["results"]["results"][-2:]
    old = {"example": "Sum?", "gold": "['4']", "predictions": "['5']", "metrics": "{'em': 0}"}
    body = {"choices": [{"message": {"content": "4"}, "finish_reason": "stop"}]}
    batch = [
        *({"custom_id": id, "body": {"model": "m", "messages": CHAT[:2]}} for id in "ab"),
        {"custom_id": "a", "response": {"status_code": 200, "body": body}},
        {"custom_id": "b", "response": None, "error": {"message": "Expired"}},
    ]
    row = {"question": "Sum?", "answer": 1, "response": "4", "score": 0, "model": "m", "x": 2.5}
    table = [row | {"id": id, "choices": ["3", "4"]} for id in "ab"]
    writers = (as_json, as_lines, as_csv, lambda rows: as_csv(rows, ";"), as_excel, as_parquet)
    call = {"id": "c", "function": {"name": "add", "arguments": "{}"}}
    parts = [{"type": "image_url", "image_url": {"url": "a.png"}}, {"type": "text", "text": "Sum?"}]
    run = {
        "messages": [CHAT[0], {"role": "user", "content": parts}],
        "trace": [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "content": "4"}],
        "tools": [{"name": "add", "parameters": {}}],
        "contexts": ["A passage."],
        "images": ["https://a.test/b"],
        "reference_calls": [{"name": "add", "arguments": {"n": 1}}],
    }
    table_of_results = pd.read_csv(fixture("applications/promptfoo.csv"), keep_default_na=False)
    return [
        *([([run], write)] for write in (as_lines, as_csv, as_parquet)),
        [(lines("applications/deepeval.jsonl"), as_lines)],
        [(lines("applications/passages.jsonl"), as_lines)],
        [(json.loads(fixture("applications/opentelemetry.json").read_text()), as_json)],
        [([*documents.parse(fixture("*/openinference.json").read_text(), "").values()], as_lines)],
        [(table_of_results.to_dict("records"), as_csv)],
        [(lines("lm_eval/toy__chat/samples*"), as_lines)],
        [(lines("lm_eval/toy__dummy/samples*"), as_lines)],
        [(log, as_json)],
        [(log, as_eval)],
        [({"results": {"results": results}}, as_json)],
        [(pq.read_table(fixture("lighteval/**/*.parquet")).to_pylist()[:1], as_parquet)],
        [([old], as_parquet)],
        [(batch, as_lines), ([{"custom_id": "a", "answer": 4}], as_lines)],
        [([{"messages": CHAT}], as_lines)],
        [(pd.DataFrame(table).to_dict(), as_json)],
        [([{"id": "a", "score:a": 1, "score:b": 0}], as_lines)],
        [(table, as_lines), ([row], as_lines)],
        *([(table, write)] for write in writers),
    ]


def places(value):
    """Each container in a value, with each of its keys."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def change(content, dice):
    holder, key = dice.PickValueInList(list(places(content)))
    kind, value = dice.ConsumeIntInRange(0, 5), copy.deepcopy(dice.PickValueInList(VALUES))
    if kind == 0:
        del holder[key]
    elif kind == 1 and isinstance(holder, dict):
        holder[dice.PickValueInList(NAMES)] = holder.pop(key)
    elif kind == 2 and isinstance(holder, dict):
        holder[dice.PickValueInList(NAMES)] = value
    else:
        holder[key] = dice.ConsumeUnicode(12) if kind == 3 else value


def written(dice):
    files = dice.PickValueInList(SEEDS)
    contents = json.loads(json.dumps([content for content, _ in files]))
    for _ in range(dice.ConsumeIntInRange(1, 4)):
        change(dice.PickValueInList(contents), dice)
    blobs = [write(content) for content, (_, write) in zip(contents, files, strict=True)]
    if dice.ConsumeIntInRange(0, 7) == 7:
        at = dice.ConsumeIntInRange(0, len(blobs[0]))
        blobs[0] = blobs[0][:at] + (new := dice.ConsumeBytes(4)) + blobs[0][at + len(new) :]
    return blobs


def standardise_if_new(table, options, standardise=folders.standardise):
    """Most changes to a log are to fields that are not read, and this step is the slow one."""
    key = hash(repr((list(table.frame), table.frame.to_numpy().tolist())))
    if key in TABLES and "input0" not in table.source:
        raise InputError("This table was tried before.")
    TABLES.add(key)
    return standardise(table, options)


def mutate(data, max_size, seed):
    """Half the inputs are fresh, or the fuzzer would dwell on the few places that it has found."""
    return random.Random(seed).randbytes(max_size) if seed % 2 else atheris.Mutate(data, max_size)


def read(data):
    try:
        blobs = written(atheris.FuzzedDataProvider(data))
    except Exception:  # The format cannot hold the changed content.
        return
    folder = SCRATCH / str(len(blobs))
    folder.mkdir(exist_ok=True)
    for number, blob in enumerate(blobs):
        (folder / f"input{number if len(blobs) > 1 else ''}.json").write_bytes(blob)
    try:
        with suppress(InputError):
            frame = load(folder if len(blobs) > 1 else folder / "input.json")
            assert not frame.duplicated(["id", "model", "repeat"]).any()
            assert frame.score.dropna().between(0, 1).all()
            assert frame.columns.is_unique and frame.id.notna().all()
    except Exception as error:
        steps = traceback.extract_tb(error.__traceback__)
        last = [step for step in steps if "site-packages" not in step.filename][-1]
        kept = SCRATCH / f"{Path(last.filename).stem}-{last.lineno}-{type(error).__name__}"
        if not kept.exists():
            sys.stderr.write(f"FAILURE {shutil.copytree(folder, kept)}: {error!r:.200}\n")


if __name__ == "__main__":
    SEEDS, TABLES = seeds(), set()
    folders.standardise = standardise_if_new
    logging.disable()
    warnings.simplefilter("ignore")
    arguments = [sys.argv[0], "-max_len=64", "-len_control=0", *sys.argv[1:]]
    atheris.Setup(arguments, read, custom_mutator=mutate)
    atheris.Fuzz()
