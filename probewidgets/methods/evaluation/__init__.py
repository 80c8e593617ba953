"""How good a model is on the data, case by case, and the overview of a study."""

from probewidgets.methods.evaluation.overview import Overview
from probewidgets.methods.evaluation.result import Evaluation, Sources
from probewidgets.methods.evaluation.trial import Trial

__all__ = ["Evaluation", "Overview", "Sources", "Trial"]
