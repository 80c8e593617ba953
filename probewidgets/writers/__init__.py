"""Results as files for other programs."""

from probewidgets.writers.tables import export

__all__ = ["export"]
