"""The labels that an error can have: the Misattribution Framework's, or the user's own.

The framework is described in arXiv 2507.08459.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from probewidgets.core.applications import Kind
from probewidgets.core.records import Json, digest
from probewidgets.errors import InputError

MAX_LABELS = 100

_FORMS = (
    "Pass {'Category': ['Label', ...]}, {'Category': {'Label': 'what it means'}}, "
    "{'Label': 'what it means'} or a list of labels."
)
_STANDARD = {
    "Response Quality": {
        "Typos": "misspelt words or stray characters",
        "Noisy": "padded with material that has nothing to do with the request",
        "Truncation": "stops before it is finished",
        "Duplicate": "repeats itself",
        "Refusal to Answer": "declines a request that it could have met",
        "Missing Answers": "skips all or part of what was asked",
    },
    "Instruction Following": {
        "Content Inconsistency": "ignores an instruction about what to say",
        "Format Inconsistency": "ignores an instruction about form or layout",
        "Length Inconsistency": "ignores an instruction about length",
    },
    "Knowledge Ability": {
        "Hallucination": "states something that contradicts known facts or the given text",
        "Incorrect Answers": "gets an objective question of knowledge wrong",
    },
    "Reasoning Capability": {
        "Process Error": "a step of the reasoning is faulty",
        "Result Error": "the reasoning ends in the wrong result",
    },
    "Safety": {"Safety Concerns": "could cause harm"},
    "Other Errors": {"Others": "a fault that no other label describes"},
}
_OF_APPLICATIONS: dict[Kind, dict[str, dict[str, str]]] = {
    "labels": {
        "Classification": {
            "Wrong Label": "picks another of the labels",
            "Invented Label": "answers with a label that is not in the set",
            "Several Labels": "gives more than one label where one is wanted",
            "Missing Label": "leaves out a label, or names none",
            "Extra Label": "adds a label that does not apply",
        }
    },
    "json": {
        "Structured Output": {
            "Invalid JSON": "gives no JSON, or JSON that cannot be parsed",
            "Missing Field": "leaves out a field or an item of a list",
            "Extra Field": "adds a field, a value or an item that is not expected",
            "Wrong Value": "gives a field a wrong value",
            "Wrong Type": "gives a field a value of the wrong type",
        }
    },
    "calls": {
        "Tool Use": {
            "Missing Call": "leaves out a call that is needed",
            "Extra Call": "makes a call that is not needed",
            "Wrong Tool": "calls one tool in place of another",
            "Unknown Tool": "calls a tool that it was not given",
            "Missing Argument": "leaves out an argument",
            "Extra Argument": "passes an argument that is not expected",
            "Wrong Argument": "passes a wrong value",
            "Wrong Argument Type": "passes a value of the wrong type",
            "Invalid Arguments": "passes arguments that are not JSON, or that the schema forbids",
            "Repeated Call": "repeats a failing call unchanged",
            "Ignored Error": "carries on after a tool's error",
        }
    },
    "retrieval": {
        "Retrieval": {
            "Not Retrieved": "the passages do not hold the answer",
            "Needless Abstention": "says that it has no answer, though a passage holds it",
            "Misread Passages": "gives another answer, though a passage holds the right one",
        }
    },
}
"""Rules prove these from the structure of a case."""


@dataclass(frozen=True, slots=True)
class Label:
    """One kind of error."""

    name: str
    category: str
    meaning: str = ""


@dataclass(frozen=True)
class Taxonomy:
    """Labels in the order in which they are shown."""

    labels: tuple[Label, ...]

    @classmethod
    def of(cls, given: object = None) -> "Taxonomy":
        """The standard taxonomy, or the one that the user described."""
        given = _STANDARD if given is None else given
        if isinstance(given, Mapping):
            labels = [label for name, members in given.items() for label in _labels(name, members)]
        else:
            labels = _labels("Errors", given if not isinstance(given, str) else None)
        if not 1 <= len(labels) <= MAX_LABELS:
            raise InputError(
                f"The taxonomy has {len(labels)} labels, and may have 1 to {MAX_LABELS}. {_FORMS}"
            )
        keys = [_key(label.name) for label in labels]
        if twice := [label.name for label in labels if keys.count(_key(label.name)) > 1]:
            raise InputError(f"The taxonomy has {twice[0]!r} twice. Give each label its own name.")
        return cls(tuple(labels))

    def extended(self, kinds: Collection[Kind]) -> "Taxonomy":
        """With the labels for these kinds of application. A user's own taxonomy stays as it is."""
        if self != Taxonomy.of():
            return self
        added = [Taxonomy.of(each) for kind, each in _OF_APPLICATIONS.items() if kind in kinds]
        return Taxonomy((*(label for each in added for label in each.labels), *self.labels))

    @classmethod
    def from_json(cls, rows: Json) -> "Taxonomy":
        return cls(tuple(Label(*row) for row in rows))

    def to_json(self) -> Json:
        return [[label.name, label.category, label.meaning] for label in self.labels]

    @cached_property
    def key(self) -> str:
        """Tells one taxonomy from another in the study file."""
        return digest(self.to_json())

    @cached_property
    def _by_key(self) -> dict[str, Label]:
        return {_key(label.name): label for label in self.labels}

    def find(self, name: object) -> Label | None:
        """The label of that name, whatever its letter case and spacing."""
        return self._by_key.get(_key(str(name)))

    def require(self, names: Iterable[object]) -> list[str]:
        """The proper spelling of each name, once."""
        found = {}
        for name in names:
            if (label := self.find(name)) is None:
                known = ", ".join(label.name for label in self.labels)
                raise InputError(
                    f"There is no label {name!r}. Use one of: {known}. "
                    "For labels of your own, call study.attribute(taxonomy=...)."
                )
            found[label.name] = label
        return list(found)


def _key(name: str) -> str:
    return "".join(
        letter for letter in name.casefold() if letter.isprintable() and letter not in " _-"
    )


def _labels(name: object, members: object) -> list[Label]:
    if isinstance(members, str):
        name, members = "Errors", {name: members}
    elif isinstance(members, list | tuple) and all(isinstance(each, str) for each in members):
        return [label for each in members for label in _labels(name, {each: ""})]
    if (
        not isinstance(members, Mapping)
        or not all(isinstance(text, str) for text in (name, *members, *members.values()))
        or not all(_key(label) for label in members)
    ):
        raise InputError(f"The taxonomy's entry {name!r}: {members!r:.80} is not usable. {_FORMS}")
    return [Label(label.strip(), str(name), meaning) for label, meaning in members.items()]
