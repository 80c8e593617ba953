"""Clues that show only across a task's failures, such as an answer that is always 1 too high."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

from probewidgets.methods.modes.evidence import Failure

_MIN_FAILURES = 4


def pattern_in(failures: Sequence[Failure]) -> tuple[str, list[Failure]] | None:
    """The name of a pattern that many of these failures follow, and those that do."""
    return _same_answer(failures) or _linear_law(failures)


def _same_answer(failures: Sequence[Failure]) -> tuple[str, list[Failure]] | None:
    answered = [(text, f) for f in failures if f.relation and (text := f.attempt.verdict.extracted)]
    for answer, count in Counter(answer for answer, _ in answered).most_common(1):
        alike = [failure for given, failure in answered if given == answer]
        references = {failure.attempt.case.reference for failure in alike}
        if count >= max(_MIN_FAILURES, len(answered) / 2) and len(references) >= 3:
            return f"Answers “{answer:.30}” to different questions", alike
    return None


def _linear_law(failures: Sequence[Failure]) -> tuple[str, list[Failure]] | None:
    """Failures whose answer is one linear function of the reference, such as twice it plus 1."""
    points = [(failure.numbers, failure) for failure in failures if failure.numbers]
    laws: Counter[tuple[Fraction, Fraction]] = Counter()
    for (y0, x0), (y1, x1) in pairwise(numbers for numbers, _ in points):
        if x0 != x1 and y0 != y1:
            slope = (y1 - y0) / (x1 - x0)
            laws[slope, y0 - slope * x0] += 1
    for (slope, offset), _ in laws.most_common(1):
        on_line = [(x, failure) for (y, x), failure in points if y == slope * x + offset]
        # Among small whole numbers some line always meets a few points.
        if len({x for x, _ in on_line}) >= _MIN_FAILURES - 1 and len(on_line) >= max(
            _MIN_FAILURES, 0.4 * len(points)
        ):
            return _law_name(slope, offset), [failure for _, failure in on_line]
    return None


def _law_name(slope: Fraction, offset: Fraction) -> str:
    size = f"{float(abs(offset)):.10g}"
    if slope == 1:
        return f"Answers exactly {size} too {'high' if offset > 0 else 'low'}"
    scaled = "minus the right value" if slope == -1 else f"{float(slope):.6g} times the right value"
    return f"Answers {scaled}" + (f", {'plus' if offset > 0 else 'less'} {size}" if offset else "")
