"""Examples from a table, and their split by question."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, get_args

from probewidgets.core import frames
from probewidgets.core.codec import encode_messages
from probewidgets.core.predictions import Example
from probewidgets.core.records import PASS_MARK, Maker, digest
from probewidgets.errors import InputError

MIN_QUESTIONS = 10
MAX_EXAMPLES = 200_000
HELD_OUT = 0.125
"""The share of questions for calibration, and again for the test."""
_MOST_HELD_OUT = 1000
_TRUST: tuple[Maker, ...] = ("rule", "source", "model", "person")

LABEL, GRADE = "error_label", "error_grade"
"""The user's `label` and `grade` columns, which loading would take for a reference and a score."""


def of_rows(rows: Iterable[Mapping[str, Any]]) -> list[Example]:
    """An example for each distinct response.

    Rows about the same response are joined. If different makers labelled it, the most trusted wins.
    """
    examples: dict[str, Example] = {}
    for row in rows:
        if (new := _example(row)) is None:
            continue
        key = digest(new.case.fingerprint, new.reply.text, encode_messages(new.reply.trace))
        old = examples.get(key)
        if old is None or _TRUST.index(new.by) > _TRUST.index(old.by):
            examples[key] = new
        elif new.by == old.by and new.labels:
            labels = tuple(dict.fromkeys([*(old.labels or ()), *new.labels]))
            examples[key] = replace(old, labels=labels)
    return list(examples.values())


def _example(row: Mapping[str, Any]) -> Example | None:
    labels = tuple(filter(None, map(str.strip, frames.references(row.get(LABEL, ()))))) or None
    grade = int(row[GRADE]) if row.get(GRADE) in (0, 1, 2, 3) else None
    right = row["score"] >= PASS_MARK if "score" in row else None if grade is None else grade == 3
    if "response" not in row or (right is None and not labels):
        return None
    by = row.get("labelled_by", row.get("graded_by"))
    return Example(
        frames.case_of(row),
        frames.reply_of(row),
        right,
        None if right else labels,
        None if grade == 3 else grade,
        row.get("feedback"),
        by if by in get_args(Maker) else "source",
    )


def split(examples: Sequence[Example], seed: int) -> tuple[list[Example], ...]:
    """For training, calibration and the test. All responses to a question stay together."""
    questions = sorted({e.case.question for e in examples}, key=lambda text: digest(seed, text))
    if len(questions) < MIN_QUESTIONS or len(examples) > MAX_EXAMPLES:
        raise InputError(
            f"There are {len(examples):,} usable examples, of {len(questions):,} questions. "
            f"A judge needs {MIN_QUESTIONS} questions, and takes up to {MAX_EXAMPLES:,} examples. "
            "Each has a `question`, a `response`, and a `score` or a `label`."
        )
    if len({(e.right, e.labels) for e in examples}) < 2:
        raise InputError(
            "Every example has the same verdict and labels, so there is nothing to learn. Give "
            "right and wrong responses, or failures with different labels."
        )
    size = min(max(round(HELD_OUT * len(questions)), 2), _MOST_HELD_OUT)
    part = {text: max(2 - at // size, 0) for at, text in enumerate(questions)}
    return tuple([e for e in examples if part[e.case.question] == n] for n in range(3))
