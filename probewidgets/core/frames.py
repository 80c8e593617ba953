"""The table of attempts, and its conversion to and from records."""

import json
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from math import nan
from typing import Any, cast

import numpy as np
import pandas as pd

from probewidgets.core.codec import decode_messages, encode_messages
from probewidgets.core.messages import Image, last_answer, question_index
from probewidgets.core.records import Attempt, Case, Json, Reply, Verdict

TEXT = cast(
    pd.StringDtype,
    pd.StringDtype("pyarrow_numpy")
    if pd.__version__.startswith("2.2.")
    else pd.StringDtype("pyarrow", na_value=np.nan),
)
"""The type of every text column: write `astype(TEXT)` or `dtype=TEXT`. Missing values stay missing.

pandas 3 calls this type "str". Before that version, "str" turns None into the word "None".
"""

COLUMNS = (
    "id",
    "question",
    "reference",
    "model",
    "repeat",
    "response",
    "score",
    "status",
    "extracted",
    "feedback",
    "origin",
    "verification",
    "capability",
)
"""Every frame has these. `reference` is a text, or a list of texts when several are accepted."""

INPUT_COLUMNS = ("messages", "contexts", "images", "tools")
"""What a model is given beside the question. `images` lists `Image.url`s."""

TRANSCRIPT_COLUMNS = (*INPUT_COLUMNS, "trace", "reference_calls")
"""Their cells are lists. Messages and tools are in OpenAI's format."""

OPTIONAL_COLUMNS = (
    *("graded_by", "reasoning", "context", "evidence", "parent", "task", "parameters"),
    *TRANSCRIPT_COLUMNS,
)
"""Present only when some row has one. `context` is derived: the turns before the question."""

METRIC = "metric:"
"""With several metrics, each has a column of scores: this, followed by its name."""

CUT_OFF = ("length", "max_tokens", "max_output_tokens", "model_length")
"""Values of `finish_reason` for a reply that hit a limit."""

_KNOWN = frozenset((*COLUMNS, *OPTIONAL_COLUMNS))
_NESTED = ("reference", "context", "parameters", *TRANSCRIPT_COLUMNS)
_TYPES = (
    dict.fromkeys(_KNOWN, TEXT)
    | dict.fromkeys(_NESTED, "object")
    | {"repeat": "int64", "score": "float64"}
)


def conform(frame: pd.DataFrame) -> pd.DataFrame:
    """Give a frame the standard columns, in their order and types, ahead of any others."""
    if "messages" in frame:
        frame = frame.assign(context=frame["messages"].map(_earlier_turns, na_action="ignore"))
    optional = [name for name in OPTIONAL_COLUMNS if name in frame and frame[name].notna().any()]
    standard = [*COLUMNS, *optional]
    typed = frame.reindex(columns=standard).astype({name: _TYPES[name] for name in standard})
    for name in set(standard).intersection(_NESTED):
        typed[name] = typed[name].where(typed[name].notna(), None)
    # `astype` stores each column apart, which makes a wide frame slow. A copy joins them again.
    others = frame[[*metric_columns(frame), *extra_columns(frame)]].copy()
    return pd.concat([typed, others], axis=1)


class Context(list[dict[str, str]]):
    """A `context` cell. It remembers how it was derived, so `load` can tell what was edited."""

    turns: tuple[tuple[str, str], ...] = ()
    question = ""


def _earlier_turns(turns: list[Json]) -> Context | None:
    messages = decode_messages(turns)
    if (at := question_index(messages)) < 1:
        return None
    context = Context({"role": m.role, "content": m.text} for m in messages[:at])
    context.turns = tuple((m.role, m.text) for m in messages[:at])
    context.question = messages[at].text.strip()
    return context


def extra_columns(frame: pd.DataFrame) -> list[str]:
    """The columns that the user brought."""
    return [name for name in frame.columns if _is_extra(name)]


def metric_columns(frame: pd.DataFrame) -> list[str]:
    """The columns of scores by several metrics."""
    return [name for name in frame.columns if _is_metric(name)]


def _is_metric(name: object) -> bool:
    return isinstance(name, str) and name.startswith(METRIC)


@lru_cache(maxsize=4096)  # It is asked of every cell.
def _is_extra(name: object) -> bool:
    return name not in _KNOWN and not _is_metric(name)


def values_of(column: "pd.Series[Any]") -> list[Any]:
    """A column as plain Python values, with None for each missing one."""
    cells = column.astype(object)
    return (cells.where(column.notna(), None) if column.hasnans else cells).tolist()


