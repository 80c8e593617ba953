"""Whether two short answers are the same."""

from probewidgets.core.parsing.literals import MAX_LITERAL, items, literal
from probewidgets.core.parsing.values import same_value
from probewidgets.grading.findings import Target
from probewidgets.grading.kinds.formulas import Formula, is_maths
from probewidgets.grading.statements import final_reference


def same_answer(a: str, b: str) -> bool:
    """Whether two answers are equal by value. It is symmetric: a part is not the whole."""
    if a == b or max(len(a), len(b)) > MAX_LITERAL:
        return a.strip() == b.strip()
    a, b = sorted(map(final_reference, (a, b)))
    if same_value(literal(a) or a, literal(b) or b):
        return True
    if len(first := items(a)) > 1 and same_value(first, items(b)):
        return True
    finding = Formula(Target(a)).whole(b) if is_maths(a) or is_maths(b) else None
    return finding is not None and finding.outcome == "correct"
