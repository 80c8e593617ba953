"""Turns what the user passed as `grader` into the `Grade` port."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

from probewidgets.core.ports import Helper
from probewidgets.core.records import Case, Reply, Verdict, digest
from probewidgets.errors import InputError
from probewidgets.grading import (
    claims,
    code,
    failed_calls,
    functions,
    judge,
    metrics,
    replies,
    rules,
)
from probewidgets.grading.column import Column, how_graded
from probewidgets.grading.judge import Judge

RULES = ("labels", "values", "exact")
"""The graders that are the rules, told how to read the reference column."""

Pairs: TypeAlias = Sequence[tuple[Case, Reply]]


@dataclass(frozen=True)
class Grader:
    """The `Grade` port: a first verdict made here, then a judge for what that leaves open."""

    identity: str
    """Changes whenever the verdicts could, so that stored responses are graded again."""
    first: Callable[[Case, Reply], Verdict]
    """Gives the verdict that needs no judge, or one that leaves the case to the judge."""
    helper: Helper | None = None
    rubric: str | None = None
    checks_claims: bool = False
    how: Callable[[Sequence[Case]], str] = lambda cases: ""
    """Says how these cases are graded, and how to change that."""

    def __call__(self, pairs: Pairs) -> list[Verdict]:
        """A verdict for each pair. The judge may raise `CapReached` or `ModelError`."""
        verdicts = self.without_judge(pairs)
        waiting = [at for at, verdict in enumerate(verdicts) if is_provisional(verdict)]
        if self.helper is not None and waiting:
            ask = claims.ask if self.checks_claims else judge.ask
            judged = ask(self.helper, [pairs[at] for at in waiting], self.rubric)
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
        by_own_rubric = (
            verdict.status == "unscored" and case.extra.get("rubric") and not self.rubric
        )
        if verdict.status == "unsure" or by_own_rubric:
            return Verdict("unsure", extracted=verdict.extracted, feedback=verdict.feedback)
        return verdict


@dataclass(frozen=True, kw_only=True)
class _Several(Grader):
    """Graders by the name of their metric. The inherited fields are those of the first."""

    graders: Mapping[str, Grader]

    def __call__(self, pairs: Pairs) -> list[Verdict]:
        return self._combined([grader(pairs) for grader in self.graders.values()])

    def without_judge(self, pairs: Pairs) -> list[Verdict]:
        return self._combined([grader.without_judge(pairs) for grader in self.graders.values()])

    def _combined(self, columns: Sequence[list[Verdict]]) -> list[Verdict]:
        rows = zip(*columns, strict=True)
        return [metrics.combined(dict(zip(self.graders, row, strict=True))) for row in rows]


def several(graders: Mapping[str, Grader]) -> Grader:
    """One grader for several metrics. The first decides what a failure is."""
    metrics.check_names(graders)
    identity = "metrics:" + digest([(name, each.identity) for name, each in graders.items()])
    fields: dict[str, Any] = vars(next(iter(graders.values()))) | {"identity": identity}
    return _Several(**fields, graders=graders)


def _by_rules(name: str | None, helper: Helper | None, column: Column) -> Grader:
    labels = column.as_labels if name == "labels" else None if name else column.labels

    def how(cases: Sequence[Case]) -> str:
        kinds = "as exact text" if name == "exact" else how_graded(cases, labels)
        other = (
            '"values" to read each answer by itself'
            if labels
            else '"labels", "exact", a pw.Judge or a function'
        )
        return kinds and f"Graded by rules, {kinds}. To change that, pass grader={other}."

    parts = (
        rules.VERSION,
        name == "exact" and name,
        labels and "labels:" + digest(labels.names, labels.several),
        helper and f"{judge.VERSION}:{helper.name}",
    )
    first = partial(rules.by_rules, labels=labels, exact=name == "exact")
    return Grader("+".join(part for part in parts if part), first, helper, how=how)


def is_provisional(verdict: Verdict) -> bool:
    """Whether the judge has yet to give a verdict, so that grading again could settle it."""
    return verdict.status == "unsure" and verdict.graded_by is None


def resolve(
    grader: object,
    *,
    helper: Helper | None,
    make_helper: Callable[[object], Helper] | None = None,
    column: Column | None = None,
) -> Grader:
    """The grader for None (rules, then the helper), a `Judge`, `"tests"` or a function.

    The rules grade by the kind of the whole `column`. `make_helper` turns a judge's own model into
    a helper that spends under the study's caps.
    """
    if isinstance(grader, Mapping):
        one = partial(resolve, helper=helper, make_helper=make_helper, column=column)
        return several({name: one(each) for name, each in grader.items()})
    if grader is None or (isinstance(grader, str) and grader in RULES):
        return _by_rules(grader, helper, column or Column())
    if isinstance(grader, Judge):
        if grader.model is not None and make_helper is not None:
            helper = make_helper(grader.model)
        if helper is None:
            raise InputError(
                "A Judge needs a model. Pass Judge(rubric, model='provider/name'), "
                "or give the study a helper."
            )
        method = claims if grader.claims else judge
        rubric = grader.rubric if grader.rubric.strip() else claims.RUBRIC
        identity = f"{method.VERSION}:{helper.name}:{rubric}"
        how = f"Graded by {helper.name}, {'claim by claim' if grader.claims else 'with a rubric'}."
        return Grader(identity, method.before_judging, helper, rubric, grader.claims, lambda _: how)
    if isinstance(grader, str) and grader == "tests":
        return Grader(code.VERSION, code.by_tests)
    from probewidgets.grading.trained import by_predictor
    from probewidgets.training import predictor_of

    if predictor := predictor_of(grader):
        return by_predictor(predictor, helper)
    if callable(grader):
        functions.check(grader)
        return Grader(functions.identity(grader), partial(functions.by_function, grader))
    raise InputError(
        f"grader={grader!r:.80} is not usable. Pass None for the rules, one of {RULES} to "
        "say how they compare, 'tests' for code, "
        "Judge(rubric), a trained judge or its folder, a function of (question, reference, "
        "response), or a dict of these."
    )
