"""A fine-tuned judge's examples, and how well it agrees with those that it never saw."""

from probewidgets.methods.judges.result import TrainedJudge

__all__ = ["TrainedJudge"]
