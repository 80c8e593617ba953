"""Which requests of a study file are under way anywhere on this machine.

A claim is a lock on one byte of an empty file, so the system ends it when its process dies.
"""

import os
import sys
import threading
from functools import cache
from pathlib import Path

from probewidgets.core.records import digest
from probewidgets.models.machine import cache_folder

_lock = threading.Lock()
_holders: dict[int, object] = {}
"""This process's claims. File locks do not keep two studies in the same process apart."""


def claim_for(study: Path, key: str) -> int:
    """The byte that stands for a request."""
    return int(digest(str(study), key)[:15], 16)


def take(claim: int, holder: object) -> bool:
    """False if another study has it."""
    with _lock:
        return _holders.setdefault(claim, holder) is holder and _set_lock(claim, held=True)


def give_back(claim: int, holder: object) -> None:
    """Call it after any `take`, also one that failed or was interrupted."""
    with _lock:
        if _holders.get(claim) is holder:
            _set_lock(claim, held=False)
            del _holders[claim]


def _set_lock(byte: int, *, held: bool) -> bool:
    """False only if another process has it. Where there are no locks, each kernel asks alone."""
    if sys.platform == "win32":
        return True
    import fcntl

    try:
        fcntl.lockf(_file(), fcntl.LOCK_EX | fcntl.LOCK_NB if held else fcntl.LOCK_UN, 1, byte)
    except OSError as error:
        return not isinstance(error, BlockingIOError)
    return True


@cache
def _file() -> int:
    """Never closed, since that would end all of the process's locks on it."""
    (folder := cache_folder()).mkdir(parents=True, exist_ok=True)
    return os.open(folder / "claims", os.O_RDWR | os.O_CREAT, 0o666)
