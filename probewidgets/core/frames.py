"""The table of attempts, and its conversion to and from records."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pandas as pd

from probewidgets.core.records import Attempt, Case, Json, Message, Verdict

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

OPTIONAL_COLUMNS = ("graded_by", "reasoning", "context", "evidence", "parent", "task", "parameters")
"""Present only when some row has one. `context` lists `{"role", "content"}` dicts."""

CUT_OFF = ("length", "max_tokens", "max_output_tokens", "model_length")
"""Values of `finish_reason` for a reply that hit a limit."""

_KNOWN = frozenset((*COLUMNS, *OPTIONAL_COLUMNS))
_TYPES = dict.fromkeys(_KNOWN, "str") | {
    "repeat": "int64",
    "score": "float64",
    "reference": "object",
    "context": "object",
    "parameters": "object",
}


def conform(frame: pd.DataFrame) -> pd.DataFrame:
    """Give a frame the standard columns, in their order and types, ahead of any others."""
    optional = [name for name in OPTIONAL_COLUMNS if name in frame and frame[name].notna().any()]
    ordered = frame.reindex(columns=[*COLUMNS, *optional, *extra_columns(frame)])
    typed = ordered.astype({name: _TYPES[name] for name in (*COLUMNS, *optional)})
    nested = [name for name in (*COLUMNS, *optional) if _TYPES[name] == "object"]
    return typed.assign(**{name: typed[name].where(typed[name].notna(), None) for name in nested})


def extra_columns(frame: pd.DataFrame) -> list[str]:
    """The columns that the user brought."""
    return [name for name in frame.columns if name not in _KNOWN]


def values_of(column: "pd.Series[Any]") -> list[Any]:
    """A column as plain Python values, with None for each missing one."""
    return column.astype(object).where(column.notna(), None).tolist()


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
    return tuple(str(answer) for answer in cell)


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
        context=tuple(Message(turn["role"], turn["content"]) for turn in row.get("context", ())),
        origin=row.get("origin", "data"),
        verification=row.get("verification"),
        evidence=row.get("evidence"),
        capability=row.get("capability"),
        parent=row.get("parent"),
        task=row.get("task"),
        parameters=row.get("parameters", {}),
        extra={name: value for name, value in row.items() if name not in _KNOWN},
    )


def to_cases(frame: pd.DataFrame) -> list[Case]:
    """One case per row."""
    return [case_of(row) for row in rows_of(frame)]


def to_attempts(frame: pd.DataFrame) -> list[Attempt]:
    """One attempt per row."""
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
            ),
            repeat=row.get("repeat", 0),
            reasoning=row.get("reasoning"),
        )
        for row in rows_of(frame)
    ]


def _case_row(case: Case) -> dict[str, Json]:
    return {
        **case.extra,
        "id": case.id,
        "question": case.question,
        "reference": reference_cell(case.reference),
        "origin": case.origin,
        "verification": case.verification,
        "capability": case.capability,
        "context": [{"role": turn.role, "content": turn.content} for turn in case.context] or None,
        "evidence": case.evidence,
        "parent": case.parent,
        "task": case.task,
        "parameters": dict(case.parameters) or None,
    }


def from_cases(cases: Iterable[Case]) -> pd.DataFrame:
    """A row per case, with no answers."""
    return conform(
        pd.DataFrame([_case_row(c) | {"repeat": 0, "status": "unscored"} for c in cases])
    )


def from_attempts(attempts: Iterable[Attempt]) -> pd.DataFrame:
    """A row per attempt."""
    rows = [
        _case_row(attempt.case)
        | {name: getattr(attempt, name) for name in ("model", "repeat", "response", "reasoning")}
        | {name: getattr(attempt.verdict, name) for name in Verdict.__slots__}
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
