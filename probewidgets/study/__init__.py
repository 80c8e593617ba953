"""A study: its configuration, and the verbs that compose methods with effects."""

from probewidgets.study.study import Study

__all__ = ["Study"]
