"""The experiments on one failure, from asking it again to proving a cause."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from probewidgets.core.records import Case, digest
from probewidgets.methods.experiments import isolating, shrinking
from probewidgets.methods.experiments.changes import Change, rearrangements, steps_of
from probewidgets.methods.experiments.findings import Finding
from probewidgets.methods.experiments.isolating import Parts
from probewidgets.methods.experiments.parts import Kind, Part, is_needed, parts_of
from probewidgets.methods.experiments.sources import Sources
from probewidgets.methods.experiments.trials import Experiment, Tries, chance_of

LEVEL = 0.015
"""The significance level at which a change counts as a cause."""
KNOWN_LEVEL = 0.03
"""For a change that has already been proved for another failure."""
UNSTEADY_LEVEL = 0.003
"""For a case that sometimes passes unchanged. It is only examined if its first repeats happened to
fail, which biases the test in favour of any change."""
MAX_REPEATS = 16
"""The most answers with the change, and the most without it, in that test."""
_UNSTEADY_REPEATS = 8
_MAX_SEARCHES = 3
_MAX_KNOWN_TRIED = 4


def mark_of(case: Case) -> str:
    """A digest of the case's input and reference. See `Finding.mark`."""
    return digest(case.fingerprint, case.reference, case.reference_calls)[:12]


@dataclass
class Known:
    """What other failures have shown, which is tried first."""

    shared: Sequence[Change] = ()
    """Causes that several cases share, the commonest first."""
    kind: Kind | None = None
    """The commonest kind of part among the other causes."""
    has_partners: bool = False
    """Whether some cause has misled only together with another part."""


