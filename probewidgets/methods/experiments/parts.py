"""The parts of a case's input, and the case without some of them.

A part is named by its text and not by its place, so that it can be looked for in other cases.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, TypeAlias

from probewidgets.core.messages import SYSTEM_ROLES, Message, tool_name
from probewidgets.core.parsing.options import stem
from probewidgets.core.parsing.prose import sentences
from probewidgets.core.records import Case

Kind: TypeAlias = Literal["system", "turn", "context", "tool", "question", "step"]

NOUNS: dict[Kind, str] = {
    "system": "line of the system prompt",
    "turn": "earlier turn",
    "context": "passage",
    "tool": "tool",
    "question": "sentence of the question",
    "step": "step of the worked solution",
}
_LONG_LINE = 200
"""A longer line of a system prompt is taken sentence by sentence."""


@dataclass(frozen=True, slots=True)
class Part:
    kind: Kind
    text: str
    """For a tool, its name."""


def parts_of(case: Case) -> list[Part]:
    """What can be removed, each once. The sentence that asks the question cannot."""
    parts = []
    for turn in case.earlier:
        if turn.role in SYSTEM_ROLES:
            parts += [Part("system", piece.strip()) for piece in _system_pieces(turn.text)]
        elif turn.role != "tool":  # A result goes with its call, or a server would refuse both.
            parts.append(Part("turn", turn_text(turn)))
    parts += [Part("context", passage) for passage in case.passages]
    parts += [Part("tool", tool_name(tool)) for tool in case.tools]
    pieces = [piece.strip() for piece in _sentences(stem(case.question)) if piece.strip()]
    asking = max(
        (at for at, text in enumerate(pieces) if text[-1] in "?？"), default=len(pieces) - 1
    )
    parts += [Part("question", text) for at, text in enumerate(pieces) if at != asking]
    return list(dict.fromkeys(part for part in parts if part.text))


def is_needed(part: Part, case: Case) -> bool:
    """Whether the right answer probably rests on it, so that it is only ever removed alone."""
    if part.kind == "tool":
        return any(call["name"] == part.text for call in case.reference_calls or ())
    return part.kind == "question" or (part.kind != "system" and holds_answer(part.text, case))


def holds_answer(text: str, case: Case) -> bool:
    patterns = (
        rf"(?<!\w){re.escape(answer)}(?!\w)" for answer in case.reference if len(answer) > 1
    )
    return any(re.search(pattern, text, re.IGNORECASE) for pattern in patterns)


def without(case: Case, parts: Collection[Part]) -> Case:
    """The case less these parts. All else stays as it was, letter for letter."""

    def kept(kind: Kind, pieces: Sequence[str]) -> str:
        return "".join(piece for piece in pieces if Part(kind, piece.strip()) not in parts)

    def earlier() -> Iterator[Message]:
        dropping = False
        for turn in case.earlier:
            if turn.role in SYSTEM_ROLES:
                if (text := kept("system", _system_pieces(turn.text))).strip():
                    yield turn if text == turn.text else turn.with_text(text.strip())
                continue
            dropping = dropping if turn.role == "tool" else Part("turn", turn_text(turn)) in parts
            if not dropping:
                yield turn

    text = stem(case.question)
    question = kept("question", _sentences(text)) + case.question[len(text) :]
    return replace(
        case,
        question=question if question == case.question else question.strip(),
        messages=(*earlier(), *case.messages[len(case.earlier) :]),
        passages=tuple(text for text in case.passages if Part("context", text) not in parts),
        tools=tuple(tool for tool in case.tools if Part("tool", tool_name(tool)) not in parts),
    )


def turn_text(turn: Message) -> str:
    return turn.text or " ".join(map(str, turn.tool_calls))


def _system_pieces(text: str) -> list[str]:
    lines = text.splitlines(keepends=True)
    whole = len(lines) > 1
    pieces = ([line] if whole and len(line) <= _LONG_LINE else _sentences(line) for line in lines)
    return [piece for line in pieces for piece in line]


def _sentences(text: str) -> list[str]:
    """Pieces that join to the text again."""
    cuts = sorted({0, *(start for start, _ in sentences(text)[1:]), len(text)})
    return [text[start:end] for start, end in pairwise(cuts)]
