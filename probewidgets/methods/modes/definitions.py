"""Definitions of modes. They belong to the study file, so that all its models share them."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass

from probewidgets.core.edits import Edit
from probewidgets.core.ports import ResultStore
from probewidgets.core.records import Json, Maker, digest

_PREFIX = "modes/definitions/"


@dataclass(frozen=True)
class Definition:
    """A sentence that a failure can be checked against."""

    identity: str
    """The same for every model, and after the text is edited."""
    name: str
    text: str
    fix: str = ""
    by: Maker = "model"

    @property
    def wording(self) -> str:
        """A digest of the identity and the text. A check holds only for the text that it used."""
        return digest(self.identity, self.text)[:12]


def identity_for(text: str) -> str:
    return "d" + digest(" ".join(text.casefold().split()))[:11]


def written_by_people(standing: Iterable[Edit]) -> list[Definition]:
    """The latest wording of each definition in these edits."""
    said = (
        e.effect["defines"]
        for e in sorted(standing, key=lambda edit: edit.number)
        if e.effect.get("defines")
    )
    return list({each["identity"]: Definition(**each) for each in said}.values())


class Proposed:
    """The definitions that the helper has proposed at one fineness."""

    def __init__(self, shared: ResultStore, fineness: float) -> None:
        self._shared, self._key = shared, f"{_PREFIX}{float(fineness)}"

    def read(self) -> list[Definition]:
        document = self._shared.get(self._key)
        return [Definition(**each) for each in document["definitions"]] if document else []

    def rounds(self) -> dict[str, int]:
        """How often each failure has been shown to the proposer, by `Failure.fingerprint`."""
        document = self._shared.get(self._key)
        return dict(document["rounds"]) if document else {}

    def add(self, definitions: Sequence[Definition], rounds: dict[str, int]) -> None:
        def extended(old: Json | None) -> Json:
            old = old or {"definitions": [], "rounds": {}}
            listed = {d["identity"]: d for d in [*old["definitions"], *map(asdict, definitions)]}
            return {
                "version": 1,
                "definitions": list(listed.values()),
                "rounds": old["rounds"] | rounds,
            }

        self._shared.update(self._key, extended)
