"""Conditions on a case's input, and the search for those under which failures gather."""

from probewidgets.core.conditions.condition import Condition, Mask, described
from probewidgets.core.conditions.features import Features
from probewidgets.core.conditions.finding import Finder, Found

__all__ = ["Condition", "Features", "Finder", "Found", "Mask", "described"]
