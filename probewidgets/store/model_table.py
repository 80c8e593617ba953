"""The names under which models' attempts are filed. One name never mixes two models' answers."""

from collections.abc import Collection, Iterable, Mapping
from itertools import count
from typing import Literal, TypeAlias

from probewidgets.core.records import Json
from probewidgets.errors import InputError
from probewidgets.store.database import Database, decode, encode

Kind: TypeAlias = Literal["recorded", "called", "function", "earlier"]


class ModelTable:
    """The `models` table."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def kinds(self) -> dict[str, Kind]:
        """The kind of each model, by name, oldest first."""
        return dict(self._database.query("SELECT name, kind FROM models ORDER BY rowid"))

    def description(self, name: str) -> dict[str, Json]:
        """The endpoint and settings with which a model was called."""
        rows = self._database.query("SELECT description FROM models WHERE name = ?", [name])
        return decode(rows[0])[0] if rows else {}

    def name_of(self, identity: str) -> str | None:
        """The name that this model has claimed, if any."""
        rows = self._database.query("SELECT name FROM models WHERE identity = ?", [identity])
        return rows[0][0] if rows else None

    def free_name(self, wanted: str, kind: Kind, avoid: Collection[str]) -> str:
        """The name that a new model would get.

        A name in use gets a number, except that a new function takes over an old function's name.
        """
        kinds = self.kinds()
        names = (wanted if number == 1 else f"{wanted} ({number})" for number in count(1))
        return next(
            name
            for name in names
            if name not in avoid and (name not in kinds or kinds[name] == kind == "function")
        )

    def claim(
        self,
        wanted: str,
        kind: Kind,
        identity: str,
        description: Mapping[str, Json],
        avoid: Collection[str],
    ) -> str:
        """Register a model that is about to be called, and return the name for its attempts."""
        if name := self.name_of(identity):
            return name
        with self._database.transaction() as connection:
            if name := self.name_of(identity):
                return name
            name = self.free_name(wanted, kind, avoid)
            if name in self.kinds():
                self._retire(name)
            connection.execute(
                "INSERT INTO models VALUES (?, ?, ?, ?)",
                (name, kind, identity, encode(description)),
            )
        return name

    def describe(self, name: str, description: Mapping[str, Json]) -> None:
        """Note settings that have changed, such as one that the server refused."""
        if self.description(name) != decode([encode(description)])[0]:
            with self._database.transaction() as connection:
                sql = "UPDATE models SET description = ? WHERE name = ?"
                connection.execute(sql, (encode(description), name))

    def record(self, names: Iterable[str]) -> None:
        """File the models that the data names."""
        with self._database.transaction() as connection:
            kinds = self.kinds()
            for name in names:
                if kinds.get(name, "recorded") != "recorded":
                    raise InputError(
                        f"The data records a model {name!r}, and this study file has already "
                        "called a model of that name. Rename it in the data, or pass another path."
                    )
                connection.execute(
                    "INSERT OR IGNORE INTO models VALUES (?, 'recorded', NULL, '{}')", [name]
                )

    def _retire(self, name: str) -> None:
        """Move an old function's answers to another name, to free its name for a new function.

        Edits and modes stay under the freed name.
        """
        kinds = self.kinds()
        earlier = next(new for n in count(1) if (new := f"{name} (earlier {n})") not in kinds)
        with self._database.transaction() as connection:
            connection.execute(
                "UPDATE models SET name = ?, kind = 'earlier' WHERE name = ?", (earlier, name)
            )
            for table in ("attempts", "steps", "runs"):
                connection.execute(f"UPDATE {table} SET model = ? WHERE model = ?", (earlier, name))
