"""The nouns that every layer shares."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

from probewidgets.core.codec import decode_messages, encode_message, encode_messages
from probewidgets.core.messages import Image, Message, question_index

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


def case_id(fingerprint: str) -> str:
    """The id of a case that came without one. See `Case.fingerprint`."""
    return "q" + digest(fingerprint)[:14]


def probe_id(fingerprint: str) -> str:
    """The id of a probe. It never equals that of a case in the data, so it joins no rate."""
    return "p" + digest(fingerprint)[:14]


@dataclass(frozen=True, slots=True)
class Case:
    """What a model is given, with what is known about the right answer.

    `replace(case, question=...)` changes the question inside `messages` too, and keeps all else.
    """

    id: str
    question: str
    """The text of the last user turn."""
    reference: tuple[str, ...] = ()
    """The accepted answers."""
    messages: tuple[Message, ...] = ()
    """The whole conversation, question included. Empty for a bare question. See also `chat`."""
    passages: tuple[str, ...] = ()
    """The `contexts` column."""
    images: tuple[Image, ...] = ()
    """The `images` column: pictures that go with the question."""
    tools: tuple[Mapping[str, Json], ...] = ()
    """Tool schemas in OpenAI's format."""
    reference_calls: tuple[Mapping[str, Json], ...] | None = None
    """The expected tool calls, each with `name` and `arguments`. Empty means "call nothing"."""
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

    def __post_init__(self) -> None:
        if turns := self.messages:
            at = question_index(turns)
            if turns[at].text != self.question:
                asked = turns[at].with_text(self.question)
                object.__setattr__(self, "messages", (*turns[:at], asked, *turns[at + 1 :]))

    def with_messages(self, messages: Sequence[Message]) -> "Case":
        """With another conversation, and so with its question."""
        question = messages[question_index(messages)].text
        return replace(self, question=question, messages=tuple(messages))

    def answered_with(self, reply: "Reply | None") -> "Case":
        """With the passages that the application retrieved, if it said which."""
        if reply is None or reply.passages is None:
            return self
        return replace(self, passages=reply.passages)

    @property
    def earlier(self) -> tuple[Message, ...]:
        """The turns before the question."""
        return self.messages[: question_index(self.messages)]

    @property
    def chat(self) -> tuple[Message, ...]:
        """The conversation to send: never empty, and with `images` in the question's turn."""
        turns = self.messages or (Message("user", self.question),)
        if not self.images:
            return turns
        at = question_index(turns)
        asked = replace(turns[at], content=(*self.images, *turns[at].parts))
        return (*turns[:at], asked, *turns[at + 1 :])

    @property
    def fingerprint(self) -> str:
        """Equal for two cases only if a model is given the same. A bare question is its own."""
        if not (self.messages or self.passages or self.images or self.tools):
            return self.question
        *earlier, last = chat = self.chat
        if self.passages or self.tools or last.role != "user" or not all(m.is_plain for m in chat):
            return f"{digest(_turns(chat), self.passages, self.tools)} {self.question}"
        # Ids in saved studies were made from this spelling of a chat of plain text.
        return f"{encode_messages(earlier) or ''}{self.question}"

    def to_json(self) -> dict[str, Json]:
        """The fields that are set, for a stored step."""
        fields = {name: getattr(self, name) for name in self.__slots__ if getattr(self, name)}
        if self.messages:
            fields["messages"] = encode_messages(self.messages)
        if self.images:
            fields["images"] = [image.url for image in self.images]
        if self.reference_calls is not None:
            fields["reference_calls"] = self.reference_calls
        return {"question": self.question, **fields}

    @classmethod
    def from_json(cls, fields: Mapping[str, Json]) -> "Case":
        """The inverse of `to_json`."""
        given: dict[str, Json] = {
            name: tuple(v) if isinstance(v, list) else v for name, v in fields.items()
        }
        given["messages"] = decode_messages(given.get("messages", ()))
        given["images"] = tuple(map(Image, given.get("images", ())))
        if earlier := given.pop("context", None):  # Steps of format 1 have roles and texts.
            given["messages"] = (
                *(Message(*t) for t in earlier),
                Message("user", given["question"]),
            )
        return cls(**given)


@dataclass(frozen=True, slots=True)
class Request:
    """What is sent to a model. Requests that differ in `sample` get separate replies."""

    messages: tuple[Message, ...]
    sample: int = 0
    schema: Mapping[str, Json] | None = None
    """The JSON schema that the reply should follow."""
    temperature: float | None = None
    """Overrides the model's own setting."""
    tools: tuple[Mapping[str, Json], ...] = ()
    inputs: Mapping[str, Json] = field(default_factory=dict)
    """What is sent beside the turns: a function's further arguments, or texts to embed."""

    def key(self, model: str) -> str:
        """A digest of all that is sent to the model with this identity. Its reply is kept there."""
        rest = (self.tools, self.inputs) if self.tools or self.inputs else ()
        turns = _turns(self.messages)
        return digest(model, turns, self.sample, self.schema, self.temperature, *rest)


def _turns(messages: Sequence[Message]) -> list[Json]:
    """Messages for a digest. Keys in saved studies have a role and a text for a plain turn."""
    return [[m.role, m.content] if m.is_plain else encode_message(m) for m in messages]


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
    trace: tuple[Message, ...] = ()
    """All that followed the input, tool calls included. Empty when `text` is all of it."""
    passages: tuple[str, ...] | None = None
    """What the application retrieved, if it said."""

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
    metrics: tuple[tuple[str, float | None], ...] = ()
    """With several metrics, each one's name and score. The first is the one behind `score`."""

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
    trace: tuple[Message, ...] = ()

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
class ProbeOutcome:
    """A scored test of a search, for the writer of later probes to learn from."""

    case: Case
    change: str
    """How it was made: the `change` of its proposal."""
    failed: bool
    parent_failed: bool | None = None
    """None if it was made from no scored case."""


@dataclass(frozen=True, slots=True)
class ProbeRequest:
    """A request for one new probe."""

    origin: Origin
    anchors: tuple[Case, ...]
    """`micro`: the case to change. `macro`: representatives of what has been explored, to depart
    from. `generated`: cases to resemble. `user`: a person's question, which needs a reference."""
    seed: int
    response: str | None = None
    """The tested model's wrong response to a `micro` anchor."""
    topic: str | None = None
    outcomes: tuple[ProbeOutcome, ...] = ()
    """The latest tests of the search, oldest first."""
    lineage: tuple[str, ...] = ()
    """The changes that led to the first anchor."""
    suspicion: str | None = None
    """What is thought to be behind the failure of a `micro` anchor."""
    paired: bool = False
    """Paired requests with one seed are written together. They take turns to have the suspected
    trigger of the failure, and to be the same question without it."""


@dataclass(frozen=True, slots=True)
class Proposal:
    """The answer to a probe request: a probe to ask, or the reason why there is none."""

    case: Case | None
    change: str = ""
    """How it was made, in a few words, such as `swapped names`."""
    rejected: str | None = None
    """A reason from a short fixed list, so that reasons can be counted. `case`, if any, is then
    only for showing, and is never asked."""
