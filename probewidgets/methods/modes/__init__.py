"""Failure modes: failures grouped by how they went wrong, with boundaries and hand edits."""

from probewidgets.methods.modes.mode import Mode
from probewidgets.methods.modes.result import Modes

__all__ = ["Mode", "Modes"]
