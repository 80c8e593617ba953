"""Fresh cases of tasks, drawn uniformly on one side of a rule."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import compress, islice
from random import Random

from probewidgets.core.conditions.inputs import Inputs, is_about_text
from probewidgets.core.ports import Task
from probewidgets.core.records import Case, Json
from probewidgets.methods.modes.rules import Condition, Rule

_TRIES_PER_CASE = 100
"""Questions that may be written out for each that is wanted."""
_BATCH, _BATCHES = 500, 200
"""Points are checked against a rule in batches. Up to 100,000 are drawn to meet a narrow one."""


def draw(
    tasks: Sequence[Task], rule: Rule, count: int, asked: set[str], rng: Random, *, inside: bool
) -> list[Case]:
    """Up to `count` cases whose fingerprints are not in `asked`, to which they are added."""
    streams = [(task, _points(task, rule, rng, inside=inside)) for task in tasks]
    found: list[Case] = []
    for _ in range(_TRIES_PER_CASE * count if tasks else 0):
        task, points = rng.choice(streams)
        for point in islice(points, 1):
            case = task.case(point, wording=rng.randrange(task.wordings), origin="generated")
            if case and case.fingerprint not in asked and rule.covers([case])[0] == inside:
                asked.add(case.fingerprint)
                found.append(case)
        if len(found) == count:
            break
    return found


def _points(task: Task, rule: Rule, rng: Random, *, inside: bool) -> Iterator[dict[str, Json]]:
    """Random parameters. Inside a rule, only those that meet its conditions on parameters."""
    conditions = [each for each in rule.conditions if inside and not is_about_text(each)]
    space = dict(task.space)
    for each in conditions:
        if each.column in space:
            space[each.column] = _allowed(space[each.column], each)
    for _ in range(_BATCHES if all(space.values()) else 0):
        drawn = {name: [rng.choice(v) for _ in range(_BATCH)] for name, v in space.items()}
        for point in compress(zip(*drawn.values(), strict=True), Inputs(drawn).mask(*conditions)):
            yield dict(zip(drawn, point, strict=True))


def _allowed(values: Sequence[Json], condition: Condition) -> Sequence[Json]:
    if not isinstance(values, range) or condition.values is not None:
        return [value for value in values if condition.allows(value)]
    rising = values if values.step > 0 else values[::-1]
    first = 0 if condition.low is None else bisect_left(rising, condition.low)
    return rising[first : None if condition.high is None else bisect_right(rising, condition.high)]
