"""New verified cases to train on, kept apart from those that measure the model."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

from probewidgets.core.codec import encode_messages
from probewidgets.core.messages import Message
from probewidgets.core.ports import WriteProbes
from probewidgets.core.records import Case
from probewidgets.errors import CapReached, InputError
from probewidgets.methods.probes.changes.kinds import final_answer
from probewidgets.methods.probes.screening import Seen

_FRUITLESS_ROUNDS = 3


def fresh_cases(
    write: WriteProbes,
    anchors: Sequence[Case],
    count: int,
    *,
    seed: int,
    held_out: Sequence[Case],
    wordings: Callable[[Case], list[str]],
) -> tuple[list[Case], str]:
    """Up to `count` cases, and why no more. No two, held out or new, differ only in wording."""
    avoid = {question for case in held_out for question in wordings(case)}
    seen = Seen(avoid)
    cases: list[Case] = []
    fruitless = 0
    while len(cases) < count and fruitless < _FRUITLESS_ROUNDS:
        before = len(cases)
        try:
            written = write(anchors, count - before, seed=seed + len(avoid), avoid=avoid)
        except CapReached as cap:
            return cases, str(cap)
        for case in written:
            if case.verification == "verified" and not seen.admit(case.question):
                cases.append(case)
                for question in wordings(case):
                    seen.admit(question)
            avoid.update(wordings(case))
        if not written:
            break
        fruitless = fruitless + 1 if len(cases) == before else 0
    return cases, "No more distinct cases could be made and verified."


def write_chats(cases: Sequence[Case], path: Path) -> None:
    """One line per case: its turns, then the reference as the assistant's reply."""
    lines = []
    for case in cases:
        messages = encode_messages([*case.chat, Message("assistant", final_answer(case))])
        lines.append(json.dumps({"messages": messages}) + "\n")
    try:
        path.write_text("".join(lines), encoding="utf-8")
    except OSError as error:
        raise InputError(
            f"{path} cannot be written: {error.strerror}. Pass another path."
        ) from error
