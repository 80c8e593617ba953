"""Failure modes: failures grouped by how they went wrong, with boundaries and hand edits."""

from probewidgets.modes.mode import Mode
from probewidgets.modes.result import Modes

__all__ = ["Mode", "Modes"]
