"""Random cases from tasks: anywhere in their spaces, or near given cases."""

import itertools
import math
import random
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from probewidgets.core.ports import Task
from probewidgets.core.records import Case, Json, Origin, digest
from probewidgets.errors import InputError

_SMALL_SPACE = 20_000
"""Up to this many points are shuffled, so that a small task gives every case that it has. A larger
one counts as used up after as many fruitless draws in a row."""
_PATIENCE = 2_000
"""Draws in a row that may bring nothing new before a neighbourhood counts as used up."""
_NEAR = 0.05
"""How far a nearby value usually lies, as a share of the parameter's values."""


def draw(
    tasks: Sequence[Task],
    per_task: int,
    seed: int,
    *,
    origin: Origin = "data",
    avoid: Collection[str] = (),
) -> list[Case]:
    """Up to `per_task` random cases of each task, all with different questions."""
    for name, count in Counter(task.name for task in tasks).items():
        if count > 1:
            raise InputError(f"{count} tasks are named {name!r}. Give each function its own name.")
    cases: dict[str, Case] = {}
    for task in tasks:
        # A stream per task, so that adding a task leaves the others' cases as they were.
        rng = random.Random(digest(seed, task.name))
        wanted, idle = len(cases) + per_task, 0
        for point in _points(task.space, rng):
            if len(cases) >= wanted or idle > _SMALL_SPACE:
                break
            case = task.case(point, wording=rng.randrange(task.wordings), origin=origin)
            idle += 1
            if case and case.question not in cases and case.question not in avoid:
                cases[case.question], idle = case, 0
    return list(cases.values())


def draw_near(
    tasks: Sequence[Task], anchors: Sequence[Case], count: int, seed: int, avoid: Collection[str]
) -> list[Case]:
    """Up to `count` new cases, each close to the parameters of one of the anchors in turn."""
    by_name = {task.name: task for task in tasks}
    rng = random.Random(seed)
    cases: dict[str, Case] = {}
    idle = 0
    for anchor in itertools.cycle(rng.sample(list(anchors), len(anchors))):
        if len(cases) >= count or idle > _PATIENCE:
            break
        task = by_name[anchor.task or ""]
        point = _nearby(task.space, anchor.parameters, rng, reach=idle // 20)
        case = task.case(point, wording=rng.randrange(task.wordings), origin="generated")
        idle += 1
        if case and case.question not in cases and case.question not in avoid:
            cases[case.question], idle = replace(case, parent=anchor.id), 0
    return list(cases.values())


def _points(space: Mapping[str, Sequence[Json]], rng: random.Random) -> Iterator[dict[str, Json]]:
    if math.prod(map(len, space.values())) <= _SMALL_SPACE:
        points = list(itertools.product(*space.values()))
        rng.shuffle(points)
        yield from (dict(zip(space, point, strict=True)) for point in points)
    else:
        while True:
            yield {key: rng.choice(values) for key, values in space.items()}


def _nearby(
    space: Mapping[str, Sequence[Json]], centre: Mapping[str, Json], rng: random.Random, reach: int
) -> dict[str, Json]:
    """A point close to `centre`. `reach` grows as the closest ones run out."""
    point = {}
    for key, values in space.items():
        value = centre.get(key)
        # A range finds an int at once, but would compare anything else with each of its values.
        known = (isinstance(value, int) or not isinstance(values, range)) and value in values
        if key == "seed" or not known:
            point[key] = rng.choice(values)
        elif isinstance(value, bool) or not isinstance(value, int | float):
            point[key] = rng.choice(values) if rng.random() < reach / 20 else value
        else:
            step = round(rng.gauss(0, _NEAR * len(values) * (1 + reach) / 2))
            point[key] = values[min(max(values.index(value) + step, 0), len(values) - 1)]
    return point
