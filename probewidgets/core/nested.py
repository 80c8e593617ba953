"""Looking into JSON from outside, which may have any shape."""

from probewidgets.core.records import Json


def dig(value: Json, *path: str | int) -> Json:
    """The value at a path of keys and positions, or None where the path ends early."""
    for step in path:
        if isinstance(step, str):
            value = value.get(step) if isinstance(value, dict) else None
        elif isinstance(value, list) and -len(value) <= step < len(value):
            value = value[step]
        else:
            return None
    return value
