"""An application's results by class, by field, by tool, and by retriever and reader."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from probewidgets.core import frames
from probewidgets.core.applications import Application, expected_labels, given_labels
from probewidgets.core.parsing.labels import Labels
from probewidgets.core.records import Attempt
from probewidgets.core.statistics import Rate
from probewidgets.core.structured import objects
from probewidgets.core.structured.fields import Field, leaves
from probewidgets.core.structured.runs import departures

By: TypeAlias = Literal["class", "field", "tool", "stage"]

NEEDS: dict[By, str] = {
    "class": "references that come from a set of labels",
    "field": "references that are JSON objects",
    "tool": "a `reference_calls` column",
    "stage": "a `contexts` column, and references that are quoted from passages",
}
NO_LABEL = "(no label)"
"""In the confusion matrix: an answer that is not one of the labels, or a label with no partner."""


@dataclass(frozen=True, slots=True)
class Line:
    """One class, field, tool or stage."""

    name: str
    rates: Mapping[str, Rate]
    failing: Sequence[int]
    """The rows of the attempts that went wrong here."""


class Breakdowns:
    """Each is worked out when it is first needed. Rates average a case's repeats."""

    def __init__(self, table: pd.DataFrame, pass_mark: float, labels: Labels | None) -> None:
        self.application = Application.of(table, pass_mark, labels)
        self.pass_mark = pass_mark
        self.attempts = frames.to_attempts(table) if self.application.kinds else []
        # A log may have a score and nothing else, which says nothing of how an attempt failed.
        self._answered = [
            (row, each)
            for row, each in enumerate(self.attempts)
            if each.verdict.status != "error" and (each.response is not None or each.trace)
        ]
        self._scored = [(r, a) for r, a in self._answered if a.verdict.score is not None]

    @cached_property
    def lines(self) -> dict[By, list[Line]]:
        """The breakdowns that the data has, each in the order of its names."""
        kinds = self.application.kinds
        found: dict[By, list[Line]] = {
            "class": self._by_class(),
            "field": self._lines(self._fields()) if "json" in kinds else [],
            "tool": self._lines(self._tools()) if "calls" in kinds else [],
            "stage": self._by_stage() if "retrieval" in kinds else [],
        }
        return {by: lines for by, lines in found.items() if lines}

    @cached_property
    def cells(self) -> dict[tuple[str, str], list[int]]:
        """The confusion matrix: the rows with each pair of an expected and a given label."""
        if (labels := self.application.labels) is None:
            return {}
        cells = defaultdict(list)
        for row, attempt in self._scored:
            for pair in self._label_pairs(attempt, labels):
                cells[pair].append(row)
        return dict(cells)

    def differences(self) -> pd.DataFrame:
        """A row for each field or call that differs, in the order in which they came."""
        rows: list[tuple[object, ...]] = []
        for _, attempt in self._answered:
            key = attempt.case.id, attempt.repeat
            if attempt.verdict.status == "correct":
                continue
            for each in departures(attempt, self.application.harmless):
                place = (*key, each.step and each.step.turn + 1, each.tool)
                if each.step is None:
                    rows.append((*place, None, "missing", each.expected, None))
                elif each.expected is None:
                    rows.append((*place, None, "extra", None, each.step.call.values))
                rows += [(*place, *row) for row in _differing(each.fields)]
            if compared := objects.compare(attempt.case, attempt.response or ""):
                rows += [(*key, None, None, *row) for row in _differing(compared.fields)]
                if compared.problem in ("absent", "invalid"):
                    rows.append(
                        (*key, None, None, None, "invalid", compared.expected, compared.text)
                    )
        texts = dict.fromkeys(("id", "tool", "field", "difference"), frames.TEXT)
        names = ["id", "repeat", "step", "tool", "field", "difference", "expected", "given"]
        table = pd.DataFrame(rows, columns=names, dtype=object)
        return table.astype({**texts, "repeat": "int64", "step": "Int64"})

    def _label_pairs(self, attempt: Attempt, labels: Labels) -> Iterator[tuple[str, str]]:
        wanted, given = expected_labels(attempt.case, labels), given_labels(attempt, labels)
        if not attempt.failed(self.pass_mark):  # The verdict stands, whoever gave it.
            is_accepted = given in map(labels.named, attempt.case.reference)
            yield from ((name, name) for name in (given if is_accepted and given else wanted))
            return
        if given is None or given == wanted or (len(given) > 1 and not labels.several):
            given = ()
        yield from ((name, name) for name in wanted if name in given)
        missing = [name for name in wanted if name not in given]
        extra = [name for name in given if name not in wanted]
        if len(missing) == len(extra) == 1:
            yield missing[0], extra[0]
        else:
            yield from ((name, NO_LABEL) for name in missing)
            yield from ((NO_LABEL, name) for name in extra)

    def _by_class(self) -> list[Line]:
        outcomes = (
            _Outcome(name, measure, row, wanted == given)
            for (wanted, given), rows in self.cells.items()
            for name, own in {given: "precision", wanted: "recall"}.items()
            for measure in (("precision", "recall") if wanted == given else (own,))
            for row in rows
            if name != NO_LABEL
        )
        lines = self._lines(outcomes, ("precision", "recall"))
        return [Line(x.name, {**x.rates, "f1": _f1(**x.rates)}, x.failing) for x in lines]

    def _fields(self) -> Iterator["_Outcome"]:
        for row, attempt in self._answered:
            verdict = attempt.verdict
            is_graded = verdict.score is not None or verdict.status == "unsure"
            found = objects.compare(attempt.case, attempt.response or "") if is_graded else None
            if found is None or found.problem in ("several", "too long"):
                continue
            # A person or a judge who passed the response has settled the fields that differ.
            is_settled = verdict.graded_by in ("person", "model") and verdict.status == "correct"
            outcomes = defaultdict(set)
            for field in (
                found.fields if not found.problem else [Field((), "missing", found.expected)]
            ):
                for leaf in leaves(field) if field.is_known else ():
                    outcomes[leaf.name].add("same" if is_settled else leaf.outcome)
            for name, seen in outcomes.items():
                if seen - {"same"} != {"unsure"}:
                    yield _Outcome(name, "accuracy", row, seen == {"same"})

    def _tools(self) -> Iterator["_Outcome"]:
        """A tool counts as used rightly if the attempt passed, or its calls are as expected."""
        for row, attempt in self._scored:
            failed = attempt.failed(self.pass_mark)
            wrong = {p.tool for p in departures(attempt, self.application.harmless) if failed}
            expected = {call["name"] for call in attempt.case.reference_calls or ()}
            yield from (_Outcome(name, "accuracy", row, name not in wrong) for name in expected)
            # These count among the tool's failures, but are in no rate.
            yield from (_Outcome(name, "extra", row, False) for name in wrong - expected)

    def _by_stage(self) -> list[Line]:
        outcomes = []
        for row, attempt in self._scored:
            passed = not attempt.failed(self.pass_mark)
            if (holders := self.application.holders(attempt.case)) is None:
                outcomes += [_Outcome("unknown", "accuracy", row, passed)]
            else:
                outcomes += [_Outcome("retriever", "accuracy", row, bool(holders))]
                outcomes += [_Outcome("reader", "accuracy", row, passed)] * bool(holders)
        lines = {line.name: line for line in self._lines(outcomes)}
        if "retriever" not in lines:
            return []
        # An attempt may pass without the answer in its passages, and is then nobody's failure.
        line = lines["retriever"]
        failing = [row for row in line.failing if self.attempts[row].failed(self.pass_mark)]
        lines["retriever"] = Line(line.name, line.rates, failing)
        return [lines[name] for name in ("retriever", "reader", "unknown") if name in lines]

    def _lines(
        self, outcomes: Iterable["_Outcome"], measures: Sequence[str] = ("accuracy",)
    ) -> list[Line]:
        by_case: dict[Hashable, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
        failing: dict[str, set[int]] = defaultdict(set)
        for name, measure, row, is_right in outcomes:
            by_case[name, measure][self.attempts[row].case.id].append(is_right)
            failing[name].update(() if is_right else (row,))

        def rate(name: str, measure: str) -> Rate:
            return Rate.of([sum(each) / len(each) for each in by_case[name, measure].values()])

        return [
            Line(name, {measure: rate(name, measure) for measure in measures}, sorted(rows))
            for name, rows in sorted(failing.items())
        ]


class _Outcome(NamedTuple):
    name: str
    measure: str
    row: int
    is_right: bool


def _f1(precision: Rate, recall: Rate) -> Rate:
    """F1, with an interval.

    F1 is 2J / (1 + J), where the Jaccard index J is the share of hits among the cases that are
    expected to have the class or are given it. J is a proportion, so its Wilson interval carries
    over.
    """
    p, r = np.nan_to_num([precision.value, recall.value])
    f1 = float(2 * p * r / (p + r)) if p + r else 0.0
    size = round((precision.size + recall.size) * (1 - f1 / 2))
    overlap = Rate.of(np.full(size, f1 / (2 - f1)))
    low, high = (2 * bound / (1 + bound) for bound in (overlap.low, overlap.high))
    return Rate(f1, low, high, size)


def _differing(fields: Iterable[Field]) -> list[tuple[object, ...]]:
    return [(f.place, f.outcome, f.expected, f.given) for f in fields if f.outcome != "same"]


def lines_frame(by: By, lines: Sequence[Line]) -> pd.DataFrame:
    """A row per line, with each rate's interval and number of cases."""
    rows = []
    for line in lines:
        row: dict[str, object] = {by: line.name, "failures": len(line.failing)}
        for name, rate in line.rates.items():
            row |= {name: rate.value, f"{name}_interval": (rate.low, rate.high)}
            row[f"{name}_size"] = rate.size
        rows.append(row)
    return pd.DataFrame(rows)


def confusion_frame(cells: Mapping[tuple[str, str], Sequence[int]]) -> pd.DataFrame:
    """Counts of attempts, with the expected labels down and the given ones across."""
    names = sorted({name for pair in cells for name in pair} - {NO_LABEL})
    down, across = (names + [NO_LABEL] * any(p[side] == NO_LABEL for p in cells) for side in (0, 1))
    counts = [[len(cells.get((wanted, given), ())) for given in across] for wanted in down]
    return pd.DataFrame(counts, pd.Index(down, name="expected"), pd.Index(across, name="given"))
