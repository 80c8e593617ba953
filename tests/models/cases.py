"""A case that has every kind of part."""

import io

import PIL.Image

from probewidgets.core.messages import Image, Message, ToolCall
from probewidgets.core.records import Case


def picture(side=8):
    file = io.BytesIO()
    PIL.Image.new("1", (side, side)).save(file, "PNG")
    return Image.of_bytes(file.getvalue(), "image/png")


TOOL = {"type": "function", "function": {"name": "find", "parameters": {"type": "object"}}}
CALL = {"id": "c1", "type": "function", "function": {"name": "find", "arguments": '{"n": 7}'}}
TURNS = (
    Message("system", "Be kind."),
    Message("user", "Find it."),
    Message("assistant", tool_calls=(ToolCall("find", "{}"),)),
    Message("tool", "found"),
    Message("user"),
)
WHOLE = Case(
    "1",
    "Where?",
    ("there",),
    TURNS,
    passages=("First.", "Second."),
    images=(picture(),),
    tools=(TOOL,),
    extra={"tier": "gold"},
)
