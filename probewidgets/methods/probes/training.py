"""New verified cases to train on, kept apart from those that measure the model."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

from probewidgets.core.ports import WriteProbes
from probewidgets.core.records import Case
from probewidgets.errors import CapReached
from probewidgets.methods.probes.screening import Seen

_MAX_EMPTY_ROUNDS = 3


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
    # One question about two different images, or sets of passages, is two cases.
    seen: defaultdict[str, Seen] = defaultdict(lambda: Seen(()))

    def admit(case: Case) -> bool:
        alike = seen[replace(case, question="").fingerprint]
        is_new = alike.admit(case.question) is None
        for question in wordings(case):
            alike.admit(question)
        return is_new

    for case in held_out:
        admit(case)
    cases: list[Case] = []
    empty_rounds = 0
    while len(cases) < count and empty_rounds < _MAX_EMPTY_ROUNDS:
        before = len(cases)
        try:
            written = write(anchors, count - before, seed=seed + len(avoid), avoid=avoid)
        except CapReached as cap:
            return cases, str(cap)
        for case in written:
            if case.verification == "verified" and admit(case):
                cases.append(case)
            avoid.update(wordings(case))
        if not written:
            break
        empty_rounds = empty_rounds + 1 if len(cases) == before else 0
    return cases, "No more distinct cases could be made and verified."
