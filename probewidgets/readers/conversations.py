"""Each row's conversation, split into what the model was given and what followed.

While a table is being read, its `messages` and `trace` cells are tuples of `Message`.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import pandas as pd

from probewidgets.core import frames
from probewidgets.core.codec import encode_messages
from probewidgets.core.messages import Image, Message, calls_in, last_answer, question_index
from probewidgets.readers import chat, edited, roles, transcripts
from probewidgets.readers.images import PLACEHOLDER
from probewidgets.readers.table import Options, Table
from probewidgets.readers.values import each, spelled, text_of, unpacked

Turns: TypeAlias = tuple[Message, ...]


def gather(table: Table, options: Options) -> None:
    """Read the transcript's columns, and take the question and the answer from them."""
    frame = table.frame
    if roles.folded(table.taken.get("contexts")) == "retrieval_context":
        frame["contexts"] = each(frame["contexts"], _deepeval_passages)
    for name in frame.columns.intersection(list(transcripts.NAMES)):
        frame[name] = transcripts.read_column(table, name, frame[name])
    _take_chats(table, "question", "messages")
    _take_chats(table, "response", "trace")
    _take_context(table, options)
    frame = table.frame
    if transcripts.CALLS_MADE in frame:
        _trace_calls(table)
    if "messages" in frame:
        if "images" in frame:
            _place_images(table)
        if table.taken.get("question") == "user_input" or table.taken.get("messages") == "turns":
            _split_whole_runs(table)
        _take_endings(table, options.last_turn)
        frame["messages"] = each(frame["messages"], _with_a_user)
    edited.reconcile(table)
    if "trace" in table.frame:
        table.fill("response", each(table.frame["trace"], last_answer))


def finish(table: Table) -> None:
    """Write each conversation in OpenAI's format, and say which images cannot be sent."""
    frame, problems = table.frame, {}
    for name in frame.columns.intersection(["messages", "images"]):
        for row, cell in frame[name].dropna().items():
            seen = map(Image, cell) if name == "images" else (i for m in cell for i in m.images)
            if problem := next((image.problem for image in seen if image.problem), None):
                problems[row] = problem
    if problems:
        table.hazards.append(
            f"an image cannot be read in {table.naming(list(problems))}, and asking such a case "
            f"gives an error: {next(iter(problems.values()))}"
        )
    for name in frame.columns.intersection(["messages", "trace"]):
        frame[name] = each(frame[name], encode_messages)


def _deepeval_passages(cell: Any) -> Any:
    """deepeval joins passages with `|`. A `|` beside a space is part of a Markdown table."""
    is_joined = isinstance(cell, str) and isinstance(spelled(cell), str)
    return re.split(r"(?<![\s:-])\|(?![\s:-])", cell) if is_joined else cell


def _chats_in(column: "pd.Series[Any]") -> "pd.Series[bool]":
    def is_chat(cell: Any) -> bool:
        if isinstance(cell, str):
            return cell.lstrip().startswith("[") and bool(chat.messages_in(cell))
        return bool(chat.messages_in(unpacked(cell)))

    return pd.Series(list(map(is_chat, frames.values_of(column))), column.index, dtype=bool)


def _take_chats(table: Table, name: str, target: str) -> None:
    """A question may be a whole chat, and a response a list of the assistant's turns."""
    frame = table.frame
    if name not in frame or (name == "response" and frame[name].dtype != object):
        return
    found = _chats_in(frame[name])
    if name == "response":  # A model may write a chat as its answer.
        found &= ~frame[name].map(lambda cell: isinstance(cell, str)).astype(bool)
    if found.any():
        table.fill(target, transcripts.read_column(table, target, frame[name][found]))
        frame[name] = frame[name].astype(object).mask(found, None)


def _take_context(table: Table, options: Options) -> None:
    """`context` is the turns before the question, or else passages."""
    frame = table.frame
    if "context" not in frame:
        return
    given = frame["context"][
        [not transcripts.is_empty(c) for c in frames.values_of(frame["context"])]
    ]
    if _chats_in(given).all():
        return
    usable = "contexts" not in options.columns and transcripts.holds("contexts", given)
    if not usable or ("contexts" in frame and frame["contexts"].notna().any()):
        table.set_aside("context")
        return
    passages = transcripts.read_column(table, "contexts", given)
    questions = frame.reindex(given.index, columns=["question"])["question"].map(str)
    new = [any(p.strip() not in q for p in ps) for ps, q in zip(passages, questions, strict=True)]
    frame["contexts"] = passages[new]
    table.set_aside("context", "it holds passages" + ", which are in 'contexts' too" * any(new))


