"""A case and its trace as a helper is shown them, shortened around what matters."""

import json
import re
from collections.abc import Iterable, Sequence

from probewidgets.core.messages import Attachment, Content, Image, Message, Part
from probewidgets.core.records import Case, Json

ROOM = 12_000
"""Characters for each of: earlier turns, passages, tools and the trace."""
MAX_IMAGES = 8
_MIN_LENGTH = 200
"""A turn is cut to no fewer characters. If that is not enough, whole turns are left out."""
_BEFORE_FOCUS = 60


def around(text: str, limit: int, focus: Iterable[str] = ()) -> str:
    """About `limit` characters: the two ends, and the first place where a focus text stands."""
    if len(text) <= limit:
        return text
    third = limit // 3
    hits = (re.search(re.escape(words), text, re.IGNORECASE) for words in focus if words)
    hit = next((h for h in hits if h and third < h.end() and h.start() < len(text) - third), None)
    if hit is None:
        spans = [(0, limit // 2), (len(text) - limit // 2, len(text))]
    else:
        start = min(max(third, hit.start() - min(_BEFORE_FOCUS, third // 2)), len(text) - 2 * third)
        spans = [(0, third), (start, start + third), (len(text) - third, len(text))]
    shown, end = "", 0
    for start, stop in spans:
        shown += f"\n[{start - end:,} characters left out]\n" * (start > end) + text[start:stop]
        end = stop
    return shown


def turn_text(turn: Message) -> str:
    """Such as `assistant: One moment. [calls find({"id": 7})]`."""
    calls = (f"[calls {call}]" for call in turn.tool_calls)
    speaker = f"tool {turn.name}" if turn.role == "tool" and turn.name else turn.role
    return f"{speaker}: {' '.join([*map(_part_text, turn.parts), *calls])}"


def fitted(texts: Sequence[str], room: int = ROOM, focus: Sequence[str] = ()) -> list[str]:
    """Texts that fit the room together. The longest are cut first, and each cut is marked.

    With too many texts, those at the ends and those that hold a focus text are kept.
    """
    kept = list(range(len(texts)))
    if sum(min(len(text), _MIN_LENGTH) for text in texts) > room:
        words = [word.casefold() for word in focus if word]

        def rank(at: int) -> tuple[bool, bool, int]:
            from_end = min(at, len(texts) - 1 - at)
            return from_end > 1, not any(word in texts[at].casefold() for word in words), from_end

        kept = sorted(sorted(kept, key=rank)[: max(room // _MIN_LENGTH, 2)])
    limit = _fair_share([len(texts[at]) for at in kept], room)
    shown: list[str] = []
    for before, at in zip([-1, *kept], kept, strict=False):
        shown += [f"[{at - before - 1:,} more left out]"] * (at > before + 1)
        shown.append(around(texts[at], limit, focus))
    return shown


def material(
    case: Case, trace: Sequence[Message] = (), *, room: int = ROOM, focus: Sequence[str] = ()
) -> dict[str, Json]:
    """All that the model was given and did, but for its final answer, as JSON for a prompt.

    Parts that the case lacks are absent. The reference and the expected tools are always a focus.
    """
    focus = [*focus, *case.reference, *(call["name"] for call in case.reference_calls or ())]
    later = [*case.messages[len(case.earlier) + 1 :], *trace]
    only_answer = len(later) == 1 and later[0].is_plain
    tools = [json.dumps(tool.get("function", tool), ensure_ascii=False) for tool in case.tools]
    shown = {
        "earlier_turns": fitted([turn_text(turn) for turn in case.earlier], room, focus),
        "passages": fitted(case.passages, room, focus),
        "tools": fitted(tools, room, focus),
        "question": around(case.question, room, focus),
        "trace": [] if only_answer else fitted([turn_text(turn) for turn in later], room, focus),
    }
    return {name: part for name, part in shown.items() if part}


def with_images(prompt: str, case: Case, trace: Sequence[Message] = ()) -> Content:
    """A prompt for `Helper.ask`, followed by the last few pictures that the model saw."""
    seen = [image for turn in (*case.chat, *trace) for image in turn.images if not image.problem]
    if len(seen) > MAX_IMAGES:
        prompt += f"\n\nOnly the last {MAX_IMAGES} of {len(seen)} images are attached."
    return (prompt, *seen[-MAX_IMAGES:]) if seen else prompt


def _part_text(part: Part) -> str:
    if isinstance(part, Attachment):
        return f"[{part.fields.get('type', 'attachment')}]"
    return "[image]" if isinstance(part, Image) else part


def _fair_share(lengths: Sequence[int], room: int) -> int:
    """The greatest length to which texts can be cut so that they fit the room together."""
    for done, length in enumerate(sorted(lengths)):
        if length > (share := room // (len(lengths) - done)):
            return max(share, _MIN_LENGTH)
        room -= length
    return max(lengths, default=0)
