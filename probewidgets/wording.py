"""Numbers and names inside sentences."""

from collections.abc import Iterable


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """Such as `1 case` or `1,200 cases`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listing(lead: str, names: Iterable[object]) -> str:
    """Quoted names after a lead, for an error message, or nothing if there are none."""
    listed = ", ".join(map(repr, names))
    return f"{lead} {listed}" if listed else ""
