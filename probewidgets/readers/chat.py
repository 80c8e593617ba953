"""Chat messages in any tool's dialect, turned into OpenAI's format for the codec to decode.

The dialects are OpenAI's Chat Completions and Responses, Anthropic's, Gemini's, ShareGPT's,
LangChain's, ragas's, deepeval's, Inspect's and OpenTelemetry's.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import Any

from probewidgets.core.codec import decode_message
from probewidgets.core.messages import Message
from probewidgets.core.nested import dig
from probewidgets.readers import calls
from probewidgets.readers.images import ImageReader
from probewidgets.readers.values import first_of, spelled, text_of

_ROLES = {
    "human": "user",
    "developer": "system",
    **dict.fromkeys(["gpt", "model", "ai", "function_call"], "assistant"),
    **dict.fromkeys(["function", "observation", "ipython", "function_call_output"], "tool"),
}
_SPEAKERS = ("system", "user", "assistant", "tool")
_TURN_KEYS = {"content", "parts", "tool_calls", "function_call", "call_id"}
_TEXTS = ("text", "input_text", "output_text", "refusal")
_THOUGHTS = ("thinking", "redacted_thinking", "reasoning")
_IMAGES = ("image", "image_url", "input_image")
_CALLS = ("tool_use", "tool_call", "functionCall", "function_call")
_RESULTS = ("tool_result", "tool_call_response", "functionResponse", "function_response")
_RESULT_KEYS = ("content", "response", "result")


def messages_in(cell: Any) -> list[dict[str, Any]] | None:
    """The turns that a cell holds or spells, in their own dialect, if it is a chat."""
    turns = spelled(cell)
    if not isinstance(turns, list) or not all(isinstance(turn, dict) for turn in turns):
        return None
    turns = [_unwrapped(turn) for turn in turns if turn.get("type") not in _THOUGHTS]
    return turns if all(map(role_of, turns)) and any(map(_is_turn, turns)) else None


def read(turns: list[dict[str, Any]], images: ImageReader) -> tuple[Message, ...]:
    """The messages of `messages_in`. Each tool call has an id, which its result names."""
    messages: list[Message] = []
    for turn in turns:
        for message in map(decode_message, _openai_turns(turn, images)):
            # The Responses API gives each of a turn's parallel calls as an item of its own.
            if (
                turn.get("type") == "function_call"
                and messages
                and messages[-1].role == "assistant"
            ):
                together = (*messages[-1].tool_calls, *message.tool_calls)
                messages[-1] = replace(messages[-1], tool_calls=together)
            else:
                messages.append(message)
    return tuple(_linked(messages))


def content_of(turn: dict[str, Any]) -> str:
    """The text of one turn."""
    return "\n".join(_text(part) for part in _parts(turn) if _kind(part) in _TEXTS[:3])


def calls_tools(turn: dict[str, Any]) -> bool:
    """Whether a turn holds a tool call."""
    listed = turn.get("tool_calls") or turn.get("function_call") or turn.get("type") in _CALLS
    return bool(listed) or any(_kind(part) in _CALLS for part in _parts(turn))


def holds_results(turn: dict[str, Any]) -> bool:
    """Whether a turn holds a tool's result."""
    return role_of(turn) == "tool" or any(_kind(part) in _RESULTS for part in _parts(turn))


def role_of(turn: dict[str, Any]) -> str:
    """OpenAI's name for the speaker. Empty if the record names none."""
    if named := turn.get("role") or turn.get("from"):
        named = str(named).strip().lower()
        return _ROLES.get(named, named)
    kind = _ROLES.get(str(turn.get("type")), str(turn.get("type")))
    return kind if kind in _SPEAKERS else ""


def _unwrapped(turn: dict[str, Any]) -> dict[str, Any]:
    """LangChain saves a message's fields under `data` or `kwargs`."""
    inner = None if "content" in turn else turn.get("data") or turn.get("kwargs")
    return inner if isinstance(inner, dict) and "content" in inner else turn


def _is_turn(record: dict[str, Any]) -> bool:
    """A question may be a list of records that have a `role` or a `from`, and be no chat."""
    bare = record.keys() <= {"role", "from", "value", "weight"}
    return not _TURN_KEYS.isdisjoint(record) or (bare and role_of(record) in _SPEAKERS)


