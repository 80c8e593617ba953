"""Differences between models."""

from probewidgets.methods.comparison.movement import Failure, Mode
from probewidgets.methods.comparison.paired import Node
from probewidgets.methods.comparison.recheck import Recheck
from probewidgets.methods.comparison.result import Comparison, Side

__all__ = ["Comparison", "Failure", "Mode", "Node", "Recheck", "Side"]
