"""Which rows are cases, and the id of each."""

import re

import pandas as pd

from probewidgets.core import frames
from probewidgets.core.messages import Image
from probewidgets.core.records import Case, case_id
from probewidgets.readers import roles
from probewidgets.readers.table import NotATable, Table

_TOTAL = re.compile(
    r"(?i)[*\s]*(?:(?:grand |sub-?)?totals?|sum|average|avg|mean|overall|accuracy|pass rate"
    r"|gesamt|summe|mittelwert|moyenne|promedio)(?: score| accuracy)?[*:\s]*"
)


def identify(table: Table) -> None:
    """Leave out the rows that are no case, give the rest ids, and see that an id names one."""
    scored = "score" in table.frame or any(map(roles.is_wide, table.frame.columns))
    if "question" not in table.frame and not ("id" in table.frame and scored):
        raise NotATable(
            f"{table.source}: none of {', '.join(map(repr, table.frame.columns[:20]))} looks like "
            "the question. Say which it is: pw.load(source, columns={'question': ...})."
        )
    if "question" not in table.frame:
        table.notes.append("found no question column; columns={'question': ...} names one")
    known = table.frame.reindex(columns=["id", "question", "reference"]).astype(frames.TEXT)
    known = known.loc[_leave_out_strays(table, known, scored=scored)]
    frame, ids = table.frame, known["id"]
    if (unnamed := ids.isna()).any():
        ids = ids.fillna(_derived_ids(table, known, unnamed))
    for name in frame.columns.intersection(["question", "reference"]):
        first = known[name].groupby(ids).transform("first")
        for row in frame.index[first.notna() & known[name].notna() & (known[name] != first)]:
            raise table.error(
                row,
                f"id {ids[row]!r} has another {name} in {table.unit} "
                f"{frame.index[ids == ids[row]][0]}. Give each case its own id, or pass "
                "columns={'id': None} to derive ids from questions.",
            )
    frame["id"] = ids


def _leave_out_strays(table: Table, known: pd.DataFrame, *, scored: bool) -> "pd.Index[int]":
    """Drop rows of totals, and rows that ask nothing. Gives the rows that stay."""
    frame = table.frame
    name = "question" if "question" in frame else "id"
    empty = known[name].isna()
    if name == "question" and empty.any():  # Another row with its id may have the question.
        empty &= ~known["id"].isin(known["id"][~empty].dropna())
    totals = _totals(table, known, scored=scored)
    if (empty | totals).all():
        raise NotATable(f"{table.source}: the {name} is empty in every row. Fill it in.")
    if totals.any():
        table.notes.append(f"left out {table.naming(frame.index[totals])} as totals")
    if (empty := empty & ~totals).any():
        table.hazards.append(f"left out {table.naming(frame.index[empty])}: the {name} is empty")
    if (empty | totals).any():
        table.frame = frame[~(empty | totals)].copy()
    return table.frame.index


def _totals(table: Table, known: pd.DataFrame, *, scored: bool) -> "pd.Series[bool]":
    """The rows of totals. A last row that may be one or may be a case stays, with a warning."""
    frame = table.frame
    labels = known["question"].fillna(known["id"])
    lacks = frame.reindex(columns=["response", "reference"]).isna()
    is_last = pd.Series(frame.index == frame.index[-1], frame.index) & (len(frame) > 1)
    # A spreadsheet also sums the references, if they are numbers, but not the responses' text.
    is_unlike_others = lacks["response"] & (lacks["response"].sum() == 1) & is_last
    is_no_case = (lacks.all(axis=1) & scored) | is_unlike_others
    if "question" in frame:
        is_no_case |= known["question"].isna() & is_last
    rows = [row for row, text in labels[is_no_case | is_last].dropna().items() if _is_total(text)]
    if rows and not is_no_case[rows[-1]]:
        table.hazards.append(
            f"{table.naming(rows[-1:])} was read as a case; if it holds totals, remove it"
        )
    return pd.Series(frame.index.isin(rows) & is_no_case, frame.index, dtype=bool)


def _is_total(label: str) -> bool:
    """Cells in the columns of choices have been written below the label, and do not count."""
    return _TOTAL.fullmatch(label.partition("\nA. ")[0]) is not None


def _derived_ids(table: Table, known: pd.DataFrame, unnamed: "pd.Series[bool]") -> "pd.Series[str]":
    frame = table.frame
    asked = _fingerprints(table, passages=False)
    if "contexts" in frame:
        whole = _fingerprints(table, passages=True)
        answered = frame.columns.intersection(["response", "score"])
        if frame[answered].notna().any(axis=None) or any(map(roles.is_wide, frame.columns)):
            # In a log the passages may be what the application retrieved, and two versions of it
            # must share the case. They tell cases apart only within one model's one run.
            run = frame.reindex(columns=["model", "repeat"]).astype(frames.TEXT).fillna("")
            kinds = whole.groupby([asked, run["model"], run["repeat"]]).transform("nunique")
            whole = whole.where(kinds.groupby(asked).transform("max") > 1, asked)
        asked = whole
    # One question with two different references is two cases.
    asked, answers = asked[unnamed], known["reference"][unnamed]
    asked = asked.mask(answers.groupby(asked).transform("nunique") > 1, asked + answers.fillna(""))
    return asked.map({text: case_id(text) for text in asked.dropna().unique()}).astype(frames.TEXT)


def _fingerprints(table: Table, *, passages: bool) -> "pd.Series[str]":
    frame = table.frame
    if frame.columns.intersection(["messages", "images", "tools", *["contexts"] * passages]).empty:
        return frame["question"].astype(frames.TEXT)
    columns = map(table.cells, ("question", "messages", "contexts", "images", "tools"))
    cases = (
        Case(
            "",
            question or "",
            messages=messages or (),
            passages=tuple(contexts or ()) if passages else (),
            images=tuple(map(Image, images or ())),
            tools=tuple(tools or ()),
        )
        for question, messages, contexts, images, tools in zip(*columns, strict=True)
    )
    return pd.Series([case.fingerprint for case in cases], frame.index, dtype=frames.TEXT)
