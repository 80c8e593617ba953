"""The helper as judge: feedback, the first wrong step, the mechanism, labels and a grade.

Feedback comes first and the grade last, as in the Misattribution Framework (arXiv 2507.08459).
"""

from collections.abc import Iterator, Sequence
from typing import Any

from probewidgets.core import excerpts
from probewidgets.core.batches import ask_within_caps, packed
from probewidgets.core.messages import Content
from probewidgets.core.ports import Helper, ResultStore
from probewidgets.core.predictions import Predictor
from probewidgets.core.records import Attempt, Json, Reply, Unreadable, digest
from probewidgets.methods.attribution import prompts, quotes
from probewidgets.methods.attribution.notes import RIGHT, Mark, Note, fingerprint
from probewidgets.methods.attribution.prompts import Item
from probewidgets.methods.attribution.taxonomy import Taxonomy

PER_PROMPT = 5
ROOM = 20_000
"""Characters of material in a prompt of several responses."""
_MAX_ASKED_SINGLY = 10
"""Up to this many responses get a prompt each, since sharing prompts would save little."""

_VERSION = 2
_LONGEST_MECHANISM = 200


def in_prompts(items: Sequence[Item]) -> list[list[Item]]:
    """The responses that share each prompt. One with images has a prompt to itself."""

    def size(item: Item) -> int:
        has_images = not isinstance(_with_images("", item), str)
        return ROOM if has_images else len(str(item.material()))

    return packed(items, size, most=PER_PROMPT if len(items) > _MAX_ASKED_SINGLY else 1, room=ROOM)


def _with_images(prompt: str, item: Item) -> Content:
    return excerpts.with_images(prompt, item.attempt.case, item.attempt.trace)


class Judgements:
    """The judge's notes under one taxonomy. They are stored, so a reopened study has them."""

    def __init__(self, result_store: ResultStore, taxonomy: Taxonomy) -> None:
        self._result_store, self._taxonomy = result_store, taxonomy
        self._prefix = f"attribution/{taxonomy.key}/"
        self._notes: dict[str, tuple[str, Note]] = {}
        self._format_1: dict[str, tuple[str, Note]] = {}
        for key in result_store.keys(self._prefix):
            self._read(result_store.get(key))

    def of(self, attempt: Attempt) -> Note | None:
        """The latest note on this very response."""
        return self._found(attempt)[1]

    def has(self, attempt: Attempt, judge: str) -> bool:
        """Whether the latest note on this response is that judge's."""
        return self._found(attempt)[0] == judge

    def ask(self, helper: Helper, replaying: Helper, groups: Sequence[Sequence[Item]]) -> None:
        """Ask one prompt for each group, and store the usable notes, also when a cap is reached."""
        said: dict[str, Json] = {}
        try:
            for item, reply in self._replies(helper, replaying, groups):
                said[fingerprint(item.attempt)] = _cleaned(reply.model_dump(), item.attempt)
        finally:
            self._store(helper.name, said)

    def predict(self, judge: Predictor, attempts: Sequence[Attempt], taxonomy: Taxonomy) -> None:
        """Store a trained judge's notes. Where it is unsure, its note has no label."""
        pairs = [(a.case, Reply(a.response or "", trace=a.trace)) for a in attempts]
        said: dict[str, Json] = {}
        for attempt, prediction in zip(attempts, judge.predict(pairs), strict=True):
            known = (taxonomy.find(label) for label in prediction.labels)
            said[fingerprint(attempt)] = {
                "feedback": prediction.feedback,
                "labels": [label.name for label in known if label],
                "grade": RIGHT if prediction.right else prediction.grade,
                "fault": "model",
                "confidence": round(
                    prediction.confidence
                    if prediction.right or not judge.labels
                    else prediction.label_confidence,
                    3,
                ),
            }
        self._store(judge.name, said)

    def _store(self, judge: str, said: dict[str, Json]) -> None:
        if said:
            document = {"version": _VERSION, "judge": judge, "notes": said}
            key = self._prefix + digest(judge, list(said))
            self._result_store.put(key, document)
            self._result_store.touch(key)
            self._read(document)

    def _replies(
        self, helper: Helper, replaying: Helper, groups: Sequence[Sequence[Item]]
    ) -> Iterator[tuple[Item, Any]]:
        taxonomy = self._taxonomy
        several = [group for group in groups if len(group) > 1]
        asked: list[Content] = [prompts.prompt(group, taxonomy) for group in several]
        shape = prompts.shape_of_several(taxonomy)
        reply: Any
        for at, reply in ask_within_caps(helper, replaying, asked, shape, role="judge"):
            for each in () if isinstance(reply, Unreadable) else reply.assessments:
                if 1 <= each.number <= len(several[at]):
                    yield several[at][each.number - 1], each
        alone = [group[0] for group in groups if len(group) == 1]
        asked = [_with_images(prompts.prompt([item], taxonomy), item) for item in alone]
        shape = prompts.shape(taxonomy)
        for at, reply in ask_within_caps(helper, replaying, asked, shape, role="judge"):
            if not isinstance(reply, Unreadable):
                yield alone[at], reply

    def _found(self, attempt: Attempt) -> tuple[str, Note | None]:
        found = self._notes.get(fingerprint(attempt)) if self._notes else None
        if found is None and self._format_1:
            case = attempt.case
            found = self._format_1.get(digest(case.question, case.reference, attempt.response))
        return found or ("", None)

    def _read(self, document: Any) -> None:
        notes = self._notes if document["version"] > 1 else self._format_1
        for key, said in document["notes"].items():
            labels = dict.fromkeys(said["labels"] if said["grade"] != RIGHT else ())
            marks = tuple(Mark(label, "model") for label in labels)
            details = {name: said[name] for name in _DETAILS if said.get(name)}
            if said["grade"] == RIGHT and details.get("fault", "model") == "model":
                details["fault"] = "grader"
            note = Note(said["feedback"], marks, said["grade"], "model", **details)
            notes[key] = document["judge"], note


_DETAILS = ("quote", "mechanism", "fault", "right_answer", "confidence")


def _cleaned(said: dict[str, Json], attempt: Attempt) -> dict[str, Json]:
    """The judge's reply, less what cannot be true.

    A quote must be in the response. With no score, there is no reference or grader to blame.
    """
    said.pop("number", None)
    if said["fault"] in ("reference", "grader") and attempt.verdict.score is None:
        said["fault"] = "model"
    return said | {
        "quote": quotes.found_in(attempt, said["quote"]),
        "mechanism": " ".join(said["mechanism"].split())[:_LONGEST_MECHANISM],
    }
