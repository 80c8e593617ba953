"""The result of `explain`."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from probewidgets.core.records import Case
from probewidgets.core.results import Result
from probewidgets.core.statistics import Rate
from probewidgets.core.wording import counted
from probewidgets.methods.experiments.changes import Change
from probewidgets.methods.experiments.findings import Findings, Reach

_FAILURE_COLUMNS = (
    "id question outcome steady part cause change together_with simplest passed_plain asked_plain "
    "passed_changed asked_changed"
).split()
_CAUSE_COLUMNS = (
    "part cause change failures fixed fixed_low fixed_high fixed_by_repeat failures_tried "
    "broken broken_low broken_high broken_by_repeat passes_tried unscored"
).split()
_OUTCOMES = {
    "cause": ("has a proved cause", "have a proved cause"),
    "bad luck": ("was bad luck", "were bad luck"),
    "no cause found": ("showed no cause", "showed no cause"),
    "untested": ("could not be tested", "could not be tested"),
}


class Explanation(Result):
    """What experiments showed about some failures. Their answers enter no rate."""

    def __init__(
        self,
        model: str,
        findings: Findings,
        cases: Mapping[str, Case],
        *,
        planned: int,
        budget: int,
        extend: Callable[[int], Result] | None = None,
    ) -> None:
        self._model, self._findings, self._cases = model, findings, cases
        self._planned, self._budget, self._extend = planned, budget, extend
        self._running = False

    @property
    def stopped(self) -> str | None:
        """Why the experiments ended early, if they did."""
        return self._findings.stopped

    def to_frame(self) -> pd.DataFrame:
        """A row per failure examined.

        `steady` is the share of plain repeats that fail. `cause` is the text of the `part` that was
        shown to matter, and `change` says what was done to it. Both are missing unless `outcome` is
        `cause`; the other outcomes are `bad luck`, `no cause found` and `untested`.
        """
        rows = [
            (
                *(f.id, self._cases[f.id].question, f.outcome, f.steady),
                *(_named(f.change) if f.change else (None,) * 3),
                "\n".join(part.text for part in f.partner) or None,
                *(f.simplest, *f.plain, *f.changed),
            )
            for f in list(self._findings.by_id.values())
        ]
        return pd.DataFrame(rows, columns=_FAILURE_COLUMNS)

    def summary(self) -> pd.DataFrame:
        """A row per cause, with the number of `failures` that it was proved for.

        A cause that other cases share was also tried on them. `fixed` is the share of other
        failures that then pass, and `broken` that of passes that then fail. Each has its 95%
        interval, and the same share on a plain repeat. `unscored` counts the cases that it was
        tried on in vain, because a call failed or a verdict was unsure.
        """
        rows = []
        for change, findings in self._findings.causes().items():
            reach = self._findings.reaches.get(change, Reach())
            fixed, by_repeat, broken, anyway = rates(reach)
            figures = (*_figures(fixed, by_repeat), *_figures(broken, anyway))
            rows.append((*_named(change), len(findings), *figures, reach.unscored))
        return pd.DataFrame(rows, columns=_CAUSE_COLUMNS)

    def __repr__(self) -> str:
        findings = self._findings
        outcomes = Counter(finding.outcome for finding in findings.by_id.values())
        told = outcomes_told(outcomes)
        lines = [f"Examined {counted(outcomes.total(), 'failure')}: {told}."] if outcomes else []
        for change, proved in list(findings.causes().items())[:3]:
            reach = findings.reaches.get(change, Reach())
            said = effect_on_others(change, reach)
            if proved and not reach.failures:
                said = f"{change.words.capitalize()}, {len(proved):,} passed. {said}"
            lines.append(f"{change.text[:100]!r}: {said.strip() or 'Not tried yet.'}")
        return "\n".join([*lines, *filter(None, [self.stopped])]) or "No failure to examine."


def outcomes_told(counts: Mapping[Any, int]) -> str:
    """Such as `9 have a proved cause, 1 was bad luck`."""
    return ", ".join(
        f"{counts[name]:,} {words[counts[name] != 1]}"
        for name, words in _OUTCOMES.items()
        if counts.get(name)
    )


def rates(reach: Reach) -> tuple[Rate, Rate, Rate, Rate]:
    """Failures that pass with the change and on a plain repeat; passes that fail, likewise."""
    failures, passes = list(reach.failures.values()), list(reach.passes.values())
    return (
        Rate.of([changed for _, changed in failures]),
        Rate.of([plain for plain, _ in failures]),
        Rate.of([not changed for _, changed in passes]),
        Rate.of([not plain for plain, _ in passes]),
    )


def sentence(change: Change, reach: Reach) -> str:
    """Such as `Without this passage, 38 of 40 other failures pass, and 1 of 40 passes fails.`"""
    fixed, by_repeat, broken, anyway = (
        round(r.value * r.size) if r.size else 0 for r in rates(reach)
    )
    text = f"{change.words.capitalize()}, {fixed} of {len(reach.failures)} other failures "
    text += "passes" if fixed == 1 else "pass"
    text += f" ({by_repeat} on a plain repeat)" if by_repeat else ""
    if reach.passes:
        text += f", and {broken} of {counted(len(reach.passes), 'pass', 'passes')} "
        text += "fails" if broken == 1 else "fail"
        text += f" ({anyway} on a plain repeat)" if anyway else ""
    return f"{text}."


def effect_on_others(change: Change, reach: Reach) -> str:
    """`sentence`, if any other failure has a verdict, and then how many cases have none."""
    said = sentence(change, reach) if reach.failures else ""
    unscored = f"{counted(reach.unscored, 'more case')} got no verdict." if reach.unscored else ""
    return f"{said} {unscored}".strip()


def _named(change: Change) -> tuple[str, str, str]:
    return change.parts[0].kind, change.text, change.words


def _figures(rate: Rate, by_repeat: Rate) -> tuple[float | None, ...]:
    bounds = (rate.low, rate.high) if rate.size else (None, None)
    return rate.value, *bounds, by_repeat.value, rate.size
