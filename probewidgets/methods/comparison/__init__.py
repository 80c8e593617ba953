"""Differences between models."""

from probewidgets.methods.comparison.movement import Mode
from probewidgets.methods.comparison.paired import Node
from probewidgets.methods.comparison.recheck import Recheck
from probewidgets.methods.comparison.result import Comparison, Side

__all__ = ["Comparison", "Mode", "Node", "Recheck", "Side"]
