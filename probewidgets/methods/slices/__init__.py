"""Conditions on the input under which a model does worse."""

from probewidgets.methods.slices.result import Slice, Slices, Sources

__all__ = ["Slice", "Slices", "Sources"]
