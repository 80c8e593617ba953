"""From a table as it was found to the standard frame."""

from collections.abc import Callable
from typing import Any, get_args

import pandas as pd

from probewidgets.core import frames
from probewidgets.core.records import Maker, Origin, Status, Verification, case_id
from probewidgets.core.wording import counted
from probewidgets.errors import InputError
from probewidgets.readers import chat, choices, limits, roles, transcripts
from probewidgets.readers.scores import read_scores
from probewidgets.readers.statuses import with_statuses
from probewidgets.readers.table import NotATable, Options, Table, aside
from probewidgets.readers.values import accepted, plain, spelled, text_of

_TEXTS = ("id", "question", "model", "response", "extracted", "feedback", "capability", "reasoning")
_TRIMMED = ("id", "question", "model", "capability")
_WORDS = {"status": Status, "origin": Origin, "verification": Verification, "graded_by": Maker}


def standardise(table: Table, options: Options) -> pd.DataFrame:
    """The table's rows, with the standard columns. Notes on how are added to the table."""
    _tidy(table)
    lists = [name for name in table.frame if roles.folded(name).endswith(("answers", "references"))]
    for name in lists:
        table.frame[name] = _each(table.frame[name], spelled)
    roles.assign(table, options.columns)
    _set_aside_namesakes(table)
    _split_chats(table, options.last_turn)
    _read_transcripts(table)
    _require_short_cells(table)  # Only now, since a chat's images are gone.
    frame = table.frame
    for name in frame.columns.intersection([*_TEXTS, "evidence", "parent", "task"]):
        frame[name] = _texts(frame[name], trim=name in _TRIMMED)
    choices.gather(table, lettered="choices" not in options.columns)
    if "reference" in table.frame:
        table.frame["reference"] = _each(table.frame["reference"], accepted)
    _identify(table)
    _lengthen(table)
    frame = table.frame.reindex(columns=table.frame.columns.union(list(frames.COLUMNS), sort=False))
    frame = frame.reset_index(drop=True)
    frame = frame.assign(
        repeat=count_repeats(frame), origin=frame["origin"].astype(frames.TEXT).fillna("data")
    )
    return frames.conform(with_statuses(frame, table))


def _each(column: "pd.Series[Any]", change: Callable[[Any], Any]) -> "pd.Series[Any]":
    cells = [None if cell is None else change(cell) for cell in frames.values_of(column)]
    return pd.Series(cells, column.index, dtype=object)


def _texts(column: "pd.Series[Any]", *, trim: bool) -> "pd.Series[str]":
    texts = column if column.dtype == frames.TEXT else _each(column, text_of).astype(frames.TEXT)
    return texts.str.strip().replace("", None) if trim else texts


def _tidy(table: Table) -> None:
    """Make plain Python values of the cells, and drop the rows that hold nothing."""
    frame = table.frame.set_axis([text_of(name).strip() for name in table.frame.columns], axis=1)
    limits.require_size(table.source, "the number of columns", frame.shape[1], limits.MAX_COLUMNS)
    for name in frame.columns[frame.columns.duplicated()]:
        raise InputError(f"{table.source}: two columns are called {name!r}. Rename one of them.")
    for name in frame.columns[frame.dtypes == "object"]:
        for row in frame.index[frame[name].map(limits.too_deep).astype(bool)]:
            raise table.error(row, f"in column {name!r}, {limits.TOO_DEEP}")
        frame[name] = _each(frame[name], plain)
    for name in frame.columns[frame.dtypes == "float32"]:
        # By way of text, or 0.1 would read 0.100000001490116.
        frame[name] = frame[name].astype(frames.TEXT).astype(float)
    # A copy joins the columns' blocks, without which pandas warns on a wide table.
    table.frame = frame.dropna(how="all").copy()
    if empty := len(frame) - len(table.frame):
        table.notes.append(f"left out {counted(empty, 'empty row')}")
    if table.frame.empty:
        raise NotATable(f"{table.source} has no rows. It needs at least one question.")


def _require_short_cells(table: Table) -> None:
    for name, column in table.frame.select_dtypes(["object", frames.TEXT]).items():
        lengths = column.str.len() if column.dtype == frames.TEXT else column.map(limits.characters)
        for row in column.index[lengths > (limit := limits.MAX_FIELD_CHARACTERS)]:
            raise table.error(row, f"the {name!r} cell is longer than {limit:,} characters.")


