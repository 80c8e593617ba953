"""A case's conversation, passages, tools and pictures, for `js/src/kit/transcript.tsx`."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from probewidgets.core.codec import decode_messages
from probewidgets.core.excerpts import around
from probewidgets.core.frames import references
from probewidgets.core.messages import Attachment, Image, Message, question_index
from probewidgets.core.records import Json
from probewidgets.views.shared import Shared, shared
from probewidgets.views.thumbnails import picture_json

NOTES = "_notes"
"""A view may give its frame this column, with a list of `Note`s in each cell."""

MAX_TURNS = 300
"""Of a longer input or trace, the two ends are shown, and the turns with a note."""
MAX_PASSAGES = 100
MAX_TOOLS = 200
MAX_IMAGES = 12
"""For one turn."""
MAX_PROMPT = 40_000
_PART_ROOM = 100_000
"""Characters for each of the input, the passages and the trace. Long texts are cut to fit."""


@dataclass(frozen=True, slots=True)
class Note:
    """A remark on one part of a case, such as a guilty passage. That part is shown unfolded."""

    part: Literal["message", "question", "passage", "tool", "step", "expected"]
    at: int
    """A place in `messages`, `contexts`, `tools`, `trace` or `reference_calls`, counted from 0."""
    label: str
    tone: Literal["good", "bad", "warn", "neutral", "info"] = "bad"
    quote: str | None = None
    """Words of the part to mark."""
    expected: str | None = None
    actual: str | None = None
    """These two are shown as a diff."""


def transcript_json(row: Mapping[str, Any]) -> dict[str, Json]:
    """The transcript in one of `rows_of`. It is empty for a bare question with a plain answer."""
    notes = [note for note in row.get(NOTES, ()) if isinstance(note, Note)]
    focus = [note.quote for note in notes if note.quote]
    item: dict[str, Json] = {"notes": [asdict(note) for note in notes]}
    images = [Image(url) for url in row.get("images", ())]
    if messages := decode_messages(row.get("messages", ())):
        asked = item["question_at"] = question_index(messages)
        images += messages[asked].images
        turns = _turns(messages, _noted(notes, "message") | {asked}, focus, is_input=True)
        item["messages"] = [turn for turn in turns if turn["at"] != asked]
        item["images"] = _attachments(messages[asked])
    item["images"] = _pictures(images) + item.get("images", [])
    if passages := row.get("contexts"):
        focus += references(row.get("reference", ()))
        limit = _limit(passages[:MAX_PASSAGES])
        kept = sorted({*range(MAX_PASSAGES), *_noted(notes, "passage")} & {*range(len(passages))})
        item["passages"] = [
            {"at": at, "text": shared(around(passages[at], limit, focus))} for at in kept
        ]
        item["passage_count"] = len(passages)
    if tools := row.get("tools"):
        listed = tuple(_tool(tool) for tool in tools[:MAX_TOOLS])
        item["tools"] = Shared(listed, sum(len(text) for tool in listed for text in tool))
        item["tool_count"] = len(tools)
    trace = decode_messages(row.get("trace", ()))
    if len(trace) > 1 or any(not turn.is_plain for turn in trace) or _noted(notes, "step"):
        item["trace"] = _turns(trace, _noted(notes, "step"), focus, is_input=False)
    item = {name: part for name, part in item.items() if part}
    if "reference_calls" in row:  # An empty list means "call nothing".
        item["reference_calls"] = [
            {
                "name": str(call["name"]),
                "arguments": _json_text(call["arguments"])
                if "arguments" in call
                else "any arguments",
            }
            for call in row["reference_calls"][:MAX_TURNS]
        ]
    return item


def _noted(notes: Sequence[Note], part: str) -> set[int]:
    return {note.at for note in notes if note.part == part}


def _limit(texts: Sequence[str]) -> int:
    """The length to which texts are cut, so that they fit in `_PART_ROOM` together."""
    limit = 8_000
    while limit > 250 and sum(min(len(text), limit) for text in texts) > _PART_ROOM:
        limit //= 2
    return limit


def _turns(
    turns: Sequence[Message], wanted: set[int], focus: Sequence[str], *, is_input: bool
) -> list[dict[str, Json]]:
    half = MAX_TURNS // 2
    kept = [
        (at, t) for at, t in enumerate(turns) if min(at, len(turns) - 1 - at) < half or at in wanted
    ]
    limit = _limit([t for _, m in kept for t in (m.text, *(c.arguments for c in m.tool_calls))])
    items = []
    for at, turn in kept:
        is_prompt = is_input and turn.role in ("system", "developer")
        text = around(turn.text, MAX_PROMPT if is_prompt else limit, focus)
        fields = {
            "text": shared(text) if is_input else text,
            "name": turn.name,
            "answers": turn.tool_call_id,
            "images": _pictures(turn.images) + _attachments(turn),
            "calls": [
                {"id": call.id, "name": call.name, "arguments": around(call.arguments, limit)}
                for call in turn.tool_calls
            ],
        }
        items.append({"at": at, "role": turn.role} | {k: v for k, v in fields.items() if v})
    return items


def _pictures(images: Sequence[Image]) -> list[Json]:
    more = len(images) - MAX_IMAGES
    return [*map(picture_json, images[:MAX_IMAGES]), *[{"text": f"and {more:,} more"}] * (more > 0)]


def _attachments(turn: Message) -> list[Json]:
    kinds = (part.fields.get("type") for part in turn.parts if isinstance(part, Attachment))
    return [{"text": f"Attachment: {str(kind)[:60]}"} for kind in kinds]


def _tool(schema: Mapping[str, Json]) -> tuple[str, str, str]:
    function = schema.get("function", schema)
    about = around(str(function.get("description") or ""), 4_000)
    return str(function.get("name")), about, _json_text(function.get("parameters", {}))


def _json_text(value: Json) -> str:
    return around(json.dumps(value, ensure_ascii=False, default=str), 8_000)
