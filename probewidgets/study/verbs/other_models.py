"""What the file's other models answered to this model's failed cases."""

from collections.abc import Sequence

import pandas as pd

from probewidgets import grading
from probewidgets.core import frames
from probewidgets.core.records import Attempt
from probewidgets.methods.attribution import agreement
from probewidgets.methods.attribution.agreement import Answer, Consensus
from probewidgets.methods.attribution.rules import choices
from probewidgets.methods.modes.evidence import MIN_WORKED_LENGTH
from probewidgets.study.workspace import Workspace

_MAX_LABELS = 30
"""With no more distinct references than this among many cases, each case is a choice."""


def passing_replies(workspace: Workspace, ids: Sequence[str]) -> dict[str, str]:
    """For each case that any model or repeat got right, the shortest reply that shows working."""
    attempts = workspace.offline().attempts(all_models=True)
    passed = attempts["id"].isin(ids) & (attempts["score"] >= workspace.pass_mark)
    rows = attempts.loc[passed, ["id", "response"]].dropna()
    worked = rows[rows["response"].str.len() >= MIN_WORKED_LENGTH]
    ordered = worked.sort_values("response", key=lambda texts: texts.str.len(), kind="stable")
    return dict(ordered.drop_duplicates("id").itertuples(index=False))


def suspect_references(workspace: Workspace, failures: Sequence[Attempt]) -> dict[str, Consensus]:
    """The failed cases on which enough models agree on an answer that is not the reference."""
    if len(workspace.models()) < agreement.MIN_AGREEING_MODELS:
        return {}
    offline = workspace.offline()
    scores = offline.scores()
    accuracy, failed = scores.mean().fillna(0), scores < workspace.pass_mark
    # Only where enough models failed need their responses be read.
    widely_failed = failed.sum(axis=1) >= (1 - agreement.MAX_PASSING_SHARE) * scores.notna().sum(
        axis=1
    )
    wanted = scores.index[widely_failed & (failed @ accuracy >= agreement.MIN_TOTAL_ACCURACY)]
    cases = {a.case.id: a.case for a in failures if a.case.reference and a.case.id in wanted}
    if not cases:
        return {}
    attempts = offline.attempts(all_models=True)
    rows = attempts[attempts["id"].isin(cases) & attempts["score"].notna()]
    answers = _with_answers(rows.drop_duplicates(["id", "model"]), workspace.pass_mark)
    references = {str(cell) for cell in attempts["reference"]}
    are_labels = len(references) <= min(_MAX_LABELS, len(scores) / 5)
    found = {}
    for id, given in answers.items():
        case = cases[id]
        is_choice = are_labels or bool(choices.of_case(case))
        agreed = agreement.consensus(
            given, dict(accuracy), grading.same_answer, is_choice=is_choice
        )
        # If they give the reference in another form, it is the scorer that is wrong.
        if agreed and not any(grading.same_answer(agreed.answer, r) for r in case.reference):
            found[id] = agreed
    return found


def _with_answers(rows: pd.DataFrame, pass_mark: float) -> dict[str, list[Answer]]:
    """By case. Imported scores come without the answer, which the rules then find."""
    unread = rows[(rows["score"] < pass_mark) & rows["extracted"].isna()]
    extracted = rows["extracted"].fillna(grading.grade(unread)["extracted"].set_axis(unread.index))
    answers: dict[str, list[Answer]] = {}
    for id, model, text, score in zip(
        rows["id"], rows["model"], frames.values_of(extracted), rows["score"], strict=True
    ):
        answers.setdefault(id, []).append(Answer(model, text, score >= pass_mark))
    return answers
