"""Tables and other tools' logs, read into one frame."""

from probewidgets.readers.loading import load

__all__ = ["load"]
