"""The modes at one moment: the evidence, its clustering and the edits, put together."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from probewidgets.core.edits import Edit, EditLog
from probewidgets.core.ports import Evaluate, Overrule, ResultStore, Steps, Task, WriteProbes
from probewidgets.core.records import Json
from probewidgets.core.results import Result
from probewidgets.methods.modes import layout
from probewidgets.methods.modes.analysis import Analysis
from probewidgets.methods.modes.checking import Examples
from probewidgets.methods.modes.clustering import Clustering, prominence
from probewidgets.methods.modes.curation import Curation
from probewidgets.methods.modes.defining import Found
from probewidgets.methods.modes.definitions import Definition
from probewidgets.methods.modes.evidence import Evidence, Failure, Key
from probewidgets.methods.modes.grouping import Options
from probewidgets.methods.modes.mode import Mode

_MIN_COSINE_TO_MERGE = 0.7
_MOST_COMPARED = 100


@dataclass(frozen=True)
class Sources:
    """What a study supplies."""

    model: str
    seed: int
    log: EditLog
    result_store: ResultStore
    overrule: Overrule
    edit_case: Callable[[str, Mapping[str, Json], Sequence[str]], Edit]
    """Logs one of `CASE_EDITS`, given its kind, its call and any new reference."""
    case_edits: Callable[[], Sequence[Edit]]
    """The corrected references and left-out cases in force, from every model's log."""
    evidence: Callable[[], Evidence]
    failing: Callable[[], set[Key]]
    """The study's failures now. Unlike `evidence`, it diagnoses none."""
    regroup: Callable[[Options], tuple[Evidence, Clustering]]
    """Takes in the failures that have come since. It may ask the helper."""
    find: Callable[[Definition, Sequence[Failure], Mapping[str, Examples]], Found]
    """Which of these failures fit a definition. It may ask the helper."""
    spending: Callable[[Evidence], str | None]
    """What the helper has cost so far, and what explaining every failure would."""
    has_helper: bool
    explain: Callable[[Mode, int, str | None], Result]
    """Experiments on a mode's failures, given a budget and any fix to try."""
    tasks: Sequence[Task]
    evaluate: Evaluate | None
    """None if the model cannot be called."""
    write_probes: Callable[[], WriteProbes]
    confirm_steps: Callable[[], Steps]
    """The stored steps of `confirm`, for writing. Calling it registers the model in the file."""
    confirmed: Callable[[], Sequence[Json]]
    """The same steps, for reading. Calling it changes nothing."""
    recheck: Callable[[list[Mode], object, str | None, int], Result]


class State:
    """Never changes once made, so that a view can read it from another thread."""

    def __init__(self, analysis: Analysis, clustering: Clustering, entries: Sequence[Edit]) -> None:
        self.analysis, self.evidence = analysis, analysis.evidence
        self.clustering, self.entries = clustering, entries
        self.curation = Curation(clustering, self.evidence.failures, entries)
        cards = self.curation.cards
        facts = analysis.facts([card.members for card in cards.values()])
        modes = [
            Mode(id, card, each) for (id, card), each in zip(cards.items(), facts, strict=True)
        ]
        self.modes = {mode.id: mode for mode in sorted(modes, key=_rank)}
        """By id, in the order shown. Dismissed and emptied modes are among them."""

    @property
    def active(self) -> list[Mode]:
        return [m for m in self.modes.values() if m.size and not m._card.settings.dismissed]

    @property
    def unseen(self) -> int:
        """Failures that have come since the clustering."""
        return len(self.evidence.failures.keys() - self.clustering.marks.keys())

    @cached_property
    def likely_merges(self) -> list[tuple[Mode, Mode, str]]:
        """Pairs of modes whose errors are told alike, and why. The larger comes first."""
        modes = [mode for mode in self.active[:_MOST_COMPARED] if not mode._card.heading.vague]
        modes = [mode for mode in modes if mode.basis != "test"]
        if len(modes) < 2:
            return []
        vectors = layout.likeness_vectors([mode._facts.vocabulary for mode in modes])
        likeness = vectors @ vectors.T
        found = []
        for later, mode in enumerate(modes[1:], 1):
            clue = mode._card.heading.clue
            twin = next((m for m in modes[:later] if clue and m._card.heading.clue == clue), None)
            nearest = int(np.argmax(likeness[later, :later]))
            if twin:
                found.append((twin, mode, "the same slip"))
            elif not clue and likeness[later, nearest] >= _MIN_COSINE_TO_MERGE:
                found.append((modes[nearest], mode, "similar accounts of the error"))
        return found


def _rank(mode: Mode) -> tuple[bool, tuple[bool, float], int]:
    in_task = any(failure.attempt.case.task for failure in mode._members[:1])
    size = prominence(mode.size, vague=mode._card.heading.vague, in_task=in_task)
    return mode.basis != "experiment", size, int(mode.id[1:])
