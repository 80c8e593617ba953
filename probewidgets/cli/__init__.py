"""The `probewidgets` command."""

from probewidgets.cli.commands import app

__all__ = ["app"]
