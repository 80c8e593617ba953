"""How much `load` accepts. Each limit is far above real evaluations, and refused at once."""

from collections.abc import Sequence

from probewidgets.errors import InputError

MAX_FILE_BYTES = 2 * 2**30
MAX_UNPACKED_BYTES = 4 * 2**30
MAX_MEMBER_BYTES = 2**29
MAX_LINE_CHARACTERS = 32_000_000
MAX_FIELD_CHARACTERS = 4_000_000
MAX_TRANSCRIPT_CHARACTERS = 256_000_000
"""Of one conversation or list, with its images."""
MAX_TURNS = 10_000
MAX_IMAGE_BYTES = 20 * 2**20
MAX_IMAGE_PIXELS = 64_000_000
MAX_NESTING = 64
MAX_ROWS = 50_000_000
MAX_SHEET_ROWS = 2**20
MAX_COLUMNS = 5_000
MAX_VALUES = 200_000_000
MAX_EMPTY_CELLS = 20_000_000
MAX_FILES = 10_000

TOO_DEEP = f"values are nested more than {MAX_NESTING} deep. Flatten them."


def require_size(source: str, what: str, size: int, limit: int) -> None:
    """Refuse a file, or a part of one, that is too large."""
    if size > limit:
        raise InputError(
            f"{source}: {what} reaches {size:,}, and the limit is {limit:,}. "
            "Split it, or leave out what is not needed."
        )


def require_filled(source: str, columns: int, lengths: Sequence[int]) -> None:
    """Refuse a table that is too wide, or whose short rows would be padded out of proportion."""
    require_size(source, "the number of columns", columns, MAX_COLUMNS)
    padding = sum(max(columns - length, 0) for length in lengths)
    require_size(source, "the number of empty cells", padding, MAX_EMPTY_CELLS)


def too_deep(value: object, room: int = MAX_NESTING) -> bool:
    """Whether lists and dicts nest past the limit."""
    if not isinstance(value, list | tuple | dict):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return not room or any(too_deep(item, room - 1) for item in inner)


def characters(value: object) -> int:
    """How much text a value holds. One text that is pointed at many times counts each time."""
    if isinstance(value, list | tuple | dict):
        return sum(map(characters, value.values() if isinstance(value, dict) else value))
    return len(value) if isinstance(value, str) else 0
