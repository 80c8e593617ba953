"""Tests each boundary on fresh probes, drawn inside it and outside it."""

import math
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, compress, zip_longest
from random import Random
from typing import Literal, TypeAlias

from probewidgets.core.ports import Task
from probewidgets.core.records import Case, Json, digest
from probewidgets.core.results import watch
from probewidgets.core.statistics import Rate
from probewidgets.errors import CapReached, ProbeWarning, cannot_call
from probewidgets.methods.modes.clustering import VERSION, require_version
from probewidgets.methods.modes.drawing import draw
from probewidgets.methods.modes.evidence import Failure
from probewidgets.methods.modes.mode import Mode
from probewidgets.methods.modes.rules import Rule
from probewidgets.methods.modes.state import Sources, State

Outcome: TypeAlias = Literal["holds", "does not hold", "undecided", "untested"]
PER_SIDE = 10
"""Probes on each side of a boundary, in each round."""
_MIN_USEFUL_GAP = 0.3
"""A boundary does not hold if the failure rates on its two sides surely differ by less."""
_MAX_STORED_FAILURES = 100
"""How many of the failures that a round of probes stands for are stored with it."""
_MIN_SHARE_IN_MODE = 0.8
"""A round counts for the mode that now has this share of those failures, or else for none."""


@dataclass(frozen=True)
class Confirmation:
    """Failure rates on fresh probes, inside and outside a mode's boundary.

    With no rule, the inside probes resemble its failures, and the outside ones the nearest passes.
    """

    rule: Rule | None
    inside: Rate
    outside: Rate
    unscored: tuple[int, int] = (0, 0)
    """The probes inside and outside that were asked and have no score, as after a failed call."""

    @property
    def outcome(self) -> Outcome:
        """What the scores say, or `untested` if the probes without one could reverse that."""
        seen = self._outcome(self.inside, self.outside)
        fail_inside = seen != "holds"
        inside = _with_unscored(self.inside, self.unscored[0], failed=fail_inside)
        outside = _with_unscored(self.outside, self.unscored[1], failed=not fail_inside)
        return seen if self._outcome(inside, outside) == seen else "untested"

    def _outcome(self, inside: Rate, outside: Rate) -> Outcome:
        """By the 95% interval for the difference of the two rates.

        It is method 10 of Newcombe (1998), "Interval estimation for the difference between
        independent proportions".
        """
        if min(inside.size, outside.size) < 3:
            return "undecided"
        # A rule with no conditions claims that the task mostly fails, however the others go.
        throughout = self.rule is not None and not self.rule.conditions
        gap = inside.value - outside.value
        least = gap - math.hypot(inside.value - inside.low, outside.high - outside.value)
        most = gap + math.hypot(inside.high - inside.value, outside.value - outside.low)
        if least > 0 or (throughout and inside.low > 0.5):
            return "holds"
        refuted = most < _MIN_USEFUL_GAP and not (throughout and inside.high > 0.5)
        return "does not hold" if refuted else "undecided"


def _with_unscored(rate: Rate, more: int, *, failed: bool) -> Rate:
    return Rate.of([rate.value] * rate.size + [float(failed)] * more) if more else rate


def confirm(budget: int, state: State, sources: Sources) -> str | None:
    """Ask the stored probes, then new ones, up to the budget. Returns why it ended early, if so."""
    store = sources.confirm_steps()
    steps = store.read()
    if sources.evaluate is None:
        answered = {*state.evidence.failed, *state.evidence.unscored}
        if sum(step["case"]["id"] in answered for step in steps) < budget:
            raise cannot_call(sources.model, "Confirming needs new answers")
        return None
    rounds, done = _rounds(steps, state.active, state, sources), 0
    with watch("Testing boundaries", budget) as progress:
        try:
            while done < budget:
                if done == len(steps) and (planned := next(rounds, None)):
                    steps += store.write(done, planned)
                if not (batch := steps[done:budget]):
                    stopped = f"No more fresh probes could be made after {done} of {budget}."
                    warnings.warn(stopped, ProbeWarning, stacklevel=3)
                    return stopped
                cases = [Case.from_json(step["case"]) for step in batch]
                with closing(sources.evaluate(cases)) as attempts:
                    for count, _ in enumerate(attempts, 1):
                        progress(done + min(count, len(batch)))
                done += len(batch)
        except CapReached as cap:
            return str(cap)
    return None


def confirmations(steps: Sequence[Json], state: State) -> dict[str, list[Confirmation]]:
    """What the answered steps show, by mode. Scores are read afresh, so overrules count."""
    sides: dict[tuple[str, Rule | None], tuple[list[float], list[float]]] = defaultdict(
        lambda: ([], [])
    )
    evidence = state.evidence
    for step, mode in zip(steps, _owners(steps, state), strict=True):
        case = step["case"]["id"]
        if mode and (case in evidence.failed or case in evidence.unscored):
            key = (mode, step["rule"] and Rule.from_json(step["rule"]))
            sides[key][not step["inside"]].append(evidence.failed.get(case, math.nan))
    found = defaultdict(list)
    for key, (inside, outside) in sides.items():
        unscored = sum(map(math.isnan, inside)), sum(map(math.isnan, outside))
        found[key[0]].append(Confirmation(key[1], Rate.of(inside), Rate.of(outside), unscored))
    return dict(found)


