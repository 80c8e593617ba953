"""Whether two short answers are the same."""

import re

from probewidgets.core.parsing.amounts import as_amount
from probewidgets.core.parsing.dates import same_moment
from probewidgets.core.parsing.literals import MAX_LITERAL, items, literal
from probewidgets.core.parsing.prose import bare, fold
from probewidgets.core.records import Json
from probewidgets.grading import maths, numbers, yes_no
from probewidgets.grading.findings import Target
from probewidgets.grading.statements import final_reference


def same_answer(a: str, b: str) -> bool:
    """Whether two answers are equal by value. It is symmetric: a part is not the whole."""
    if a == b or max(len(a), len(b)) > MAX_LITERAL:
        return a.strip() == b.strip()
    a, b = (maths.without_text_marks(final_reference(text)) for text in (a, b))
    if _same_item(a, b):
        return True
    if as_amount(a) and as_amount(b):
        return False
    if (x := literal(a)) is not None and (y := literal(b)) is not None:
        return same_value(x, y)
    first, second = items(a), items(b)
    return len(first) == len(second) > 1 and all(map(_same_item, first, second))


def same_value(a: Json, b: Json) -> bool:
    """Whether two literals are equal. Keys may come in any order, and a tuple equals a list."""
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(same_value(a[key], b[key]) for key in a)
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(map(same_value, a, b))
    if isinstance(a, str) or isinstance(b, str):
        return _same_item(str(a), str(b))
    return bool(a == b) and isinstance(a, bool) == isinstance(b, bool)


def _same_item(a: str, b: str) -> bool:
    if _spelling(a) == _spelling(b):
        return True
    if (x := as_amount(a)) and (y := as_amount(b)):
        target = Target("", exact=True)
        return "correct" in (numbers.compare(x, y, target), numbers.compare(y, x, target))
    if yes_no.meaning(a) is not None:
        return yes_no.meaning(a) == yes_no.meaning(b)
    if same_moment(a, b):
        return True
    is_maths = maths.is_maths(a) or maths.is_maths(b)
    return is_maths and maths.compare(a, b) == maths.compare(b, a) == "correct"


def _spelling(text: str) -> str:
    text = " ".join(fold(bare(text)).replace("’", "'").split())
    return re.sub(
        r"^(?:the|an?) (?=[a-z]{2})|^0x(?=[\da-f]+$)|^\((?=\w\)$)|(?<=^\(\w)\)$", "", text
    )
