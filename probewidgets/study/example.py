"""The finished study that ships with the package."""

import gzip
from pathlib import Path
from tempfile import TemporaryDirectory

from probewidgets.study.study import Study

FILE = Path(__file__).with_name("example.study.gz")


def example() -> Study:
    """A finished study to look at and edit, with no download.

    It records SmolLM2-360M-Instruct on ten built-in tasks, with SmolLM2-135M-Instruct to compare
    it with. Each call gives a fresh copy in memory; `save` keeps your edits.
    """
    with TemporaryDirectory() as folder:
        (file := Path(folder, "example.study")).write_bytes(gzip.decompress(FILE.read_bytes()))
        study = Study.open(file)
        study._workspace.setup.store.database.move_to(None)
    return study
