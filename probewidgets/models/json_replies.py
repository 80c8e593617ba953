"""Finding the JSON in a helper's reply, as models really write it."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from probewidgets.core.records import Json

_MAX_OBJECTS = 50
"""How many places in one reply are tried as the start of its JSON."""
_MAX_REPAIRED = 20_000
"""Characters. Repair is slow, and no reply that we ask for is longer."""
_OPENING = re.compile(r"""\{\s*+(?:["}]|'\w+'\s*:)""")
_BRACE_OR_STRING = re.compile(r'[{}]|"(?:[^"\\]|\\.)*+"', re.DOTALL)
_LATEX_LIKE_AN_ESCAPE = (
    "bar begin beta binom bmod boxed bullet forall frac nabla neq notin rangle rceil rfloor rho "
    "right rightarrow tan tau text textbf tfrac theta tilde times triangle"
)
_BACKSLASH = re.compile(
    rf"""\\(?:(?=(?:{_LATEX_LIKE_AN_ESCAPE.replace(" ", "|")})(?![A-Za-z]))"""
    r"""|(?P<escape>["\\/bfnrt]|u[0-9a-fA-F]{4})|)"""
)


def objects_in(text: str) -> Iterator[Json]:
    """The outermost JSON objects in a text, leaving out drafts in a block of thinking."""
    if text.lstrip().startswith("<think>"):
        text = text.partition("</think>")[2]
    # A parser would refuse \sqrt, and read \times as a tab and "imes".
    text = _BACKSLASH.sub(lambda found: found[0] if found["escape"] else "\\\\", text)
    decoder = json.JSONDecoder(strict=False)
    end = 0
    for _ in range(_MAX_OBJECTS):
        if not (opening := _OPENING.search(text, end)):
            return
        end = opening.end()
        with suppress(ValueError, RecursionError):
            try:
                found, end = decoder.raw_decode(text, opening.start())
            except ValueError:
                found, end = _repaired(text, opening.start())
            yield found


def with_schema_keys(value: Json, schema: Mapping[str, Json]) -> Json:
    """With such keys as "Final Answer" spelt as the schema spells them."""
    shapes = (schema, *schema.get("$defs", {}).values())
    names = {_folded(name): name for shape in shapes for name in shape.get("properties", ())}

    def respelt(item: Json, *, outermost: bool = False) -> Json:
        if isinstance(item, list):
            return list(map(respelt, item))
        if not isinstance(item, dict):
            return item
        if not outermost and not all(_folded(key) in names for key in item):
            return item  # It is the model's own data, not a part of the schema.
        return {names.get(_folded(key), key): respelt(inner) for key, inner in item.items()}

    return respelt(value, outermost=True)


def _folded(key: str) -> str:
    return re.sub(r"[\W_]", "", key).casefold()


def _repaired(text: str, start: int) -> tuple[Json, int]:
    """An object with a trailing comma or the like, and its end. One that is cut off is refused."""
    import json_repair

    depth = 0
    for token in _BRACE_OR_STRING.finditer(text, start, start + _MAX_REPAIRED):
        depth += (token[0] == "{") - (token[0] == "}")
        if depth == 0:
            return json_repair.loads(text[start : token.end()]), token.end()
    raise ValueError("The object does not end.")
