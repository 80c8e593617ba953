"""The nouns that every layer shares."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

Json: TypeAlias = Any
Status: TypeAlias = Literal[
    "correct", "wrong", "truncated", "refused", "unanswered", "unsure", "error", "unscored"
]
Origin: TypeAlias = Literal["data", "macro", "micro", "generated", "user"]
Verification: TypeAlias = Literal["verified", "unverified", "disputed", "judged"]
Maker: TypeAlias = Literal["rule", "model", "person", "source"]
"""What made a verdict, name or label. `source` is the data that the user brought."""

PASS_MARK = 0.5
_CANONICAL = json.JSONEncoder(sort_keys=True, separators=(",", ":"), default=str)


def digest(*parts: Json) -> str:
    """A key that is the same for equal JSON values, on any machine and in any release."""
    return hashlib.blake2b(_CANONICAL.encode(parts).encode(), digest_size=16).hexdigest()


def case_id(question: str) -> str:
    """The id of a case that came without one."""
    return "q" + digest(question)[:14]


def probe_id(question: str) -> str:
    """The id of a probe. It never equals that of a case in the data, so it joins no rate."""
    return "p" + digest(question)[:14]


@dataclass(frozen=True, slots=True)
class Message:
    """One turn of a chat."""

    role: str
    content: str


@dataclass(frozen=True, slots=True)
class Case:
    """A question, with what is known about its answer."""

    id: str
    question: str
    reference: tuple[str, ...] = ()
    """The accepted answers."""
    context: tuple[Message, ...] = ()
    """The turns before the question."""
    origin: Origin = "data"
    verification: Verification | None = None
    evidence: str | None = None
    """Why the reference is believed, or why it is disputed."""
    capability: str | None = None
    parent: str | None = None
    """The id of the case that this probe was made from."""
    task: str | None = None
    parameters: Mapping[str, Json] = field(default_factory=dict)
    """The task's arguments."""
    extra: Mapping[str, Json] = field(default_factory=dict)
    """The user's other columns, such as `choices`, `rubric` or `tests`."""

    def to_json(self) -> dict[str, Json]:
        """The fields that are set, for a stored step."""
        fields = {name: getattr(self, name) for name in self.__slots__ if getattr(self, name)}
        if self.context:
            fields["context"] = [[turn.role, turn.content] for turn in self.context]
        return {"question": self.question, **fields}

    @classmethod
    def from_json(cls, fields: Mapping[str, Json]) -> "Case":
        """The inverse of `to_json`."""
        reference = tuple(fields.get("reference", ()))
        context = tuple(Message(*turn) for turn in fields.get("context", ()))
        return cls(**{**fields, "reference": reference, "context": context})


@dataclass(frozen=True, slots=True)
class Request:
    """What is sent to a model. Requests that differ in `sample` get separate replies."""

    messages: tuple[Message, ...]
    sample: int = 0
    schema: Mapping[str, Json] | None = None
    """The JSON schema that the reply should follow."""
    temperature: float | None = None
    """Overrides the model's own setting."""


@dataclass(frozen=True, slots=True)
class Reply:
    """What came back. With `error` set the call failed, and says nothing about the model."""

    text: str = ""
    reasoning: str | None = None
    truncated: bool = False
    refused: bool = False
    error: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0

    def __post_init__(self) -> None:
        # JSON can carry half of a surrogate pair, which neither SQLite nor Arrow can store.
        for name in ("text", "reasoning", "error"):
            if (text := getattr(self, name)) and not text.isascii():
                object.__setattr__(self, name, text.encode(errors="replace").decode())


@dataclass(frozen=True, slots=True)
class Verdict:
    """A judgement of one response."""

    status: Status
    score: float | None = None
    extracted: str | None = None
    feedback: str | None = None
    graded_by: Maker | None = None

    def under(self, pass_mark: float) -> "Verdict":
        """With `correct` or `wrong` as the pass mark decides. See also `frames.under`."""
        if self.score is None or self.status not in ("correct", "wrong"):
            return self
        status: Status = "correct" if self.score >= pass_mark else "wrong"
        return self if status == self.status else replace(self, status=status)


@dataclass(frozen=True, slots=True)
class Attempt:
    """One model's try at one case."""

    case: Case
    model: str
    response: str | None
    verdict: Verdict
    repeat: int = 0
    reasoning: str | None = None

    def failed(self, pass_mark: float = PASS_MARK) -> bool:
        """Whether this is a failure. An attempt with no score is neither a failure nor a pass."""
        return self.verdict.score is not None and self.verdict.score < pass_mark


@dataclass(frozen=True, slots=True)
class Spending:
    """Real calls, as opposed to replays. `cost` is in dollars, and None when no price is known."""

    role: str
    """`model`, `judge`, `helper` or `embedder`."""
    model: str
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None


@dataclass(frozen=True, slots=True)
class Unreadable:
    """Stands in for a helper's reply that failed, or that did not follow its schema."""

    reason: str
    text: str = ""


@dataclass(frozen=True, slots=True)
class Execution:
    """What sandboxed Python did."""

    printed: str = ""
    value: str | None = None
    """The last expression, as text."""
    error: str | None = None


@dataclass(frozen=True, slots=True)
class ProbeRequest:
    """An order for one new probe."""

    origin: Origin
    anchors: tuple[Case, ...]
    """`micro`: the case to change. `macro`: representatives of what has been explored, to depart
    from. `generated`: cases to resemble. `user`: a person's question, which needs a reference."""
    seed: int
    response: str | None = None
    """The tested model's wrong response to a `micro` anchor."""
    topic: str | None = None


@dataclass(frozen=True, slots=True)
class Proposal:
    """The answer to a probe request: a probe to ask, or the reason why there is none."""

    case: Case | None
    change: str = ""
    """How it was made, in a few words, such as `swapped names`."""
    rejected: str | None = None
    """A reason from a short fixed list, so that reasons can be counted. `case`, if any, is then
    only for showing, and is never asked."""
