"""The verbs that search for failures."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, partial

import pandas as pd

from probewidgets import frames
from probewidgets.errors import InputError, ModelError
from probewidgets.ports import Propose, Steps
from probewidgets.records import Case, digest, probe_id
from probewidgets.results import Result
from probewidgets.search.job import SearchJob, require_budget
from probewidgets.search.planning import Planner
from probewidgets.search.record import Record
from probewidgets.search.result import SearchTree
from probewidgets.search.roots import Root, Soil
from probewidgets.search.run import Means, Run
from probewidgets.search.selection import STRATEGIES
from probewidgets.study.workspace import Verbs, Workspace

VERB = "search"
MAX_ROOTS = 100


class Searching(Verbs):
    """The verbs that search for failures."""

    def search(
        self, start: object = None, *, budget: int, reword: bool = True, strategy: str = "balanced"
    ) -> SearchTree:
        """Look for failures with new questions, as a tree that grows while you watch.

        Macro probes go where nothing has been asked. Micro probes change a failure a little.
        Running it again replays the search for free, carries on after an interrupt, and extends
        it if the budget is larger.

        Parameters
        ----------
        start
            Where to search: a capability node, a failure mode, a frame of cases, or ids. A list of
            these gives several roots. By default, all of the study's tasks or data.
        budget
            How many answers to get from the model. Those it gave before the search are free seeds.
        reword
            False varies only the parameters of tasks, and keeps to their first wording.
        strategy
            `"balanced"` rewards new ground and the edge between pass and failure. `"paper"` is
            ProbeLLM's rule, which rewards failure alone. `"macro"` and `"micro"` keep to one
            regime whenever it can make a probe.

        Returns
        -------
        SearchTree
            With `.to_frame()`, `.summary()`, `.rejected`, `.selection` and `.stopped`.
        """
        job = _job(self._workspace, start, budget, reword, strategy)
        job._start(blocking=True)
        return job.wait()

    def start_search(
        self, start: object = None, *, budget: int, reword: bool = True, strategy: str = "balanced"
    ) -> SearchJob:
        """Run `search` as a job that can be steered, from its view or from Python.

        In a notebook, write `tree = await study.start_search(budget=200)`. The kernel then stays
        free to hear the view's buttons.

        Returns
        -------
        SearchJob
            With `.pause()`, `.resume()`, `.stop()`, `.add_budget()`, `.dig()`, `.drop()`, `.ask()`
            and `.wait()`.
        """
        job = _job(self._workspace, start, budget, reword, strategy)
        job._start()
        return job


def search_from(workspace: Workspace, start: object, budget: int) -> SearchJob:
    """Start a search for a view's button. Its tree grows beneath that view."""
    job = _job(workspace, start, budget, True, "balanced")
    job._start()
    return job


def stored(workspace: Workspace) -> list[Result]:
    """Every search of this model that got an answer."""
    trees = [_tree(workspace, steps, None) for _, steps in workspace.runs(VERB)]
    return [tree for tree in trees if tree.summary()["answered"]]


def _tree(workspace: Workspace, steps: Steps, budget: int | None) -> SearchTree:
    record = Record(
        steps,
        attempts=workspace.attempts,
        log=workspace.log,
        pass_mark=workspace.pass_mark,
        asked=budget,
    )
    own_helper = "The model under test is also the helper, so it checked its own references."
    notes = [own_helper] if workspace.helper_is_model and not workspace.tasks else []
    return SearchTree(
        record,
        model=workspace.model,
        overrule=workspace.overrule,
        search_from=partial(search_from, workspace) if workspace.live else None,
        notes=notes,
    )


def _job(
    workspace: Workspace, start: object, budget: int, reword: bool, strategy: str
) -> SearchJob:
    budget = require_budget("budget", budget)
    if not isinstance(strategy, str) or strategy not in STRATEGIES:
        raise InputError(f"strategy={strategy!r} is not known. Pass one of {list(STRATEGIES)}.")
    roots = None if start is None else _roots(workspace, start)
    options = {
        "start": None if roots is None else [root.key for root in roots],
        "reword": bool(reword),
        "strategy": strategy,
    }
    tree = _tree(workspace, workspace.steps(VERB, **options), budget)

    def planner() -> Planner:
        return _planner(workspace, tree._record, roots, bool(reword), strategy, digest(options))

    helper = workspace.setup.helper_model
    means = Means(
        planner,
        workspace.evaluate,
        workspace.spending,
        batch_size=workspace.batch_size,
        concurrent=workspace.tested is not None and workspace.tested.concurrency > 1,
        helper=helper.name if helper else None,
        helper_key=helper.identity if helper else "",
        live=workspace.live,
    )
    run = Run(tree._record, means)
    # Here, so that a bad start fails in the call, and a job can be steered from its first moment.
    run.plant()
    return SearchJob(run, tree)


def _planner(
    workspace: Workspace,
    record: Record,
    roots: Sequence[Root] | None,
    reword: bool,
    strategy: str,
    options: str,
) -> Planner:
    if not workspace.live:
        raise ModelError(
            f"A search needs new answers, and {workspace.model!r} is only a recording. "
            "Search on `study.with_model(...)`, with a model that can be called."
        )

    @cache
    def propose() -> Propose:
        from probewidgets.study.probing import proposer

        return proposer(workspace)

    seen = {attempt.case.question for attempt in record.answers.values()}
    seen.update(node.case.question for node in record.tree.order if node.case)
    if not workspace.tasks:
        seen.update(workspace.cases()["question"].dropna())
        roots = roots or _data_sets(workspace.cases())
    writes_new = workspace.helper is not None
    soil = Soil(
        workspace.tasks, record.answers, workspace.embed, writes_new, reword, workspace.pass_mark
    )
    grounds = soil.grounds(roots)
    if not grounds:
        raise InputError(
            "reword=False varies only the parameters of tasks, and these cases come from none of "
            "this study's tasks. Leave `reword` out."
        )
    return Planner(grounds, STRATEGIES[strategy], propose, seen, digest(workspace.seed, options))


def _data_sets(cases: pd.DataFrame) -> list[Root]:
    """A root for each data set that a column names, or one for all the cases."""
    for column in ("dataset", "task"):
        if column in cases and 1 < cases[column].astype("str").nunique() <= MAX_ROOTS:
            parts = cases.groupby(cases[column].astype("str").fillna("other"), sort=False)
            return [Root(str(name), str(name), frames.to_cases(part)) for name, part in parts]
    return [Root("", "Your data", frames.to_cases(cases))]


def _roots(workspace: Workspace, start: object) -> list[Root]:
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
