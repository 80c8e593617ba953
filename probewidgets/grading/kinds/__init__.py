"""Step two of the rules: compare all of an answer with the reference, by the reference's kind."""

from probewidgets.grading.findings import Kind, Target
from probewidgets.grading.kinds import (
    choices,
    dates,
    formulas,
    labels,
    lists,
    literals,
    numbers,
    texts,
    yes_no,
)

_IN_TURN = (choices, yes_no, labels, literals, dates, numbers, lists, formulas)


def kind_of(target: Target) -> Kind:
    """The first kind that the reference can be read as. Anything can be read as text."""
    is_count = target.reference.isdigit() and len(target.reference) != 4 and not target.labels
    in_turn = (choices, numbers) if is_count else _IN_TURN  # The commonest reference is quick.
    return next(filter(None, (each.read(target) for each in in_turn)), None) or texts.Text(target)
