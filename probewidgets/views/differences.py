"""Expected beside given, for an object or tool calls. See `js/src/kit/differences.tsx`."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from probewidgets.core.applications import Application
from probewidgets.core.frames import case_of, reply_of
from probewidgets.core.records import Attempt, Json, Verdict
from probewidgets.core.structured import objects
from probewidgets.core.structured.calls import Pairing, is_run, pair
from probewidgets.core.structured.fields import Field
from probewidgets.core.structured.runs import Harmless, departures
from probewidgets.core.structured.values import written
from probewidgets.views.transcripts import NOTES, Note

APPLICATION = "_application"
"""Only the `Application` knows which of an agent's departures are harmless."""

MAX_CALLS = 20
MAX_FIELDS = 60
"""Of an object with more, only those that differ are shown."""
MAX_VALUE = 400


def with_application(attempts: pd.DataFrame, application: Application) -> pd.DataFrame:
    """With the column that lets a run be marked at the first step that departs."""
    cells = pd.Series([application] * len(attempts), attempts.index, object)
    return attempts.assign(**{APPLICATION: cells})


def with_differences(row: Mapping[str, Any]) -> tuple[Mapping[str, Any], list[Json]]:
    """One of `rows_of` with a note on the first step that departs, and its differences."""
    has_object = "{" in str(row.get("reference", ""))[:200]
    is_answered = "response" in row or "trace" in row
    if row.get("status") in ("correct", "error") or not is_answered:
        return row, []
    if not has_object and "reference_calls" not in row:
        return row, []
    case, reply = case_of(row), reply_of(row)
    blocks = []
    if case.reference_calls is not None and not is_run(reply.trace):
        pairings = pair(case, reply.trace)
        ranked = sorted(pairings, key=lambda each: not (each.is_wrong or each.is_unsure))
        blocks = [_call(each) for each in (ranked if len(ranked) > MAX_CALLS else pairings)]
    elif case.reference_calls is not None:
        application: Application | None = row.get(APPLICATION)
        attempt = Attempt(case, "", reply.text, Verdict("wrong"), trace=reply.trace)
        wrong = departures(attempt, application.harmless if application else Harmless())
        wrong = [each for each in wrong if application or each.expected is not None]
        blocks = [_call(each, in_run=True) for each in wrong]
        if application and wrong:
            step, lacks = wrong[0].step, f"ends with a call to {wrong[0].tool[:80]} not made"
            at = step.turn if step else len(reply.trace) - 1
            note = Note("step", at, "first step that departs" if step else lacks)
            row = {**row, NOTES: [*row.get(NOTES, ()), note]}
    if (compared := objects.compare(case, reply.text)) and compared.fields:
        blocks.append({"fields": _fields(compared.fields)})
    return row, blocks[:MAX_CALLS]


def _call(pairing: Pairing, *, in_run: bool = False) -> Json:
    step, fields, expected = pairing.step, pairing.fields, pairing.expected or {}
    if step is None:
        outcome, fields = "not made", tuple(Field((k,), "missing", v) for k, v in expected.items())
    elif pairing.expected is None:
        given = (step.call.values or {}).items()
        outcome, fields = "not expected", tuple(Field((k,), "extra", None, v) for k, v in given)
    else:
        outcome = "differs" if pairing.is_wrong or pairing.is_unsure else "matches"
    return {
        "tool": pairing.tool[:MAX_VALUE],
        "outcome": outcome,
        "step": step.turn + 1 if step and in_run else None,
        "fields": _fields(fields),
    }


def _fields(fields: Sequence[Field]) -> list[Json]:
    """Each as its place, its outcome, and the expected and the given value."""
    shown = [f for f in fields if f.outcome != "same" or f.given is not None]
    if len(shown) > MAX_FIELDS:
        shown = [field for field in shown if field.outcome != "same"][:MAX_FIELDS]
    return [
        [
            f.place,
            f.outcome,
            *(v if v is None else written(v, MAX_VALUE) for v in (f.expected, f.given)),
        ]
        for f in shown
        if f.path or f.expected or f.given
    ]
