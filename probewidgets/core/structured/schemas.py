"""The part of JSON Schema that tools use: types, enums, defaults, bounds and required names.

A schema comes from the user's data, so any part of it may be missing or of the wrong shape.
"""

from collections.abc import Iterable, Mapping
from typing import Literal

from probewidgets.core.nested import dig
from probewidgets.core.records import Json
from probewidgets.core.structured.values import is_iso, type_of

_TYPES = frozenset(("string", "number", "integer", "boolean", "array", "object", "null"))


def of_tools(tools: Iterable[Mapping[str, Json]]) -> dict[str, Json]:
    """Each tool's schema for its arguments, by the tool's name."""
    functions = (tool.get("function", tool) for tool in tools)
    return {str(dig(each, "name")): dig(each, "parameters") for each in functions}


def read_only(tools: Iterable[Mapping[str, Json]]) -> set[str]:
    """The tools that say that they change nothing, with MCP's `readOnlyHint` annotation."""
    return {
        str(dig(tool.get("function", tool), "name"))
        for tool in tools
        if any(dig(part, "annotations", "readOnlyHint") for part in (tool, tool.get("function")))
    }


def of_property(schema: Json, name: str) -> Json:
    return dig(schema, "properties", name)


def of_items(schema: Json) -> Json:
    return dig(schema, "items")


def required(schema: Json) -> list[Json]:
    names = dig(schema, "required")
    return names if isinstance(names, list) else []


def types(schema: Json) -> set[str]:
    """The types that a schema allows. Empty if it does not say."""
    named = dig(schema, "type")
    names = set(map(str, named if isinstance(named, list) else [named]))
    return names if names <= _TYPES else set()


def is_default(value: Json, schema: Json) -> bool:
    """Whether passing this value is the same as leaving it out."""
    default = dig(schema, "default")
    return default is not None and type_of(default) == type_of(value) and default == value


def fault(value: Json, schema: Json) -> Literal["type", "not allowed"] | None:
    """How a value breaks a schema, if it does. What is inside a list or an object is not read."""
    kind, allowed = type_of(value), types(schema)
    is_whole = kind == "number" and value % 1 == 0
    if allowed and kind not in allowed and not (is_whole and "integer" in allowed):
        return "type"
    options, low, high = (dig(schema, name) for name in ("enum", "minimum", "maximum"))
    if isinstance(options, list) and options and value not in options:
        return "not allowed"
    if kind == "number":
        below = type_of(low) == "number" and value < low
        return "not allowed" if below or (type_of(high) == "number" and value > high) else None
    return "not allowed" if kind == "string" and not is_iso(value, dig(schema, "format")) else None
