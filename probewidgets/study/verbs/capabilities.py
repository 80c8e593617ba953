"""The verb that maps capabilities."""

from collections.abc import Collection, Sequence
from contextlib import closing
from functools import cache, partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from probewidgets.core.frames import TEXT
from probewidgets.core.results import Result, watch
from probewidgets.errors import CapReached, InputError
from probewidgets.methods.capabilities import building
from probewidgets.methods.capabilities.building import TreeOptions, UnscoredTree
from probewidgets.methods.capabilities.placing import Placer
from probewidgets.methods.capabilities.shading import ScoredStructure
from probewidgets.methods.capabilities.state import Sources, State
from probewidgets.methods.capabilities.structure import Floats
from probewidgets.methods.capabilities.tree import CapabilityTree
from probewidgets.readers import load
from probewidgets.readers.transcripts import read_columns
from probewidgets.study.verbs import attributing, failure_modes, searching, trees
from probewidgets.study.workspace import Verbs, Workspace


class Capabilities(Verbs):
    """The verb that maps capabilities."""

    def capabilities(
        self,
        budget: int | None = None,
        *,
        hierarchy: str | Sequence[str] | None = None,
        method: Literal["shallow", "paper"] = "shallow",
    ) -> CapabilityTree:
        """Group the cases by what they test, and find where the model is weak.

        A case's `capability` says what it tests. Where that is missing the helper says, or with no
        helper the question itself stands in. The tree is built once, for all models of the study.

        Parameters
        ----------
        budget
            How many cases to ask, as a random sample. By default, all of them.
        hierarchy
            Columns that give your own tree, the broadest first, such as ``["subject", "topic"]``.
        method
            ``"paper"`` is EvalTree's recipe, which is far slower and gives a far deeper tree.

        Returns
        -------
        CapabilityTree
            With `.weaknesses()`, `.strengths()`, `.weakest()`, `.locate()` and `.rename()`.
        """
        workspace, cases = self._workspace, self._workspace.cases()
        tree_options = TreeOptions.checked(method, hierarchy, cases)
        drawn, stopped = _draw(workspace, budget)
        try:
            unscored_tree, space = trees.unscored_tree_of(workspace, cases, tree_options)
            scores = _own_scores(workspace, drawn)
            shading = trees.shading_of(workspace, cases, unscored_tree, space, scores)
        except CapReached as cap:  # Of an embedder that is paid for.
            unscored_tree, stopped = building.undivided(cases, tree_options, str(cap)), None
            shading = ScoredStructure(unscored_tree.structure)
        return CapabilityTree(_state(workspace, cases, unscored_tree, shading, drawn), stopped)


def stored(workspace: Workspace) -> list[Result]:
    """The tree last built for this data, with all the scores that may enter a rate."""
    if (last := trees.last(workspace)) is None:
        return []
    cases, unscored_tree, shading = last
    return [CapabilityTree(_state(workspace, cases, unscored_tree, shading, None))]


def _draw(workspace: Workspace, budget: int | None) -> tuple[set[str] | None, str | None]:
    """Ask the model. Gives the ids drawn, or None for all, and why the draw fell short."""
    if budget is None and not workspace.live:
        return None, None
    with closing(workspace.draw(budget)) as attempts:
        wanted, answered, stopped = {case.id for case in workspace.drawn_cases(budget)}, set(), None
        try:
            with watch("Evaluating", len(wanted)) as progress:
                for attempt in attempts:
                    answered.add(attempt.case.id)
                    progress(len(answered))
        except CapReached as cap:
            stopped = str(cap)
    return (None if budget is None else wanted), stopped


def _scores(workspace: Workspace, drawn: Collection[str] | None) -> pd.DataFrame:
    scores = workspace.scores()
    if drawn is not None:
        scores.loc[~scores.index.isin(list(drawn)), workspace.model] = np.nan
    return scores


def _own_scores(workspace: Workspace, drawn: Collection[str] | None) -> Floats:
    return _scores(workspace, drawn).reindex(columns=[workspace.model]).to_numpy(float)[:, 0]


def _state(
    workspace: Workspace,
    cases: pd.DataFrame,
    unscored_tree: UnscoredTree,
    shading: ScoredStructure,
    drawn: Collection[str] | None,
) -> State:
    offline = workspace.offline()  # Looking at a result must never spend.

    def attempts() -> pd.DataFrame:
        sample = offline.sample()
        return sample if drawn is None else sample[sample["id"].isin(drawn)]

    @cache
    def placer() -> Placer:
        return Placer(
            unscored_tree, shading, cases, state.tally.scores, trees.build_sources(workspace, cases)
        )

    def modes(compute: bool) -> Result | None:
        return (
            failure_modes.modes_of(offline)
            if compute
            else next(iter(offline.once(failure_modes.stored)), None)
        )

    def labels(compute: bool) -> Result | None:
        if compute:
            return attributing.attribution_of(offline)
        return next(iter(offline.once(attributing.stored)), None)

    def search(node: object, budget: int) -> Result:
        return searching.search_from(workspace, node, budget).tree

    sources = Sources(
        model=workspace.model,
        pass_mark=workspace.pass_mark,
        cases=cases,
        scores=partial(_scores, offline, drawn),
        attempts=attempts,
        attempts_of=offline.sample,
        verdict_log=workspace.log,
        name_log=workspace.shared_log,
        place=lambda new: placer()(_new_cases(new, unscored_tree.tree_options)),
        modes=modes,
        labels=labels,
        search=search if workspace.live else None,
    )
    state = State(unscored_tree, shading, sources)
    return state


def _new_cases(source: Any, tree_options: TreeOptions) -> pd.DataFrame:
    """A row per case to place, with `question` and `capability` as text."""
    if isinstance(source, list | tuple | pd.Series) and all(isinstance(q, str) for q in source):
        source = pd.DataFrame({"question": list(source)}, dtype=TEXT)
    telling = ["question", "capability", *tree_options.hierarchy[:1]]
    is_plain = isinstance(source, pd.DataFrame) and any(name in source for name in telling)
    if not is_plain or source.get("question", pd.Series()).map(pd.api.types.is_list_like).any():
        source = load(source)
    else:
        source, namesakes = read_columns(source.drop(columns=["trace"], errors="ignore"))
        source = source.drop(columns=namesakes)
    missing = {name: None for name in ("question", "capability") if name not in source}
    new = source.assign(**missing).astype({"question": TEXT, "capability": TEXT})
    if (blank := new.reindex(columns=list(set(telling))).isna().all(axis=1)).any():
        raise InputError(
            f"Row {blank.argmax():,} has neither a question nor a capability, so it cannot be "
            "placed. Fill one in, or drop the row."
        )
    return pd.DataFrame(new.reset_index(drop=True))
