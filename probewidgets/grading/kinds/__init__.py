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
_OF_WHOLE_NUMBERS = (choices, dates, numbers)
"""The commonest reference is spared the kinds that it cannot be."""


def kind_of(target: Target) -> Kind:
    """The first kind that the reference can be read as. Anything can be read as text."""
    is_whole_number = target.reference.isdigit() and not target.labels
    for module in _OF_WHOLE_NUMBERS if is_whole_number else _IN_TURN:
        kind: Kind | None = module.read(target)
        if kind:
            return kind
    return texts.Text(target)
