"""The user's own function as grader."""

import dis
import inspect
import marshal
import numbers
from collections.abc import Callable, Mapping
from dataclasses import replace
from types import CodeType, FunctionType, ModuleType
from typing import Any
from uuid import uuid4

import numpy as np

from probewidgets.core.codec import encode_messages
from probewidgets.core.frames import TRANSCRIPT_COLUMNS, case_row, reference_cell
from probewidgets.core.parsing.responses import visible
from probewidgets.core.records import PASS_MARK, Case, Reply, Status, Verdict, digest
from probewidgets.errors import InputError
from probewidgets.grading import metrics, replies

SOURCE = "source_"
"""Put before the name of a user's column that clashes with one of the standard columns."""
_USUAL = ("question", "reference", "response")
_REASONS = ("feedback", "reason", "explanation", "comment")
_ADVICE = (
    "Name its parameters after columns, as in `def grader(question, reference, response)`, "
    "and return True, False, a score from 0 to 1, None, (score, feedback), or a dict of these."
)


def check(function: Callable[..., Any]) -> None:
    """Refuse, before any model is asked, a function that would never be given the response."""
    names = list(inspect.signature(function).parameters)
    if inspect.iscoroutinefunction(function):
        raise InputError(f"The grader {function!r:.80} is async. Pass an ordinary function.")
    if "response" not in names and len(names) != len(_USUAL):
        raise InputError(f"The grader takes ({', '.join(names)}) but no `response`. {_ADVICE}")


def identity(function: Callable[..., Any]) -> str:
    """Follows the function's code and the values that it reads, so an edit grades again."""
    return "function:" + digest(_fingerprint(function, set()))


def _fingerprint(value: object, seen: set[int]) -> object:
    if isinstance(value, ModuleType | type):
        return value.__name__
    if isinstance(value, CodeType):
        constants = [_fingerprint(constant, seen) for constant in value.co_consts]
        return [value.co_code.hex(), value.co_names, value.co_varnames, constants]
    if not isinstance(value, FunctionType):
        try:
            return marshal.dumps(value, 2).hex()  # type: ignore[arg-type]
        except ValueError:
            # Nothing shows whether such an object has changed, so assume that it has.
            return uuid4().hex
    if id(value) in seen:
        return value.__name__
    seen.add(id(value))
    enclosed = inspect.getclosurevars(value).nonlocals.values()
    used = [value.__globals__[name] for name in _names(value.__code__) if name in value.__globals__]
    inputs = [value.__code__, value.__defaults__, value.__kwdefaults__, *enclosed, *used]
    return [_fingerprint(part, seen) for part in inputs]


def _names(code: CodeType) -> list[str]:
    """The global names that code reads, also inside its comprehensions and inner functions."""
    own = [step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"]
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return list(dict.fromkeys([*own, *(name for each in inner for name in _names(each))]))


def by_function(function: Callable[..., Any], case: Case, reply: Reply) -> Verdict:
    """The function's verdict. If it raises, that is no fault of the model: the case is unsure."""
    standard = case_row(case) | {
        "trace": encode_messages(reply.trace) or None,
        "reasoning": reply.reasoning,
    }
    columns = {
        **{name: cell for name in TRANSCRIPT_COLUMNS if (cell := standard[name]) is not None},
        # The user's own column of such a name was set aside, and is the one that is meant.
        **{name.removeprefix(SOURCE): cell for name, cell in case.extra.items()},
        **case.extra,
        "id": case.id,
        "question": case.question,
        "reference": reference_cell(case.reference),
        "response": visible(reply.text).text,
        "parameters": case.parameters,
    }
    try:
        result = _call(function, columns, standard)
    except Exception as error:
        from probewidgets.models.model import without_secrets

        note = f"The grader raised {without_secrets(repr(error))}."
        return Verdict("unsure", feedback=note, graded_by="rule")
    return _by_metric(result, reply) if isinstance(result, Mapping) else _verdict(result, reply)


def _call(
    function: Callable[..., Any], columns: dict[str, Any], standard: dict[str, Any]
) -> object:
    """A parameter whose cell is missing keeps its default, or else gets None.

    The `standard` columns have common names, such as `task` and `origin`. So they replace no
    default but None, and do not go into `**kwargs`.
    """
    parameters = inspect.signature(function).parameters
    if "response" not in parameters:
        return function(*(columns[name] for name in _USUAL))
    positional = []
    keywords: dict[str, Any] = {}
    for name, parameter in parameters.items():
        default = parameter.default
        if default is None or default is parameter.empty:
            default = standard.get(name)
        if parameter.kind == parameter.POSITIONAL_ONLY:
            positional.append(columns.get(name, default))
        elif parameter.kind == parameter.VAR_KEYWORD:
            keywords |= {key: cell for key, cell in columns.items() if key not in parameters}
        elif parameter.kind != parameter.VAR_POSITIONAL:
            keywords[name] = columns.get(name, default)
    return function(*positional, **keywords)


def _by_metric(result: Mapping[str, object], reply: Reply) -> Verdict:
    """A dict of scores. A text under a key such as `feedback` is the reason, and no metric."""
    reasons = [name for name in _REASONS if isinstance(result.get(name, 0), str | None)]
    scores = {name: value for name, value in result.items() if name not in reasons}
    metrics.check_names(scores)
    verdict = metrics.combined({name: _verdict(value, reply) for name, value in scores.items()})
    reason = next((str(result[name]) for name in reasons if result[name]), verdict.feedback)
    return replace(verdict, feedback=reason, metrics=verdict.metrics if len(scores) > 1 else ())


def _verdict(result: object, reply: Reply) -> Verdict:
    score, feedback = result if isinstance(result, tuple) and len(result) == 2 else (result, None)
    feedback = None if feedback is None else str(feedback)
    if score is None or score != score:
        return Verdict("unsure", feedback=feedback, graded_by="source")
    if not isinstance(score, numbers.Real | np.bool_) or not 0 <= float(score) <= 1:
        raise InputError(f"The grader returned {result!r:.80}. {_ADVICE}")
    passed = float(score) >= PASS_MARK
    status: Status = "correct" if passed else replies.shortfall(reply) or "wrong"
    return Verdict(status, float(score), feedback=feedback, graded_by="source")
