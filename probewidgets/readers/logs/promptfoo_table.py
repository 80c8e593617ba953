"""What promptfoo writes with `-o results.csv`: its variables, then columns for each prompt."""

import re
from typing import Any

from probewidgets.core.frames import values_of
from probewidgets.core.records import digest
from probewidgets.readers import roles
from probewidgets.readers.logs.fields import asked, row
from probewidgets.readers.logs.promptfoo import VARIABLE, with_passages
from probewidgets.readers.table import Table
from probewidgets.readers.values import text_of

_HEADING = re.compile(r"(?s)\[(?P<provider>[^\n]{1,300}?)\] (?P<prompt>.*)")
_MARKED = re.compile(
    r"(?s)\[(?P<status>PASS|FAIL|ERROR)\]\s*(?:\(\d\.\d\d(?:, [^\n]*?)?\)(?:\s+|\Z))?(?P<text>.*)"
)
"""Older versions put the verdict, and perhaps the scores, before the output."""
_REASON = re.compile(r"(?:\A|\n\n)(?:Pass|Fail) Reason: ")
_VERDICTS = {"PASS": 1.0, "FAIL": 0.0, "ERROR": None}
_DETAILS = re.compile(
    r"(?i)(status|score|named scores|metric: .*?|grader reason|comment)(?:\.\d+)?"
)


def recognises(table: Table) -> bool:
    """Whether some column holds outputs with promptfoo's verdicts."""
    return bool(_output_columns(table))


def read(table: Table) -> None:
    """Give the table a row for each test and prompt, which scores 1 if its assertions passed."""
    frame, outputs = table.frame, _output_columns(table)
    names = [text_of(name) for name in frame.columns]
    columns = [values_of(column) for _, column in frame.items()]
    rows = []
    for at, stop in zip(outputs, [*outputs[1:], len(names)], strict=True):
        details = {detail: n for n in range(at + 1, stop) if (detail := _detail(names[n]))}
        for cells in zip(*columns, strict=True):
            variables = dict(zip(names[: outputs[0]], cells, strict=False))
            about = {name: cells[n] for name, n in details.items()}
            if fields := _result(cells[at], about):
                rows.append(_row(names[at], variables, fields))
    table.frame = Table.of(rows, table.source).frame
    table.unit = "result"
    table.notes.append("read it as promptfoo's table; its JSON output has the references too")


def _output_columns(table: Table) -> list[int]:
    frame, found = table.frame, []
    for at, name in enumerate(frame.columns):
        following = [_detail(str(n)) for n in frame.columns[at + 1 : at + 4]]
        if set(following) == {"status", "score", "named scores"}:
            found.append(at)
        elif at and isinstance(name, str) and len(top := frame.iloc[:50, at].dropna()):
            found += [at] * all(isinstance(cell, str) and bool(_MARKED.match(cell)) for cell in top)
    return found


def _detail(heading: str) -> str | None:
    """What a column says of the output before it. A heading that is repeated ends in a number."""
    return found[1].lower() if (found := _DETAILS.fullmatch(heading)) else None


def _result(cell: Any, about: dict[str, Any]) -> dict[str, Any] | None:
    text, status, reason = "" if cell is None else text_of(cell), about.get("status"), None
    if status is None and (marked := _MARKED.match(text)):
        status, (text, *reasons) = marked["status"], _REASON.split(marked["text"], maxsplit=1)
        reason = next(iter(reasons), None)
        if status == "FAIL" and "\n---\n" in text:  # Why it failed stands above the output.
            reason, _, text = text.partition("\n---\n")
    if status not in _VERDICTS:
        return None
    if status == "ERROR":
        return {"status": "error", "feedback": text or reason}
    feedback = about.get("grader reason") or reason if status == "FAIL" else None
    return {"response": text, "score": _VERDICTS[status], "feedback": feedback}


def _row(heading: str, variables: dict[str, Any], fields: dict[str, Any]) -> dict[str, Any]:
    named = _HEADING.fullmatch(heading)
    label = named["prompt"] if named else heading
    given = {n: text_of(v) for n, v in variables.items() if v is not None and n != "Description"}
    if VARIABLE.search(label):
        question = VARIABLE.sub(lambda use: given.get(use[1], ""), label)
    else:  # The heading is a prompt's name, and its text is not in the file.
        asks = [text for name, text in given.items() if roles.is_question(name) or len(given) == 1]
        question = asks[0] if asks else "\n".join(f"{name}: {text}" for name, text in given.items())
    return row(
        variables,
        id="t" + digest(label, given)[:14],
        question=asked(question or label),
        model=named["provider"] if named else None if roles.is_known(label, {}) else label,
        prompt_label=label,
        **with_passages(given),
        **fields,
    )
