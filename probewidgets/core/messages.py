"""The turns of a conversation: text, images and tool calls. `codec` turns them into JSON."""

import base64
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

SYSTEM_ROLES = ("system", "developer")
_UNREADABLE = "unreadable:"


@dataclass(frozen=True, slots=True, repr=False)
class Image:
    """A picture. It never names a local file, so a study file cannot make us read one."""

    url: str
    """A data URL, or a web address, which is passed on and never fetched."""
    detail: str | None = None
    """OpenAI's hint on resolution."""

    @classmethod
    def of_bytes(cls, data: bytes, media_type: str) -> "Image":
        return cls(f"data:{media_type};base64,{base64.b64encode(data).decode()}")

    @classmethod
    def unreadable(cls, reason: str) -> "Image":
        """Stands in for a missing or broken picture, so that only its own case fails."""
        return cls(_UNREADABLE + reason)

    @property
    def problem(self) -> str | None:
        """Why the picture cannot be sent, if it cannot."""
        if self.url.startswith(("data:image/", "http://", "https://")):
            return None
        return self.url.removeprefix(_UNREADABLE) or "it has no address"

    @property
    def data(self) -> bytes | None:
        """The file's bytes. None for a web address and for an unreadable picture."""
        if not self.url.startswith("data:image/"):
            return None
        return base64.b64decode(self.url.partition(",")[2])

    def __repr__(self) -> str:
        return f"Image({self.url[:60]!r})"


@dataclass(frozen=True, slots=True)
class Attachment:
    """Any other part, such as audio or a file. It is kept and sent as it came."""

    fields: Mapping[str, Any]


Part: TypeAlias = str | Image | Attachment
Content: TypeAlias = str | tuple[Part, ...]


@dataclass(frozen=True, slots=True)
class ToolCall:
    """A model's request to run a tool."""

    name: str
    arguments: str
    """As the model wrote them, which need not be valid JSON."""
    id: str = ""

    @property
    def values(self) -> dict[str, Any] | None:
        """The arguments by name, or None if they are not a JSON object."""
        try:
            parsed = json.loads(self.arguments or "{}")
        except (ValueError, RecursionError):
            return None
        return parsed if isinstance(parsed, dict) else None

    def __str__(self) -> str:
        return f"{self.name}({self.arguments})"


@dataclass(frozen=True, slots=True)
class Message:
    """One turn of a chat."""

    role: str
    content: Content = ""
    tool_calls: tuple[ToolCall, ...] = ()
    tool_call_id: str | None = None
    """On a tool's result: the call that it answers."""
    name: str | None = None

    @property
    def parts(self) -> tuple[Part, ...]:
        if isinstance(self.content, str):
            return (self.content,) if self.content else ()
        return self.content

    @property
    def text(self) -> str:
        if isinstance(self.content, str):
            return self.content
        return "\n".join(part for part in self.content if isinstance(part, str))

    @property
    def images(self) -> tuple[Image, ...]:
        return tuple(part for part in self.parts if isinstance(part, Image))

    @property
    def is_plain(self) -> bool:
        """Whether it is a role and a text, and nothing else."""
        extras = self.tool_calls or self.tool_call_id or self.name
        return isinstance(self.content, str) and not extras

    def with_text(self, text: str) -> "Message":
        """With this as its only text, where the first text stood. Other parts stay."""
        others = [part for part in self.parts if not isinstance(part, str)]
        if not others:
            return replace(self, content=text)
        at = next((at for at, part in enumerate(self.parts) if isinstance(part, str)), len(others))
        return replace(self, content=(*others[:at], text, *others[at:]))


def question_index(messages: Sequence[Message]) -> int:
    """Where the question is: the last user turn or, with none, the last turn."""
    users = (at for at in reversed(range(len(messages))) if messages[at].role == "user")
    return next(users, len(messages) - 1)


def with_system_prompt(messages: Sequence[Message], prompt: str) -> tuple[Message, ...]:
    """The conversation with this system prompt, in place of any that it has."""
    return (Message("system", prompt), *(m for m in messages if m.role not in SYSTEM_ROLES))


def tool_name(tool: Mapping[str, Any]) -> str:
    """The name in a tool's schema. A built-in tool may have none, and is then its whole JSON."""
    return str(tool.get("function", tool).get("name") or json.dumps(tool))


def last_answer(trace: Sequence[Message]) -> str:
    """The last thing that the assistant said. Empty if it only called tools."""
    return next((m.text for m in reversed(trace) if m.role == "assistant" and m.text), "")


def calls_in(trace: Sequence[Message]) -> tuple[ToolCall, ...]:
    """Every tool call, in order."""
    return tuple(call for turn in trace for call in turn.tool_calls)
