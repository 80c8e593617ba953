"""Pairs of probes with and without the suspected trigger of a failure, and what their rates show.

They are contrast sets (Gardner et al. 2020, "Evaluating Models' Local Decision Boundaries via
Contrast Sets") that the helper writes to test its own hypothesis.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from probewidgets.core.records import ProbeOutcome

WITH, WITHOUT = "with: ", "without: "
"""A paired probe's `change` is one of these, and then its trigger."""
MAX_TRIGGER = 100
_LEVEL = 0.025


@dataclass(frozen=True)
class Trigger:
    """A property of questions that is suspected of making the model fail, and its tests."""

    text: str
    present: list[ProbeOutcome] = field(default_factory=list)
    absent: list[ProbeOutcome] = field(default_factory=list)

    def p_value(self) -> float:
        """By Fisher's exact test, that questions with it fail no more often than those without."""
        from scipy.stats import hypergeom

        tests = [*self.present, *self.absent]
        failed, failed_with = (sum(o.failed for o in side) for side in (tests, self.present))
        return float(hypergeom.sf(failed_with - 1, len(tests), failed, len(self.present)))


def triggers_in(outcomes: Sequence[ProbeOutcome]) -> list[Trigger]:
    """Every trigger that has been tested, oldest first."""
    sides: defaultdict[str, tuple[list[ProbeOutcome], list[ProbeOutcome]]]
    sides = defaultdict(lambda: ([], []))
    for outcome in outcomes:
        for side, prefix in enumerate((WITH, WITHOUT)):
            if outcome.change.startswith(prefix):
                sides[outcome.change.removeprefix(prefix)][side].append(outcome)
    return [Trigger(text, *each) for text, each in sides.items()]


def confirmed(triggers: Sequence[Trigger]) -> list[Trigger]:
    """Those whose two rates differ, allowing for how many were tried (Bonferroni)."""
    return [trigger for trigger in triggers if trigger.p_value() * len(triggers) < _LEVEL]


def tidy_trigger(text: str, known: Sequence[Trigger]) -> str:
    """On one short line, and in its earlier spelling if it has been tested before."""
    text = " ".join(text.split())[:MAX_TRIGGER].rstrip(". ")
    return next((each.text for each in known if each.text.casefold() == text.casefold()), text)
