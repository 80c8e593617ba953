"""Which of a case's columns may hold a worked solution."""

import re

from probewidgets.core.records import Case

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_NAME = re.compile(r"(?:solution|rationale|working|explanation)s?|steps", re.IGNORECASE)


def solution_columns(case: Case) -> list[str]:
    """Such as `solution` or `workedSteps`. Only whole words count, so `resolution` does not."""
    return [name for name in case.extra if any(map(_NAME.fullmatch, _WORD.findall(str(name))))]
