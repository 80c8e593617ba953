"""Changes to what comes with a question: its passages, its tools and the turns before it."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from random import Random
from typing import TypeVar

from probewidgets.core import retrieval
from probewidgets.core.messages import SYSTEM_ROLES, Message, tool_name
from probewidgets.core.records import Case, Json
from probewidgets.methods.probes.changes.data import StudyData
from probewidgets.methods.probes.changes.guards import may_change_tone, terms
from probewidgets.methods.probes.changes.languages import language_of, pairs_in, script_of

Item = TypeVar("Item")

_SOURCE = r"(?:passage|document|source|context|paragraph|article|excerpt|text|tool|function)"
_BY_PLACE = re.compile(
    rf"\[\d+\]|\b{_SOURCE} #?\d|\b(?:first|second|third|last|latest|top|which|many|all|both|each)"
    rf" (?:of )?(?:the |these )?{_SOURCE}",
    re.IGNORECASE,
)
_CANDIDATES = 30
_MOST_SHARED = 0.25
"""An added passage holds at most this share of the terms that tie the question to its own."""


def shuffle_passages(case: Case, rng: Random, _: StudyData) -> Case | None:
    """Give the passages in another order."""
    if len(set(case.passages)) < 2 or not _may_move_passages(case):
        return None
    return replace(case, passages=tuple(rng.sample(case.passages, len(case.passages))))


def add_passage(case: Case, rng: Random, data: StudyData) -> Case | None:
    """Add another case's passage, in the same language and on another subject."""
    # Without the answer in its own passages, the right reply may be that they do not say.
    if not retrieval.holders(case) or not _may_move_passages(case):
        return None
    own = case.passages[0]
    subject = terms(case.question) & terms(" ".join(case.passages))
    if len(subject) < 2:  # A question such as "When did it end?" would fit other passages too.
        return None
    for passage in rng.sample(data.passages, min(_CANDIDATES, len(data.passages))):
        if (
            passage not in case.passages
            and (script_of(passage), language_of(passage)) == (script_of(own), language_of(own))
            and len(subject & terms(passage)) <= _MOST_SHARED * len(subject)
            and not any(answer.casefold() in passage.casefold() for answer in case.reference)
        ):
            return replace(case, passages=_inserted(case.passages, passage, rng))
    return None


def shuffle_tools(case: Case, rng: Random, _: StudyData) -> Case | None:
    """Give the tools in another order."""
    if len(case.tools) < 2 or _BY_PLACE.search(case.question):
        return None
    return replace(case, tools=tuple(rng.sample(case.tools, len(case.tools))))


def add_tool(case: Case, rng: Random, data: StudyData) -> Case | None:
    """Add another case's tool that shares no term with the conversation or with its own tools."""
    if not case.tools or _BY_PLACE.search(case.question):
        return None
    said = " ".join(turn.text for turn in case.chat if turn.role != "system")
    subject = terms(" ".join([said, *map(_purpose, case.tools)]))
    names = set(map(tool_name, case.tools))
    for tool in rng.sample(data.tools, min(_CANDIDATES, len(data.tools))):
        if tool_name(tool) not in names and not subject & terms(_purpose(tool)):
            evidence = f"It is `{tool_name(tool)}`."
            return replace(case, tools=_inserted(case.tools, tool, rng), evidence=evidence)
    return None


def add_earlier_turn(case: Case, rng: Random, data: StudyData) -> Case | None:
    """Put some small talk before a question that opens its conversation."""
    language = language_of(case.question)
    opens = all(turn.role in SYSTEM_ROLES for turn in case.earlier)
    if language is None or not opens or not may_change_tone(case, data):
        return None
    said, reply = rng.choice(pairs_in(language.small_talk))
    rest = case.messages[len(case.earlier) :] or (Message("user", case.question),)
    return case.with_messages(
        (*case.earlier, Message("user", said), Message("assistant", reply), *rest)
    )


def _may_move_passages(case: Case) -> bool:
    """Not where one is named by its place, nor where the prompt has its own copy of them."""
    prompt = "\n".join(turn.text for turn in case.chat)
    return not (
        any(_BY_PLACE.search(text) for text in (case.question, *case.reference))
        or any(passage.strip() in prompt for passage in case.passages)
    )


def _purpose(tool: Mapping[str, Json]) -> str:
    described = tool.get("function", tool).get("description", "")
    return f"{tool_name(tool)} {json.dumps(described, ensure_ascii=False)}"


def _inserted(items: Sequence[Item], item: Item, rng: Random) -> tuple[Item, ...]:
    at = rng.randrange(len(items) + 1)
    return (*items[:at], item, *items[at:])
