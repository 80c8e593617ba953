"""Probes that took their reference from another case, such as that case's question with a typo.

Such a probe is the case's *heir*. If the case's reference changes, the heir's may be wrong. So the
study file keeps the answer that an heir started from, wherever that may differ from the case's.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TypedDict

from probewidgets.core.records import Case, Json, digest
from probewidgets.methods.probes.changes import inherits_answer
from probewidgets.store import Store, StoredResults

_KEY = "probes/inherited"


class Inherited(TypedDict):
    """What one probe's reference rests on."""

    probe: str
    """The `version_of` the probe. The rest says nothing of any other version."""
    answers: dict[str, str]
    """By id, the `answer_of` each case that it descends from, as it was when the probe was made."""


def version_of(case: Case) -> str:
    """A digest that changes with the case's input or its right answer."""
    expected = () if case.reference_calls is None else (case.reference_calls,)
    return digest(case.fingerprint, case.reference, *expected)


def answer_of(case: Case) -> str:
    """A digest of the case's right answer."""
    return digest(case.reference, case.reference_calls)


def heirs_of(store: Store, id: str) -> dict[str, str]:
    """The version of each probe whose reference comes from this case's, at any remove, by id."""
    found: dict[str, str] = {}
    parents = [id]
    while parents:
        children = filter(inherits_answer, store.cases.probes_made_from(parents))
        new = {probe.id: version_of(probe) for probe in children if probe.id not in found}
        found |= new
        parents = list(new)
    return found


def remembered(store: Store) -> dict[str, Inherited]:
    """All that `remember` has stored, by the probe's id."""
    document = StoredResults(store.database).get(_KEY)
    return document["probes"] if document else {}


def remember(store: Store, probes: Mapping[str, Inherited]) -> None:
    """Store what these probes rest on. An answer that is already stored for a probe stays."""

    def extended(old: Json | None) -> Json:
        known = old["probes"] if old else {}
        for id, new in probes.items():
            is_known = id in known and known[id]["probe"] == new["probe"]
            earlier = known[id]["answers"] if is_known else {}
            known[id] = {"probe": new["probe"], "answers": new["answers"] | earlier}
        return {"version": 1, "probes": known}

    if probes:
        StoredResults(store.database).update(_KEY, extended)


@contextmanager
def noting_changed_references(store: Store) -> Iterator[None]:
    """Wrap a change of the data, to remember the old answer of each case whose reference changes.

    A case whose input changes too is another question, and casts no doubt on the earlier one.
    """
    before = store.cases.by_id(store.cases.parent_ids())
    yield
    for id, now in store.cases.by_id(list(before)).items():
        answers = {id: answer_of(before[id])}
        if now.fingerprint == before[id].fingerprint and answer_of(now) != answers[id]:
            heirs = heirs_of(store, id).items()
            remember(store, {heir: Inherited(probe=seen, answers=answers) for heir, seen in heirs})
