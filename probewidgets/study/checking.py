"""The helper's second opinion on a random sample of the rules' verdicts."""

from contextlib import suppress

import pandas as pd

from probewidgets import grading
from probewidgets.core import frames
from probewidgets.core.records import Attempt, Reply, digest
from probewidgets.errors import CapReached, ModelError
from probewidgets.grading import column, judge
from probewidgets.methods.evaluation.assurance import Grading
from probewidgets.study.workspace import Workspace

MAX_CHECKED = 20
_CHECK_ONE_IN = 5
"""At most one verdict in so many is checked, so that a small study pays little for it."""
_KEY = "rules-check"


def check_rules(workspace: Workspace, attempts: pd.DataFrame) -> None:
    """Ask the helper about a sample, and store where it differs. No verdict changes."""
    spec, helper = workspace.setup.grader_spec, workspace.helper
    if helper is None or not (spec is None or (isinstance(spec, str) and spec in grading.RULES)):
        return
    decided = _decided_by_rules(attempts)
    # Ranked by a hash, so that a larger run keeps much of the sample that was already paid for.
    keys = zip(decided["id"], decided["repeat"].tolist(), strict=True)
    ranks = pd.Series([digest(workspace.seed, *key) for key in keys], dtype=object)
    chosen = ranks.sort_values().index[: min(MAX_CHECKED, len(decided) // _CHECK_ONE_IN)]
    if not (sample := frames.to_attempts(decided.iloc[chosen])):
        return
    pairs = [(each.case, Reply(each.response or "", trace=each.trace)) for each in sample]
    with suppress(CapReached, ModelError):  # The evaluation is complete without it.
        opinions = zip(sample, judge.ask(helper, pairs, None), strict=True)
        checked = [
            [each.case.id, each.repeat, _seen(each), opinion.score != each.verdict.score]
            for each, opinion in opinions
            if opinion.score is not None
        ]
        workspace.result_store.put(_KEY, {"version": 1, "checked": checked})


def grading_of(workspace: Workspace, attempts: pd.DataFrame) -> Grading:
    """What is known of how these attempts were graded. It calls no model."""
    if "graded_by" not in attempts or workspace.setup.lacks_grader:
        return Grading()
    own = attempts[attempts["graded_by"].isin(["rule", "model"])]
    cases = frames.to_cases(own.iloc[column.spread(len(own))])
    how = workspace.setup.grader(offline=True).how(cases) if cases else ""
    stored = (workspace.result_store.get(_KEY) or {}).get("checked", [])
    decided = _decided_by_rules(attempts)
    current = frames.to_attempts(decided[decided["id"].isin([row[0] for row in stored])])
    standing = set(map(_seen, current))
    checked = [row for row in stored if row[2] in standing]
    return Grading(how, len(checked), tuple((row[0], row[1]) for row in checked if row[3]))


def _decided_by_rules(attempts: pd.DataFrame) -> pd.DataFrame:
    if "graded_by" not in attempts:
        return attempts.head(0)
    return attempts[
        attempts["graded_by"].isin(["rule"]) & attempts["status"].isin(["correct", "wrong"])
    ]


def _seen(attempt: Attempt) -> str:
    """A digest of what the helper checked. Its opinion is dropped when any of that changes."""
    case = attempt.case
    return digest(case.id, attempt.repeat, case.reference, attempt.response, attempt.verdict.status)
