"""Accuracy, the count of each status, and a browser of cases."""

from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice

import pandas as pd
from markupsafe import Markup

from probewidgets.core import frames
from probewidgets.core.edits import OVERRULE, in_force
from probewidgets.core.records import Json
from probewidgets.core.statistics import Rate
from probewidgets.core.wording import counted
from probewidgets.methods.evaluation import Evaluation
from probewidgets.methods.evaluation.assurance import mostly_unsure
from probewidgets.methods.evaluation.result import status_counts
from probewidgets.views import breakdowns, measures, static
from probewidgets.views.cases import (
    cases_json,
    chosen_json,
    failures_first,
    page_json,
    rate_json,
    with_words,
)
from probewidgets.views.differences import with_application
from probewidgets.views.view import Options, View, button

MAX_GROUPINGS = 8
MAX_GROUPS = 120
MAX_GROUP_NAME = 120
LATEST = 8
"""How many attempts are shown while the run goes on."""

_PARTS = "_parts"
_APART = {
    "truncated": "cut off before an answer",
    "refused": "refused",
    "unanswered": "without an answer",
}
_UNSCORED = {
    "error": "whose call failed",
    "unsure": "that the grader was unsure of",
    "unscored": "left ungraded",
}


def _data(evaluation: Evaluation, options: Options) -> Json:
    sources, arriving = evaluation._sources, evaluation._arriving
    verdicts = evaluation._verdicts()
    asked, grading = verdicts["id"].nunique(), evaluation._grading()
    figures = {
        "model": sources.model,
        "size": sources.size,
        "asked": asked,
        "rate": rate_json(Rate.of(frames.case_scores(verdicts))),
        "counts": status_counts(verdicts),
        "stopped": evaluation.stopped,
        "grading": {
            "doubt": mostly_unsure(verdicts),
            "how": grading.how,
            "check": grading.check,
            "disputed": [{"id": id, "repeat": repeat} for id, repeat in grading.disputed],
        },
        "helper_is_model": sources.helper_is_model,
        "saved": sources.log.saved,
        # The report lists the spending once, at its end.
        "spending": [] if options.report else [asdict(row) for row in sources.spending()],
    }
    if arriving is not None:
        latest = frames.from_attempts(arriving[: -LATEST - 1 : -1])
        return figures | {
            "planned": evaluation._planned,
            "cases": cases_json(latest, options.room),
            "groupings": [],
            "breakdowns": [],
            "matrix": None,
            "overrules": [],
            "measures": [],
        }
    columns = dict(islice(_group_columns(verdicts, options), MAX_GROUPINGS))
    groups = next(iter(columns.values()), None)
    cases = _spread_of_cases(_with_parts(evaluation), groups, options.room)
    return figures | {
        "planned": None,
        "cases": cases,
        **breakdowns.breakdowns_json(evaluation._breakdowns(), texts=options.texts),
        "measures": measures.measures_json(evaluation, cases["rows"]),
        "groupings": [_grouping(verdicts, name, groups) for name, groups in columns.items()],
        "overrules": _overrules(evaluation, verdicts["id"]),
    }


def _with_parts(evaluation: Evaluation) -> pd.DataFrame:
    """The attempts, each with the cells and lines of the breakdowns that open it."""
    attempts, found = evaluation.to_frame(), evaluation._breakdowns()
    if not found.attempts:
        return attempts
    parts = breakdowns.parts_of_rows(found)
    opened_by = pd.Series([parts.get(row) for row in range(len(attempts))], attempts.index, object)
    return with_application(attempts, found.application).assign(**{_PARTS: opened_by})


def _spread_of_cases(attempts: pd.DataFrame, groups: "pd.Series[str] | None", room: int) -> Json:
    """When not all fit: those overruled, then some of every status and group, with few passes."""
    attempts = failures_first(attempts)
    keys = [attempts["status"]] if groups is None else [attempts["status"], groups]
    if _PARTS in attempts:  # So that no cell of the matrix opens on nothing.
        keys = [attempts["status"], attempts[_PARTS].map(" ".join, na_action="ignore")]
    turn = attempts.groupby(keys, dropna=False).cumcount()
    turn = turn.mask(attempts["status"] == "correct", turn * 5 + 1)
    if "graded_by" in attempts:
        turn = turn.mask(attempts["graded_by"] == "person", -1)
    return chosen_json(attempts, turn, room, [_PARTS])


def _group_columns(attempts: pd.DataFrame, options: Options) -> Iterator[tuple[str, pd.Series]]:
    """The columns whose values name groups of cases, as text."""
    # A user's own column may hold a question's text, or its answer.
    own = frames.extra_columns(attempts) if options.texts else []
    for name in ("task", "capability", *own):
        column = attempts.get(name)
        if column is None or not pd.api.types.is_scalar(next(iter(column.dropna()), [])):
            continue
        names = column.astype(frames.TEXT)
        few = 2 <= names.nunique() <= min(MAX_GROUPS, len(attempts) / 2)
        if few and names.str.len().max() <= MAX_GROUP_NAME:
            yield name, names


