"""Changes to a case whose right answer is known with no helper. Each declines when in doubt.

Those that keep the answer are the invariance tests of Ribeiro et al. (2020), "Beyond Accuracy:
Behavioral Testing of NLP Models with CheckList".
"""

from collections import Counter
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random

from probewidgets.core.records import Case, ProbeOutcome, ProbeRequest, Proposal, probe_id
from probewidgets.methods.probes import rejections
from probewidgets.methods.probes.changes import parts, typing_habits
from probewidgets.methods.probes.changes.data import StudyData
from probewidgets.methods.probes.changes.names import swap_names
from probewidgets.methods.probes.changes.renumbering import renumber
from probewidgets.methods.probes.changes.reordering import relabel_options, reorder_options
from probewidgets.methods.probes.changes.surface import add_aside, change_layout, respell_numbers

MAX_QUESTION = 20_000
MAX_STACKED = 3
"""How many changes that add noise a probe may carry, so that a person could still read it."""
_TRIES = 6
_SAME = "The answer is the parent's, as"
_REDONE = "The parent's worked solution was redone."

Make = Callable[[Case, Random, StudyData], Case | None]


@dataclass(frozen=True)
class Change:
    """One way to make a probe from a case."""

    make: Make
    weight: float
    """How often it is tried first, before anything is known of what it finds."""
    subject: str
    """What a card calls it."""
    reason: str
    """Why the probe's answer is known."""
    adds_noise: bool = False
    """Whether it counts towards `MAX_STACKED`."""
    keeps_question: bool = False
    most: int = 1
    """How often a change that adds noise may be made between a case of the data and a probe."""


def _rewriting(
    make: Callable[[Case, Random], Case | None], weight: float, subject: str, reason: str
) -> Change:
    return Change(lambda case, rng, _: make(case, rng), weight, subject, reason)


def _habit(make: Make, weight: float, subject: str, reason: str) -> Change:
    return Change(make, weight, subject, f"{_SAME} {reason}.", adds_noise=True)


def _part(make: Make, subject: str, reason: str) -> Change:
    return Change(make, 3, subject, f"{_SAME} {reason}.", adds_noise=True, keeps_question=True)


CHANGES: dict[str, Change] = {
    "new numbers": _rewriting(renumber, 12, "A new number", _REDONE),
    "reordered options": _rewriting(
        reorder_options, 12, "Reordering the options", f"{_SAME} its option only moved."
    ),
    "swapped names": _rewriting(
        swap_names, 4, "Swapping the names", f"{_SAME} only the people's names differ."
    ),
    "irrelevant sentence": _rewriting(
        add_aside,
        4,
        "An irrelevant sentence",
        f"{_SAME} the added sentence is about something else.",
    ),
    "respelled numbers": _rewriting(
        respell_numbers, 4, "Respelling the numbers", f"{_SAME} each number keeps its value."
    ),
    "relabelled options": _rewriting(
        relabel_options, 2, "Relabelling the options", f"{_SAME} each option keeps its letter."
    ),
    "new layout": _rewriting(change_layout, 1, "A new layout", f"{_SAME} only the layout differs."),
    "typo": replace(
        _habit(typing_habits.add_typo, 8, "One typo", "one ordinary word has a slip of typing"),
        most=MAX_STACKED,
    ),
    "letter case": _habit(
        typing_habits.change_case,
        2,
        "Typing in capitals or in lower case",
        "only the letter case differs",
    ),
    "punctuation": _habit(
        typing_habits.change_punctuation, 2, "Other punctuation", "only the closing mark differs"
    ),
    "greeting": _habit(typing_habits.add_greeting, 2, "A greeting", "a greeting asks nothing"),
    "sign-off": _habit(typing_habits.add_sign_off, 2, "A sign-off", "a sign-off asks nothing"),
    "chat style": _habit(
        typing_habits.chat_style, 2, "Chat style", "each short form means what it stands for"
    ),
    "shuffled passages": _part(
        parts.shuffle_passages, "Shuffling the passages", "the passages only moved"
    ),
    "added passage": _part(
        parts.add_passage, "An irrelevant passage", "the added passage is about something else"
    ),
    "shuffled tools": _part(parts.shuffle_tools, "Shuffling the tools", "the tools only moved"),
    "added tool": _part(
        parts.add_tool, "An irrelevant tool", "the added tool is for something else"
    ),
    "earlier turn": _part(
        parts.add_earlier_turn, "An irrelevant earlier turn", "the added turns are small talk"
    ),
}


def change(
    request: ProbeRequest,
    allowed: Mapping[str, Change],
    seen: Container[str],
    data: StudyData,
    *,
    judged: bool,
) -> Proposal:
    """A probe that differs from the first anchor by one change, and is not in `seen`."""
    parent = request.anchors[0]
    has_answer = bool(parent.reference) or parent.reference_calls is not None
    if not judged and (not has_answer or parent.verification in ("unverified", "disputed")):
        return Proposal(None, rejected=rejections.NO_REFERENCE)
    rng = Random(f"{request.seed} {parent.question}")
    for name in _in_order(request, allowed, rng) if len(parent.question) <= MAX_QUESTION else ():
        for _ in range(_TRIES):
            probe = allowed[name].make(replace(parent, evidence=None), rng, data)
            if probe is None:
                break
            if _is_new(probe, parent, seen) and data.reaches_model(probe, parent):
                reason = f"{allowed[name].reason} {probe.evidence or ''}".strip()
                probe = replace(
                    probe,
                    id=probe_id(probe.fingerprint),
                    origin=request.origin,
                    verification="judged" if judged else "verified",
                    evidence="Graded by the rubric." if judged else reason,
                    parent=parent.id,
                    task=None,
                    parameters={},
                )
                return Proposal(probe, name)
    return Proposal(None, rejected=rejections.NO_CHANGE)


def inherits_answer(probe: Case) -> bool:
    """Whether a change made this probe, so that its reference is only as good as its parent's."""
    return (probe.evidence or "").startswith((_SAME, _REDONE))


def tries_on_passes(outcomes: Sequence[ProbeOutcome]) -> tuple[Counter[str], Counter[str]]:
    """By change: how often it turned a pass into a failure, and how often it was made on a pass."""
    tried = [outcome for outcome in outcomes if outcome.parent_failed is False]
    return Counter(o.change for o in tried if o.failed), Counter(o.change for o in tried)


def _in_order(request: ProbeRequest, allowed: Mapping[str, Change], rng: Random) -> list[str]:
    """The changes to try, in a weighted random order.

    A change's weight is multiplied by the square of the share of passes that it has broken. So
    those that find failures get most tries, and none is given up.
    """
    stacked = [name for name in request.lineage if name in allowed and allowed[name].adds_noise]
    names = [
        name
        for name, each in allowed.items()
        if not each.adds_noise or (stacked.count(name) < each.most and len(stacked) < MAX_STACKED)
    ]
    broken, tries = tries_on_passes(request.outcomes)
    rates = {
        name: allowed[name].weight * ((broken[name] + 0.5) / (tries[name] + 2)) ** 2
        for name in names
    }
    return sorted(names, key=lambda name: rng.expovariate(rates[name]))


def _is_new(probe: Case, parent: Case, seen: Container[str]) -> bool:
    if probe.fingerprint == parent.fingerprint or probe.fingerprint in seen:
        return False
    # Some callers know only the questions of what they have asked.
    return probe.question == parent.question or probe.question not in seen
