"""Reading the body of a chat completion, in the many shapes that servers give it."""

import json
import re
from dataclasses import replace

from probewidgets.core.codec import decode_message
from probewidgets.core.frames import CUT_OFF
from probewidgets.core.nested import dig
from probewidgets.core.records import Json, Reply
from probewidgets.models.model import Setback, storable

_FINISHED = frozenset(
    "stop end_turn stop_sequence eos eos_token end endoftext complete completed finished normal "
    "tool_calls tool_call tool_use function_call".split()
)
_CUT_OFF = frozenset((*CUT_OFF, "max_completion_tokens", "model_context_window_exceeded"))
_FILTERED = re.compile(
    r"content_filter|refusal|safety|sensitive|prohibited|blocklist|recitation|spii|guardrail"
)
_HARMONY = re.compile(
    r"analysis(?P<thought>\S.*?)assistantfinal(?P<answer>.*)"
    r"|<\|channel\|>analysis<\|message\|>(?P<raw>.*?)(?:<\|end\|>)?(?:<\|start\|>assistant)?"
    r"<\|channel\|>final<\|message\|>(?P<final>.*?)(?:<\|return\|>)?",
    re.DOTALL,
)
"""gpt-oss's two channels, with and without their special tokens."""
_HARMONY_START = re.compile(r"analysis(?=[A-Z])|<\|channel\|>analysis<\|message\|>")
_THINKING_ALOUD = re.compile(
    r"(?:Okay|Alright|Hmm), (?:so|let|I|the|we)\b|We need to |The user (?:is ask|ask|want)"
    r"|Let me think|(?:Here's a )?[Tt]hinking [Pp]rocess"
)
"""How reasoning models begin to think. It matters only in a reply that was cut off."""
CUT_OFF_COMPLETION = {"choices": [{"finish_reason": "length"}]}


def reply_of(body: Json, *, thinks_first: bool = False) -> Reply:
    """The reply in a completion. Raises `Setback` if there is none."""
    choice = dig(body, "choices", 0)
    message, reason = dig(choice, "message"), dig(choice, "finish_reason")
    finish = str(reason or "").lower()
    filtered = bool(_FILTERED.search(finish))
    if not isinstance(message, dict) and not (filtered or finish in _CUT_OFF):
        raise Setback("fault", "The server's reply is not a chat completion: it has no message.")
    # Services keep adding reasons, nearly all of which are failures of their own.
    if finish and not (filtered or finish in _FINISHED or finish in _CUT_OFF):
        raise Setback("fault", f"The server gave up on the reply (finish_reason {finish[:80]}).")
    content = dig(message, "content")
    refusal = text_of(dig(message, "refusal")) or _parts(content, "refusal")
    thoughts = (
        text_of(dig(message, key)) for key in ("reasoning_content", "reasoning", "thinking")
    )
    input_tokens, output_tokens = tokens_of(body)
    reply = Reply(
        text=text_of(content) or refusal,
        reasoning=next(filter(None, thoughts), None) or _parts(content, "thinking") or None,
        truncated=finish in _CUT_OFF,
        refused=bool(refusal) or filtered,
        input_tokens=input_tokens,
        output_tokens=output_tokens,
    )
    reply = thinking_apart(reply, thinks_first=thinks_first)
    if calls := _calls(message):
        turn = {"role": "assistant", "content": reply.text, "tool_calls": calls}
        reply = replace(reply, trace=(decode_message(turn),))
    elif not (reply.text or reply.reasoning) and (not finish or "tool" in finish):
        raise Setback("fault", "The server's reply is empty, and gives no reason for that.")
    return storable(reply)


def opens_with_thinking(body: Json) -> bool:
    """Whether a completion shows that the model's chat template opens `<think>` for it."""
    return _only_closes(text_of(dig(body, "choices", 0, "message", "content")))


def thinking_apart(reply: Reply, *, thinks_first: bool = False) -> Reply:
    """Move leading thinking to the reasoning. Thinking that never ends was cut off.

    `thinks_first` says that the model is known to start thinking with no opening tag.
    """
    text = reply.text.lstrip()
    if channels := _HARMONY.fullmatch(text):
        thought, answer = (
            channels["thought"] or channels["raw"],
            channels["answer"] or channels["final"],
        )
        return _split(reply, thought or "", answer or "")
    if reply.truncated and (start := _HARMONY_START.match(text)):
        return _split(reply, text[start.end() :], "")
    thought, closed, answer = text.partition("</think>")
    if text.startswith("<think>"):
        cut_off = replace(reply, truncated=reply.truncated or not closed)
        return _split(cut_off, thought.removeprefix("<think>"), answer)
    if _only_closes(text):
        return _split(reply, thought, answer)
    untagged = reply.truncated and not reply.reasoning and not closed
    if untagged and (thinks_first or _THINKING_ALOUD.match(text)):
        return _split(reply, text, "")
    return reply


def _only_closes(text: str) -> bool:
    """Whether the text closes a block of thinking that it never opened.

    A tag followed by a space or punctuation is only being mentioned.
    """
    thought, closed, answer = text.partition("</think>")
    return bool(closed) and "<think>" not in thought and not answer.startswith(tuple(" `\"'.,"))


def _split(reply: Reply, thought: str, answer: str) -> Reply:
    reasoning = "\n\n".join(filter(None, (reply.reasoning, thought.strip())))
    return replace(reply, text=answer.lstrip(), reasoning=reasoning or None)


def _calls(message: Json) -> list[Json]:
    """The tool calls, also in the older field `function_call`."""
    calls = dig(message, "tool_calls")
    listed = (
        calls
        if isinstance(calls, list) and calls
        else [{"function": dig(message, "function_call")}]
    )
    return [
        {"id": str(call.get("id") or ""), "function": call["function"]}
        for call in listed
        if isinstance(dig(call, "function", "name"), str)
    ]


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


def text_of(content: Json) -> str:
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
    return "".join(map(text_of, texts))