class Examination:
    """One failure's experiments.

    No answer is counted twice. The answers that point to a change are left out of its test, which
    asks the model anew.
    """

    def __init__(self, case: Case, sources: Sources, library: Iterable[str]) -> None:
        self.case, self._sources, self._library = case, sources, library
        self.parts = tuple(
            part for part in parts_of(case) if self._is_sent(Change.removing([part]))
        )
        self._plain = Tries(case)
        self._tries: dict[Change, Tries] = {}
        self._partner: Parts = ()
        self._expects_partner = False

    def run(self, known: Known) -> Experiment[Finding]:
        """Repeat the case, try known causes, then search for a cause and test it.

        Other examinations run side by side, so `known` may grow meanwhile.
        """
        yield from self._plain.ask(2)
        self._expects_partner = known.has_partners
        if not (yield from self._fails_mostly()):
            return self._finding()
        if finding := (yield from self.try_known(known.shared)):
            return finding
        for _ in range(_MAX_SEARCHES):
            if not (yield from self._fails_mostly()):
                break
            if not (change := (yield from self._suspect(known.kind))):
                break
            if finding := (yield from self._proved(change, LEVEL)):
                return finding
        return self._finding(simplest=(yield from self._simplest()))

    def _fails_mostly(self) -> Experiment[bool]:
        """Whether at least half of the plain repeats fail.

        A search for a cause takes many answers if the case sometimes passes, so such a case is
        first repeated a few more times.
        """
        passed, asked = self._plain.tally()
        while passed and 2 * passed <= asked and len(self._plain.outcomes) < _UNSTEADY_REPEATS:
            yield from self._plain.ask()
            passed, asked = self._plain.tally()
        return asked > 0 and 2 * passed <= asked

    def try_known(self, known: Sequence[Change]) -> Experiment[Finding | None]:
        """The first of other failures' causes that is this one's too."""
        # Where several parts had to go, one of them may be enough here.
        singles = (Change.removing([part]) for change in known for part in change.parts)
        fitting = [
            change
            for change in dict.fromkeys([*singles, *known])
            if change not in self._tries and set(change.parts) <= set(self.parts)
        ]
        for change in fitting[:_MAX_KNOWN_TRIED]:
            helped = yield from self._tries_of(change).passes()
            if helped and self._expects_partner:
                yield from self._look_for_partner(change.parts)
            if helped and (finding := (yield from self._proved(change, KNOWN_LEVEL, since=0))):
                return finding
        return None

    def _suspect(self, usual: Kind | None) -> Experiment[Change | None]:
        """A change that seems to bring the right answer."""
        needed = tuple(part for part in self.parts if is_needed(part, self.case))
        spare = tuple(part for part in self.parts if part not in needed)
        likely = tuple(part for part in spare if part.kind == usual)
        likely = () if likely == spare else likely
        moves = list(filter(self._is_sent, rearrangements(self.case, self._library)))
        for change in (move for move in moves if move.action == "give"):
            if (yield from self._helps(change)):
                return change
        if removed := (yield from isolating.any_cure(spare, needed, likely, self._passes_without)):
            culprits = yield from isolating.smallest_cure(removed, self._passes_without)
            yield from self._look_for_partner(culprits)
            return Change.removing(culprits)
        for change in (move for move in moves if move.action != "give"):
            if (yield from self._helps(change)):
                return change
        return (yield from self._missing_step())

    def _look_for_partner(self, culprits: Parts) -> Experiment[None]:
        """Find a part without which the culprits do no harm, and keep it as their partner."""
        others = tuple(p for p in self.parts if p not in culprits and not is_needed(p, self.case))
        for _ in range(2 if self._expects_partner else 1):
            if (
                others
                and (yield from self._passes_without(others))
                and (yield from self._passes_without(others))
            ):
                self._partner = yield from isolating.smallest_cure(others, self._passes_without)
                return

    def _missing_step(self) -> Experiment[Change | None]:
        """The first step of the worked solution after which the model gets there."""
        hints = [Change("hint", (Part("step", step),)) for step in steps_of(self.case)]
        if not hints or not (yield from self._helps(hints[-1], tries=2)):
            return None
        low, high = 0, len(hints) - 1
        while low < high:
            middle = (low + high) // 2
            helped = yield from self._helps(hints[middle], tries=2)
            low, high = (low, middle) if helped else (middle + 1, high)
        return hints[high]

    def _proved(
        self, change: Change, level: float, since: int | None = None
    ) -> Experiment[Finding | None]:
        """Ask anew with and without the change, until the difference is clear or out of reach."""
        tries = self._tries_of(change)
        since = len(tries.outcomes) if since is None else since
        yield from tries.ask(3 - len(tries.outcomes) + since)
        yield from self._plain.ask()
        while True:
            changed, plain = tries.tally(since), self._plain.tally()
            level = UNSTEADY_LEVEL if plain[0] else level
            if chance_of(changed, plain) <= level and 2 * changed[0] > changed[1]:
                partner = yield from self._proved_partner(change)
                return self._finding(change, changed, partner)
            asked, asked_plain = len(tries.outcomes) - since, len(self._plain.outcomes)
            # Give up if the change does no better, or if the case mostly passes without it.
            behind = changed[0] * plain[1] <= plain[0] * changed[1] or 3 * changed[0] < changed[1]
            lucky = plain[1] >= 6 and 3 * plain[0] >= 2 * plain[1]
            if behind or lucky or asked >= MAX_REPEATS:
                return None
            yield from (tries if asked <= asked_plain else self._plain).ask()

    def _proved_partner(self, change: Change) -> Experiment[Parts]:
        if not self._partner or change.action != "remove":
            return ()
        tries = self._tries_of(Change.removing(self._partner))
        since = len(tries.outcomes)
        yield from tries.ask(4)
        return self._partner if chance_of(tries.tally(since), self._plain.tally()) <= 0.05 else ()

    def _simplest(self) -> Experiment[str | None]:
        task = self._sources.tasks.get(self.case.task or "")
        passed, asked = self._plain.tally()
        if task is None or 2 * passed > asked:
            return None
        return (yield from shrinking.simplest(self.case, task)).question

    def _passes_without(self, parts: Parts) -> Experiment[bool]:
        return self._helps(Change.removing(parts))

    def _helps(self, change: Change, tries: int = 1) -> Experiment[bool]:
        """Whether the changed case passes more times in a row than luck would explain."""
        passed, asked = self._plain.tally()
        times = min(math.ceil(math.log(0.03) / math.log(passed / asked)), 5) if passed else 1
        for _ in range(tries):
            if (yield from self._tries_of(change).passes(times)):
                return True
        return False

    def _tries_of(self, change: Change) -> Tries:
        if change not in self._tries:
            self._tries[change] = Tries(change.applied(self.case, self._sources))
        return self._tries[change]

    def _is_sent(self, change: Change) -> bool:
        sent = self._sources.sent
        return sent(change.applied(self.case, self._sources)) != sent(self.case)

    def _finding(
        self,
        change: Change | None = None,
        changed: tuple[int, int] = (0, 0),
        partner: Parts = (),
        simplest: str | None = None,
    ) -> Finding:
        outcomes = [o for tries in (self._plain, *self._tries.values()) for o in tries.outcomes]
        unscored = sum(outcome.passed is None for outcome in outcomes)
        return Finding(
            self.case.id,
            mark_of(self.case),
            self._plain.tally(),
            self._plain.example(passed=False),
            change,
            changed,
            (self._tries_of(change) if change else self._plain).example(passed=True),
            partner,
            simplest,
            complete=self._plain.tally()[1] >= 2 and 4 * unscored <= len(outcomes),
        )
