"""How tool calls depart from the expected ones, and what an agent does after a tool's error."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from probewidgets.core.records import Attempt
from probewidgets.core.structured import schemas
from probewidgets.core.structured.calls import (
    Pairing,
    Step,
    against_schema,
    is_passed_over,
    is_run,
    pair,
    steps_in,
)
from probewidgets.core.structured.fields import Field
from probewidgets.core.structured.runs import Harmless, departures
from probewidgets.methods.attribution.rules.fields import MAX_FIELDS, retyping, slip
from probewidgets.methods.attribution.rules.symptoms import Symptom, cause, distinct, quoted


def wrong_calls(attempt: Attempt, harmless: Harmless) -> list[Symptom]:
    """The symptoms of a failed attempt's calls. Only the first gives the failure its card."""
    steps, wrong = steps_in(attempt.trace), departures(attempt, harmless)
    found = [
        *_unusable(attempt, steps),
        *_after_errors(attempt, steps),
        *_wrong_tools(attempt, steps, wrong),
        *(symptom for each in wrong for symptom in _wrong_arguments(each)),
    ]
    if attempt.case.reference_calls is None:
        found += _against_schemas(attempt, steps)
    elif not found and not attempt.case.reference:
        found.append(_no_departure(attempt))
    return found[:1] + [replace(each, proved=False) for each in distinct(found)[1:MAX_FIELDS]]


def _unusable(attempt: Attempt, steps: Sequence[Step]) -> Iterator[Symptom]:
    offered = schemas.of_tools(attempt.case.tools)
    expected = {call["name"] for call in attempt.case.reference_calls or ()}
    for step in steps:
        call = step.call
        if offered and call.name not in offered and call.name not in expected:
            feedback = f"It calls {quoted(call.name)}, which is not among its tools."
            name, label = "Calls a tool that does not exist", "Unknown Tool"
            yield cause(name, feedback=feedback, label=label, quote=call.name)
        elif call.values is None:
            feedback = f"The arguments of call {step.number} are {quoted(call.arguments)}."
            name, label = "Passes arguments that are not valid JSON", "Invalid Arguments"
            yield cause(name, feedback=feedback, label=label, quote=call.arguments)


def _after_errors(attempt: Attempt, steps: Sequence[Step]) -> Iterator[Symptom]:
    failed = [step for step in steps if step.failed]
    again = Counter((s.call.name, str(s.call.values or s.call.arguments)) for s in failed)
    for step in failed:
        if (times := again[step.call.name, str(step.call.values or step.call.arguments)]) > 1:
            feedback = (
                f"It calls `{step.call.name}` {times} times with the same arguments, and gets an "
                f"error: {quoted(step.result or '')}."
            )
            name, label = "Repeats a failing call", "Repeated Call"
            yield cause(name, feedback=feedback, label=label, quote=step.call.arguments)
            break
    needed = [each.step for each in pair(attempt.case, attempt.trace) if each.step and each.failed]
    for step in (*needed, *{step.call.name: step for step in steps}.values()):
        if is_passed_over(step, attempt.trace):
            feedback = (
                f"Call {step.number}, to `{step.call.name}`, returns {quoted(step.result or '')}. "
                "The run goes on as if the call had worked."
            )
            name, label = "Carries on after a tool's error", "Ignored Error"
            yield cause(name, feedback=feedback, label=label, quote=step.result)
            break


def _wrong_tools(
    attempt: Attempt, steps: Sequence[Step], wrong: Sequence[Pairing]
) -> list[Symptom]:
    """What is missing and what is extra, after the one symptom that sums them up, if any does."""
    missing = [each for each in wrong if each.step is None]
    extra = [each.step for each in wrong if each.expected is None and each.step]
    expected = [call["name"] for call in attempt.case.reference_calls or ()]
    made, found = Counter(step.call.name for step in steps), []
    for tool in dict.fromkeys(each.tool for each in missing):
        feedback = f"It makes {made[tool]} of {expected.count(tool)} expected calls to `{tool}`."
        name = f"Calls `{tool}` too few times" if made[tool] else f"Never calls `{tool}`"
        found.append(cause(name, "Leaves out a call", feedback=feedback, label="Missing Call"))
    found += [_extra_call(step, steps, expected) for step in extra[:MAX_FIELDS]]
    if missing and extra:
        ours, theirs = extra[0].call.name, missing[0].tool
        names = f"Calls `{ours}` instead of `{theirs}`", "Calls the wrong tool"
        feedback = f"Call {extra[0].number} is to `{ours}`, and one to `{theirs}` is missing."
        summary = cause(*names, feedback=feedback, label="Wrong Tool", quote=ours)
    elif not missing or is_run(attempt.trace) or len(steps) > 1:
        return found
    elif steps:
        feedback = f"It makes 1 call of the {len(expected)} that are expected."
        name = "Makes one call where several are needed"
        summary = cause(name, feedback=feedback, label="Missing Call")
    else:
        summary = _no_call(attempt, missing[0])
    # The single symptoms stay beside their summary. Another model may show only some of them, and
    # a comparison must not then count the error as fixed.
    return [summary, *(replace(each, label=None, vague=True) for each in found)]


