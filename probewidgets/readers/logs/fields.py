"""What the log readers share."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from probewidgets.readers import chat, roles

_BLANK = dict.fromkeys(["id", "question", "reference", "model", "response", "score"])


def row(metadata: Mapping[str, Any] | None = None, /, **fields: Any) -> dict[str, Any]:
    """A row with every main column, so that no column of the metadata is taken for one."""
    carried = {
        name: value
        for name, value in (metadata or {}).items()
        if isinstance(value, str | int | float) and not roles.is_known(name, {})
    }
    return _BLANK | {name: value for name, value in fields.items() if value is not None} | carried


def asked(prompt: Any) -> Any:
    """A prompt without a closing assistant turn, which here is a prefill and not an answer."""
    messages = chat.messages_in(prompt)
    if messages and len(messages) > 1 and chat.role_of(messages[-1]) == "assistant":
        return messages[:-1]
    return messages or prompt


def followed(turns: list[dict[str, Any]]) -> list[dict[str, Any]] | None:
    """The turns after the input as a trace, or None if they are only the response."""
    is_more = len(turns) > 1 or any(map(chat.calls_tools, turns))
    return turns if is_more else None


def companion(path: Path) -> Any:
    """The results file beside a log, which only names the model. None if it cannot be read."""
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None
