"""`question` and `context` repeat parts of `messages`. When they disagree, which one was edited?"""

from typing import Any

import pandas as pd

from probewidgets.core import frames
from probewidgets.core.messages import Message, question_index
from probewidgets.readers import transcripts
from probewidgets.readers.table import Table, aside
from probewidgets.readers.values import text_of


def reconcile(table: Table) -> None:
    """Make the three columns agree, keeping whatever the user edited.

    A frame in memory remembers what each `context` cell was derived from, which shows what changed.
    In a file that this library wrote, `question` and `context` win. In any other, `messages` does.
    """
    frame = table.frame
    if "messages" not in frame and "context" not in frame:
        return
    chats, questions, origins = (table.cells(name) for name in ("messages", "question", "context"))
    contexts = None
    if "context" in frame:
        contexts = frames.values_of(
            transcripts.read_column(table, "messages", frame.pop("context"))
        )
    is_ours = any(contexts or ()) or table.is_standard
    edits, overruled = [], False
    for at, turns in enumerate(chats):
        question = None if questions[at] is None else text_of(questions[at]).strip()
        earlier = (contexts[at] or ()) if contexts and is_ours else None
        if turns is None:
            chats[at] = (*earlier, Message("user", question or "")) if earlier else None
            continue
        own = turns[(start := question_index(turns))].text
        if not is_ours or not question or _derived(origins[at], "question") == question:
            overruled |= not is_ours and question not in (None, own.strip())
            questions[at] = own
        elif question != own.strip():
            edits.append(at)
        as_derived = earlier is None or _derived(origins[at], "turns") == _texts(earlier)
        if (
            question is not None
            and not as_derived
            and _texts(earlier or ()) != _texts(turns[:start])
        ):
            # A turn that reads as before keeps its images and tool calls.
            whole: dict[tuple[str, str], list[Message]] = {}
            for turn in reversed(turns[:start]):
                whole.setdefault((turn.role, turn.text), []).append(turn)
            kept = ((whole.get((t.role, t.text)) or [t]).pop() for t in earlier or ())
            chats[at] = (*kept, *turns[start:])
            edits.append(at)
    if overruled:
        frame[kept_as := aside("question", frame.columns)] = frame["question"]
        table.notes.append(f"took each question from 'messages', and kept yours as {kept_as!r}")
    if edits:
        table.notes.append(
            f"changed 'messages' in {table.naming(frame.index[sorted(set(edits))])} to agree with "
            "'question' and 'context'; drop those two columns to keep it as it is"
        )
    frame["messages"] = pd.Series(chats, frame.index, dtype=object)
    frame["question"] = pd.Series(questions, frame.index, dtype=object)


def write_questions(table: Table) -> None:
    """Put each question, with its choices, back into its conversation."""
    frame = table.frame
    if "messages" not in frame and "images" not in frame:
        return
    chats, questions, images = (table.cells(name) for name in ("messages", "question", "images"))
    for at, turns in enumerate(chats):
        if turns is None:
            questions[at] = questions[at] or ("" if images[at] else None)
            continue
        asked, question = turns[(start := question_index(turns))], questions[at] or ""
        if not isinstance(asked.content, str) and asked.text.strip() == question:
            questions[at] = asked.text  # Texts between images stay where they are.
        elif asked.text.strip() != question:
            chats[at] = (*turns[:start], asked.with_text(question), *turns[start + 1 :])
    frame["messages"] = pd.Series(chats, frame.index, dtype=object)
    frame["question"] = pd.Series(questions, frame.index, dtype=frames.TEXT)


def _derived(context: Any, what: str) -> Any:
    """The `question` or `turns` that a `context` cell was made from. A file does not say."""
    return getattr(context, what) if isinstance(context, frames.Context) else None


def _texts(turns: tuple[Message, ...]) -> tuple[tuple[str, str], ...]:
    return tuple((turn.role, turn.text) for turn in turns)
