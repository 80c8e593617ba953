"""The modes at one moment: the evidence, its clustering and the edits, put together."""

from collections import Counter
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np

from probewidgets.core.edits import Edit, EditLog
from probewidgets.methods.modes import layout, naming
from probewidgets.methods.modes.boundaries import Boundaries, Boundary
from probewidgets.methods.modes.clustering import Clustering, prominence
from probewidgets.methods.modes.contrasts import Contrasts
from probewidgets.methods.modes.curation import Curation
from probewidgets.methods.modes.evidence import Evidence, Failure, Key
from probewidgets.methods.modes.grouping import Options
from probewidgets.methods.modes.mode import Mode
from probewidgets.core.ports import Evaluate, Overrule, Shelf, Steps, Task, WriteProbes
from probewidgets.core.records import Attempt, Json
from probewidgets.core.results import Result

_ALIKE = 0.7
_MOST_COMPARED = 100


@dataclass(frozen=True)
class Sources:
    """What a study supplies."""

    model: str
    seed: int
    log: EditLog
    shelf: Shelf
    overrule: Overrule
    evidence: Callable[[], Evidence]
    cluster: Callable[[Evidence, Options], Clustering]
    tasks: Sequence[Task]
    evaluate: Evaluate | None
    """None if the model cannot be called."""
    write_probes: Callable[[], WriteProbes]
    confirm_steps: Callable[[], Steps]
    """To add to. Asking for it sets aside the answers of a function that has been replaced."""
    confirmed: Callable[[], Sequence[Json]]
    """The steps of `confirm_steps` so far, for reading alone."""
    recheck: Callable[[list[Mode], object, str | None, int], Result]


class Analysis:
    """Evidence and what has been worked out from it, so that an edit redoes only its modes."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.boundaries, self.contrasts = Boundaries(evidence), Contrasts(evidence)
        self._known: dict[tuple[Key, ...], Facts] = {}

    def facts(self, groups: Sequence[Sequence[Key]]) -> list["Facts"]:
        wanted = [tuple(keys) for keys in groups]
        known = {keys: self._known.get(keys) or Facts(keys, self) for keys in wanted}
        self._known = known
        return [known[keys] for keys in wanted]

    def over(self, evidence: Evidence) -> "Analysis":
        """For the same attempts under other verdicts. Only the boundaries' rates can change."""
        other = Analysis(evidence)
        other.contrasts = self.contrasts
        other._known = {keys: facts.within(other) for keys, facts in self._known.items()}
        return other


class Facts:
    """What follows from a mode's members. Each is worked out when it is first needed."""

    def __init__(self, keys: Sequence[Key], analysis: Analysis) -> None:
        self.members = [analysis.evidence.failures[key] for key in keys]
        self.description = cache(partial(naming.describe, self.members))
        """Takes the clue that the mode was grouped by."""
        self._analysis = analysis

    def within(self, analysis: Analysis) -> "Facts":
        other = copy(self)
        other._analysis = analysis
        vars(other).pop("boundaries", None)
        return other

    @cached_property
    def boundaries(self) -> list[Boundary]:
        return list(self._analysis.boundaries.of(self.members))

    @cached_property
    def pairs(self) -> list[tuple[Failure, Attempt]]:
        return self.nearest(2)

    def nearest(self, count: int) -> list[tuple[Failure, Attempt]]:
        return self._analysis.contrasts.of(self.members, count)

    @cached_property
    def origins(self) -> Counter[str]:
        return Counter(failure.attempt.case.origin for failure in self.members)

    @cached_property
    def labels(self) -> Counter[str]:
        return Counter(label for failure in self.members for label in failure.labels)

    @cached_property
    def vocabulary(self) -> Counter[str]:
        return layout.vocabulary(self.members)

    @property
    def only_probing(self) -> bool:
        """The data was evaluated, and none of its cases shows this mode."""
        evaluated = self._analysis.evidence.sampled
        return bool(self.members and evaluated) and "data" not in self.origins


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
        """Dismissed and emptied ones too."""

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
            elif not clue and likeness[later, nearest] >= _ALIKE:
                found.append((modes[nearest], mode, "similar accounts of the error"))
        return found


def _rank(mode: Mode) -> tuple[tuple[bool, float], int]:
    in_task = any(failure.attempt.case.task for failure in mode._members[:1])
    return prominence(mode.size, vague=mode._card.heading.vague, in_task=in_task), int(mode.id[1:])
