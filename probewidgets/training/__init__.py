"""Fine-tunes a judge and runs it. Only this package imports torch, transformers and peft."""

from probewidgets.training.folder import FolderJudge, predictor_of

__all__ = ["FolderJudge", "predictor_of"]
