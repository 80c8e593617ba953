"""The cases that a user points at: with a mode, a node, any other result, a frame or ids."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import pandas as pd

from probewidgets import readers
from probewidgets.core import frames
from probewidgets.core.records import Case, digest, probe_id
from probewidgets.errors import InputError, ProbeWarning
from probewidgets.methods.modes import Mode, Modes
from probewidgets.methods.search.roots import Root
from probewidgets.study.workspace import Workspace

MAX_ROOTS = 100
_ADVICE = (
    "Pass a capability node, a failure mode such as modes['m1'], ids from study.to_frame(), "
    "a frame with `question` and `reference` columns, or a list of these."
)


def every_case(workspace: Workspace) -> pd.DataFrame:
    """A row per case: the data, then the probes that the model has been asked."""
    return pd.concat([workspace.cases(), workspace.offline().attempts()]).drop_duplicates("id")


def proved_probes(workspace: Workspace, typed: Sequence[Case]) -> dict[str, Case]:
    """The stored probes with a proved reference among a person's questions, by id.

    Warns where the person gave another answer, which is far more likely to be mistyped.
    """
    proved = workspace.setup.store.cases.proved([case.id for case in typed])
    for case in typed:
        known = proved.get(case.id)
        if known and not set(case.reference) <= set(known.reference):
            warnings.warn(
                f"{case.question!r:.80} has the verified answer {known.reference[0]!r:.60}, so "
                f"your {case.reference[0]!r:.60} was not used. If yours is right, overrule the "
                "verdict.",
                ProbeWarning,
                stacklevel=2,
            )
    return proved


def chosen_cases(workspace: Workspace, source: object) -> list[Case]:
    """The cases that a source, or a list of sources, names. Each comes once."""
    known = every_case(workspace)
    tables = map(_table, _several(source) or [source])
    return list({case.id: case for table in tables for case in _cases(table, known)}.values())


def chosen_roots(workspace: Workspace, start: object) -> list[Root]:
    """A search's root for each node, mode or frame in `start`, or one for a list of ids."""
    starts = _several(start)
    if len(starts) > MAX_ROOTS:
        raise InputError(f"start has {len(starts)} roots. Pass at most {MAX_ROOTS}, or one frame.")
    known = every_case(workspace)
    roots = {}
    for number, one in enumerate(starts or [start], 1):
        table = _table(one)
        cases = sorted(_cases(table, known), key=lambda case: case.id)
        key = digest([case.id for case in cases])
        if isinstance(one, Mode | Modes) and (table["model"] == workspace.model).all():
            # A model's own modes gain the failures that a search finds, and stay the same start.
            key = digest(one.id if isinstance(one, Mode) else "all modes")
        name = _name(one, table) or (f"Start {number}" if starts else "Start")
        roots[key] = Root(key, str(name), cases)
    return list(roots.values())


def data_roots(cases: pd.DataFrame) -> list[Root]:
    """A root for each data set that a column names, or one for all the cases."""
    for column in ("dataset", "task"):
        if column in cases and 1 < cases[column].astype(frames.TEXT).nunique() <= MAX_ROOTS:
            parts = cases.groupby(cases[column].astype(frames.TEXT).fillna("other"), sort=False)
            return [Root(str(name), str(name), frames.to_cases(part)) for name, part in parts]
    return [Root("", "Your data", frames.to_cases(cases))]


def _several(source: object) -> list[object]:
    """The items of a list of sources. Empty for one source, which a list of ids is."""
    if isinstance(source, list | tuple) and not all(map(pd.api.types.is_scalar, source)):
        return list(source)
    return []


def _name(start: object, table: pd.DataFrame) -> object:
    name = None if isinstance(start, pd.Series | pd.DataFrame) else getattr(start, "name", None)
    if name is None and "dataset" in table and table["dataset"].nunique() == 1:
        return table["dataset"].dropna().iloc[0]
    return name


def _table(source: object) -> pd.DataFrame:
    """The rows of one source, less the failures of dismissed modes."""
    if isinstance(source, pd.DataFrame):
        of_modes = {"mode", "dismissed"} <= set(source.columns)
        return source[~source["dismissed"].isin([True])] if of_modes else source
    if hasattr(source, "to_pandas"):
        return _table(source.to_pandas())
    if hasattr(source, "to_frame") and not isinstance(source, pd.Series | pd.Index):
        return _table(source.to_frame())
    ids = [source] if pd.api.types.is_scalar(source) else source
    if not isinstance(ids, Iterable):
        raise InputError(f"{source!r:.60} names no cases. {_ADVICE}")
    return pd.DataFrame({"id": [str(id) for id in ids]}, dtype=frames.TEXT)


def _cases(table: pd.DataFrame, known: pd.DataFrame) -> list[Case]:
    """The study's own case for each row that has one. Other rows bring their question along."""
    if table.empty:
        raise InputError(f"What was passed holds no cases, or only dismissed ones. {_ADVICE}")
    unknown = table
    if "id" in table:
        ids, by_id = table["id"].astype(frames.TEXT), known.set_index("id", drop=False)
        ours = ids.map(by_id["question"])
        unknown = table[ours.isna() | (ours != table.get("question", ours))]
        if unknown.empty:
            return frames.to_cases(by_id.loc[ids.unique()])
    brought = readers.load(table) if list(table) != ["id"] else None
    if brought is None or brought["question"].isna().any():
        row = unknown.iloc[0].get("id", "without a question")
        raise InputError(f"The study has no case {row!r:.60}. {_ADVICE}")
    alike = frames.to_cases(known[known["question"].isin(brought["question"])])
    exact = {case.fingerprint: [case] for case in reversed(alike)}
    # A question with no conversation names every case that ends in it. But if the study has that
    # question with no conversation too, it names that case alone.
    held: defaultdict[str, list[Case]] = defaultdict(list)
    for [case] in reversed(exact.values()):
        held[case.question].append(case)
    held.update(exact)
    # As probes, new ones stay out of the rates of the study's own data.
    cases = (
        named
        for case in frames.to_cases(brought)
        for named in held.get(case.fingerprint)
        or [replace(case, id=probe_id(case.fingerprint), origin="user")]
    )
    return list({case.id: case for case in cases}.values())
