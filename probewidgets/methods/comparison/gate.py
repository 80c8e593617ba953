"""The checks by which a new version passes or fails against an old one."""

from dataclasses import dataclass
from typing import Literal

from probewidgets.core.wording import counted
from probewidgets.methods.comparison.pairing import Changes, Pairing

ALPHA = 0.05
"""The level of the two-sided tests, shared among all checks. Only a change for the worse fails a
check, so a version that is in truth no worse fails with a chance of at most half of this."""


@dataclass(frozen=True, slots=True)
class Check:
    """One check of the gate and its outcome.

    `untested` does not fail the gate: both versions lack scores, and the new one lacks no more.
    """

    name: str
    state: Literal["passed", "failed", "untested"]
    detail: str
    metric: str | None = None


def checks(pairing: Pairing, *, max_drop: float | None, max_error_rise: float) -> list[Check]:
    """The accuracy, each further metric, failed calls, and verdicts that the grader withheld."""
    # A metric that is the score under another name would only use up a share of ALPHA.
    metrics = {
        name: (scores, changes)
        for name, (scores, changes) in pairing.metrics.items()
        if not changes.table.equals(pairing.changes.table)
    }
    withheld = pairing.share_with("unsure", "unscored")
    # Bonferroni's correction.
    level = ALPHA / (1 + len(metrics) + bool(withheld.difference.changed))
    found = [_scores(None, list(pairing.scores.mean()), pairing.changes, level, max_drop)]
    found += [
        _scores(name, list(scores.mean()), changes, level, max_drop)
        for name, (scores, changes) in metrics.items()
    ]
    errors_rose = pairing.share_with("error").difference.value > max_error_rise + 1e-9
    more_withheld = withheld.difference.value > 0 and withheld.difference.p <= level
    return [
        *found,
        _statuses("Failed calls", pairing, ["error"], failed=errors_rose),
        _statuses("Unsure or ungraded", pairing, ["unsure", "unscored"], failed=more_withheld),
    ]


def _scores(
    metric: str | None, rates: list[float], changes: Changes, level: float, max_drop: float | None
) -> Check:
    name, seen = "Metric" if metric else "Accuracy", changes.difference
    if not seen.size:
        return Check(name, "untested", "No case has a score in both versions.", metric)
    detail = (
        f"{rates[0]:.1%} to {rates[-1]:.1%}: {100 * seen.value:+.1f} points (95% interval "
        f"{100 * seen.low:+.1f} to {100 * seen.high:+.1f}) on {counted(seen.size, 'case')}."
    )
    if seen.value < 0 and seen.p <= level:
        return Check(name, "failed", f"{detail} The drop is beyond chance.", metric)
    if max_drop is not None and -seen.value > max_drop + 1e-9:
        reason = f"The drop is past the limit of {100 * max_drop:g} points."
        return Check(name, "failed", f"{detail} {reason}", metric)
    if changes.outcome == "untested":
        reason = f"Missing scores on {counted(changes.open, 'case')} could reverse this."
        return Check(name, "untested", f"{detail} {reason}", metric)
    return Check(name, "passed", detail, metric)


def _statuses(name: str, pairing: Pairing, statuses: list[str], *, failed: bool) -> Check:
    old, new = (
        f"{rows['status'].isin(statuses).sum():,} of {counted(len(rows), 'attempt')}"
        for rows in (pairing.attempts[0], pairing.attempts[-1])
    )
    return Check(name, "failed" if failed else "passed", f"{old} before, and {new} now.")
