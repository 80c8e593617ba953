"""From a case to the conversation that a model is sent: template, passages and system prompt."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace

from probewidgets.core.codec import encode_messages
from probewidgets.core.messages import Message, with_system_prompt
from probewidgets.core.records import Case, Json, Request

ALWAYS_GIVEN = ("id", "question", "contexts", "tools", "capability", "origin", "task", "parameters")
"""The columns that a template or a function may name whatever the data holds."""
NEVER_GIVEN = ("reference", "reference_calls")
_PLACEHOLDER = re.compile(r"\{([^{}\n]+)\}")


def cells_of(case: Case) -> dict[str, Json]:
    """What a model may be given of a case, by column. It never holds the right answer."""
    return {
        **case.extra,
        "id": case.id,
        "question": case.question,
        "contexts": list(case.passages),
        "tools": list(case.tools),
        "capability": case.capability,
        "origin": case.origin,
        "task": case.task,
        "parameters": dict(case.parameters),
    }


def placeholders(template: str | None) -> list[str]:
    """The texts in braces, each of which may be the name of a column."""
    return _PLACEHOLDER.findall(template or "")


def conversation(
    case: Case, system: str | None, template: str | None, *, add_passages: bool
) -> tuple[Message, ...]:
    """The turns to send. `system` replaces any system prompt that the case has."""
    question = case.question if template is None else _filled(template, case)
    if add_passages and "contexts" not in placeholders(template) and not _quotes_passages(case):
        question = f"Passages:\n{_numbered(case.passages)}\n\n{question}"
    turns = (case if question == case.question else replace(case, question=question)).chat
    return turns if system is None else with_system_prompt(turns, system)


def turns_of(request: Request) -> list[Message]:
    """A request's turns, with any schema spelt out after the last.

    Servers that enforce a schema do not all show it to the model, and some ignore it.
    """
    *earlier, last = request.messages
    if request.schema is not None:
        schema = json.dumps(request.schema, ensure_ascii=False)
        order = f"Reply with only a JSON object that fits this schema:\n{schema}"
        last = last.with_text(f"{last.text}\n\n{order}")
    return [*earlier, last]


def chat_of(request: Request) -> list[dict[str, Json]]:
    """`turns_of` in OpenAI's format."""
    return encode_messages(_with_call_ids(turns_of(request)))


def _filled(template: str, case: Case) -> str:
    """Braces that name no column stay text, and so do all braces within a cell."""
    cells = cells_of(case) | {"contexts": _numbered(case.passages)}
    return _PLACEHOLDER.sub(
        lambda found: _as_text(cells[found[1]]) if found[1] in cells else found[0], template
    )


def _as_text(cell: Json) -> str:
    if isinstance(cell, list | tuple):
        return "\n".join(map(_as_text, cell))
    if isinstance(cell, dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))  # One empty cell turns a column of whole numbers into floats.
    return "" if cell is None else str(cell)


def _numbered(passages: Sequence[str]) -> str:
    return "\n\n".join(f"[{number}] {text}" for number, text in enumerate(passages, 1))


def _quotes_passages(case: Case) -> bool:
    """Whether the prompt has them all already, as one that an application logged often does."""
    if not case.passages:
        return True
    prompt = "\n".join(turn.text for turn in case.chat if turn.role != "assistant")
    return all(passage.strip() in prompt for passage in case.passages)


def _with_call_ids(turns: Sequence[Message]) -> list[Message]:
    """Servers pair a tool's result with its call by id. Logs without ids pair them by order."""
    linked: list[Message] = []
    waiting: list[str] = []
    for at, turn in enumerate(turns):
        if turn.tool_calls:
            # Nine letters or digits, which is the only form that Mistral's models accept.
            calls = [
                replace(call, id=call.id or f"c{at:05}{n:03}")
                for n, call in enumerate(turn.tool_calls)
            ]
            turn, waiting = replace(turn, tool_calls=tuple(calls)), [call.id for call in calls]
        elif turn.role == "tool" and waiting:
            turn = replace(turn, tool_call_id=turn.tool_call_id or waiting[0])
            waiting = [id for id in waiting if id != turn.tool_call_id]
        linked.append(turn)
    return linked
