"""The result of `Study.evaluate`."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import asdict, dataclass, fields
from typing import get_args

import pandas as pd

from probewidgets.core import edits, frames
from probewidgets.core.edits import Edit, EditLog
from probewidgets.core.parsing.labels import Labels
from probewidgets.core.ports import Overrule
from probewidgets.core.records import Attempt, Spending, Status
from probewidgets.core.results import Progress, Result
from probewidgets.core.statistics import Rate
from probewidgets.errors import CapReached, InputError, require_choice
from probewidgets.methods.evaluation import measures
from probewidgets.methods.evaluation.assurance import Grading, mostly_unsure
from probewidgets.methods.evaluation.breakdowns import (
    NEEDS,
    Breakdowns,
    By,
    Line,
    confusion_frame,
    lines_frame,
)


@dataclass(frozen=True, slots=True)
class Sources:
    """What an evaluation reads from its study."""

    model: str
    size: int
    """The number of cases in the data."""
    helper_is_model: bool
    pass_mark: float
    attempts: Callable[[], pd.DataFrame]
    """The stored attempts to choose from, with overruled verdicts applied."""
    spending: Callable[[], list[Spending]]
    log: EditLog
    overrule: Overrule
    lapsed: Callable[[], list[Edit]]
    """The overrules that no longer apply."""
    grading: Callable[[pd.DataFrame], Grading]
    labels: Callable[[], Labels | None]


class Reviewable(Result):
    """Stored attempts whose verdicts a person may replace."""

    def __init__(self, sources: Sources) -> None:
        self.stopped: str | None = None
        self._sources = sources
        self._ids: Collection[str] | None = None
        self._read: tuple[int, pd.DataFrame] | None = None

    def overrule(
        self, id: str, score: float | None, *, repeat: int = 0, again: bool = False
    ) -> Edit:
        """Replace the verdict on one attempt. Every figure of the study follows.

        Parameters
        ----------
        id, repeat
            The attempt, as in `to_frame`.
        score
            From 0 to 1, or None to leave the attempt out of every rate.
        again
            Apply the call even if the study's log already holds it.
        """
        edit = self._sources.overrule(id, score, repeat=repeat, again=again)
        self._changed()
        return edit

    def undo(self, edit: Edit | int, *, again: bool = False) -> Edit:
        """Take back an edit, given as `overrule` returned it or by its number."""
        undoing = edits.undo(self._sources.log, edit, again=again)
        self._changed()
        return undoing

    def _stored(self) -> pd.DataFrame:
        """Read again after any edit, wherever it was made."""
        edit_count = self._sources.log.revision()
        if self._read is None or self._read[0] != edit_count:
            rows = self._sources.attempts()
            if self._ids is not None:
                rows = rows[rows["id"].isin(self._ids)].reset_index(drop=True)
            self._read = edit_count, rows
        return self._read[1].copy(deep=False)


class Evaluation(Reviewable):
    """A model's attempts at all of the data, or at a random sample of it.

    Attributes
    ----------
    stopped : str or None
        Why the run ended early, if it did.
    """

    def __init__(self, sources: Sources, planned: int | None = None) -> None:
        super().__init__(sources)
        self._planned = planned
        self._broken_down: tuple[pd.DataFrame, Breakdowns] | None = None
        self._arriving: list[Attempt] | None = None if planned is None else []

    @property
    def accuracy(self) -> float:
        """The mean score per scored case. NaN when no case has a score."""
        return self._rate().value

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the accuracy."""
        rate = self._rate()
        return rate.low, rate.high

    @property
    def counts(self) -> dict[str, int]:
        """The number of attempts with each status that occurs."""
        return status_counts(self._verdicts())

    @property
    def metrics(self) -> pd.DataFrame:
        """With several metrics, a row for each: its `rate`, 95% interval and number of cases."""
        rates = measures.metric_rates(self.to_frame())
        rows = [(name, r.value, r.low, r.high, r.size) for name, r in rates.items()]
        return pd.DataFrame(rows, columns=["metric", "rate", "low", "high", "size"])

    @property
    def consistency(self) -> dict[str, float]:
        """The shares of cases that pass `always`, `sometimes` and `never`. Empty without repeats.

        A share `untested` is added for cases whose repeats without a score leave that open.
        """
        if (kinds := self._consistency()).empty:
            return {}
        shares = {kind: float((kinds == kind).mean()) for kind in measures.CONSISTENCY}
        return {kind: share for kind, share in shares.items() if share or kind != "untested"}

    @property
    def spending(self) -> pd.DataFrame:
        """Real calls, tokens and dollars that the study's file records, by role and model."""
        columns = [field.name for field in fields(Spending)]
        return pd.DataFrame(map(asdict, self._sources.spending()), columns=columns)

    def to_frame(self) -> pd.DataFrame:
        """A row per attempt, with overruled verdicts applied."""
        if (arriving := self._arriving) is not None:
            return frames.from_attempts(list(arriving))
        return self._stored()

    def confusion(self) -> pd.DataFrame:
        """A classifier's confusion matrix: attempts, by the expected label and the given one."""
        self._lines("class")
        return confusion_frame(self._breakdowns().cells)

    def breakdown(self, by: By | None = None) -> pd.DataFrame:
        """Rates for each part of an application, each with its 95% interval and number of cases.

        Parameters
        ----------
        by : {"class", "field", "tool", "stage"}, optional
            `class` gives precision, recall and F1. `field` and `tool` give the accuracy. `stage`
            splits the failures between retriever and reader. By default, the first that applies.
        """
        by = by or next(iter(self._breakdowns().lines), "class")
        return lines_frame(by, self._lines(by))

    def differences(self) -> pd.DataFrame:
        """A row for each JSON field, tool call or argument that is not as expected.

        The columns are `id`, `repeat`, `step`, `tool`, `field`, `difference`, `expected` and
        `given`. An attempt's first row is its first departure. Passing attempts have no rows.
        """
        return self._breakdowns().differences()

    def __repr__(self) -> str:
        counts = ", ".join(f"{number:,} {status}" for status, number in self.counts.items())
        doubt, grading = mostly_unsure(self._verdicts()), self._grading()
        lines: list[str | None] = [
            f"Evaluation of {self._sources.model}: {doubt or self._rate()}",
            counts,
        ]
        named = ", ".join(id for id, _ in grading.disputed)
        lines += [self.stopped, grading.how, grading.check + f" See {named}." * bool(named)]
        if shares := [f"{kind} {share:.0%}" for kind, share in self.consistency.items()]:
            lines.append(f"Cases that pass: {', '.join(shares)}")
        lines += [f"{name}: {r}" for name, r in measures.metric_rates(self.to_frame()).items()]
        if "error" in self.counts:
            errors = self.to_frame().query("status == 'error'")
            lines.append(f"First error: {errors['feedback'].iloc[0]}")
        return "\n".join(filter(None, lines))

    def _collect(self, attempts: Iterable[Attempt], progress: Progress) -> None:
        """Take attempts in as they arrive. From then on, figures are read from the study."""
        arriving: list[Attempt] = []
        ids: set[str] = set()
        self._arriving = arriving
        try:
            for attempt in attempts:
                arriving.append(attempt)
                ids.add(attempt.case.id)
                progress(len(ids))
        except CapReached as cap:
            self.stopped = str(cap)
        except BaseException as error:
            reason = "Interrupted." if isinstance(error, KeyboardInterrupt) else str(error)
            self.stopped = f"{reason} The answers so far are kept; run it again to carry on."
            raise
        finally:
            self._ids, self._arriving = ids, None

    def _verdicts(self) -> pd.DataFrame:
        """The columns that the figures need, which are quick to make while attempts arrive."""
        if (arriving := self._arriving) is None:
            return self.to_frame()
        rows = [(a.case.id, a.verdict.score, a.verdict.status) for a in list(arriving)]
        return pd.DataFrame(rows, columns=["id", "score", "status"]).astype({"score": float})

    def _grading(self) -> Grading:
        return self._sources.grading(self.to_frame()) if self._arriving is None else Grading()

    def _consistency(self) -> "pd.Series[str]":
        return measures.consistency(self._verdicts(), self._sources.pass_mark)

    def _breakdowns(self) -> Breakdowns:
        """Made again when the attempts have been read again."""
        table = self.to_frame()
        read = self._read[-1] if self._read and self._arriving is None else table
        if self._broken_down is None or self._broken_down[0] is not read:
            sources = self._sources
            self._broken_down = read, Breakdowns(table, sources.pass_mark, sources.labels())
        return self._broken_down[1]

    def _lines(self, by: By) -> list[Line]:
        require_choice("by", by, get_args(By))
        if not (lines := self._breakdowns().lines.get(by)):
            raise InputError(
                f"These attempts have no breakdown by {by}. That needs scored attempts with "
                f"{NEEDS[by]}. to_frame() has a row for each attempt."
            )
        return lines

    def _rate(self) -> Rate:
        return Rate.of(frames.case_scores(self._verdicts()))


def status_counts(attempts: pd.DataFrame) -> dict[str, int]:
    """The number of attempts with each status that occurs, in the statuses' usual order."""
    counts = attempts["status"].value_counts()
    return {status: int(counts[status]) for status in get_args(Status) if status in counts}
