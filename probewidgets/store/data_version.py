"""Notices when another study has replaced the data that this one was made with."""

from collections.abc import Mapping

from probewidgets.core.records import Json
from probewidgets.errors import StoreError
from probewidgets.store.database import Database
from probewidgets.store.journal import StoredResults

_KEY = "data/version"


class DataVersion:
    """Digests of the file's cases and of each recorded model's attempts, as this study saw them."""

    def __init__(self, database: Database) -> None:
        self._documents = StoredResults(database)
        self.hold()

    def hold(self) -> None:
        """Take the data that the file has now for this study's own."""
        self._held = self._stored()

    def write(self, cases: str, recorded: Mapping[str, str]) -> None:
        """Note new data. Recorded models that it does not name keep their attempts."""
        models = {**self._stored()["models"], **recorded}
        self._documents.put(_KEY, {"version": 1, "cases": cases, "models": models})

    def require(self, model: str) -> None:
        """Raise if the cases, or this model's recorded attempts, are no longer those held."""
        held, now = self._held, self._stored()
        recording = held["models"].get(model)
        if held["cases"] != now["cases"] or recording not in (None, now["models"].get(model)):
            raise StoreError(
                "Another pw.Study(data, path=...) has since put other data into this study's file, "
                "so this study would mix the two. Carry on with the newer study, or make this one "
                "again from its own data. Two sets of data need two paths."
            )

    def _stored(self) -> Json:
        return self._documents.get(_KEY) or {"cases": None, "models": {}}
