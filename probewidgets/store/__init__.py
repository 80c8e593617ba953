"""The study file: one SQLite database that can be copied alone."""

from pathlib import Path

from probewidgets.store.attempts import Attempts
from probewidgets.store.cases import Cases
from probewidgets.store.database import Database
from probewidgets.store.journal import StoredEdits, StoredShelf, StoredSteps
from probewidgets.store.ledger import StoredLedger
from probewidgets.store.roster import Roster

__all__ = ["Store", "StoredEdits", "StoredShelf", "StoredSteps"]


class Store:
    """The tables of one study file, or of a study in memory when `path` is None."""

    def __init__(self, path: Path | None) -> None:
        self.database = Database(path)
        self.cases = Cases(self.database)
        self.attempts = Attempts(self.database)
        self.roster = Roster(self.database)
        self.ledger = StoredLedger(self.database)
