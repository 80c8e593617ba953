"""Runs the command as `python -m probewidgets.cli`."""

from probewidgets.cli import app

app(prog_name="probewidgets")
