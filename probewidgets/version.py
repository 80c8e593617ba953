"""The release, for layers that may not import the top of the package."""

__version__ = "0.1.0"
