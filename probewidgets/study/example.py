"""The finished studies that ship with the package."""

import gzip
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from probewidgets.errors import require_choice
from probewidgets.study.study import Study

FILES = {
    "tasks": Path(__file__).with_name("example.study.gz"),
    "prompt": Path(__file__).with_name("example-prompt.study.gz"),
}


def example(name: Literal["tasks", "prompt"] = "tasks") -> Study:
    """A finished study to look at and edit, with no download.

    Each call gives a fresh copy in memory; `save` keeps your edits.

    Parameters
    ----------
    name
        ``"tasks"`` records SmolLM2-360M-Instruct on ten built-in tasks, with SmolLM2-135M-Instruct
        to compare it with. In ``"prompt"`` the same model is a shop's assistant, and experiments
        find the line of its system prompt that misleads it.
    """
    require_choice("name", name, FILES)
    with TemporaryDirectory() as folder:
        (file := Path(folder, "example.study")).write_bytes(
            gzip.decompress(FILES[name].read_bytes())
        )
        study = Study.open(file)
        study._workspace.setup.store.database.move_to(None)
    return study
