"""Changes to a case whose right answer is known with no helper. Each declines when in doubt."""

from collections.abc import Callable, Container, Sequence
from dataclasses import replace
from random import Random

from probewidgets.core.records import Case, ProbeRequest, Proposal, probe_id
from probewidgets.methods.probes import rejections
from probewidgets.methods.probes.changes.names import swap_names
from probewidgets.methods.probes.changes.renumbering import renumber
from probewidgets.methods.probes.changes.reordering import relabel_options, reorder_options
from probewidgets.methods.probes.changes.surface import add_aside, change_layout, respell_numbers

MAX_QUESTION = 20_000
_TRIES = 6
_SAME = "The answer is the parent's, as"

CHANGES: dict[str, tuple[Callable[[Case, Random], Case | None], float, str]] = {
    "new numbers": (renumber, 6, "The parent's worked solution was redone."),
    "reordered options": (reorder_options, 6, f"{_SAME} its option only moved."),
    "swapped names": (swap_names, 2, f"{_SAME} only the people's names differ."),
    "irrelevant sentence": (add_aside, 2, f"{_SAME} the added sentence is about something else."),
    "respelled numbers": (respell_numbers, 2, f"{_SAME} each number keeps its value."),
    "relabelled options": (relabel_options, 1, f"{_SAME} each option keeps its letter."),
    "new layout": (change_layout, 1, f"{_SAME} only the layout differs."),
}
"""By name: the change, how often it is tried first, and why its answer is known."""


def change(
    request: ProbeRequest, allowed: Sequence[str], seen: Container[str], *, judged: bool
) -> Proposal:
    """A probe that differs from the first anchor by one change, and is not in `seen`."""
    parent = request.anchors[0]
    if not judged and (not parent.reference or parent.verification in ("unverified", "disputed")):
        return Proposal(None, rejected=rejections.NO_REFERENCE)
    rng = Random(f"{request.seed} {parent.question}")
    names = sorted(allowed, key=lambda name: rng.expovariate(CHANGES[name][1]))
    for name in names if len(parent.question) <= MAX_QUESTION else ():
        make, _, reason = CHANGES[name]
        for _ in range(_TRIES):
            probe = make(replace(parent, evidence=None), rng)
            if probe is None:
                break
            if probe.question != parent.question and probe.question not in seen:
                evidence = "Graded by the rubric." if judged else f"{reason} {probe.evidence or ''}"
                probe = replace(
                    probe,
                    id=probe_id(probe.fingerprint),
                    origin=request.origin,
                    verification="judged" if judged else "verified",
                    evidence=evidence.strip(),
                    parent=parent.id,
                    task=None,
                    parameters={},
                )
                return Proposal(probe, name)
    return Proposal(None, rejected=rejections.NO_CHANGE)
