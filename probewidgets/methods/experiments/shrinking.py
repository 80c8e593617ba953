"""Shrinks a task's failing case to the simplest that still fails.

As in property-based testing (Claessen and Hughes, 2000, "QuickCheck"), each parameter moves towards
its first value for as long as the case keeps failing.
"""

from probewidgets.core.ports import Task
from probewidgets.core.records import Case
from probewidgets.methods.experiments.trials import Experiment, Tries

MAX_CASES = 40
"""Smaller cases that are tried for one failure."""


def simplest(case: Case, task: Task) -> Experiment[Case]:
    """The case itself if no simpler one fails twice running."""
    left = MAX_CASES
    names = [name for name in task.space if name != "seed" and name in case.parameters]
    for name in names:
        values, point = task.space[name], case.parameters
        if point[name] not in values:
            continue
        low, high = 0, values.index(point[name])
        share = left // (len(names) - names.index(name))
        for step in range(share):
            if low >= high:
                break
            at = low if step == 0 else (low + high) // 2
            smaller = task.case({**point, name: values[at]}, origin="micro")
            left -= 1
            if smaller and (yield from _fails_twice(Tries(smaller))):
                case, high = smaller, at
            else:
                low = at + 1
    return case


def _fails_twice(tries: Tries) -> Experiment[bool]:
    for _ in range(2):
        if (yield from tries.ask())[0].passed is not False:
            return False
    return True
