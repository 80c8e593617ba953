"""What the method is given: each failure with its clues, and the passes to contrast them with."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Literal, TypeAlias

from probewidgets.core.applications import Application
from probewidgets.core.records import Attempt, Maker, Verdict, digest

Key: TypeAlias = tuple[str, int]
"""An attempt of the study's model: its case's id, and its repeat."""
Basis: TypeAlias = Literal["rule", "resemblance", "definition", "test", "experiment", "hand"]
"""Why failures are on one card: a rule showed the same of each; they are only alike; the helper
checked each against a definition; the test may be at fault; an experiment proved the cause; or
a person picked them."""

MIN_WORKED_LENGTH = 80
"""Characters from which a response is likely to show its working."""


def key_of(attempt: Attempt) -> Key:
    return attempt.case.id, attempt.repeat


@dataclass(frozen=True, slots=True)
class Clue:
    """Something that a rule has shown of a failure. Its names hold nothing of the topic.

    It is an attribution's `Symptom`, which explains the fields. No method may import another.
    """

    name: str
    feedback: str = ""
    span: tuple[int, int] | None = None
    finer: str | None = None
    vague: bool = False
    proved: bool = False
    """It is a cause, shown by the structure of the attempt. No helper is asked to improve on it."""
    wider: tuple[str, ...] = ()
    """Ever broader names for a proved cause."""

    @property
    def names(self) -> tuple[str, ...]:
        """From the narrowest to the broadest."""
        return (*filter(None, [self.finer]), self.name, *self.wider)


@dataclass(frozen=True)
class Failure:
    """A failed attempt, with what is known of how it failed."""

    attempt: Attempt
    clues: tuple[Clue, ...] = ()
    """The most telling first."""
    labels: tuple[str, ...] = ()
    written: str | None = None
    """An account of the error by a person or a model. A rule's fixed sentence is not one."""
    relation: str | None = None
    """The name of the clue that relates the answer to the reference."""
    numbers: tuple[Fraction, Fraction] | None = None
    """The answer and the reference."""
    mechanism: str = ""
    """The helper's account of the error, without its topic."""
    quote: str | None = None
    """The first wrong step, as the helper found it in the response or the trace."""
    explained: bool = False
    """The helper or a person has read it."""
    fault: str = "model"
    """Or the part of the test that is blamed: `reference`, `question` or `grader`."""
    doubt: str = ""
    """Why that part is blamed."""
    judged_right: bool = False
    """The helper or a person gave it the top grade, although the grader failed it."""
    right_answer: str | None = None
    """What the helper or the other models would put in place of the reference."""

    @property
    def key(self) -> Key:
        return key_of(self.attempt)

    @property
    def mark(self) -> str:
        """A digest that changes when the failure has to be clustered again."""
        clues = [clue.name for clue in self.clues]
        return digest(self.attempt.response, self.written, self.labels, clues)[:8]

    @cached_property
    def fingerprint(self) -> str:
        """A digest that changes when it has to be checked against the definitions again."""
        attempt = self.attempt
        return digest(*self.key, attempt.case.reference, attempt.response, self.written)[:16]

    @property
    def account(self) -> str:
        """What a person or a model has said of the error, as free of its topic as can be had."""
        return self.mechanism or self.written or ""

    @property
    def is_readable(self) -> bool:
        """Whether it has anything to check a definition against."""
        return self.attempt.response is not None or bool(self.attempt.trace or self.written)

    @property
    def is_settled(self) -> bool:
        """Whether a helper could add nothing to what rules know of it."""
        attempt = self.attempt
        if not self.clues:
            return not self.is_readable
        if self.clues[0].proved or attempt.verdict.status in ("truncated", "refused"):
            return True
        # A task's exact solver and its parameters say more than a bare answer does.
        bare = len(attempt.response or "") < MIN_WORKED_LENGTH
        return bool(attempt.case.task) and (bare or not self.clues[0].vague)

    def clue(self, name: str | None) -> Clue | None:
        """The clue of that name, broad or fine, if it has one."""
        return next((clue for clue in self.clues if name in clue.names), None)


@dataclass(frozen=True)
class Cause:
    """A mode whose members are known before any clustering. Each becomes a card as it is."""

    identity: str
    """The same whenever, and for whichever model, this cause is found."""
    name: str
    description: str
    reasons: Mapping[Key, str]
    """The members, each with a sentence on why it is one."""
    basis: Basis
    named_by: Maker = "rule"
    fix: str = ""
    """What to try. A card shows it as untested, unless the basis is an experiment."""


@dataclass(frozen=True)
class Evidence:
    """One model's scored attempts."""

    failures: Mapping[Key, Failure]
    passes: Sequence[Attempt]
    sampled: Set[str]
    """The cases that were recorded in the data or drawn at random. Only they make a rate."""
    lapsed_overrules: Set[int] = frozenset()
    """The numbers of the overrules whose response is gone or has changed."""
    unscored: Set[str] = frozenset()
    """The cases with an attempt that has no score, as after a failed call or an unsure verdict."""
    lapsed_case_edits: Set[int] = frozenset()
    """The numbers of the corrected references and left-out cases whose case has changed."""
    causes: Sequence[Cause] = ()
    """Found by other methods. A failure that several of them name goes to the first."""
    application: Application = field(default_factory=Application)
    data: str = ""
    """A digest of the user's data, with all of its columns."""

    def with_passes(self, keys: Set[Key]) -> "Evidence":
        """The same, after a person has called these failures right."""
        failures = {key: failure for key, failure in self.failures.items() if key not in keys}
        right = Verdict("correct", 1.0, graded_by="person")
        cleared = [replace(self.failures[key].attempt, verdict=right) for key in sorted(keys)]
        return replace(self, failures=failures, passes=[*self.passes, *cleared])

    @cached_property
    def unclaimed(self) -> list[Failure]:
        """The failures that none of `causes` names, and that have something to read."""
        claimed = {key for cause in self.causes for key in cause.reasons}
        return [f for key, f in self.failures.items() if key not in claimed and f.is_readable]

    @cached_property
    def attempts(self) -> list[Attempt]:
        return [*(failure.attempt for failure in self.failures.values()), *self.passes]

    @cached_property
    def passes_by_key(self) -> dict[Key, Attempt]:
        return {key_of(attempt): attempt for attempt in self.passes}

    @cached_property
    def by_task(self) -> dict[str | None, list[Attempt]]:
        tasks = defaultdict(list)
        for attempt in self.attempts:
            tasks[attempt.case.task].append(attempt)
        return dict(tasks)

    @cached_property
    def failed(self) -> dict[str, float]:
        """The share of each case's repeats that failed."""
        outcomes = defaultdict(list)
        for attempt in self.attempts:
            outcomes[attempt.case.id].append(key_of(attempt) in self.failures)
        return {case: sum(each) / len(each) for case, each in outcomes.items()}
