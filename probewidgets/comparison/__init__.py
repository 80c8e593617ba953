"""Differences between models."""

from probewidgets.comparison.movement import Mode
from probewidgets.comparison.paired import Node
from probewidgets.comparison.recheck import Recheck
from probewidgets.comparison.result import Comparison, Side

__all__ = ["Comparison", "Mode", "Node", "Recheck", "Side"]
