"""Chat messages, as the question and its context."""

import json
from dataclasses import dataclass
from typing import Any

from probewidgets.readers.values import spelled, text_of

_ROLES = {"human": "user", "gpt": "assistant", "model": "assistant", "developer": "system"}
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
    value = spelled(cell) if not isinstance(cell, str) or "role" in cell else None
    if isinstance(value, list) and value and all(_role(turn) for turn in value):
        return value
    return None


def content_of(message: dict[str, Any]) -> str:
    """The text of a message. Tool calls stand in for it when there is none."""
    content = message.get("content") or message.get("value") or ""
    if isinstance(content, list):
        parts = (p if isinstance(p, dict) else {"type": "text", "text": p} for p in content)
        content = "\n".join(text_of(p["text"]) for p in parts if p.get("type") in _TEXT_PARTS)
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
    role = str(turn.get("role") or turn.get("from") or "").lower() if isinstance(turn, dict) else ""
    return _ROLES.get(role, role)
