"""What promptfoo writes with `-o results.json`. Its `config` can hold keys, and is never read."""

import re
from typing import Any

from probewidgets.core.nested import dig
from probewidgets.core.records import digest
from probewidgets.readers.logs.fields import asked, followed, row
from probewidgets.readers.table import Options, Table
from probewidgets.readers.values import spelled

_ANSWER_ASSERTIONS = ("equals", "contains", "icontains", "contains-any", "icontains-any")
_CALL_FAILED = 2
VARIABLE = re.compile(r"\{\{\s*+(\w++)\s*+\}\}")
_COMPUTED = re.compile(r"\{[{%]|^(?:file://|package:)")


def results_in(document: Any) -> list[Any] | None:
    """The result rows, in any of its three layouts, or None for another kind of document."""
    results = dig(document, "results", "results") or dig(document, "results")
    first = dig(results, 0)
    return results if isinstance(first, dict) and {"prompt", "success"} <= first.keys() else None


def read(results: list[Any], source: str, options: Options) -> Table:
    """A case is a test under one prompt. By default it scores 1 when all its assertions pass."""
    table = Table.of([], source, "result")
    named = [name for result in results for name in result.get("namedScores") or {}]
    graded = any(result.get("score") not in (None, 0, 1) for result in results)
    offered = ["success", *["score"] * (graded or options.scorer == "score"), *named]
    scorer = table.choose("scorer", options.scorer, offered)
    if bare := sum(bool(result["success"]) and not _assertions(result) for result in results):
        table.hazards.append(
            f"{bare:,} of {len(results):,} results passed with no assertion on record"
        )
    ordered = sorted(results, key=lambda r: (r.get("testIdx", 0), r.get("promptIdx", 0)))
    return table.with_rows(_row(result, scorer or "success") for result in ordered)


def _assertions(result: dict[str, Any]) -> list[Any]:
    grading = result.get("gradingResult") or {}
    checked = [part.get("assertion") for part in grading.get("componentResults") or [grading]]
    return list(filter(None, checked)) or dig(result, "testCase", "assert") or []


def _resolved(value: Any, variables: dict[str, Any]) -> Any:
    """An assertion's value as it was checked. None if that took a template's logic or a file."""
    if isinstance(value, list):
        answers = [_resolved(one, variables) for one in value]
        return None if None in answers else answers
    if isinstance(value, str) and (variable := VARIABLE.fullmatch(value.strip())):
        value = variables.get(variable[1])
        return None if str(value).startswith("file://") else value
    return None if isinstance(value, str) and _COMPUTED.search(value) else value


def with_passages(variables: dict[str, Any]) -> dict[str, Any]:
    """promptfoo's metrics for retrieval read the passages from the variable `context`."""
    context = variables.get("context")
    is_text = isinstance(context, str | list) and not str(context).startswith("file://")
    return {"contexts": context} if is_text else {}


def _expected_calls(result: dict[str, Any]) -> list[str] | None:
    """`tool-call-f1` names the tools, and not their arguments."""
    for assertion in _assertions(result):
        if assertion.get("type") == "tool-call-f1":
            names = _resolved(assertion.get("value"), result.get("vars") or {})
            listed = names.split(",") if isinstance(names, str) else names or []
            return [name for name in (str(name).strip() for name in listed) if name] or None
    return None


def _trace(output: Any) -> list[dict[str, Any]] | None:
    """A provider gives tool calls as a message, as a list of calls, or as a list of parts."""
    if isinstance(output, str) and not re.search('"(?:tool_calls|function|tool_use)"', output):
        return None
    output = spelled(output)
    listed = output if isinstance(output, list) else [output]
    if dig(output, "tool_calls"):
        turn = output
    elif listed and all(dig(item, "function", "name") for item in listed):
        turn = {"tool_calls": listed}
    else:
        turn = {"content": listed}
    return followed([turn | {"role": "assistant"}])


def _row(result: dict[str, Any], scorer: str) -> dict[str, Any]:
    prompt, output = dig(result, "prompt", "raw"), dig(result, "response", "output")
    # `error` is also filled for an ordinary failed assertion.
    failed_call = int(result.get("failureReason") or 0) == _CALL_FAILED or (
        "failureReason" not in result and output is None and not result.get("gradingResult")
    )
    parts = dig(result, "gradingResult", "componentResults") or []
    judge_failed = any(dig(part, "metadata", "graderError") for part in parts)
    score = (
        result.get(scorer) if scorer in ("success", "score") else dig(result, "namedScores", scorer)
    )
    answers = [a.get("value") for a in _assertions(result) if a.get("type") in _ANSWER_ASSERTIONS]
    trace = None if failed_call or output is None else _trace(output)
    reference = answers[0] if len(answers) == 1 else None
    return row(
        (dig(result, "testCase", "metadata") or {}) | (result.get("vars") or {}),
        # testIdx differs between repeats and between runs, so it cannot name a case.
        id="t" + digest(prompt, result.get("vars"), reference)[:14],
        question=asked(prompt),
        reference=_resolved(reference, result.get("vars") or {}),
        model=dig(result, "provider", "label") or dig(result, "provider", "id"),
        response=None if failed_call or trace else output,
        trace=trace,
        reference_calls=_expected_calls(result),
        graded_by="source" if judge_failed else None,
        **with_passages(result.get("vars") or {}),
        score=None if failed_call or judge_failed else score,
        status="error" if failed_call else "unsure" if judge_failed else None,
        feedback=None
        if result["success"]
        else dig(result, "gradingResult", "reason") or result.get("error"),
        finish_reason=dig(result, "response", "finishReason"),
        prompt_label=dig(result, "prompt", "label") or dig(result, "prompt", "display"),
    )
