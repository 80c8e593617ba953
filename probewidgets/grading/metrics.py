"""Several named verdicts on one response, as one verdict that carries all their scores."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from probewidgets.core.records import Verdict
from probewidgets.errors import InputError

MAX_METRICS = 50
MAX_NAME = 100


def check_names(names: Collection[object]) -> None:
    """Refuse a dict of graders or of scores whose keys cannot name columns."""
    if not 0 < len(names) <= MAX_METRICS:
        raise InputError(f"A dict of {len(names)} metrics is not usable. Name 1 to {MAX_METRICS}.")
    for name in names:
        if not (isinstance(name, str) and 0 < len(name) <= MAX_NAME and name.isprintable()):
            raise InputError(
                f"{name!r:.60} cannot name a metric. Use a text of 1 to {MAX_NAME} characters."
            )


def combined(verdicts: Mapping[str, Verdict]) -> Verdict:
    """The first verdict, which decides what a failure is, with every score as a metric."""
    scores: dict[str, float | None] = {}
    for name, verdict in verdicts.items():
        scores[name] = verdict.score
        scores |= {f"{name}.{part}": score for part, score in verdict.metrics[1:]}
    return replace(next(iter(verdicts.values())), metrics=tuple(scores.items()))
