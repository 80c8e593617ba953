"""Verdicts on responses: by rule, by a judge, by tests or by the user's function."""

from probewidgets.grading.column import Column
from probewidgets.grading.equality import same_answer
from probewidgets.grading.graders import RULES, Grader, resolve, several
from probewidgets.grading.judge import Judge
from probewidgets.grading.rules import is_stock_reason, status_of
from probewidgets.grading.table import grade

__all__ = [
    "RULES",
    "Column",
    "Grader",
    "Judge",
    "grade",
    "is_stock_reason",
    "resolve",
    "same_answer",
    "several",
    "status_of",
]
