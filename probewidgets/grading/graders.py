"""Turns what the user passed as `grader` into the `Grade` port."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

from probewidgets.core.ports import Helper
from probewidgets.core.records import Case, Reply, Verdict
from probewidgets.errors import InputError
from probewidgets.grading import code, failed_calls, functions, judge, replies, rules
from probewidgets.grading.judge import Judge

Pairs: TypeAlias = Sequence[tuple[Case, Reply]]


@dataclass(frozen=True)
class Grader:
    """The `Grade` port: a first verdict made here, then a judge for what that leaves open."""

    identity: str
    """Changes whenever the verdicts could, so that stored responses are graded again."""
    first: Callable[[Case, Reply], Verdict]
    helper: Helper | None = None
    rubric: str | None = None

    def __call__(self, pairs: Pairs) -> list[Verdict]:
        """A verdict for each pair. The judge may raise `CapReached` or `ModelError`."""
        verdicts = self.without_judge(pairs)
        waiting = [at for at, verdict in enumerate(verdicts) if is_provisional(verdict)]
        if self.helper is not None and waiting:
            judged = judge.ask(self.helper, [pairs[at] for at in waiting], self.rubric)
            for at, verdict in zip(waiting, judged, strict=True):
                verdicts[at] = verdict
        return verdicts

    def without_judge(self, pairs: Pairs) -> list[Verdict]:
        """The verdicts that need no call. Those that wait for the judge are provisional."""
        return [self._first(case, reply) for case, reply in pairs]

    def _first(self, case: Case, reply: Reply) -> Verdict:
        if reply.error is not None:
            return Verdict("error", feedback=reply.error)
        if len(reply.text) > replies.MAX_REPLY:
            note = f"The response is over the limit of {replies.MAX_REPLY:,} characters."
            return Verdict("unsure", feedback=note, graded_by="rule")
        if failed_calls.is_failed_call(case, reply.text.strip()):
            return Verdict("error", feedback=failed_calls.NOTE, graded_by="rule")
        verdict = self.first(case, reply)
        if self.helper is None:
            return verdict
        by_own_rubric = verdict.status == "unscored" and case.extra.get("rubric")
        if verdict.status == "unsure" or by_own_rubric:
            return Verdict("unsure", extracted=verdict.extracted, feedback=verdict.feedback)
        return verdict


def is_provisional(verdict: Verdict) -> bool:
    """Whether the judge has yet to give a verdict, so that grading again could settle it."""
    return verdict.status == "unsure" and verdict.graded_by is None


def resolve(
    grader: object,
    *,
    helper: Helper | None,
    make_helper: Callable[[object], Helper] | None = None,
) -> Grader:
    """The grader for None (rules, then the helper), a `Judge`, `"tests"` or a function.

    `make_helper` turns a judge's own model into a helper that spends under the study's caps.
    """
    if grader is None:
        then = f"+{judge.VERSION}:{helper.name}" if helper else ""
        return Grader(rules.VERSION + then, rules.by_rules, helper)
    if isinstance(grader, Judge):
        if grader.model is not None and make_helper is not None:
            helper = make_helper(grader.model)
        if helper is None:
            raise InputError(
                "A Judge needs a model. Pass Judge(rubric, model='provider/name'), "
                "or give the study a helper."
            )
        identity = f"{judge.VERSION}:{helper.name}:{grader.rubric}"
        return Grader(identity, judge.before_judging, helper, grader.rubric)
    if isinstance(grader, str) and grader == "tests":
        return Grader(code.VERSION, code.by_tests)
    if callable(grader):
        functions.check(grader)
        return Grader(functions.identity(grader), partial(functions.by_function, grader))
    raise InputError(
        f"grader={grader!r:.80} is not usable. Pass None for the rules, 'tests' for code, "
        "Judge(rubric), or a function of (question, reference, response)."
    )
