"""A document's own part of a harness prompt, without few-shot examples or template tokens."""

import re
from collections.abc import Iterator
from typing import Any

from probewidgets.readers import chat, roles

_QUESTIONS = ("question", "problem", "prompt", "query", "input", "goal", "sentence", "ctx", "text")
_LONG = 40
"""A shorter text of the document may also stand in an example or an instruction, by chance."""
_TOKEN = re.compile(r"<\|[^|\n]{1,40}\|>|\[/?INST\]|<(?:start|end)_of_turn>")
_CUE = re.compile(r"\n(?:\w+|Answer\b[^\n]*):[^\w\n]*\Z")
"""The last line, such as `Answer:`, after which the model writes."""


def question_of(doc: dict[str, Any], prompt: Any) -> Any:
    """The question as text, or as a chat where the prompt had a system turn."""
    if isinstance(prompt, list) and not chat.messages_in(prompt):
        prompt = prompt[0]  # Chat APIs log the messages as JSON, inside a list.
    turns = chat.messages_in(prompt) or []
    said = [chat.content_of(turn) for turn in turns if chat.role_of(turn) == "user"]
    question = _own_part(doc, said[-1] if said else prompt if isinstance(prompt, str) else "")
    system = [turn for turn in turns if chat.role_of(turn) == "system"]
    return [*system, {"role": "user", "content": question}] if system else question


def _own_part(doc: dict[str, Any], prompt: str) -> str:
    """The lines that hold the document's texts, or its bare question if there is no other."""
    named = {roles.folded(name): text for name, text in doc.items() if isinstance(text, str)}
    question = next((named[name] for name in _QUESTIONS if named.get(name)), "").strip()
    texts = {text for text in map(str.strip, _texts(doc)) if text and text in prompt}
    anchor = question or max((t for t in texts if " " in t), key=prompt.rfind, default="")
    if not anchor or (at := prompt.rfind(anchor)) < 0:
        return question or prompt
    before = _TOKEN.split(prompt[:at])[-1]
    after = _CUE.sub("", _TOKEN.split(prompt[at + len(anchor) :])[0].rstrip())
    texts.discard(anchor)
    paragraph = before.rfind("\n\n")  # An empty line parts the examples.
    starts = [
        start
        for text in texts
        if (start := before.rfind(text)) >= 0
        and (len(text) >= _LONG or (" " in text and start > paragraph))
    ]
    ends = [hit.end() for t in texts for hit in re.finditer(rf"(?<!\w){re.escape(t)}(?!\w)", after)]
    if question and not starts and not ends:
        return question
    start = before.rfind("\n", 0, min(starts, default=len(before))) + 1
    end = (after + "\n").find("\n", max(ends, default=0))
    return (before[start:] + anchor + after[:end]).strip()


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, list | dict):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner)
    elif isinstance(value, str):
        yield value
