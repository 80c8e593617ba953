"""From a table as it was found to the standard frame."""

from typing import Any, get_args

import pandas as pd

from probewidgets.core import frames
from probewidgets.core.records import Maker, Origin, Status, Verification
from probewidgets.core.wording import counted
from probewidgets.errors import InputError
from probewidgets.readers import choices, conversations, edited, features, limits, numeric, roles
from probewidgets.readers.files import reading
from probewidgets.readers.identity import identify
from probewidgets.readers.logs import promptfoo_table, span_records, spans
from probewidgets.readers.scores import read_scores
from probewidgets.readers.statuses import with_statuses
from probewidgets.readers.table import NotATable, Options, Table
from probewidgets.readers.values import accepted, each, plain, spelled, text_of

_TEXTS = ("id", "question", "model", "response", "extracted", "feedback", "capability", "reasoning")
_TRIMMED = ("id", "question", "model", "capability")
_WORDS = {"status": Status, "origin": Origin, "verification": Verification, "graded_by": Maker}


def standardise(table: Table, options: Options) -> pd.DataFrame:
    """The table's rows, with the standard columns. Notes on how are added to the table."""
    with reading(table.source):
        if span_records.recognises(table):
            spans.read(table)
        elif promptfoo_table.recognises(table):
            promptfoo_table.read(table)
    _tidy(table)
    lists = [
        name
        for name in table.frame
        if roles.folded(name).endswith(("answers", "references", "ground_truths"))
    ]
    for name in lists:
        table.frame[name] = each(table.frame[name], spelled)
    roles.assign(table, options.columns)
    conversations.gather(table, options)
    _make_plain(table)
    _set_aside_namesakes(table)
    _unwrap_responses(table)
    features.name_responses(table)
    frame = table.frame
    for name in frame.columns.intersection([*_TEXTS, "evidence", "parent", "task"]):
        frame[name] = _texts(frame[name], trim=name in _TRIMMED)
    choices.gather(table, lettered="choices" not in options.columns)
    if "reference" in table.frame:
        table.frame["reference"] = each(table.frame["reference"], accepted)
    edited.write_questions(table)
    identify(table)
    numeric.convert(table)
    conversations.finish(table)
    _score_rows(table)
    frame = table.frame.reindex(columns=table.frame.columns.union(list(frames.COLUMNS), sort=False))
    frame = frame.reset_index(drop=True)
    frame = frame.assign(
        repeat=count_repeats(frame), origin=frame["origin"].astype(frames.TEXT).fillna("data")
    )
    return frames.conform(with_statuses(frame, table))


def _texts(column: "pd.Series[Any]", *, trim: bool) -> "pd.Series[str]":
    texts = column if column.dtype == frames.TEXT else each(column, text_of).astype(frames.TEXT)
    return texts.str.strip().replace("", None) if trim else texts


def _tidy(table: Table) -> None:
    """Check the table's size, and drop the rows that hold nothing."""
    frame = table.frame.set_axis([text_of(name).strip() for name in table.frame.columns], axis=1)
    limits.require_size(table.source, "the number of columns", frame.shape[1], limits.MAX_COLUMNS)
    for name in frame.columns[frame.columns.duplicated()]:
        raise InputError(f"{table.source}: two columns are called {name!r}. Rename one of them.")
    for name in frame.columns[frame.dtypes == "object"]:
        for row in frame.index[frame[name].map(limits.too_deep).astype(bool)]:
            raise table.error(row, f"in column {name!r}, {limits.TOO_DEEP}")
    for name in frame.columns[frame.dtypes == "float32"]:
        # By way of text, or 0.1 would read 0.100000001490116.
        frame[name] = frame[name].astype(frames.TEXT).astype(float)
    # A copy joins the columns' blocks, without which pandas warns on a wide table.
    table.frame = frame.dropna(how="all").copy()
    if empty := len(frame) - len(table.frame):
        table.notes.append(f"left out {counted(empty, 'empty row')}")
    if table.frame.empty:
        raise NotATable(f"{table.source} has no rows. It needs at least one question.")


def _make_plain(table: Table) -> None:
    """Make plain Python values of the cells outside the transcript, and check their length."""
    frame = table.frame
    for name in frame.columns.difference(list(frames.TRANSCRIPT_COLUMNS), sort=False):
        if frame[name].dtype == object:
            frame[name] = each(frame[name], plain)
        elif frame[name].dtype != frames.TEXT:
            continue
        column = frame[name]
        lengths = column.str.len() if column.dtype == frames.TEXT else column.map(limits.characters)
        for row in column.index[lengths > (limit := limits.MAX_FIELD_CHARACTERS)]:
            raise table.error(row, f"the {name!r} cell is longer than {limit:,} characters.")
    table.frame = frame.copy()  # Joins the replaced columns. pandas would warn of a wide table.


def _set_aside_namesakes(table: Table) -> None:
    """Keep a column that shares a standard name, but not its meaning, under another name."""
    frame = table.frame
    fits = {}
    for name in frame.columns.intersection(list(_WORDS)):
        words = frame[name].astype(frames.TEXT).str.strip().str.lower()
        fits[name] = words if words.dropna().isin(get_args(_WORDS[name])).all() else None
    if "parameters" in frame:
        cells = each(frame["parameters"], spelled)
        fits["parameters"] = cells if all(isinstance(c, dict) for c in cells.dropna()) else None
    for name, column in fits.items():
        if column is None:
            table.set_aside(name)
        else:
            table.frame[name] = column


def _unwrap_responses(table: Table) -> None:
    """Generation libraries return a list of completions, which people save as it is.

    A model may also answer with a list. So every response must be a list of one text, and a cell
    that only spells such a list counts only beside references that are no lists.
    """
    frame = table.frame
    if "response" not in frame or table.is_standard:
        return
    given = frame["response"].dropna()
    lists = map(spelled, given)
    if given.empty or not all(isinstance(c, list) and [*map(type, c)] == [str] for c in lists):
        return
    answers = [answer for answer in table.cells("reference") if answer is not None]
    listed = any(isinstance(a, str) and isinstance(spelled(a), list) for a in answers)
    if not listed and (answers or not isinstance(given.iloc[0], str)):
        frame["response"] = each(frame["response"], lambda cell: spelled(cell)[0])
        table.notes.append("took each response out of its list of one text")


def _score_rows(table: Table) -> None:
    """Read the scores. A wide table gets a row for each model's column."""
    frame = table.frame
    wide = [name for name in frame.columns if roles.is_wide(name)]
    if not wide:
        frame["score"] = read_scores(table, "score") if "score" in frame else float("nan")
        return
    for name in frame.columns.intersection(["model", "score", "response"]):
        if frame[name].notna().any():
            raise InputError(
                f"{table.source} has both {wide[0]!r} and a {name} column, so whose {name} that is "
                f"is unclear. Keep one form, or pass columns={{{name!r}: None}}."
            )
    shared = frame.drop(columns=wide)
    table.frame = pd.concat(
        shared.assign(model=name[len(roles.WIDE) :].strip(), score=read_scores(table, name))
        for name in wide
    )


def count_repeats(frame: pd.DataFrame) -> "pd.Series[int]":
    """The given repeat numbers if they tell all attempts apart, and otherwise a count."""
    given = pd.to_numeric(frame["repeat"].astype(frames.TEXT), errors="coerce")
    whole = ((given % 1 == 0) & given.between(0, 2**31)).all()
    if whole and not frame[["id", "model"]].assign(repeat=given).duplicated().any():
        return given.astype(int)
    return frame.groupby(["id", "model"], sort=False, dropna=False).cumcount()
