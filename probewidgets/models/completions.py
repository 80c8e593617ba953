"""Reading the body of a chat completion, in the many shapes that servers give it."""

import json
from dataclasses import replace

from probewidgets.core.frames import CUT_OFF
from probewidgets.core.nested import dig
from probewidgets.core.records import Json, Reply
from probewidgets.models.model import Setback, storable


def reply_of(body: Json) -> Reply:
    """The reply in a completion. Raises `Setback` if there is none."""
    choice = dig(body, "choices", 0)
    message, finish = dig(choice, "message"), dig(choice, "finish_reason")
    if not isinstance(message, dict):
        raise Setback("fault", "The server's reply is not a chat completion: it has no message.")
    if finish in ("error", "abort"):
        raise Setback("fault", f"The server gave up on the reply (finish_reason {finish}).")
    content = message.get("content")
    refusal = _text(message.get("refusal")) or _parts(content, "refusal")
    calls = message.get("tool_calls")
    reasoning = _text(message.get("reasoning_content")) or _text(message.get("reasoning"))
    input_tokens, output_tokens = tokens_of(body)
    reply = Reply(
        text=_text(content) or refusal or (json.dumps(calls) if calls else ""),
        reasoning=reasoning or _parts(content, "thinking") or None,
        truncated=finish in CUT_OFF,
        refused=bool(refusal) or finish == "content_filter",
        input_tokens=input_tokens,
        output_tokens=output_tokens,
    )
    if finish is None and not (reply.text or reply.reasoning):
        raise Setback("fault", "The server's reply is empty, and gives no reason for ending.")
    return storable(thinking_apart(reply))


def thinking_apart(reply: Reply) -> Reply:
    """Move a leading `<think>` block to the reasoning. One that never closes was cut off."""
    thought, closed, answer = reply.text.partition("</think>")
    opened = thought.lstrip().startswith("<think>")
    # Some chat templates open the block themselves, so that only its end is in the reply.
    if not opened and not (closed and "<think>" not in thought and answer.startswith("\n")):
        return reply
    thought = thought.strip().removeprefix("<think>").strip()
    return replace(
        reply,
        text=answer.lstrip(),
        reasoning="\n\n".join(filter(None, (reply.reasoning, thought))) or None,
        truncated=reply.truncated or not closed,
    )


def tokens_of(body: Json) -> tuple[int, int]:
    """Input and output tokens. Some servers count reasoning only in the total."""
    given, written, total = (
        int(amount(body, "usage", f"{kind}_tokens") or 0)
        for kind in ("prompt", "completion", "total")
    )
    return given, max(written, total - given)


def amount(value: Json, *path: str) -> float | None:
    """The count or cost at a path, if it is a believable one."""
    found = dig(value, *path)
    return found if isinstance(found, int | float) and 0 <= found < 1e12 else None


def _text(content: Json) -> str:
    if isinstance(content, list):
        return _parts(content, "text")
    if content is None or isinstance(content, str):
        return content or ""
    return json.dumps(content, ensure_ascii=False)


def _parts(content: Json, kind: str) -> str:
    """The text of those typed parts that have a field of this name."""
    parts = content if isinstance(content, list) else []
    texts = (
        part if kind == "text" and isinstance(part, str) else dig(part, kind) for part in parts
    )
    return "".join(map(_text, texts))
