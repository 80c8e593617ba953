"""Cases as chats to train on, in OpenAI's format for fine-tuning."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

from probewidgets.core.codec import encode_message
from probewidgets.core.messages import Message, ToolCall
from probewidgets.core.paths import writing
from probewidgets.core.records import Case, Json
from probewidgets.writers.requests import request_of


def write_chats(cases: Sequence[Case], path: Path, answer: Callable[[Case], str]) -> None:
    """One line per case: all that a model is sent, then the right reply or the expected calls."""
    lines = []
    for case in cases:
        calls = tuple(
            ToolCall(
                call["name"],
                json.dumps(_first_accepted(call.get("arguments") or {})),
                f"call_{number}",
            )
            for number, call in enumerate(case.reference_calls or ())
        )
        request = request_of(case)
        request["messages"].append(encode_message(Message("assistant", answer(case), calls)))
        lines.append(json.dumps(request) + "\n")
    with writing(path) as file:
        file.write_text("".join(lines), encoding="utf-8")


def _first_accepted(expected: Json) -> Json:
    """The first accepted value of each argument. One that is best left out is left out."""
    if isinstance(expected, list):
        return [_first_accepted(item) for item in expected]
    if not isinstance(expected, dict):
        return expected
    if expected.keys() == {"any_of"}:
        options = (value for value in expected["any_of"] if value is not None)
        return _first_accepted(next(options, None))
    chosen = {name: _first_accepted(value) for name, value in expected.items()}
    return {name: v for name, v in chosen.items() if v is not None or expected[name] is None}
