"""Proves the causes of failures by asking the model again, with its input changed."""

from probewidgets.methods.experiments.result import Explanation
from probewidgets.methods.experiments.sources import Sources

__all__ = ["Explanation", "Sources"]