def _grouping(attempts: pd.DataFrame, column: str, names: "pd.Series[str]") -> Json:
    scores = attempts["score"].groupby([names.rename("group"), attempts["id"]]).mean()
    rates = {str(name): Rate.of(group) for name, group in scores.groupby(level=0)}
    sizes = names.value_counts()
    ranked = sorted(rates, key=lambda name: rates[name].value if rates[name].size else 2)
    groups = [{"name": n, "rate": rate_json(rates[n]), "attempts": sizes[n]} for n in ranked]
    return {"column": column, "groups": groups}


def _overrules(evaluation: Evaluation, ids: pd.Series) -> list[Json]:
    sources = evaluation._sources
    standing = [edit for edit in in_force(sources.log.entries()) if edit.kind == OVERRULE]
    here = set(ids[ids.isin([edit.call["id"] for edit in standing])])
    standing = [edit for edit in standing if edit.call["id"] in here]
    lapsed = {edit.number for edit in sources.lapsed()} if standing else set()
    return [{"edit": e.number, **e.call, "lapsed": e.number in lapsed} for e in standing]


def _fetch(
    evaluation: Evaluation,
    words: str,
    status: str | None,
    group: tuple[str, str] | None,
    attempt: tuple[str, int] | None,
    start: int,
    count: int,
    measure: tuple[str, str] | None = None,
    part: str | None = None,
) -> Json:
    """Search all the attempts, for a browser that was given only some."""
    if measure:
        return page_json(measures.attempts_behind(evaluation, *measure), start, count)
    found = _with_parts(evaluation)
    if part and _PARTS in found:
        found = found[[part in (parts or ()) for parts in found[_PARTS]]]
    if status:
        found = found[found["status"] == status]
    if group:
        found = found[found[group[0]].astype(frames.TEXT) == group[1]]
    if attempt:
        found = found[(found["id"] == attempt[0]) & (found["repeat"] == attempt[1])]
    return page_json(failures_first(with_words(found, words)), start, count, [_PARTS])


def _tally(counts: dict[str, int], phrases: dict[str, str]) -> tuple[int, str]:
    present = {phrases[status]: counts[status] for status in phrases if status in counts}
    return sum(present.values()), ", ".join(f"{n:,} {phrase}" for phrase, n in present.items())


def _findings(data: Json) -> list[str]:
    if not data["asked"]:
        return []
    drawn = f", out of {data['size']:,} in the data" if data["asked"] < data["size"] else ""
    headline = f"{data['model']} scores {static.percent(data['rate']['value'])} "
    headline += f"({static.interval(data['rate'])}) on "
    headline += f"{counted(data['rate']['size'], 'case')}{drawn}."
    findings = [headline if data["rate"]["size"] else f"No attempt of {data['model']} has a score."]
    findings = [data["grading"]["doubt"]] if data["grading"]["doubt"] else findings
    findings += [data["grading"]["check"]] * bool(data["grading"]["check"])
    findings += breakdowns.findings(data)
    apart, which = _tally(data["counts"], _APART)
    if apart:
        findings.append(f"Besides wrong answers, the failures include {which}.")
    unscored, why = _tally(data["counts"], _UNSCORED)
    if unscored:
        findings.append(
            f"The accuracy leaves out {counted(unscored, 'attempt')} with no score: {why}."
        )
    findings += measures.findings(data["measures"])
    overruled = {(edit["id"], edit["repeat"]) for edit in data["overrules"] if not edit["lapsed"]}
    if overruled:
        findings.append(f"A person overruled {counted(len(overruled), 'verdict')}.")
    if data["helper_is_model"]:
        findings.append("The tested model is also the helper, so it may share its own blind spots.")
    return findings


def _summary(data: Json) -> Markup:
    failures = [row for row in data["cases"]["rows"] if row["status"] in {"wrong", *_APART}]
    groupings = [
        static.details(
            f"Accuracy by {grouping['column']}",
            static.table(
                [grouping["column"], "Accuracy"],
                [(group["name"], static.rate(group["rate"])) for group in grouping["groups"]],
            ),
        )
        for grouping in data["groupings"][:2]
    ]
    return static.join(
        static.paragraphs(*_findings(data) or ["No case has been answered yet."], data["stopped"]),
        static.paragraphs(data["grading"]["how"]),
        static.table(["Status", "Attempts"], [(s, f"{n:,}") for s, n in data["counts"].items()]),
        measures.summary(data["measures"]),
        breakdowns.summary(data),
        *groupings,
        failures and static.heading("Some failures"),
        static.cases(failures[:5]),
    )


VIEW = View(
    name="evaluation",
    title="Accuracy",
    result=Evaluation,
    data=_data,
    summary=_summary,
    findings=_findings,
    actions={"overrule": button(Evaluation.overrule), "undo": button(Evaluation.undo)},
    queries={"cases": _fetch},
    public=(
        *breakdowns.PUBLIC,
        "grading.doubt",
        "grading.how",
        "grading.check",
        "spending.role",
        "groupings.column",
        "groupings.groups.name",
        *measures.PUBLIC,
    ),
)
