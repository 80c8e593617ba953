"""Putting the user's data into the study file."""

import hashlib
from collections.abc import Sequence
from typing import Any

import pandas as pd

from probewidgets import readers, tasks
from probewidgets.core import frames
from probewidgets.core.ports import Task
from probewidgets.errors import InputError
from probewidgets.store import Store, StoredResults
from probewidgets.study import inheritance

CASES_PER_TASK = 50
UNNAMED = "model"
_KEY = "data"
_ASKED = ("id", "question", "reference", "reference_calls", *frames.INPUT_COLUMNS)
_OF_ATTEMPTS = {"opponent", "finish_reason", "error"}


def tasks_in(data: Any) -> Sequence[Task]:
    """The tasks, if that is what the data is."""
    listed = list(data) if isinstance(data, list | tuple) else [data]
    found = [item for item in listed if tasks.is_task(item)]
    if len(found) < len(listed) and (found or any(callable(item) for item in listed)):
        stray = next(item for item in listed if not tasks.is_task(item))
        raise InputError(f"{stray!r:.80} is not a task. Decorate its function with @pw.task(...).")
    return found


def table_of(data: Any, seed: int, model_name: str | None) -> pd.DataFrame:
    """The data as a frame in which each row that is an attempt names its model."""
    if found := tasks_in(data):
        return frames.from_cases(tasks.draw(found, CASES_PER_TASK, seed))
    table = readers.load(data)
    answered = table["response"].notna() | table["score"].notna() | (table["status"] == "error")
    if (answered & table["model"].isna()).any():
        table["model"] = table["model"].fillna(model_name or UNNAMED)
    return table


def take_in(store: Store, table: pd.DataFrame) -> None:
    """Store the cases and recorded attempts, unless the file already has these very ones."""
    result_store, mark = StoredResults(store.database), {"version": 1, "digest": _digest(table)}
    if result_store.get(_KEY) == mark:
        store.data_version.hold()
        return
    varying = [name for name in frames.extra_columns(table) if _varies(table, name)]
    constant = [name for name in frames.extra_columns(table) if name not in varying]
    varying += frames.metric_columns(table)
    attempts = table[table["model"].notna()]
    # Two recorded versions of an application may differ in their prompts and tools.
    varying += [n for n in ("messages", "images", "tools") if n in table and _varies(table, n)]
    if "contexts" in table and not _varies(table, "contexts"):
        attempts = attempts.drop(columns="contexts")
    cases = _cases(table)
    # Logs of the same questions may share a file, though their other columns differ.
    asked = [name for name in (*_ASKED, *(constant if attempts.empty else ())) if name in cases]
    recorded = {str(name): _digest(rows) for name, rows in attempts.groupby("model")}
    with store.database.transaction():
        store.model_table.record(attempts["model"].unique())
        with inheritance.noting_changed_references(store):
            store.cases.replace_data(cases, constant)
        store.attempts.replace_recorded(attempts, varying)
        store.data_version.write(_digest(cases[asked].sort_values("id")), recorded)
        store.data_version.hold()
        result_store.put(_KEY, mark)


def data_digest(store: Store) -> str:
    """A digest of the data that the file last took in."""
    return str((StoredResults(store.database).get(_KEY) or {}).get("digest"))


def _cases(table: pd.DataFrame) -> pd.DataFrame:
    """A row per id. A cell that one row leaves empty is taken from another."""
    # The copy joins the columns, which `first` stores apart. pandas would warn of a wide table.
    cases = table.groupby("id", sort=False).first().copy().reset_index()
    return cases.fillna({"question": ""})


def _varies(table: pd.DataFrame, name: str) -> bool:
    """Whether a column belongs to attempts, since it may differ between two at one case."""
    if name not in _OF_ATTEMPTS and table["id"].is_unique:
        return False
    pairs = table[["id"]].assign(value=table[name].astype(frames.TEXT)).drop_duplicates()
    return name in _OF_ATTEMPTS or bool(pairs["id"].duplicated().any())


def _digest(table: pd.DataFrame) -> str:
    state = hashlib.blake2b(digest_size=16)
    for name in table.columns:
        state.update(ascii((name, frames.values_of(table[name]))).encode())
    return state.hexdigest()
