"""The roots of a search, from whatever the user passed as its start."""

from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from probewidgets import frames
from probewidgets.errors import InputError
from probewidgets.records import Case, digest, probe_id
from probewidgets.search.roots import Root
from probewidgets.study.workspace import Workspace

MAX_ROOTS = 100


def data_sets(cases: pd.DataFrame) -> list[Root]:
    """A root for each data set that a column names, or one for all the cases."""
    for column in ("dataset", "task"):
        if column in cases and 1 < cases[column].astype("str").nunique() <= MAX_ROOTS:
            parts = cases.groupby(cases[column].astype("str").fillna("other"), sort=False)
            return [Root(str(name), str(name), frames.to_cases(part)) for name, part in parts]
    return [Root("", "Your data", frames.to_cases(cases))]


def roots_of(workspace: Workspace, start: object) -> list[Root]:
    """A root for each node, mode or frame in a search's `start`, or one for a list of ids."""
    listed = isinstance(start, list | tuple) and not all(map(pd.api.types.is_scalar, start))
    starts = list(start) if listed and isinstance(start, Iterable) else [start]
    if len(starts) > MAX_ROOTS:
        raise InputError(f"start has {len(starts)} roots. Pass at most {MAX_ROOTS}, or one frame.")
    known = pd.concat([workspace.cases(), workspace.attempts()]).drop_duplicates("id")
    roots = []
    for number, one in enumerate(starts, 1):
        table = _table(one)
        cases = _cases(table, known)
        name = getattr(one, "name", None) if not isinstance(one, pd.Series | pd.DataFrame) else None
        if name is None and "dataset" in table and table["dataset"].nunique() == 1:
            name = table["dataset"].dropna().iloc[0]
        # A mode gains the failures that a search from it finds, and is still the same start.
        is_mode = "mode" in table and isinstance(getattr(one, "id", None), str)
        key = digest(getattr(one, "id", None) if is_mode else [case.id for case in cases])
        roots.append(Root(key, str(name or (f"Start {number}" if listed else "Start")), cases))
    return list({root.key: root for root in roots}.values())


def _table(start: object) -> pd.DataFrame:
    if isinstance(start, pd.DataFrame):
        return start
    if hasattr(start, "to_pandas"):
        return _table(start.to_pandas())
    if hasattr(start, "to_frame") and not isinstance(start, pd.Series | pd.Index):
        return _table(start.to_frame())
    ids = [start] if pd.api.types.is_scalar(start) else start
    if not isinstance(ids, Iterable):
        raise InputError(
            f"start={start!r:.60} is not usable. Pass a capability node, a failure mode, "
            "a frame of cases, ids, or a list of these."
        )
    return pd.DataFrame({"id": [str(id) for id in ids]}, dtype="str")


def _cases(table: pd.DataFrame, known: pd.DataFrame) -> list[Case]:
    """The study's own case for each row that has one. Other rows bring their question along."""
    if table.empty:
        raise InputError("start holds no cases. Pass some, or leave it out to search everywhere.")
    if "id" in table:
        ids = table["id"].astype("str")
        theirs = ids.map(known.set_index("id")["question"])
        ours = theirs.notna() & (theirs == table.get("question", theirs))
        if ours.all():
            return frames.to_cases(known[known["id"].isin(ids)].sort_values("id"))
        if len(table.columns) == 1:
            raise InputError(
                f"The study has no case with the id {ids[~ours].iloc[0]!r:.60}. Pass ids from "
                "`study.to_frame()`, or a frame with `question` and `reference` columns."
            )
    from probewidgets.readers import load

    brought = load(table).drop_duplicates("question")
    ours_by_text = known[known["question"].isin(brought["question"])].drop_duplicates("question")
    new = frames.to_cases(brought[~brought["question"].isin(ours_by_text["question"])])
    # As probes, they stay out of the rates of the study's own data.
    probes = [replace(case, id=probe_id(case.question), origin="user") for case in new]
    return sorted([*frames.to_cases(ours_by_text), *probes], key=lambda case: case.id)
