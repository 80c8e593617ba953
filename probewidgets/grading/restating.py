"""Arithmetic that only says the question again, and so gives no result."""

import re
from collections import Counter

from probewidgets.core.parsing.amounts import amounts_in
from probewidgets.core.parsing.numerals import figures_in
from probewidgets.grading.findings import Target

_FRACTION = re.compile(r"[/⁄]|frac")
_ASKS_QUOTIENT = r"\bdivide|quotient|÷|\\div|decimal|(?:what is|calculate|compute) [\d.]{1,40} ?/"


def restates(text: str, target: Target) -> bool:
    """Whether an expression is made of the question's own numbers, as "30 + 12" may be."""
    operands = Counter(figures_in(text) if len(text) < 200 else ())
    if operands.total() < 2:
        return False
    if len(found := amounts_in(text)) == 1:
        if not _FRACTION.search(text) or _FRACTION.search(target.reference):
            return False
        # "3/8" is a result for "3 of the 8 are red", unless dividing is the task.
        if found[0].value.denominator > 1 and not target.asks(_ASKS_QUOTIENT):
            return False
    given = Counter(abs(amount.value) for amount in amounts_in(target.question))
    return operands <= given | Counter(figures_in(target.question))
