"""Where an agent's run departs from the expected calls, leaving out what passing runs do too."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from probewidgets.core.records import Attempt
from probewidgets.core.structured import schemas
from probewidgets.core.structured.calls import Pairing, is_run, pair

MIN_PASSING_SHARE = 0.15
"""A departure is harmless when at least this share of the runs that have it pass. Some pass by
luck, as when a needless change happens to leave everything as it was."""


@dataclass(frozen=True, slots=True)
class Harmless:
    """Departures that runs have been seen to survive, by the tool's name."""

    extra: frozenset[str] = frozenset()
    """Tools that passing runs call beyond the expected calls."""
    skipped: frozenset[str] = frozenset()
    """Tools whose expected calls passing runs do without."""

    @classmethod
    def of(cls, attempts: Iterable[Attempt], pass_mark: float) -> "Harmless":
        seen: Counter[tuple[str, str]] = Counter()
        passed: Counter[tuple[str, str]] = Counter()
        for attempt in attempts:
            if attempt.verdict.score is not None and is_run(attempt.trace):
                ways = {way for each in departures(attempt, cls()) for way in _ways(each)}
                seen.update(ways)
                passed.update(() if attempt.failed(pass_mark) else ways)
        safe = [way for way in passed if passed[way] >= MIN_PASSING_SHARE * seen[way]]
        return cls(
            # A tool that a run can do without has no bearing on the outcome.
            extra=frozenset(tool for _, tool in safe),
            skipped=frozenset(tool for how, tool in safe if how == "skipped"),
        )

    def excuses(self, pairing: Pairing) -> bool:
        return all(
            tool in (self.extra if how == "extra" else self.skipped) for how, tool in _ways(pairing)
        )


def departures(attempt: Attempt, harmless: Harmless) -> list[Pairing]:
    """The calls that differ from the expected ones, in order, and then those never made."""
    if attempt.case.reference_calls is None:
        return []
    wrong = [each for each in pair(attempt.case, attempt.trace) if each.is_wrong]
    if not is_run(attempt.trace):
        return wrong
    read_only = schemas.read_only(attempt.case.tools)
    return [p for p in wrong if not p.is_idle_extra(read_only) and not harmless.excuses(p)]


def _ways(pairing: Pairing) -> list[tuple[str, str]]:
    """A call with wrong arguments is both an extra call and a skipped one."""
    extra = pairing.step is not None and not pairing.step.failed
    skipped = pairing.expected is not None
    return [("extra", pairing.tool)] * extra + [("skipped", pairing.tool)] * skipped
