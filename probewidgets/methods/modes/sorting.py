"""Modes by definition: the helper proposes some, and each failure is checked against them.

Proposing categories and then checking every member follows LLooM (Lam et al., CHI 2024).
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from probewidgets.core.ports import Embed
from probewidgets.methods.modes.checking import Checker, Checks
from probewidgets.methods.modes.definitions import Definition, Proposed
from probewidgets.methods.modes.evidence import Cause, Evidence, Failure, Key
from probewidgets.methods.modes.proposing import propose

ROUNDS = 2
"""How often a failure that fits no mode is shown to the proposer."""
_FEWEST_LEFTOVERS = 3


@dataclass(frozen=True)
class Sorter:
    """One model's failures, and the definitions that they are sorted by."""

    evidence: Evidence
    checks: Checks
    by_people: Sequence[Definition]
    """People's definitions are tried first, also on failures that rules have explained."""
    proposed: Proposed | None
    """None when the other failures are to be clustered instead."""

    def sort(self, checker: Checker, embed: Embed, fineness: float) -> None:
        """Propose and check until the leftovers have had their rounds. Raises `CapReached`."""
        self.checks.run(checker, self.evidence.unclaimed, self.by_people)
        if self.proposed is None:
            return
        failures = self._for_the_helper()
        explained = [failure for failure in failures if failure.account]
        # Once some have a mechanism, the others' accounts are left out as the less exact.
        explained = [failure for failure in explained if failure.mechanism] or explained
        for _ in range(ROUNDS):
            known = self.by_helper()
            self.checks.run(checker, explained, known)
            leftovers = [failure for failure in explained if self._fits_none(failure, known)]
            rounds = self.proposed.rounds()
            fresh = [f.fingerprint for f in leftovers if rounds.get(f.fingerprint, 0) < ROUNDS]
            if len(fresh) < (_FEWEST_LEFTOVERS if known else 1):
                break
            known += self.by_people
            new = propose(leftovers, known, fineness, helper=checker.helper, embed=embed)
            if new is None:
                break
            self.proposed.add(new, {f: rounds.get(f, 0) + 1 if new else ROUNDS for f in fresh})
        self.checks.run(checker, failures, self.by_helper())

    def causes(self) -> tuple[list[Cause], set[Key]]:
        """The modes that the stored checks make, and the failures that were found to fit none."""
        members: dict[Definition, dict[Key, str]] = defaultdict(dict)
        by_helper, unfitting = self.by_helper(), set()
        for failure in self.evidence.unclaimed if self.by_people else ():
            if fit := self.checks.fit(failure, self.by_people):
                members[fit.definition][failure.key] = fit.reason
        for failure in self._for_the_helper() if by_helper else ():
            if fit := self.checks.fit(failure, by_helper):
                members[fit.definition][failure.key] = fit.reason
            elif len(self.checks.unchecked(failure, by_helper)) < len(by_helper):
                unfitting.add(failure.key)
        causes = [
            Cause(d.identity, d.name, d.text, reasons, "definition", d.by, d.fix)
            for d, reasons in members.items()
        ]
        return causes, unfitting

    def by_helper(self) -> list[Definition]:
        """The helper's definitions, except those that a person has reworded."""
        reworded = {each.identity for each in self.by_people}
        proposed = self.proposed.read() if self.proposed else []
        return [each for each in proposed if each.identity not in reworded]

    def _for_the_helper(self) -> list[Failure]:
        return [
            failure
            for failure in self.evidence.unclaimed
            if not failure.is_settled and not self.checks.fit(failure, self.by_people)
        ]

    def _fits_none(self, failure: Failure, known: Sequence[Definition]) -> bool:
        return not self.checks.fit(failure, known) and not self.checks.unchecked(failure, known)
