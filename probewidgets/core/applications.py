"""What kind of application the data comes from, and what only all of its attempts can show."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, TypeAlias

import pandas as pd

from probewidgets.core import frames, retrieval
from probewidgets.core.parsing.labels import Labels
from probewidgets.core.parsing.responses import visible
from probewidgets.core.records import Attempt, Case
from probewidgets.core.structured.objects import expected_objects
from probewidgets.core.structured.runs import Harmless

Kind: TypeAlias = Literal["labels", "json", "calls", "retrieval"]
LabelSet: TypeAlias = tuple[str, ...]

MIN_QUOTED = 0.5
"""Unless this share of passing cases have their answer in a passage, answers are worked out and
not quoted, and an answer's absence says nothing of the retriever."""
_SAMPLE = 300


@dataclass(frozen=True)
class Application:
    """What is known of the application. The defaults describe plain questions and answers."""

    kinds: frozenset[Kind] = frozenset()
    labels: Labels | None = None
    confusions: Counter[tuple[LabelSet, LabelSet | None]] = field(default_factory=Counter)
    """How many failures have each pair of expected and given labels."""
    harmless: Harmless = field(default_factory=Harmless)
    quotes_passages: bool = True

    @classmethod
    def of(cls, attempts: pd.DataFrame, pass_mark: float, labels: Labels | None) -> "Application":
        """From one model's attempts, and the labels of all the data. Tasks have their own rules."""
        if "task" in attempts:
            attempts = attempts[attempts["task"].isna()]
        with_calls, with_passages = (_having(attempts, c) for c in ("reference_calls", "contexts"))
        passing = with_passages[with_passages["score"] >= pass_mark]
        some = frames.to_cases(passing.iloc[:: len(passing) // _SAMPLE + 1])
        quoted = [bool(retrieval.holders(case)) for case in some if case.reference]
        quotes_passages = sum(quoted) >= MIN_QUOTED * len(quoted)
        if attempts.empty or (quoted and quotes_passages):  # A FAQ's answers are no labels.
            labels = None
        answers = map(frames.references, attempts["reference"].dropna())
        has: dict[Kind, bool] = {
            "labels": labels is not None,
            "json": any(expected_objects(Case("", "", a)) for a in answers if "{" in "".join(a)),
            "calls": len(with_calls) > 0 or _calls_tools(attempts),
            "retrieval": labels is None and len(with_passages) > 0,
        }
        return cls(
            frozenset(kind for kind in has if has[kind]),
            labels,
            _confusions(attempts[attempts["score"] < pass_mark], labels) if labels else Counter(),
            Harmless.of(frames.to_attempts(with_calls), pass_mark),
            quotes_passages,
        )

    @cached_property
    def overused(self) -> set[LabelSet | None]:
        """The labels given in at least a tenth of all failures, and thrice an even share."""
        given: Counter[LabelSet | None] = Counter()
        for (_, labels), count in self.confusions.items():
            given[labels] += count
        least = max(0.1, 3 / len(self.labels.names)) * given.total() if self.labels else 0
        return {labels for labels, count in given.items() if count >= least}

    def holders(self, case: Case) -> tuple[int, ...] | None:
        """`retrieval.holders`, where that says something about this application."""
        is_telling = self.quotes_passages or "reference_contexts" in case.extra
        if "retrieval" not in self.kinds or not is_telling or expected_objects(case):
            return None
        return retrieval.holders(case)


def expected_labels(case: Case, labels: Labels) -> LabelSet:
    """The labels of the first accepted answer."""
    return (labels.named(case.reference[0]) or ()) if case.reference else ()


def given_labels(attempt: Attempt, labels: Labels) -> LabelSet | None:
    """The labels that an attempt answers. None if its answer is anything else."""
    return labels.named(visible(attempt.response or "").text) or labels.named(answer_of(attempt))


def answer_of(attempt: Attempt) -> str:
    return attempt.verdict.extracted or visible(attempt.response or "").text


def _confusions(
    failures: pd.DataFrame, labels: Labels
) -> Counter[tuple[LabelSet, LabelSet | None]]:
    attempts = frames.to_attempts(failures[["id", "reference", "response", "extracted"]])
    return Counter((expected_labels(a.case, labels), given_labels(a, labels)) for a in attempts)


def _having(attempts: pd.DataFrame, column: str) -> pd.DataFrame:
    return attempts[attempts[column].notna()] if column in attempts else attempts.iloc[:0]


def _calls_tools(attempts: pd.DataFrame) -> bool:
    traces = attempts["trace"].dropna() if "trace" in attempts else ()
    return any(turn.get("tool_calls") for trace in traces for turn in trace)
