"""Differences between models."""

from probewidgets.methods.comparison.movement import Failure, Findings, Mode
from probewidgets.methods.comparison.paired import Node
from probewidgets.methods.comparison.recheck import Recheck
from probewidgets.methods.comparison.result import Comparison, Groupings, Side

__all__ = ["Comparison", "Failure", "Findings", "Groupings", "Mode", "Node", "Recheck", "Side"]
