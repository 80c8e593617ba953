"""Tries a change on cases that did not suggest it: which failures it mends, and what it breaks."""

from collections.abc import Collection, Iterable
from itertools import islice

from probewidgets.core.records import Case
from probewidgets.methods.experiments.changes import Change
from probewidgets.methods.experiments.findings import Reach
from probewidgets.methods.experiments.parts import parts_of
from probewidgets.methods.experiments.sources import Sources
from probewidgets.methods.experiments.trials import Experiment

MAX_CASES = 40
"""A change is tried on at most this many failures, and as many passes."""
_AT_ONCE = 10


def applies(change: Change, case: Case) -> bool:
    return change.action == "add" or set(change.parts) <= set(parts_of(case))


def measure(
    change: Change, reach: Reach, sources: Sources, suggested_by: Collection[str]
) -> Experiment[None]:
    """Fill `reach`, ten cases at a time. It stops if the first ten failures all still fail."""

    def chosen(ids: Iterable[str]) -> list[Case]:
        cases = (sources.cases[id] for id in ids if id not in suggested_by)
        return list(islice((case for case in cases if applies(change, case)), MAX_CASES))

    failures, passes = chosen(sources.other_failures), chosen(sources.passes)
    for start in range(0, MAX_CASES, _AT_ONCE):
        for cases, results in ((failures, reach.failures), (passes, reach.passes)):
            some = cases[start : start + _AT_ONCE]
            versions = [v for case in some for v in (case, change.applied(case, sources))]
            outcomes = yield [(version, 0) for version in versions]
            for case, plain, changed in zip(some, outcomes[::2], outcomes[1::2], strict=True):
                if plain.passed is None or changed.passed is None:
                    reach.unscored += 1
                else:
                    results[case.id] = (plain.passed, changed.passed)
            if change.action != "add" and not any(p[1] for p in reach.failures.values()):
                return
