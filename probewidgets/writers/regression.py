"""A regression set: one file of cases, and what Inspect and promptfoo need to run it."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from probewidgets.core.frames import case_row
from probewidgets.core.paths import writing
from probewidgets.core.records import Case, Json
from probewidgets.errors import InputError
from probewidgets.writers.requests import request_of

_TEMPLATES = Path(__file__).parent / "templates"
_KEPT_COLUMNS = ("contexts", "images", "tools", "reference_calls", "choices", "match")
_JSON_TEXT = re.compile(r'"(?:[^"\\]++|\\.)*+"')
_ACTIVE = re.compile(r"[{#]|^file(?=://)")
"""What may start or end a template's tag, or name a file for promptfoo to read."""


def write_regression_set(cases: Sequence[Case], folder: Path) -> Path:
    """Write the files, and return the path of the cases."""
    for case in cases:
        has_answer = case.reference or case.reference_calls is not None
        if not has_answer or case.verification in ("unverified", "disputed"):
            raise InputError(
                f"Case {case.id!r} has no trusted reference, so other tools could not grade it. "
                "Pass a frame of the other cases, or write the table with pw.export."
            )
    requests = [request_of(case) for case in cases]
    lines = "".join(json.dumps(_record(case), ensure_ascii=False) + "\n" for case in cases)
    config = {
        "description": "A regression set from probewidgets",
        "prompts": ["{{messages}}"],
        "providers": ["echo"],
        "defaultTest": {"assert": [{"type": "python", "value": "file://promptfoo_grader.py"}]},
        "tests": [_promptfoo_test(line, request) for line, request in enumerate(requests, 1)],
    }
    texts = {
        "cases.jsonl": lines,
        "promptfooconfig.json": json.dumps(config, indent=1),
        "requests.json": json.dumps({"requests": requests}),
    }
    for name in ("inspect_task.py", "promptfoo_grader.py"):
        texts[name] = (_TEMPLATES / f"{name}.txt").read_text(encoding="utf-8")
    for name, text in texts.items():
        with writing(folder / name) as file:
            file.write_text(text, encoding="utf-8")
    return file.with_name("cases.jsonl")


def _record(case: Case) -> dict[str, Json]:
    row = case_row(case)
    return {
        "id": case.id,
        "input": row["messages"] or case.question,
        "target": row["reference"],
        **{name: row[name] for name in _KEPT_COLUMNS if row.get(name) is not None},
    }


def _promptfoo_test(line: int, request: dict[str, Json]) -> dict[str, Json]:
    """promptfoo runs each text in a test as a template, so none may open a tag."""
    messages = _JSON_TEXT.sub(
        lambda text: text[0].replace("{", r"\u007b").replace("}", r"\u007d"),
        json.dumps(request["messages"]),
    )
    test: dict[str, Json] = {"vars": {"line": line, "messages": messages}}
    if "tools" in request:
        test["options"] = {"tools": _as_templates(request["tools"])}
    return test


def _as_templates(value: Json) -> Json:
    """The value with each text as a template that gives that text."""
    if isinstance(value, dict):
        return {name: _as_templates(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [_as_templates(inner) for inner in value]
    return _ACTIVE.sub(r"{{ '\g<0>' }}", value) if isinstance(value, str) else value
