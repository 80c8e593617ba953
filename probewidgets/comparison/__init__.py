"""Differences between models."""

from probewidgets.comparison.movement import Group
from probewidgets.comparison.recheck import Recheck
from probewidgets.comparison.result import Comparison, Side

__all__ = ["Comparison", "Group", "Recheck", "Side"]