def _openai_turns(turn: dict[str, Any], images: ImageReader) -> Iterator[dict[str, Any]]:
    """One turn may be several: some dialects put tools' results inside a user's turn."""
    role, parts = role_of(turn), _parts(turn)
    made = turn.get("tool_calls") or turn.get("function_call") or []
    made = [*made] if isinstance(made, list) else [made]
    if turn.get("type") == "function_call":
        made = [turn]
    elif turn.get("from") == "function_call" and isinstance(call := spelled(turn["value"]), dict):
        made, parts = [call], []
    yield from calls.as_turns(turn.get("tools_called") or [])
    content, has_results = [], False
    for part in parts:
        kind = _kind(part)
        if kind in _CALLS:
            made.append(part.get(kind) or part)
        elif kind in _RESULTS:
            has_results, result = True, part.get(kind) or part
            answered = {"tool_call_id": first_of(result, "tool_use_id", "id")}
            said = {"content": first_of(result, *_RESULT_KEYS), "name": result.get("name")}
            yield from _openai_turns({"role": "tool"} | answered | said, images)
        elif kind not in _THOUGHTS and not part.get("thought"):
            content.append(_openai_part(part, kind, images))
    if content or made or not has_results:
        name = first_of(turn, "name", "function") if role == "tool" else turn.get("name")
        answered_id = first_of(turn, "tool_call_id", "call_id") if role == "tool" else None
        yield {
            "role": role,
            # A long system prompt comes again in every row, and is kept in memory once.
            "content": sys.intern(content_of(turn)) if role == "system" else content,
            "tool_calls": [calls.as_openai(call) for call in made],
            "tool_call_id": answered_id and text_of(answered_id),
            "name": text_of(name) if name and turn.get("type") != "function_call" else None,
        }


def _parts(turn: dict[str, Any]) -> list[dict[str, Any]]:
    content = first_of(turn, "content", "parts", "value", "output", "refusal")
    if error := dig(turn, "error", "message"):  # How Inspect records a tool that failed.
        content = content or f"Error: {error}"
    if content is None or content == "":
        return []
    is_data = isinstance(content, list) and role_of(turn) == "tool" and not _are_parts(content)
    listed = content if isinstance(content, list) and not is_data else [text_of(content)]
    return [part if isinstance(part, dict) else {"type": "text", "text": part} for part in listed]


def _are_parts(content: list[Any]) -> bool:
    """A tool's result may be a list of records, which is data and not a list of parts."""
    known = (*_TEXTS, *_IMAGES, *_RESULTS)
    return bool(content) and all(
        isinstance(part, dict) and (part.get("type") or _kind(part)) in known and _is_part(part)
        for part in content
    )


def _is_part(part: dict[str, Any]) -> bool:
    return "type" in part or len(part) == 1


def _kind(part: dict[str, Any]) -> str:
    """A part's type. Gemini's parts have none, but one key that tells."""
    if part.get("modality") == "image" or _media_type(part).startswith("image/"):
        return "image"
    keyed = (key for key in (*_CALLS, *_RESULTS, "text", "image") if part.get(key) is not None)
    return str(part.get("type") or next(keyed, "data" if part else "text"))


def _inline(part: dict[str, Any]) -> Any:
    return first_of(part, "inlineData", "inline_data", "fileData", "file_data")


def _media_type(part: dict[str, Any]) -> str:
    holder = inline if isinstance(inline := _inline(part), dict) else part
    return str(first_of(holder, "mimeType", "mime_type") or "")


def _text(part: dict[str, Any]) -> str:
    text = first_of(part, "text", "content", "refusal")
    return "" if text is None else text_of(text)


def _openai_part(part: dict[str, Any], kind: str, images: ImageReader) -> dict[str, Any]:
    if kind in _TEXTS:
        return {"type": "text", "text": _text(part)}
    if kind not in _IMAGES:
        return part if "type" in part else {"type": "text", "text": text_of(part)}
    detail = dig(part, "image_url", "detail") or part.get("detail")
    hint = {"detail": detail} if detail in ("low", "high") or "image_url" in part else {}
    return {"type": "image_url", "image_url": {"url": images.url(_inline(part) or part), **hint}}


def _linked(messages: list[Message]) -> Iterator[Message]:
    """Where a dialect has no ids, results answer the calls before them in order."""
    waiting: dict[str, None] = {}
    numbers = count()
    for message in messages:
        if made := message.tool_calls:
            if not all(call.id for call in made):
                made = tuple(c if c.id else replace(c, id=f"call_{next(numbers)}") for c in made)
            waiting = dict.fromkeys(call.id for call in made)
            yield message if made is message.tool_calls else replace(message, tool_calls=made)
        elif message.role == "tool":
            answered = message.tool_call_id or next(iter(waiting), None)
            waiting.pop(answered or "", None)
            yield message if message.tool_call_id else replace(message, tool_call_id=answered)
        else:
            yield message
