"""The verbs that search for failures."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial, wraps
from typing import ParamSpec, TypeVar

from probewidgets.core.ports import Steps
from probewidgets.core.records import digest
from probewidgets.core.results import Result
from probewidgets.errors import InputError, cannot_call, require_choice
from probewidgets.methods.probes.changes import Change
from probewidgets.methods.search.job import SearchJob, require_budget
from probewidgets.methods.search.planning import Planner
from probewidgets.methods.search.record import Record
from probewidgets.methods.search.result import SearchTree
from probewidgets.methods.search.roots import Root, SpaceSettings
from probewidgets.methods.search.run import Run, Sources
from probewidgets.methods.search.selection import STRATEGIES
from probewidgets.methods.search.tree import OWN
from probewidgets.study.verbs.choosing import chosen_roots, data_roots
from probewidgets.study.verbs.probing import changes_to_make, proposer
from probewidgets.study.workspace import Verbs, Workspace

VERB = "search"

_Arguments = ParamSpec("_Arguments")
_Returned = TypeVar("_Returned")


def _needs_budget(verb: Callable[_Arguments, _Returned]) -> Callable[_Arguments, _Returned]:
    """`evaluate(200)` works, so people try `search(200)`, where 200 would be the start."""

    @wraps(verb)
    def checked(*given: _Arguments.args, **named: _Arguments.kwargs) -> _Returned:
        if "budget" not in named:
            starts = list(given[1:])
            budget = starts.pop() if starts and isinstance(starts[-1], int) else 200
            start = "start, " if starts or "start" in named else ""
            raise InputError(
                "A search needs its budget of answers by name: "
                f"study.{verb.__name__}({start}budget={budget})."
            )
        return verb(*given, **named)

    return checked


class Searching(Verbs):
    """The verbs that search for failures."""

    @_needs_budget
    def search(
        self,
        start: object = None,
        *,
        budget: int,
        reword: bool = True,
        strategy: str = "balanced",
        changes: object = None,
    ) -> SearchTree:
        """Look for failures with new questions, as a tree that grows while you watch.

        Macro probes go where nothing has been asked. Micro probes change a failure, and test
        what it has in common with the others.
        Running it again replays the search for free, carries on after an interrupt, and extends
        it if the budget is larger.

        Parameters
        ----------
        start
            Where to search: a capability node, a failure mode, all the modes, a frame of cases, or
            ids. A list of these gives several roots. By default, all of the study's tasks or data.
        budget
            How many answers to get from the model. Those it gave before the search are free seeds.
        reword
            False varies only the parameters of tasks, and keeps to their first wording.
        strategy
            `"balanced"` rewards new ground and the edge between pass and failure. `"paper"` is
            ProbeLLM's rule, which rewards failure alone. `"macro"` and `"micro"` keep to one
            regime whenever it can make a probe.
        changes
            Make probes from cases by changes that keep the answer, and not by the helper. A
            function from a question to a changed one is added to the built-in changes. Names, such
            as `"typo"`, keep only those built-in ones. Give one of these, or a list.

        Returns
        -------
        SearchTree
            With `.to_frame()`, `.summary()`, `.rejected`, `.selection` and `.stopped`.
        """
        job = _job(self._workspace, start, budget, reword, strategy, changes)
        job._start(blocking=True)
        return job.wait()

    @_needs_budget
    def start_search(
        self,
        start: object = None,
        *,
        budget: int,
        reword: bool = True,
        strategy: str = "balanced",
        changes: object = None,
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
        job = _job(self._workspace, start, budget, reword, strategy, changes)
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
        # Looking at a result must never spend, as a judge that is still owed a verdict would.
        attempts=workspace.offline().attempts,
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
    workspace: Workspace,
    start: object,
    budget: int,
    reword: bool,
    strategy: str,
    changes: object = None,
) -> SearchJob:
    budget = require_budget("budget", budget)
    require_choice("strategy", strategy, STRATEGIES)
    roots = None if start is None else chosen_roots(workspace, start)
    workspace.catch_up()  # The tree never asks for verdicts that a judge still owes.
    options = {
        "start": None if roots is None else [root.key for root in roots],
        "reword": bool(reword),
        "strategy": strategy,
    }
    chosen = None
    if changes is not None:
        chosen, options["changes"] = changes_to_make(workspace, changes)
    tree = _tree(workspace, workspace.steps(VERB, **options), budget)

    def planner() -> Planner:
        return _planner(
            workspace, tree._record, roots, bool(reword), strategy, digest(options), chosen
        )

    helper = None if chosen else workspace.setup.helper_model
    sources = Sources(
        planner,
        workspace.evaluate,
        workspace.spending,
        batch_size=workspace.batch_size,
        concurrent=workspace.tested is not None and workspace.tested.concurrency > 1,
        helper=helper.name if helper else None,
        helper_key=helper.identity if helper else "",
        live=workspace.live,
    )
    run = Run(tree._record, sources)
    # Here, so that a bad start fails in the call, and a job can be steered from its first moment.
    run.store_branches()
    return SearchJob(run, tree)


def _planner(
    workspace: Workspace,
    record: Record,
    roots: Sequence[Root] | None,
    reword: bool,
    strategy: str,
    options: str,
    changes: Mapping[str, Change] | None,
) -> Planner:
    if not workspace.live:
        raise cannot_call(workspace.model, "A search needs new answers")
    seen = {attempt.case.fingerprint for attempt in record.answers.values()}
    seen.update(node.case.fingerprint for node in record.tree.order if node.case)
    if not workspace.tasks:
        roots = roots or data_roots(workspace.cases())
    writes_new = workspace.helper is not None and changes is None
    space_settings = SpaceSettings(
        workspace.tasks, record.answers, workspace.embed, writes_new, reword, workspace.pass_mark
    )
    search_spaces = space_settings.search_spaces(roots)
    if not search_spaces:
        raise InputError(
            "reword=False varies only the parameters of tasks, and these cases come from none of "
            "this study's tasks. Leave `reword` out."
        )
    if set(search_spaces) == {OWN}:
        raise InputError(
            "These cases have no question text to make probes from. Load data with a "
            "`question` column."
        )
    propose = cache(partial(proposer, workspace, changes, by_helper=writes_new))
    return Planner(
        search_spaces, STRATEGIES[strategy], propose, seen, digest(workspace.seed, options)
    )
