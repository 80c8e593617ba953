"""A regression set: one file of cases, and what Inspect and promptfoo need to run it."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path

from probewidgets.core.codec import encode_messages
from probewidgets.core.frames import reference_cell
from probewidgets.core.paths import output_path
from probewidgets.core.records import Case, Json
from probewidgets.errors import InputError

_TEMPLATES = Path(__file__).parent / "templates"
_GRADING_COLUMNS = ("choices", "match")


def write_regression_set(cases: Sequence[Case], folder: Path) -> Path:
    """Write the files, and return the path of the cases."""
    for case in cases:
        if not case.reference or case.verification in ("unverified", "disputed"):
            raise InputError(
                f"Case {case.id!r} has no trusted reference, so other tools could not grade it. "
                "Pass a frame of the other cases, or write the table with pw.export."
            )
    lines = "".join(json.dumps(_record(case), ensure_ascii=False) + "\n" for case in cases)
    (file := output_path(folder / "cases.jsonl")).write_text(lines, encoding="utf-8")
    config = {
        "description": "A regression set from probewidgets",
        "prompts": ["{{messages}}"],
        "providers": ["echo"],
        "defaultTest": {"assert": [{"type": "python", "value": "file://promptfoo_grader.py"}]},
        "tests": [
            {"vars": {"line": n, "messages": _inert_messages(c)}} for n, c in enumerate(cases, 1)
        ],
    }
    (folder / "promptfooconfig.json").write_text(json.dumps(config, indent=1), encoding="utf-8")
    for name in ("inspect_task.py", "promptfoo_grader.py"):
        shutil.copyfile(_TEMPLATES / f"{name}.txt", folder / name)
    return file


def _record(case: Case) -> dict[str, Json]:
    return {
        "id": case.id,
        "input": encode_messages(case.chat) if case.earlier else case.question,
        "target": reference_cell(case.reference),
        **{name: case.extra[name] for name in _GRADING_COLUMNS if name in case.extra},
    }


def _inert_messages(case: Case) -> str:
    """JSON whose texts hold no brace, since promptfoo runs each variable as a template."""

    def quoted(text: str) -> str:
        return json.dumps(text).replace("{", r"\u007b").replace("}", r"\u007d")

    turns = (
        f'{{"role": {quoted(m["role"])}, "content": {quoted(m["content"])}}}'
        for m in encode_messages(case.chat)
    )
    return f"[{', '.join(turns)}]"
