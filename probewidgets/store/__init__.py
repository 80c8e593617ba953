"""The study file: one SQLite database that can be copied alone."""

from pathlib import Path

from probewidgets.store.attempts import Attempts
from probewidgets.store.cases import Cases
from probewidgets.store.data_version import DataVersion
from probewidgets.store.database import Database
from probewidgets.store.journal import StoredEdits, StoredResults, StoredSteps
from probewidgets.store.ledger import StoredLedger
from probewidgets.store.model_table import ModelTable

__all__ = ["Store", "StoredEdits", "StoredResults", "StoredSteps"]


class Store:
    """The tables of one study file, or of a study in memory when `path` is None."""

    def __init__(self, path: Path | None) -> None:
        self.database = Database(path)
        self.cases = Cases(self.database)
        self.attempts = Attempts(self.database)
        self.model_table = ModelTable(self.database)
        self.ledger = StoredLedger(self.database)
        self.data_version = DataVersion(self.database)
