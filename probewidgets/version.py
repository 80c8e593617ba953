"""The release. The package's metadata and the Lab extension read it from here."""

__version__ = "0.1.0"
