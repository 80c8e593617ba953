"""Paths that users give."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from probewidgets.errors import InputError

AnyPath: TypeAlias = str | PathLike[str]


def is_database(path: Path) -> bool:
    """Whether a path is an SQLite file, and so a study rather than a table or a log."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(15) == b"SQLite format 3"


def output_path(path: AnyPath) -> Path:
    """A file to write, in a folder that now exists. It may replace anything but a study."""
    file = Path(path).expanduser()
    if is_database(file):
        raise InputError(
            f"{file} is a study, and writing there would destroy its answers and edits. "
            "Choose another path."
        )
    file.parent.mkdir(parents=True, exist_ok=True)
    return file


@contextmanager
def writing(path: AnyPath) -> Iterator[Path]:
    """Gives `output_path`, and turns a failure to write into an error that names the path."""
    try:
        yield output_path(path)
    except OSError as error:
        raise InputError(
            f"{path} cannot be written ({error.strerror or error}). Close it in any program that "
            "has it open, or choose a folder that you may write to."
        ) from error
