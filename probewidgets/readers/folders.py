"""A path as one frame: a file, or all the tables and logs below a folder."""

import os
from itertools import islice
from pathlib import Path

import pandas as pd

from probewidgets.core import frames
from probewidgets.core.wording import counted
from probewidgets.errors import InputError
from probewidgets.readers import images, limits, roles
from probewidgets.readers.files import BatchLines, read_file, reading
from probewidgets.readers.logs import batch
from probewidgets.readers.standard import count_repeats, standardise
from probewidgets.readers.table import NotATable, Options, Table
from probewidgets.readers.values import text_of

_DATA = ".csv .tsv .xlsx .json .jsonl .ndjson .parquet .eval .gz .zst".split()
_PERHAPS_DATA = (".txt", "")
"""In a folder, such a file is passed over if it cannot be read."""


def read_path(path: Path, options: Options) -> tuple[Table, pd.DataFrame]:
    """The standard frame, and a table that holds the notes on reading it."""
    # Unlike pathlib's, these tests do not raise on a name that is too long, such as a question.
    if os.path.isdir(path):  # noqa: PTH112
        return _read_folder(path, options)
    if not os.path.isfile(path):  # noqa: PTH113
        raise InputError(
            f"There is no file or folder at {path.absolute()!s:.300}. Pass the path of one on this "
            "machine, a frame, or a list of questions."
        )
    found = read_file(path, options)
    table = found if isinstance(found, Table) else _batch(found, path.name)
    return table, standardise(table, options)


def _batch(lines: BatchLines, source: str) -> Table:
    with reading(source):
        return batch.read(lines, source)


def _files(folder: Path) -> list[Path]:
    others = (file for file in folder.rglob("*") if file.suffix.lower() not in images.SUFFIXES)
    found = list(islice(others, limits.MAX_FILES + 1))
    limits.require_size(folder.name, "the number of files", len(found), limits.MAX_FILES)
    return sorted(
        file
        for file in found
        if file.is_file()
        and not any(
            part.startswith((".", "~$", "__MACOSX")) for part in file.relative_to(folder).parts
        )
    )


def _read_folder(folder: Path, options: Options) -> tuple[Table, pd.DataFrame]:
    whole = Table(pd.DataFrame(), folder.resolve().name)
    tables: dict[str, Table] = {}
    lines: BatchLines = []
    skipped = []
    for file in _files(folder):
        name = file.relative_to(folder).as_posix()
        try:
            if file.suffix.lower() not in (*_DATA, *_PERHAPS_DATA):
                raise NotATable(name)
            found = read_file(file, options)
        except InputError as error:
            if not isinstance(error, NotATable) and file.suffix.lower() in _DATA:
                raise
            skipped.append(name)
            continue
        if isinstance(found, Table):
            tables[name] = found
        else:
            lines += found
    if lines:
        tables = _with_references(_batch(lines, whole.source), tables)
    parts = {}
    for name, table in tables.items():
        try:
            parts[name] = standardise(table, options)
        except NotATable:
            skipped.append(name)
            continue
        whole.notes += [note for note in table.notes if note not in whole.notes]
        whole.hazards += [f"in {name}, {hazard}" for hazard in table.hazards]
    if skipped:
        shown = ", ".join(skipped[:5]) + ", ..." * (len(skipped) > 5)
        whole.notes.append(f"found no questions in {counted(len(skipped), 'file')}: {shown}")
    if not parts:
        raise InputError(
            f"{folder} holds no table or log with questions. Load one file to see why."
        )
    return whole, _stacked(parts, whole)


def _with_references(requests: Table, tables: dict[str, Table]) -> dict[str, Table]:
    """A batch has no references: take them from any table that is keyed by `custom_id`."""
    others = {}
    for name, table in tables.items():
        keys = [column for column in table.frame if roles.folded(column) == "custom_id"]
        if not keys:
            others[name] = table
            continue
        keyed = table.frame.set_index(table.frame[keys[0]].map(text_of)).drop(columns=keys)
        ids = requests.frame["id"].map(text_of)
        unusable = ~keyed.index.isin(ids) | keyed.index.duplicated()
        for row, key in zip(table.frame.index[unusable], keyed.index[unusable], strict=True):
            cause = "comes twice" if (ids == key).any() else "is in no request of the batch"
            raise table.error(row, f"its custom_id {key!r} {cause}. Mend or remove the row.")
        filled = requests.frame.dropna(axis=1, how="all")
        added = keyed[[column for column in keyed if roles.folded(column) not in filled]]
        requests.frame = filled.join(added.reindex(ids).set_axis(filled.index))
        requests.may_be_numbers += table.may_be_numbers
        requests.notes.append(f"joined {name} to the batch on custom_id")
    return {requests.source: requests} | others


def _stacked(parts: dict[str, pd.DataFrame], whole: Table) -> pd.DataFrame:
    """One frame. Where files use one id for different cases, each id gets its task or file."""
    if len(parts) == 1:
        return next(iter(parts.values()))
    frame = pd.concat([part.assign(file=name) for name, part in parts.items()], ignore_index=True)
    cases = frame[["question", "reference"]].astype(frames.TEXT)

    def clash(ids: "pd.Series[str]") -> bool:
        return bool((cases.groupby(ids).nunique() > 1).any(axis=None))

    if clash(frame["id"]):
        by_task = (
            frame["task"].fillna(frame["file"]) + "/" + frame["id"] if "task" in frame else None
        )
        frame["id"] = (
            frame["file"] + "/" + frame["id"] if by_task is None or clash(by_task) else by_task
        )
        whole.notes.append("put the task or file before each id, since files share ids")
    answered = frame[["response", "score"]].notna().any(axis=1)
    unnamed = frame[answered & frame["model"].isna()].drop_duplicates(["id", "file"])
    for case in unnamed.loc[unnamed["id"].duplicated(), "id"][:1]:
        files = " and ".join(unnamed.loc[unnamed["id"] == case, "file"][:2])
        whole.hazards.append(
            f"{files} answer the same cases and name no model, so they were read as repeats of "
            "one model; if they are different models, give each file a model column"
        )
    return frames.conform(frame.assign(repeat=count_repeats(frame)))
