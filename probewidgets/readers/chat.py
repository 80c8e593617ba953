"""Chat messages, as the question and its context."""

import json
from dataclasses import dataclass
from typing import Any

from probewidgets.core.nested import dig
from probewidgets.readers.values import spelled, text_of

_ROLES = {"human": "user", "gpt": "assistant", "model": "assistant", "developer": "system"}
_SPEAKERS = ("system", "user", "assistant")
_TEXT_PARTS = ("text", "input_text", "output_text")


@dataclass(frozen=True)
class Chat:
    """A conversation, split at its last user turn."""

    question: str
    context: list[dict[str, str]]
    final: str | None
    """The assistant turn that ends it, if one does."""
    images: int


def messages_in(cell: Any) -> list[dict[str, Any]] | None:
    """The messages that a cell holds or spells, if it is a chat."""
    turns = spelled(cell)
    if isinstance(turns, list) and all(map(_role, turns)) and any(map(_is_turn, turns)):
        return turns
    return None


def content_of(message: dict[str, Any]) -> str:
    """The text of a message. Tool calls stand in for it when there is none."""
    content = message.get("content") or message.get("value") or ""
    if isinstance(content, list):
        parts = (p if isinstance(p, dict) else {"type": "text", "text": p} for p in content)
        texts = (part.get("text") for part in parts if part.get("type", "text") in _TEXT_PARTS)
        content = "\n".join(text_of(text) for text in texts if text is not None)
    if not content and (calls := message.get("tool_calls") or message.get("function_call")):
        return json.dumps(calls, ensure_ascii=False, default=str)
    return text_of(content)


def turn_of(message: dict[str, Any]) -> dict[str, str]:
    """A message as a plain role and text."""
    return {"role": _role(message), "content": content_of(message)}


def split(messages: list[dict[str, Any]]) -> Chat:
    """With no user turn, the turn before the final one is the question."""
    turns = [turn_of(message) for message in messages]
    final = turns.pop()["content"] if turns[-1]["role"] == "assistant" else None
    users = [index for index, turn in enumerate(turns) if turn["role"] == "user"]
    at = users[-1] if users else len(turns) - 1
    images = sum(
        "image" in str(part.get("type"))
        for message in messages
        if isinstance(message.get("content"), list)
        for part in message["content"]
        if isinstance(part, dict)
    )
    question = (turns[at]["content"] if turns else "") or "[image]" * bool(images)
    return Chat(question, turns[: max(at, 0)], final, images)


def _role(turn: object) -> str:
    role = str(dig(turn, "role") or dig(turn, "from") or "").strip().lower()
    return _ROLES.get(role, role)


def _is_turn(record: dict[str, Any]) -> bool:
    """A question may be a list of records that have a `role` or a `from`, and be no chat."""
    bare = record.keys() <= {"role", "from", "value", "weight"}
    return "content" in record or (bare and _role(record) in _SPEAKERS)
