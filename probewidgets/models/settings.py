"""Checks on the settings that endpoints and functions share."""

import math
from numbers import Real

from probewidgets.errors import InputError, require_count

MAX_CONCURRENCY = 512


def require_amount(name: str, value: object, *, positive: bool = False) -> float:
    """Return `value` as a finite number that is not negative, or say what is wrong with it."""
    amount = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if not math.isfinite(amount) or amount < 0 or (positive and amount == 0):
        least = "above 0" if positive else "from 0 up"
        raise InputError(f"{name}={value!r} is not usable. Pass a number {least}.")
    return amount


def check_pace(concurrency: int | None, batch_size: int | None) -> None:
    """Refuse a concurrency or batch size that cannot be kept."""
    if concurrency is not None and require_count("concurrency", concurrency) > MAX_CONCURRENCY:
        raise InputError(f"concurrency={concurrency} is too high. Pass at most {MAX_CONCURRENCY}.")
    if batch_size is not None:
        require_count("batch_size", batch_size)


def check_prompt(system: object, template: object) -> None:
    """Refuse a system prompt that is not text, or a template that would drop the question."""
    if not isinstance(system, str | None):
        raise InputError(f"system={system!r} is not usable. Pass the system prompt as text.")
    if template is not None and not (isinstance(template, str) and "{question}" in template):
        raise InputError(
            f"template={template!r} has no place for the question. Put {{question}} in it, "
            'as in "Answer briefly: {question}".'
        )