def _no_call(attempt: Attempt, missing: Pairing) -> Symptom:
    text = (attempt.response or "").strip()
    tool = re.escape(missing.tool)
    if re.search(rf"\b{tool}\s?\(|\"{tool}\"|=\s?{tool}>", text):
        names = ["Writes the call as text, and does not make it"]
    else:
        names = ["Asks a question instead of calling a tool"] * text.endswith(("?", "？"))
    feedback = f"It calls no tool, where `{missing.tool}` is expected."
    return cause(*names, "Makes no call", feedback=feedback, label="Missing Call")


def _extra_call(step: Step, steps: Sequence[Step], expected: Sequence[str]) -> Symptom:
    call = step.call
    if not expected and step.result is None:
        names = [
            f"Calls `{call.name}` where no call is needed",
            "Calls a tool where none is needed",
        ]
    elif call.name not in expected:
        names = [f"Calls `{call.name}`, which is not expected", "Makes an extra call"]
    elif sum(s.call.name == call.name and s.call.values == call.values for s in steps) > 1:
        names = ["Makes the same call more than once", "Makes an extra call"]
    else:
        names = [f"Calls `{call.name}` too many times", "Makes an extra call"]
    feedback = f"Call {step.number}, to `{call.name}`, is not expected."
    return cause(*names, feedback=feedback, label="Extra Call", quote=call.arguments)


def _wrong_arguments(pairing: Pairing) -> Iterator[Symptom]:
    if pairing.step and pairing.step.call.values is not None:
        for field in pairing.fields:
            if field.is_wrong:
                yield _of_argument(pairing.step, field, pairing.fields)


def _against_schemas(attempt: Attempt, steps: Sequence[Step]) -> list[Symptom]:
    """Only the last call to each tool counts, since an agent may mend an earlier one."""
    offered = schemas.of_tools(attempt.case.tools)
    last = {step.call.name: step for step in steps}.values() if is_run(attempt.trace) else steps
    return [
        _of_argument(step, field, ())
        for step in last
        if step.call.values is not None
        for field in against_schema(step.call, offered.get(step.call.name))
    ]


def _of_argument(step: Step, field: Field, all_fields: Sequence[Field]) -> Symptom:
    name = replace(field, path=field.path[:1]).name
    tool, argument = f"`{step.call.name}`", f"`{name}`"
    outcome = field.outcome if len(field.path) == 1 else "value"
    if outcome == "missing":
        label, names = (
            "Missing Argument",
            [f"{tool}: leaves out {argument}", "Leaves out an argument"],
        )
    elif outcome == "extra":
        label = "Extra Argument"
        names = [f"{tool}: adds “{name}”", "Passes an argument that is not expected"]
    elif outcome == "type":
        label = "Wrong Argument Type"
        names = [f"{tool}: {argument} is {retyping(field)}", "Passes an argument of the wrong type"]
    elif outcome == "not allowed":
        label = "Invalid Arguments"
        names = [f"{tool}: wrong {argument}", "Passes a value that the schema does not allow"]
    else:
        label, how = "Wrong Argument", slip(field, all_fields)
        names = [f"{tool}: wrong {argument}"]
        names += [f"Wrong argument: {how}"] * bool(how) + ["Passes a wrong argument"]
    feedback = f"In call {step.number}, to {tool}, {field}."
    return cause(*names, feedback=feedback, label=label, quote=step.call.arguments)


def _no_departure(attempt: Attempt) -> Symptom:
    """The calls do not explain the failure, so the helper may look for what does."""
    if departures(attempt, Harmless()):
        feedback = "Its calls depart from the expected ones only as those of passing runs do."
        return Symptom("Fails, though its calls are like a passing run's", feedback, vague=True)
    feedback = "Its calls match the expected ones. Check what it said, and the scorer."
    return Symptom("Makes the expected calls, but is scored as wrong", feedback)