def _owners(steps: Sequence[Json], state: State) -> list[str | None]:
    """The mode that each step now counts for.

    A mode keeps its id through a split or a merge, so the id says little. The first step of each
    round names the failures that the round stands for, and the round goes where they have gone.
    """
    owners: list[str | None] = []
    owner, known = None, {}
    for step in steps:
        require_version(step)
        if "basis" in step:
            keys = [(id, repeat) for id, repeat in step["basis"]]
            homes = [state.curation.mode_of.get(k) for k in keys if k in state.evidence.failures]
            mode, count = next(iter(Counter(homes).most_common(1)), (None, 0))
            owner = mode if count >= _MIN_SHARE_IN_MODE * len(homes) else None
        elif "round" not in step:  # A step of format 1 names no failures.
            if (key := digest(step["mode"], step["rule"])) not in known:
                known[key] = _owner_by_rule(step, state)
            owner = known[key]
        owners.append(owner)
    return owners


def _owner_by_rule(step: Json, state: State) -> str | None:
    mode = state.modes.get(state.curation.resolve(step["mode"]))
    fits = mode and (not step["rule"] or _covered(mode, Rule.from_json(step["rule"])))
    return mode.id if mode and fits else None


def _covered(mode: Mode, rule: Rule) -> list[Failure]:
    inside = rule.covers([failure.attempt.case for failure in mode._members])
    return list(compress(mode._members, inside))


def _rounds(
    steps: list[Json], modes: Sequence[Mode], state: State, sources: Sources
) -> Iterator[list[Json]]:
    """The steps that follow `steps`, in rounds, each for the mode with the fewest so far."""
    asked = {attempt.case.fingerprint for attempt in state.evidence.attempts}
    open_modes = list(modes)
    while open_modes:
        asked |= {Case.from_json(step["case"]).fingerprint for step in steps}
        owners = _owners(steps, state)
        mode = min(open_modes, key=lambda mode: owners.count(mode.id))
        own = [step for step, owner in zip(steps, owners, strict=True) if owner == mode.id]
        rule = _rule_to_test(mode, own, sources.tasks)
        rng = Random(digest(sources.seed, mode.id, len(steps)))
        inside, outside = (
            _from_tasks(rule, sources.tasks, asked, rng)
            if rule
            else _from_anchors(mode, sources, asked, rng)
        )
        if not inside or not outside:
            open_modes.remove(mode)
            continue
        # Alternate the sides, so that a budget that ends within a round has both.
        mixed = chain.from_iterable(
            zip_longest(((c, True) for c in inside), ((c, False) for c in outside))
        )
        common = {"version": VERSION, "mode": mode.id, "rule": rule and rule.to_json()}
        first, *rest = (
            common | {"round": len(steps), "inside": side, "case": case.to_json()}
            for case, side in filter(None, mixed)
        )
        basis = (rule and _covered(mode, rule)) or mode._members[:PER_SIDE]
        keys = [failure.key for failure in rng.sample(basis, min(len(basis), _MAX_STORED_FAILURES))]
        yield [first | {"basis": keys}, *rest]


def _rule_to_test(mode: Mode, steps: Sequence[Json], tasks: Sequence[Task]) -> Rule | None:
    """A rule stays as first tested: one refitted to its own probes would no longer be tested."""
    earlier = [Rule.from_json(s["rule"]) for s in steps if s["rule"]]
    rules = [*earlier[:1], *(boundary.rule for boundary in mode._facts.boundaries)]
    return next((rule for rule in rules if any(task.name == rule.task for task in tasks)), None)


def _from_tasks(
    rule: Rule, tasks: Sequence[Task], asked: set[str], rng: Random
) -> tuple[list[Case], list[Case]]:
    """Uniform draws. The outside of a whole task is the other tasks."""
    own = next(task for task in tasks if task.name == rule.task)
    others = [own] if rule.conditions else [task for task in tasks if task is not own]
    return (
        draw([own], rule, PER_SIDE, asked, rng, inside=True),
        draw(others, rule, PER_SIDE, asked, rng, inside=False),
    )


def _from_anchors(
    mode: Mode, sources: Sources, asked: set[str], rng: Random
) -> tuple[list[Case], list[Case]]:
    """Probes like the central failures, and probes like the passes that are nearest to them."""
    write = sources.write_probes()
    pairs = mode._facts.nearest(PER_SIDE)
    sides: list[list[Case]] = []
    for anchors in (
        [f.attempt.case for f in mode._members[:PER_SIDE]],
        [other.case for _, other in pairs],
    ):
        sides.append(
            write(anchors, PER_SIDE, seed=rng.randrange(2**31), avoid=asked) if pairs else []
        )
        asked.update(case.fingerprint for case in sides[-1])
    return sides[0], sides[1]
