"""Tool calls, expected calls and tool schemas in any tool's dialect, turned into ours."""

from collections.abc import Iterator
from typing import Any

from probewidgets.readers.values import first_of, spelled, text_of

_ARGUMENTS = ("arguments", "args", "input", "input_parameters", "inputParameters", "kwargs")
_SCHEMAS = ("parameters", "input_schema", "inputSchema", "input_parameters")


class Misfit(ValueError):
    """A cell does not hold what its column's name says. The message tells what it should hold."""


def as_openai(call: Any) -> dict[str, Any]:
    """A call that was made, as an item of OpenAI's `tool_calls`."""
    name, arguments = _name_and_arguments(call)
    id = first_of(call, "call_id", "id") if isinstance(call, dict) else None
    return {
        "id": "" if id is None else text_of(id),
        "function": {"name": name, "arguments": arguments},
    }


def as_turns(made: list[Any]) -> Iterator[dict[str, Any]]:
    """Calls that each carry their own result, as deepeval's do, as turns in OpenAI's format."""
    for call in made:
        yield {"role": "assistant", "tool_calls": [as_openai(call)]}
        if isinstance(call, dict) and (result := first_of(call, "output", "result")) is not None:
            yield {"role": "tool", "content": text_of(result), "tool_call_id": call.get("id")}


def expected(call: Any) -> dict[str, Any]:
    """An item of `reference_calls`. It has no `arguments` if the source names only the tool."""
    name, arguments = _name_and_arguments(call)
    if arguments is None:
        return {"name": name}
    if not isinstance(arguments := spelled(arguments or {}), dict):
        raise Misfit("calls whose arguments are JSON objects")
    return {"name": name, "arguments": arguments}


def schema(tool: Any) -> dict[str, Any]:
    """An item of `tools`, in OpenAI's format. A service's built-in tool stays as it is."""
    tool = spelled(tool)
    if isinstance(tool, dict) and isinstance(tool.get("function"), dict):
        return {"type": "function"} | tool
    if isinstance(tool, dict) and tool.get("type") not in (None, "function", "custom"):
        return tool
    if not isinstance(tool, dict) or not isinstance(tool.get("name"), str):
        raise Misfit("tool schemas, each with a name")
    function = {key: tool.get(key) for key in ("name", "description", "strict")}
    function["parameters"] = spelled(first_of(tool, *_SCHEMAS))
    return {"type": "function", "function": {k: v for k, v in function.items() if v is not None}}


def _name_and_arguments(call: Any) -> tuple[str, Any]:
    if isinstance(call, str) and call.replace("-", "_").replace(".", "_").isidentifier():
        return call, None
    if isinstance(call, dict):
        inner = call["function"] if isinstance(call.get("function"), dict) else call
        name = first_of(inner, "name", "function", "tool", "tool_name")
        if isinstance(name, str):
            return name, first_of(inner, *_ARGUMENTS, "parameters")
    raise Misfit("tool calls, each with a name")