def _trace_calls(table: Table) -> None:
    """The calls, and then the response, are the trace."""
    made = table.frame.pop(transcripts.CALLS_MADE)
    traces = [
        turns and (*turns, *([Message("assistant", text_of(said))] if said else []))
        for turns, said in zip(frames.values_of(made), table.cells("response"), strict=True)
    ]
    table.fill("trace", pd.Series(traces, made.index, dtype=object))


def _place_images(table: Table) -> None:
    """Put the `images` column's images where the messages have places for them."""
    frame, chats, left = table.frame, table.cells("messages"), table.cells("images")
    for at, (turns, urls) in enumerate(zip(chats, left, strict=True)):
        if turns and urls and any(PLACEHOLDER in turn.parts for turn in turns):
            waiting = map(Image, urls)
            chats[at] = tuple(
                replace(
                    t, content=tuple(next(waiting, p) if p == PLACEHOLDER else p for p in t.parts)
                )
                if t.images
                else t
                for t in turns
            )
            left[at] = [image.url for image in waiting] or None
    frame["messages"] = pd.Series(chats, frame.index, dtype=object)
    frame["images"] = pd.Series(left, frame.index, dtype=object)


def _split_whole_runs(table: Table) -> None:
    """ragas and deepeval keep a run in one list, and expect calls from anywhere in it.

    So the input ends with the last user turn before any call.
    """
    chats, traces = table.cells("messages"), table.cells("trace")
    for at, turns in enumerate(chats):
        if turns and not traces[at]:
            first_call = next((n for n, turn in enumerate(turns) if turn.tool_calls), len(turns))
            if start := question_index(turns[:first_call]) + 1:
                chats[at], traces[at] = turns[:start], turns[start:] or None
    table.frame["messages"] = pd.Series(chats, table.frame.index, dtype=object)
    table.frame["trace"] = pd.Series(traces, table.frame.index, dtype=object)


def _take_endings(table: Table, last_turn: str) -> None:
    """Take the closing assistant turns off each chat, as its reference or as its response."""
    frame = table.frame
    traced = frame["trace"].notna() if "trace" in frame else False
    closed = each(frame["messages"], lambda turns: turns[-1].role == "assistant").eq(True) & ~traced
    if not closed.any():
        return
    chats = frame["messages"][closed]
    given = frame.reindex(chats.index, columns=["response", "reference", "reference_calls"])
    said = [None if r is None else text_of(r).strip() for r in frames.values_of(given["response"])]
    echoes = [r == last_answer(turns).strip() for r, turns in zip(said, chats, strict=True)]
    # A turn that only repeats the response must not become what it is graded against.
    if all(echoes) or given[["reference", "reference_calls"]].notna().any(axis=None):
        last_turn = "response"
    is_response = [echo or r is None for r, echo in zip(said, echoes, strict=True)]
    starts = [
        _after_question(turns) if last_turn == "response" and own else _closing_start(turns)
        for turns, own in zip(chats, is_response, strict=True)
    ]
    inputs = [turns[:at] or None for turns, at in zip(chats, starts, strict=True)]
    endings = pd.Series([t[at:] for t, at in zip(chats, starts, strict=True)], chats.index, object)
    frame["messages"] = frame["messages"].mask(closed, pd.Series(inputs, chats.index, object))
    if last_turn == "response":
        own = endings[is_response]
        table.fill("response", each(own, last_answer))
        table.fill("trace", each(own, lambda turns: None if _is_only_text(turns) else turns))
    else:
        table.fill("reference", each(endings, lambda t: None if calls_in(t) else last_answer(t)))
        table.fill("reference_calls", each(endings, _as_expected))
    table.notes.append(f"took the last assistant turn as the {last_turn}; last_turn= changes that")


def _is_only_text(trace: Sequence[Message]) -> bool:
    """Whether the response says all that the trace does."""
    return len(trace) == 1 and trace[0].is_plain


def _closing_start(turns: Turns) -> int:
    """Where the closing run of assistant turns starts."""
    others = (at for at in reversed(range(len(turns))) if turns[at].role != "assistant")
    return next(others, -1) + 1


def _after_question(turns: Turns) -> int:
    return min(question_index(turns) + 1, _closing_start(turns))


def _as_expected(turns: Turns) -> list[dict[str, Any]] | None:
    return [{"name": c.name, "arguments": c.values or {}} for c in calls_in(turns)] or None


def _with_a_user(turns: Turns) -> Turns:
    """With no user turn, the last turn is the question."""
    if any(turn.role == "user" for turn in turns) or not turns[-1].is_plain:
        return turns
    return (*turns[:-1], Message("user", turns[-1].content))
