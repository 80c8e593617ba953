"""The rules' diagnoses of a model's failures. Each is made once, and kept in the study file."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache
from pathlib import Path

from probewidgets.core import parsing
from probewidgets.core.applications import Application
from probewidgets.core.ports import ResultStore
from probewidgets.core.records import Attempt, Json, digest
from probewidgets.errors import StoreError
from probewidgets.methods.attribution import rules
from probewidgets.methods.attribution.rules import Diagnosis, Symptom, chance, delivery, diagnose
from probewidgets.methods.attribution.rules.applications import causes
from probewidgets.methods.attribution.rules.quantities import LEAVES_OUT

_SAMPLED = 200
"""Failures of each task from which the chance of a coincidence is estimated."""


class Diagnoses:
    """Diagnoses failures, and stores the results until the code of the rules changes."""

    def __init__(self, result_store: ResultStore) -> None:
        self._result_store = result_store
        self._known: dict[str, dict[str, Json]] = {}

    def of(self, failures: Sequence[Attempt], application: Application) -> list[Diagnosis]:
        """A diagnosis of each failure, from that failure alone."""
        proved = [causes(attempt, application) for attempt in failures]
        others = [attempt for attempt, found in zip(failures, proved, strict=True) if not found]
        rows = iter(
            self._stored_or_made("diagnoses", others, lambda at: _row(diagnose(others[at])))
        )
        return [
            Diagnosis(tuple(found), found[0].name) if found else _diagnosis(next(rows))
            for found in proved
        ]

    def together(
        self, failures: Sequence[Attempt], passes: Sequence[Attempt], application: Application
    ) -> list[Diagnosis]:
        """A diagnosis of each failure, in the light of all the model's responses.

        Symptoms that are no more common than chance are dropped. A response that announces no
        answer gains a symptom, if the model's right responses nearly always announce theirs.
        """
        found = self.of(failures, application)
        real = self._real_relations(failures, found)
        states_answers = delivery.mostly_state_answers(passes)
        dropped = None if self._omissions_matter(found, passes) else LEAVES_OUT
        result = []
        for attempt, diagnosis in zip(failures, found, strict=True):
            names = real.get(attempt.case.task, set())
            kept = [s for s in diagnosis.symptoms if not s.may_be_chance or s.name in names]
            kept = [symptom for symptom in kept if symptom.name != dropped]
            if states_answers and kept and kept[0].vague:
                kept[:0] = delivery.unstated(attempt.response or "")
            result.append(replace(diagnosis, symptoms=tuple(kept)))
        return result

    def _real_relations(
        self, failures: Sequence[Attempt], found: Sequence[Diagnosis]
    ) -> dict[str | None, set[str]]:
        """The relations between answer and reference that are too common for chance, by task.

        Each task is tested apart, or its own slips would be lost among the other tasks' failures.
        """
        tasks = defaultdict(list)
        for at, attempt in enumerate(failures):
            if found[at].relation:
                tasks[attempt.case.task].append(at)
        samples = {
            task: sorted(rows, key=lambda at: digest(failures[at].case.id))[:_SAMPLED]
            for task, rows in tasks.items()
            if any(s.may_be_chance for at in rows for s in found[at].symptoms)
        }
        sampled = [at for rows in samples.values() for at in rows]
        chances = self._stored_or_made(
            "chances",
            [failures[at] for at in sampled],
            lambda n: chance.chances(failures[sampled[n]], found[sampled[n]]),
        )
        chance_of = dict(zip(sampled, chances, strict=True))
        return {
            task: chance.beyond_chance(
                [found[at] for at in tasks[task]], [chance_of[at] for at in rows]
            )
            for task, rows in samples.items()
        }

    def _omissions_matter(self, found: Sequence[Diagnosis], passes: Sequence[Attempt]) -> bool:
        if not any(s.name == LEAVES_OUT for diagnosis in found for s in diagnosis.symptoms):
            return False
        some = sorted(passes, key=lambda attempt: digest(attempt.case.id))[:_SAMPLED]
        in_passes = self._stored_or_made(
            "omissions", some, lambda at: chance.leaves_out_a_number(some[at])
        )
        return chance.omissions_matter(found, in_passes)

    def _stored_or_made(
        self, name: str, attempts: Sequence[Attempt], make: Callable[[int], Json]
    ) -> list[Json]:
        """A row for each attempt: the stored one, or else one made from its index."""
        if name not in self._known:
            stored = self._result_store.get(name) or {}
            self._known[name] = stored["rows"] if stored.get("rules") == _rules_version() else {}
        known, keys = self._known[name], [_key(attempt) for attempt in attempts]
        if new := {key: make(at) for at, key in enumerate(keys) if key not in known}:
            known |= new
            rows = {key: known[key] for key in keys}
            with suppress(StoreError):  # A file that is read-only can still be looked at.
                self._result_store.put(
                    name, {"version": 1, "rules": _rules_version(), "rows": rows}
                )
        return [known[key] for key in keys]


@cache
def _rules_version() -> str:
    folders = (Path(package.__path__[0]) for package in (rules, parsing))
    files = sorted(file for folder in folders for file in folder.glob("*.py"))
    return digest([file.read_text(encoding="utf-8") for file in files])


def _key(attempt: Attempt) -> str:
    case, verdict = attempt.case, attempt.verdict
    asked = (case.question, case.reference, case.extra.get("choices"))
    return digest(asked, attempt.response, verdict.status, verdict.extracted, verdict.graded_by)[
        :16
    ]


_DEFAULTS = Symptom("", "")


def _row(diagnosis: Diagnosis) -> Json:
    symptoms = [
        {n: getattr(s, n) for n in Symptom.__slots__ if getattr(s, n) != getattr(_DEFAULTS, n)}
        for s in diagnosis.symptoms
    ]
    return [symptoms, diagnosis.relation, diagnosis.numbers and list(map(str, diagnosis.numbers))]


def _diagnosis(row: Json) -> Diagnosis:
    symptoms, relation, numbers = row
    fields: list[dict[str, Json]] = [
        {name: tuple(v) if isinstance(v, list) else v for name, v in each.items()}
        for each in symptoms
    ]
    return Diagnosis(
        tuple(Symptom(**{"feedback": "", **each}) for each in fields),
        relation,
        numbers and (Fraction(numbers[0]), Fraction(numbers[1])),
    )
