"""The changes that an experiment makes to a case, and the words for them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from random import Random
from typing import Literal, TypeAlias

from probewidgets.core.messages import SYSTEM_ROLES, Message
from probewidgets.core.parsing.options import stem
from probewidgets.core.records import Case, Json
from probewidgets.core.retrieval import needed_passages
from probewidgets.core.solutions import solution_columns
from probewidgets.methods.experiments.parts import NOUNS, Part, holds_answer, without
from probewidgets.methods.experiments.sources import Sources

Action: TypeAlias = Literal["remove", "first", "last", "give", "shuffle", "hint", "add"]

_WORDS: dict[Action, str] = {
    "remove": "without this {noun}",
    "first": "with this passage first",
    "last": "with this passage last",
    "give": "with this passage added",
    "shuffle": "with the options in another order",
    "hint": "with the worked solution up to this step",
    "add": "with this line added to the system prompt",
}
_SHUFFLES = 2


@dataclass(frozen=True, slots=True)
class Change:
    """An action on some parts."""

    action: Action
    parts: tuple[Part, ...]
    variant: int = 0
    """Tells one shuffle from another."""

    @classmethod
    def removing(cls, parts: Iterable[Part]) -> "Change":
        return cls("remove", tuple(sorted(parts, key=lambda part: (part.kind, part.text))))

    @property
    def text(self) -> str:
        return "\n".join(part.text for part in self.parts)

    @property
    def words(self) -> str:
        """Such as `without this passage`."""
        if self.action == "remove" and len(self.parts) > 1:
            return f"without these {len(self.parts)} parts"
        return _WORDS[self.action].format(noun=NOUNS[self.parts[0].kind])

    def applied(self, case: Case, sources: Sources) -> Case:
        text = self.parts[0].text
        others = tuple(passage for passage in case.passages if passage != text)
        match self.action:
            case "remove":
                return without(case, set(self.parts))
            case "first" | "give":
                return replace(case, passages=(text, *others))
            case "last":
                return replace(case, passages=(*others, text))
            case "shuffle":
                return sources.reorder_options(case, Random(self.variant)) or case
            case "hint":
                steps = steps_of(case)
                start = "\n".join(steps[: steps.index(text) + 1])
                return replace(case, question=f"{case.question}\n\nThe solution begins:\n{start}")
            case "add":
                return _with_system_line(case, text)

    def to_json(self) -> Json:
        return [self.action, [[part.kind, part.text] for part in self.parts], self.variant]

    @classmethod
    def from_json(cls, fields: Json) -> "Change":
        action, parts, variant = fields
        return cls(action, tuple(Part(*part) for part in parts), variant)


def rearrangements(case: Case, library: Iterable[str]) -> Iterator[Change]:
    """Moves of passages and options, and the passage that holds the answer if it was not given."""
    holding = next((text for text in case.passages if holds_answer(text, case)), None)
    if holding is None and (missing := _missing_passage(case, library)):
        yield Change("give", (Part("context", missing),))
    named = (case.passages[at] for places in needed_passages(case).values() for at in places)
    holding = holding or next(named, None)
    if len(case.passages) > 1:
        yield Change("first", (Part("context", holding or case.passages[-1]),))
        yield Change("last", (Part("context", holding or case.passages[0]),))
    if options := case.question[len(stem(case.question)) :].strip():
        for variant in range(_SHUFFLES):
            yield Change("shuffle", (Part("question", options),), variant)


def steps_of(case: Case) -> list[str]:
    """The lines of the case's worked solution, less one that only states the answer."""
    given = [case.extra[name] for name in solution_columns(case)]
    given += [text for text in case.reference if "####" in text]
    for solution in given:
        if isinstance(solution, str | list):
            lines = solution.splitlines() if isinstance(solution, str) else map(str, solution)
            steps = [re.sub("<<[^<>]{0,200}>>", "", line).strip() for line in lines]
            return list(dict.fromkeys(s for s in steps if s and not s.startswith("####")))
    return []


def _missing_passage(case: Case, library: Iterable[str]) -> str | None:
    """A passage that the case needs and was not given.

    If the data has no `reference_contexts`, it is the passage of another case that holds the answer
    and is most like the question.
    """
    if needed := needed_passages(case):
        return next((passage for passage, places in needed.items() if not places), None)
    if not case.passages:
        return None
    asked = set(re.findall(r"\w{4,}", case.question.lower()))
    answers = [answer.lower() for answer in case.reference]
    holding = (
        text
        for text in library
        if any(answer in text.lower() for answer in answers) and holds_answer(text, case)
    )
    shared = {text: len(asked.intersection(re.findall(r"\w+", text.lower()))) for text in holding}
    return max((text for text in shared if shared[text]), key=shared.__getitem__, default=None)


def _with_system_line(case: Case, line: str) -> Case:
    first, *rest = turns = case.messages or (Message("user", case.question),)
    if first.role in SYSTEM_ROLES:
        return replace(case, messages=(first.with_text(f"{first.text}\n{line}"), *rest))
    return replace(case, messages=(Message("system", line), *turns))
