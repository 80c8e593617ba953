"""Fuzz `pw.load`: any file gives a frame or an InputError. Not run by pytest; needs atheris.

    python tests/fuzz/fuzz_readers.py -max_total_time=300 CORPUS_FOLDER

Seed the folder with small tables and with the files in tests/readers/fixtures.
"""

import logging
import sys
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path

import atheris
import pandas  # noqa: F401  Imported first, so that it is not instrumented.

with atheris.instrument_imports(include=["probewidgets.readers"]):
    from probewidgets.errors import InputError
    from probewidgets.readers import folders, load  # noqa: F401

FILE = Path(tempfile.mkdtemp(), "input")


def read(data):
    FILE.write_bytes(data)
    with suppress(InputError):
        frame = load(FILE)
        assert not frame.duplicated(["id", "model", "repeat"]).any()
        assert frame.score.dropna().between(0, 1).all()


if __name__ == "__main__":
    logging.disable()
    warnings.simplefilter("ignore")
    atheris.Setup(sys.argv, read)
    atheris.Fuzz()
