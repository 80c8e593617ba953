"""Messages as JSON in OpenAI's chat format, and back. Other formats are the readers' job."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from probewidgets.core.messages import Attachment, Content, Image, Message, Part, ToolCall


def encode_messages(messages: Iterable[Message]) -> list[dict[str, Any]]:
    """Messages as a chat completion request takes them."""
    return [encode_message(message) for message in messages]


def decode_messages(turns: Iterable[Mapping[str, Any]]) -> tuple[Message, ...]:
    """The inverse of `encode_messages`."""
    return tuple(decode_message(turn) for turn in turns)


def encode_message(message: Message) -> dict[str, Any]:
    content = message.content
    turn: dict[str, Any] = {
        "role": message.role,
        "content": content if isinstance(content, str) else [_encode_part(p) for p in content],
    }
    if message.tool_calls:
        turn["content"] = turn["content"] or None
        turn["tool_calls"] = [
            {"id": c.id, "type": "function", "function": {"name": c.name, "arguments": c.arguments}}
            for c in message.tool_calls
        ]
    if message.tool_call_id:
        turn["tool_call_id"] = message.tool_call_id
    if message.name:
        turn["name"] = message.name
    return turn


def decode_message(turn: Mapping[str, Any]) -> Message:
    """Content whose parts are all text becomes one text, so equal turns have one form."""
    return Message(
        turn["role"],
        _decode_content(turn.get("content") or ""),
        tuple(_decode_call(call) for call in turn.get("tool_calls") or ()),
        turn.get("tool_call_id") or None,
        turn.get("name") or None,
    )


def _encode_part(part: Part) -> Mapping[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    if isinstance(part, Image):
        hint = {"detail": part.detail} if part.detail else {}
        return {"type": "image_url", "image_url": {"url": part.url, **hint}}
    return dict(part.fields)


def _decode_content(content: str | Iterable[Mapping[str, Any]]) -> Content:
    if isinstance(content, str):
        return content
    parts = tuple(_decode_part(part) for part in content)
    texts = [part for part in parts if isinstance(part, str)]
    return "\n".join(texts) if len(texts) == len(parts) else parts


def _decode_part(part: Mapping[str, Any]) -> Part:
    if part.get("type") == "text":
        return str(part.get("text") or "")
    if part.get("type") == "image_url":
        return Image(part["image_url"].get("url") or "", part["image_url"].get("detail"))
    return Attachment(part)


def _decode_call(call: Mapping[str, Any]) -> ToolCall:
    function = call["function"]
    arguments = function.get("arguments")
    if not isinstance(arguments, str):  # Some servers send the object, and not its text.
        arguments = json.dumps(arguments or {}, ensure_ascii=False, default=str)
    return ToolCall(function.get("name") or "", arguments, call.get("id") or "")
