"""What a user's function is called with."""

import inspect
from collections.abc import Callable
from copy import deepcopy
from typing import Any

from probewidgets.core.excerpts import turn_text
from probewidgets.core.messages import question_index
from probewidgets.core.records import Json, Request
from probewidgets.errors import InputError
from probewidgets.models.prompting import NEVER_GIVEN, chat_of, turns_of

FROM_TURNS = ("messages", "images")
"""The arguments that are read from a request's turns. All others are in its `inputs`."""
_ANY_NUMBER = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)


def further_parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """The required parameters after the first, which takes the question whatever its name."""
    try:
        signature = inspect.signature(function, follow_wrapped=False)
        if any(p.kind in _ANY_NUMBER for p in signature.parameters.values()):
            signature = inspect.signature(function)  # A decorator that passes its arguments on.
    except (TypeError, ValueError):  # Many built-in functions have no signature.
        return []
    further = list(signature.parameters.values())[1:]
    required = [p for p in further if p.default is p.empty and p.kind not in _ANY_NUMBER]
    if hidden := [p.name for p in required if p.name in NEVER_GIVEN]:
        raise InputError(
            f"The function asks for `{hidden[0]}`, but a model is never given the right answer. "
            "Remove that parameter. To score a response against it, pass a function as grader=."
        )
    return required


def first_argument(request: Request, *, chat: bool, bare: bool) -> Json:
    """The messages, or the question alone, or the conversation written out as `role: text`."""
    if chat:
        return chat_of(request)
    turns = turns_of(request)
    if bare or len(turns) == 1:
        return turns[question_index(turns)].text
    return "\n\n".join(map(turn_text, turns))


def named_argument(request: Request, name: str) -> Json:
    """A copy, so that a function which changes its argument does not change the case."""
    if name == "messages":
        return chat_of(request)
    if name == "images":
        return [image.url for turn in request.messages for image in turn.images]
    return deepcopy(request.inputs.get(name))
