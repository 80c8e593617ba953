"""Failure modes: failures grouped by how they went wrong, with boundaries and hand edits.

Clustering the errors and contrasting them with passes follow ProbeLLM (arXiv 2602.12966).
See docs/methods/modes.md.
"""

from probewidgets.methods.modes.mode import Mode
from probewidgets.methods.modes.result import Modes

__all__ = ["Mode", "Modes"]
