"""Cases and rates, in the form that every view's component takes."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain, zip_longest
from typing import Any, TypeVar

import numpy as np
import numpy.typing as npt
import pandas as pd

from probewidgets.core.applications import Application
from probewidgets.core.codec import decode_messages, encode_messages
from probewidgets.core.frames import (
    COLUMNS,
    OPTIONAL_COLUMNS,
    TRANSCRIPT_COLUMNS,
    case_row,
    references,
    rows_of,
    verdict_row,
)
from probewidgets.core.messages import calls_in
from probewidgets.core.records import Attempt, Json
from probewidgets.core.statistics import Rate
from probewidgets.views.differences import APPLICATION, with_differences
from probewidgets.views.shared import fitting
from probewidgets.views.transcripts import NOTES, transcript_json

MAX_TEXT = 6_000
"""A longer text is shown by its start and its end, where the answer usually is."""
MAX_EXTRA = 400
FETCH_ROOM = 300_000
"""Characters of case text in the answer to a view's `cases` query."""
MAX_FETCHED = 100
MAX_MODELS_HELD = 3
"""With more other models than this, a view holds none of their attempts. A kernel fetches them."""

Item = TypeVar("Item")

_TEXTS = ("question", "response", "reasoning", "extracted", "feedback", "evidence")
_FACTS = (
    *("id", "repeat", "status", "score", "origin", "verification"),
    *("graded_by", "capability", "parent", "task"),
)
_TRANSCRIPT = frozenset((*TRANSCRIPT_COLUMNS, NOTES))
_ROWS_AT_ONCE = 500
_SEARCHED = ("id", "question", "response", "feedback", "reference", "contexts", "trace")
_STANDARD = frozenset((*COLUMNS, *OPTIONAL_COLUMNS, NOTES, APPLICATION))


def shorten(text: str, limit: int = MAX_TEXT) -> str:
    """A text with its middle left out, if it is longer than `limit`."""
    if len(text) <= limit:
        return text
    half = limit // 2
    return f"{text[:half]}\n[… {len(text) - 2 * half:,} characters left out …]\n{text[-half:]}"


def without_quotations(name: str) -> str:
    """A name that a rule gave, less the words that it quotes from cases."""
    return re.sub("“[^“”]*”", "“…”", name)


def in_turn(queues: Iterable[Iterable[Item]]) -> Iterator[Item]:
    """Interleave the queues, so that each gets its share when not all cases fit in the page."""
    return (item for item in chain.from_iterable(zip_longest(*queues)) if item is not None)


def with_words(attempts: pd.DataFrame, words: str) -> pd.DataFrame:
    """The rows that hold every word, in any case. `matches` in the kit does the same."""
    if not (wanted := words.lower().split()):
        return attempts
    texts = (_searched_text(row).lower() for row in rows_of(attempts.filter(_SEARCHED)))
    return attempts[np.array([all(word in text for word in wanted) for text in texts], bool)]


def _searched_text(row: Mapping[str, Any]) -> str:
    trace = decode_messages(row.get("trace", ()))
    texts = [text for name in row if name != "trace" for text in references(row[name])]
    return "\n".join([*texts, *(turn.text for turn in trace), *map(str, calls_in(trace))])


def case_json(row: Mapping[str, Any], keep: Collection[str] = ()) -> dict[str, Json]:
    """One of `rows_of` for the browser. Other columns go under `extra`, unless in `keep`."""
    item = {name: row[name] for name in (*_FACTS, *keep) if name in row}
    item |= {name: shorten(str(row[name])) for name in _TEXTS if name in row}
    if "reference" in row:
        item["reference"] = [shorten(answer) for answer in references(row["reference"])]
    row, differences = with_differences(row)
    if differences:
        item["differences"] = differences
    if not _TRANSCRIPT.isdisjoint(row):
        item |= transcript_json(row)
    others = {name: row[name] for name in row if name not in _STANDARD and name not in keep}
    if extra := {**row.get("parameters", {}), **others}:
        item["extra"] = {str(name): _cell_text(value) for name, value in extra.items()}
    return item


def attempt_json(attempt: Attempt, application: Application | None = None) -> dict[str, Json]:
    """`case_json` for a record."""
    row = case_row(attempt.case) | verdict_row(attempt.verdict)
    row |= {name: getattr(attempt, name) for name in ("repeat", "response", "reasoning")}
    row |= {"trace": encode_messages(attempt.trace) or None, APPLICATION: application}
    return case_json({name: value for name, value in row.items() if value is not None})


def _cell_text(value: object) -> str:
    return shorten("; ".join(references(value)), MAX_EXTRA)


def _rows_lazily(frame: pd.DataFrame, order: np.ndarray) -> Iterator[dict[str, Any]]:
    for start in range(0, len(order), _ROWS_AT_ONCE):
        yield from rows_of(frame.iloc[order[start : start + _ROWS_AT_ONCE]])


def cases_json(
    frame: pd.DataFrame, room: int, keep: Collection[str] = (), order: np.ndarray | None = None
) -> dict[str, Json]:
    """The first rows of a frame that fit in `room` characters, and how many there are in all."""
    rows = _rows_lazily(frame, np.arange(len(frame)) if order is None else order)
    return {"rows": fitting((case_json(row, keep) for row in rows), room), "total": len(frame)}


def chosen_json(
    frame: pd.DataFrame, turns: npt.ArrayLike, room: int, keep: Collection[str] = ()
) -> dict[str, Json]:
    """`cases_json`, where the rows with the lowest turns get the room. They keep their order."""
    order = np.argsort(np.asarray(turns), kind="stable")
    cases = cases_json(frame, room, keep, order)
    rows = cases["rows"]
    return cases | {"rows": [rows[index] for index in order[: len(rows)].argsort()]}


def page_json(
    frame: pd.DataFrame, start: int, count: int, keep: Collection[str] = ()
) -> dict[str, Json]:
    """The answer to a `CaseList` that asks for some of its cases."""
    rows = rows_of(frame.iloc[start : start + min(count, MAX_FETCHED)])
    return {"rows": [case_json(row, keep) for row in rows], "total": len(frame)}


def failures_first(attempts: pd.DataFrame) -> pd.DataFrame:
    """Failures, then attempts with no score, then passes.

    What a person overruled counts with the failures, so that it stays in view when marked correct.
    """
    rank = np.where(attempts["score"].isna(), 1, 2 * (attempts["status"] == "correct"))
    if "graded_by" in attempts:
        rank[attempts["graded_by"].isin(["person"])] = 0
    return attempts.iloc[np.argsort(rank, kind="stable")]


def rate_json(rate: Rate) -> dict[str, Json]:
    """A rate for the browser. Its value is None when it rests on no cases."""
    value = round(rate.value, 5) if rate.size else None
    return {
        "value": value,
        "low": round(rate.low, 5),
        "high": round(rate.high, 5),
        "size": rate.size,
    }
