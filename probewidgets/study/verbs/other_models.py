"""What the file's other models answered to this model's failed cases."""

from collections.abc import Sequence

from probewidgets.study.workspace import Workspace

_WORKED = 80
"""Characters from which a reply is likely to show its working."""


def passing_replies(workspace: Workspace, ids: Sequence[str]) -> dict[str, str]:
    """For each case that any model or repeat got right, the shortest reply that shows working."""
    attempts = workspace.offline().attempts(all_models=True)
    passed = attempts["id"].isin(ids) & (attempts["score"] >= workspace.pass_mark)
    rows = attempts.loc[passed, ["id", "response"]].dropna()
    worked = rows[rows["response"].str.len() >= _WORKED]
    ordered = worked.sort_values("response", key=lambda texts: texts.str.len(), kind="stable")
    return dict(ordered.drop_duplicates("id").itertuples(index=False))