def rows_of(frame: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """Each row as plain Python values, without the cells that are missing."""
    names = list(frame.columns)
    columns = [values_of(frame[name]) for name in names]
    for values in zip(*columns, strict=True):
        yield {name: value for name, value in zip(names, values, strict=True) if value is not None}


def references(cell: object) -> tuple[str, ...]:
    """The accepted answers in a `reference` cell that is not missing."""
    if isinstance(cell, str) or not isinstance(cell, Iterable):
        return (str(cell),)
    if _is_json(cell):
        return (_as_text(cell),)
    return tuple(str(answer) for answer in cell)


def _is_json(cell: object) -> bool:
    """Whether a cell is an object or a list of objects, which is one answer and not several."""
    items = cell if isinstance(cell, list) and cell else [cell]
    return all(isinstance(item, dict) for item in items)


def _as_text(cell: object) -> str:
    return json.dumps(cell, ensure_ascii=False, default=str) if _is_json(cell) else str(cell)


def reference_cell(answers: Iterable[str]) -> str | list[str] | None:
    """The inverse of `references`."""
    listed = list(answers)
    return listed[0] if len(listed) == 1 else listed or None


def case_of(row: Mapping[str, Any]) -> Case:
    """The case in one of `rows_of`."""
    return Case(
        id=row["id"],
        question=row.get("question", ""),
        reference=references(row.get("reference", ())),
        messages=decode_messages(row["messages"]) if "messages" in row else (),
        passages=tuple(row.get("contexts", ())),
        images=tuple(map(Image, row.get("images", ()))),
        tools=tuple(row.get("tools", ())),
        reference_calls=tuple(row["reference_calls"]) if "reference_calls" in row else None,
        origin=row.get("origin", "data"),
        verification=row.get("verification"),
        evidence=row.get("evidence"),
        capability=row.get("capability"),
        parent=row.get("parent"),
        task=row.get("task"),
        parameters=row.get("parameters", {}),
        extra={name: value for name, value in row.items() if _is_extra(name)},
    )


def reply_of(row: Mapping[str, Any]) -> Reply:
    """The reply in one of `rows_of` that has a response or a trace."""
    status, trace = row.get("status"), decode_messages(row.get("trace", ()))
    return Reply(
        _as_text(row.get("response", last_answer(trace))),
        row.get("reasoning"),
        truncated=status == "truncated" or row.get("finish_reason") in CUT_OFF,
        refused=status == "refused",
        error=row.get("feedback", "The call failed.") if status == "error" else None,
        trace=trace,
    )


def to_cases(frame: pd.DataFrame) -> list[Case]:
    """One case per row."""
    return [case_of(row) for row in rows_of(frame)]


def to_attempts(frame: pd.DataFrame) -> list[Attempt]:
    """One attempt per row."""
    metrics = metric_columns(frame)
    return [
        Attempt(
            case=case_of(row),
            model=row.get("model", ""),
            response=row.get("response"),
            verdict=Verdict(
                row.get("status", "unscored"),
                row.get("score"),
                row.get("extracted"),
                row.get("feedback"),
                row.get("graded_by"),
                tuple((name.removeprefix(METRIC), row.get(name)) for name in metrics),
            ),
            repeat=row.get("repeat", 0),
            reasoning=row.get("reasoning"),
            trace=decode_messages(row["trace"]) if "trace" in row else (),
        )
        for row in rows_of(frame)
    ]


def case_row(case: Case) -> dict[str, Json]:
    """The inverse of `case_of`."""
    calls = case.reference_calls
    return {
        **case.extra,
        "id": case.id,
        "question": case.question,
        "reference": reference_cell(case.reference),
        "origin": case.origin,
        "verification": case.verification,
        "capability": case.capability,
        "messages": encode_messages(case.messages) or None,
        "contexts": list(case.passages) or None,
        "images": [image.url for image in case.images] or None,
        "tools": list(case.tools) or None,
        "reference_calls": None if calls is None else list(calls),
        "evidence": case.evidence,
        "parent": case.parent,
        "task": case.task,
        "parameters": dict(case.parameters) or None,
    }


def verdict_row(verdict: Verdict) -> dict[str, Json]:
    """A verdict's cells, with one for each metric."""
    cells = {name: getattr(verdict, name) for name in Verdict.__slots__ if name != "metrics"}
    return cells | {
        METRIC + name: nan if score is None else score for name, score in verdict.metrics
    }


def from_cases(cases: Iterable[Case]) -> pd.DataFrame:
    """A row per case, with no answers."""
    return conform(pd.DataFrame([case_row(c) | {"repeat": 0, "status": "unscored"} for c in cases]))


def from_attempts(attempts: Iterable[Attempt]) -> pd.DataFrame:
    """A row per attempt."""
    rows = [
        case_row(attempt.case)
        | {name: getattr(attempt, name) for name in ("model", "repeat", "response", "reasoning")}
        | verdict_row(attempt.verdict)
        | {"trace": encode_messages(attempt.trace) or None}
        for attempt in attempts
    ]
    return conform(pd.DataFrame(rows))


def under(frame: pd.DataFrame, pass_mark: float) -> pd.DataFrame:
    """`Verdict.under`, for every row at once."""
    plain = frame["status"].isin(["correct", "wrong"]) & frame["score"].notna()
    decided = (frame["score"] >= pass_mark).map({True: "correct", False: "wrong"})
    return frame.assign(status=frame["status"].mask(plain, decided))


def case_scores(frame: pd.DataFrame) -> "pd.Series[float]":
    """One model's score on each case that has one, by id. Repeats are averaged into one unit."""
    return frame.groupby("id", sort=False)["score"].mean().dropna()
