"""How good a model is on the data, case by case, and the overview of a study."""

from probewidgets.evaluation.overview import Overview
from probewidgets.evaluation.result import Evaluation, Sources
from probewidgets.evaluation.trial import Trial

__all__ = ["Evaluation", "Overview", "Sources", "Trial"]