def _set_aside_namesakes(table: Table) -> None:
    """Keep a column that shares a standard name, but not its meaning, under another name."""
    frame = table.frame
    fits = {}
    for name in frame.columns.intersection(list(_WORDS)):
        words = frame[name].astype(frames.TEXT).str.strip().str.lower()
        fits[name] = words if words.dropna().isin(get_args(_WORDS[name])).all() else None
    for name in frame.columns.intersection(["context", "parameters"]):
        cells = _each(frame[name], spelled)
        test = chat.messages_in if name == "context" else lambda cell: isinstance(cell, dict)
        fits[name] = cells if all(test(cell) for cell in cells.dropna()) else None
    for name, column in fits.items():
        if column is None:
            kept = aside(name, table.frame.columns)
            table.frame = table.frame.rename(columns={name: kept})
            unsent = "; no model is sent it, so put a passage in the question" * (name == "context")
            table.notes.append(f"kept {name!r} as {kept!r}, since it has another meaning{unsent}")
        else:
            table.frame[name] = column
    if fits.get("context") is not None:
        table.frame["context"] = _each(
            table.frame["context"], lambda turns: list(map(chat.turn_of, turns))
        )


def _split_chats(table: Table, last_turn: str) -> None:
    frame = table.frame
    if "question" not in frame:
        return
    found = _each(frame["question"], chat.messages_in).dropna()
    if found.empty:
        return
    chats = _each(found, chat.split)
    frame["question"] = _each(chats, lambda c: c.question).combine_first(frame["question"])
    frame["context"] = _each(chats, lambda c: c.context or None)
    if (finals := _each(chats, lambda c: c.final)).notna().any():
        given = frame.reindex(finals.dropna().index, columns=["reference", "response"])
        # A turn that only repeats the response must not become what it is graded against.
        echoed = (_texts(given["response"], trim=True) == finals.dropna().str.strip()).all()
        if echoed or given["reference"].notna().any():
            last_turn = "response"
        frame[last_turn] = frame[last_turn].combine_first(finals) if last_turn in frame else finals
        table.notes.append(
            f"took the last assistant turn as the {last_turn}; last_turn= changes that"
        )
    if images := int((counts := _each(chats, lambda c: c.images)).sum()):
        frame["images"] = counts.astype(int)
        table.hazards.append(f"found {counted(images, 'image')}, counted in 'images' but not read")


def _read_transcripts(table: Table) -> None:
    frame = table.frame
    if "context" in frame and "question" in frame:
        pairs = zip(frames.values_of(frame["context"]), frame["question"], strict=True)
        chats = [c and [*c, {"role": "user", "content": text_of(q).strip()}] for c, q in pairs]
        frame["messages"] = pd.Series(chats, frame.index, dtype=object)
    if "images" in frame and frame["images"].dtype.kind in "if":
        del frame["images"]
    table.frame, namesakes = transcripts.read_columns(frame)
    for name in namesakes:
        kept = aside(name, table.frame.columns)
        table.frame = table.frame.rename(columns={name: kept})
        table.notes.append(f"kept {name!r} as {kept!r}, since it has another meaning")


def _identify(table: Table) -> None:
    """Give each row an id, and see that an id names one question."""
    frame = table.frame
    scored = "score" in frame or any(map(roles.is_wide, frame.columns))
    if "question" not in frame and not ("id" in frame and scored):
        raise NotATable(
            f"{table.source}: none of {', '.join(map(repr, frame.columns[:20]))} looks like the "
            "question. Say which it is: pw.load(source, columns={'question': ...})."
        )
    if "question" not in frame:
        table.notes.append("found no question column; columns={'question': ...} names one")
    known = frame.reindex(columns=["id", "question", "context", "reference"]).astype(frames.TEXT)
    ids = known["id"]
    if (unnamed := ids.isna()).any():
        asked = (known["context"].fillna("") + known["question"])[unnamed]
        # One question with two different references is two cases.
        answers = known["reference"][unnamed]
        asked = asked.mask(
            answers.groupby(asked).transform("nunique") > 1, asked + answers.fillna("")
        )
        derived = asked.map({text: case_id(text) for text in asked.dropna().unique()})
        ids = ids.fillna(derived.astype(frames.TEXT))
    for name in frame.columns.intersection(["question", "reference"]):
        first = known[name].groupby(ids).transform("first")
        for row in frame.index[first.isna() & (name == "question")]:
            raise table.error(row, "the question is empty. Fill it in, or remove the row.")
        for row in frame.index[first.notna() & known[name].notna() & (known[name] != first)]:
            raise table.error(
                row,
                f"id {ids[row]!r} has another {name} in {table.unit} "
                f"{frame.index[ids == ids[row]][0]}. Give each case its own id, or pass "
                "columns={'id': None} to derive ids from questions.",
            )
    for row in frame.index[ids.isna()]:
        raise table.error(row, "it has neither an id nor a question.")
    frame["id"] = ids


def _lengthen(table: Table) -> None:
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
