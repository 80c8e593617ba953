"""Runs experiments side by side, within a budget.

What is asked next depends only on earlier answers, and never on the budget or on the order in which
answers arrive. Since every answer is stored, running again replays, and a larger budget carries on.
"""

from collections import Counter, deque
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cached_property
from itertools import islice

from probewidgets.core.messages import calls_in
from probewidgets.core.records import Attempt
from probewidgets.core.wording import counted
from probewidgets.errors import CapReached
from probewidgets.methods.experiments import reach
from probewidgets.methods.experiments.changes import Change
from probewidgets.methods.experiments.examining import Examination, Known
from probewidgets.methods.experiments.findings import Finding, Findings, Reach
from probewidgets.methods.experiments.sources import Sources
from probewidgets.methods.experiments.trials import Experiment, Outcome, Trial

MAX_SIDE_BY_SIDE = 8
_LEAST_SHARED = 3
"""A cause is tried on other cases only if at least this many other failures have that part."""
MAX_REPLY = 4_000
"""Characters of a reply that are kept for showing, from its end."""


class Run:
    """Fills `findings` as it goes."""

    def __init__(self, sources: Sources, findings: Findings, budget: int) -> None:
        self._sources, self._findings, self._budget = sources, findings, budget
        self._outcomes: dict[tuple[str, int], Outcome] = {}
        self._waiting: deque[Experiment[None]] = deque()
        self._known = Known()
        self._unexplained: list[Examination] = []

    def explain(self, progress: Callable[[int], None]) -> None:
        """Examine each failure."""
        self._waiting += map(self._examine, self._sources.failures)
        if not self._run_rounds(progress) and self._findings.stopped is None:
            undone = (
                f"{counted(left, 'failure')} still to examine"
                if (left := self._left())
                else "a cause still to be tried on other cases"
            )
            self._findings.stopped = (
                f"The budget of {counted(self._budget, 'answer')} ran out with {undone}. "
                "A larger one carries on from here."
            )

    def try_change(self, change: Change, progress: Callable[[int], None]) -> None:
        """Try one change on the failures and on passes."""
        result = self._findings.reaches.setdefault(change, Reach())
        self._waiting.append(reach.measure(change, result, self._sources, ()))
        if not self._run_rounds(progress) and self._findings.stopped is None:
            self._findings.stopped = "The budget ran out before all cases were tried."

    def _left(self) -> int:
        return len(self._sources.failures) - len(self._findings.by_id)

    def _examine(self, id: str) -> Experiment[None]:
        examination = Examination(self._sources.cases[id], self._sources, self._passages)
        finding = yield from examination.run(self._known)
        self._record_finding(finding)
        if finding.outcome == "no cause found":
            self._unexplained.append(examination)

    def _record_finding(self, finding: Finding) -> None:
        self._findings.by_id[finding.id] = finding
        self._known.has_partners |= bool(finding.partner)
        if (change := finding.change) is None or change.action != "remove":
            return
        if change not in self._findings.reaches and self._is_shared(change, finding.id):
            self._findings.reaches[change] = Reach()
            self._waiting.appendleft(self._follow_up(change, finding.id))
        causes, shared = self._findings.causes(), self._findings.reaches
        self._known.shared = [
            c
            for c, proved in causes.items()
            if c in shared and (len(proved) > 2 or not shared[c].is_futile)
        ]
        kinds = Counter(c.parts[0].kind for c in causes if c not in shared and c.action == "remove")
        self._known.kind = max(kinds, key=kinds.__getitem__, default=None)

    def _is_shared(self, change: Change, id: str) -> bool:
        others = (self._sources.cases[o] for o in self._sources.other_failures if o != id)
        sharing = (case for case in others if reach.applies(change, case))
        return len(list(islice(sharing, _LEAST_SHARED))) == _LEAST_SHARED

    def _follow_up(self, change: Change, suggested_by: str) -> Experiment[None]:
        """Try a new cause on other cases, and on the failures that were left unexplained."""
        result = self._findings.reaches[change]
        yield from reach.measure(change, result, self._sources, [suggested_by])
        for examination in list(self._unexplained) if result.helps else ():
            finding = yield from examination.try_known([change])
            if finding and examination in self._unexplained:
                self._unexplained.remove(examination)
                self._record_finding(finding)

    @cached_property
    def _passages(self) -> list[str]:
        cases = self._sources.cases.values()
        return list(dict.fromkeys(text for case in cases for text in case.passages))

    def _run_rounds(self, progress: Callable[[int], None]) -> bool:
        """In each round, every experiment gets the answers that it waits for. True if all end."""
        wanted: dict[Experiment[None], Sequence[Trial]] = {}

        def advance(experiment: Experiment[None], outcomes: Sequence[Outcome] | None) -> None:
            try:
                wanted[experiment] = (
                    next(experiment) if outcomes is None else experiment.send(outcomes)
                )
            except StopIteration:
                wanted.pop(experiment, None)

        try:
            while wanted or self._waiting:
                # Few run at first, since one failure's cause is a short cut for the next.
                width = min(MAX_SIDE_BY_SIDE, 1 + len(self._findings.by_id) // 2)
                while self._waiting and len(wanted) < width:
                    advance(self._waiting.popleft(), None)
                keys = {e: [self._key(trial) for trial in trials] for e, trials in wanted.items()}
                new = {k: t for e in wanted for k, t in zip(keys[e], wanted[e], strict=True)}
                if not self._ask(
                    {k: t for k, t in new.items() if k not in self._outcomes}, progress
                ):
                    break
                for experiment, asked in keys.items():
                    advance(experiment, [self._outcomes[key] for key in asked])
        except CapReached as cap:
            self._findings.stopped = str(cap)
        finally:
            progress(self._findings.answers)
        return not wanted

    def _key(self, trial: Trial) -> tuple[str, int]:
        case, number = trial
        return f"{case.id} {case.reference} {self._sources.sent(case)}", number

    def _ask(self, trials: dict[tuple[str, int], Trial], progress: Callable[[int], None]) -> bool:
        """False if the budget does not cover the round, of which nothing is then asked."""
        if len(self._outcomes) + len(trials) > self._budget:
            return False
        keys = list(trials)
        with closing(self._sources.ask(list(trials.values()))) as answers:
            for at, attempt in answers:
                self._outcomes[keys[at]] = self._outcome(attempt)
                self._findings.answers = len(self._outcomes)
                progress(self._findings.answers)
        return True

    def _outcome(self, attempt: Attempt) -> Outcome:
        score = attempt.verdict.score
        reply = "\n".join([*map(str, calls_in(attempt.trace)), attempt.response or ""]).strip()
        reply = reply if len(reply) <= MAX_REPLY else f"…{reply[-MAX_REPLY:]}"
        return Outcome(None if score is None else score >= self._sources.pass_mark, reply)
