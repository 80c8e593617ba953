"""How good a model is on the data, case by case."""

from probewidgets.evaluation.result import Evaluation, Source

__all__ = ["Evaluation", "Source"]
