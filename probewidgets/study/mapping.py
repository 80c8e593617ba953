"""The verb that maps capabilities."""

from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import asdict
from functools import cache, partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from probewidgets.capabilities import building, renames
from probewidgets.capabilities.annotating import Space, texts_of
from probewidgets.capabilities.building import Blueprint, Recipe
from probewidgets.capabilities.means import Means
from probewidgets.capabilities.placing import Placer
from probewidgets.capabilities.shading import Shading, scores_key
from probewidgets.capabilities.state import Sources, State
from probewidgets.capabilities.structure import Floats, Structure
from probewidgets.capabilities.tree import CapabilityTree
from probewidgets.errors import CapReached, InputError
from probewidgets.ports import Vectors
from probewidgets.records import digest
from probewidgets.results import Result, watch
from probewidgets.study import attributing, clustering, searching
from probewidgets.study.workspace import Verbs, Workspace

_KEY = "capabilities"
"""On a model's shelf: its last recipe and shading. On the shared one: a prefix for blueprints."""


class Mapping(Verbs):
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
        recipe = Recipe.checked(method, hierarchy, cases)
        drawn, stopped = _draw(workspace, budget)
        try:
            blueprint, space = _blueprint(workspace, cases, recipe)
            shading = _shading(workspace, cases, blueprint, space, _own_scores(workspace, drawn))
        except CapReached as cap:  # Of an embedder that is paid for.
            blueprint, stopped = building.undivided(cases, recipe, str(cap)), None
            shading = Shading(blueprint.structure)
        return CapabilityTree(_state(workspace, cases, blueprint, shading, drawn), stopped)


def tree_of(workspace: Workspace) -> Structure:
    """The tree that no score shaped, with names given by hand. It calls neither model nor helper.

    It is the one last asked for; if there is none, one is built from the embedder alone.
    """
    cases = workspace.cases()
    recipe = _last_recipe(workspace) or Recipe()
    if any(level not in cases for level in recipe.hierarchy):
        recipe = Recipe()
    blueprint = _kept(workspace, cases, recipe) or _blueprint(workspace.offline(), cases, recipe)[0]
    return renames.renamed(blueprint.structure, workspace.shared_log.entries(), recipe.key)[0]


def stored(workspace: Workspace) -> list[Result]:
    """The tree last built for this data, with all the scores that may enter a rate."""
    if (recipe := _last_recipe(workspace)) is None:
        return []
    cases = workspace.cases()
    if (blueprint := _kept(workspace, cases, recipe)) is None:
        return []
    document, shading = workspace.shelf.get(_KEY), Shading(blueprint.structure)
    if document and document["tree"] == blueprint.fingerprint:
        shading = Shading.from_json(blueprint.structure, document)
    return [CapabilityTree(_state(workspace, cases, blueprint, shading, None))]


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


def _last_recipe(workspace: Workspace) -> Recipe | None:
    document = workspace.shelf.get(_KEY)
    if document is None and (keys := workspace.shared_shelf.keys(f"{_KEY}/")):
        document = workspace.shared_shelf.get(keys[-1])
    return document and Recipe(**document["recipe"])


def _key(workspace: Workspace, cases: pd.DataFrame, recipe: Recipe) -> str:
    columns = cases.reindex(columns=["id", *(recipe.hierarchy or ("question", "capability"))])
    texts = [
        columns.iloc[:, at].astype("str").fillna("").tolist() for at in range(columns.shape[1])
    ]
    return f"{_KEY}/{digest(recipe.key, workspace.seed, texts)}"


def _kept(workspace: Workspace, cases: pd.DataFrame, recipe: Recipe) -> Blueprint | None:
    document = workspace.shared_shelf.get(_key(workspace, cases, recipe))
    return document and Blueprint.from_json(cases["id"].tolist(), document)


def _blueprint(
    workspace: Workspace, cases: pd.DataFrame, recipe: Recipe
) -> tuple[Blueprint, Space | None]:
    kept = _kept(workspace, cases, recipe)
    if kept and (recipe.hierarchy or not _is_outdone(kept, workspace)):
        return kept, None
    if recipe.hierarchy:
        blueprint, space = building.from_columns(cases, recipe), None
    else:
        blueprint, space = building.learn(cases, recipe, _means(workspace))
    workspace.shared_shelf.put(_key(workspace, cases, recipe), blueprint.to_json())
    return blueprint, space


def _is_outdone(kept: Blueprint, workspace: Workspace) -> bool:
    """Whether the user now brings a helper or an embedder that did not make the stored tree."""
    helper = workspace.helper
    if helper and (kept.helper != helper.name or kept.unfinished):
        return True
    if kept.helper and not helper:
        return False  # Building again would lose the helper's work.
    return workspace.setup.embedder_spec is not None and kept.embedder != workspace.embedder_name


def _means(workspace: Workspace) -> Means:
    return Means(
        embed=partial(_embed, workspace),
        embedder=workspace.embedder_name,
        # Better names are not worth a bill, and a user's function may know only their cases.
        embed_terms=workspace.embed if workspace.setup.embedder_spec is None else None,
        helper=None if workspace.is_offline else workspace.helper,
        shelf=workspace.shared_shelf,
        seed=workspace.seed,
    )


def _embed(workspace: Workspace, texts: Sequence[str]) -> Vectors:
    """With a bar, since this is the slow step of a first run."""
    step = 2_048
    if len(texts) <= step:
        return workspace.embed(texts)
    parts = []
    with watch("Embedding", len(texts)) as progress:
        for start in range(0, len(texts), step):
            parts.append(workspace.embed(texts[start : start + step]))
            progress(start + len(parts[-1]))
    return np.concatenate(parts)


def _scores(workspace: Workspace, drawn: Collection[str] | None) -> pd.DataFrame:
    scores = workspace.scores()
    if drawn is not None:
        scores.loc[~scores.index.isin(list(drawn)), workspace.model] = np.nan
    return scores


def _own_scores(workspace: Workspace, drawn: Collection[str] | None) -> Floats:
    return _scores(workspace, drawn).reindex(columns=[workspace.model]).to_numpy(float)[:, 0]


def _shading(
    workspace: Workspace,
    cases: pd.DataFrame,
    blueprint: Blueprint,
    space: Space | None,
    scores: Floats,
) -> Shading:
    head = {"version": 1, "recipe": asdict(blueprint.recipe), "tree": blueprint.fingerprint}
    head["scores"] = scores_key(scores)
    document, setup = workspace.shelf.get(_KEY), workspace.setup
    if document and document["tree"] == head["tree"]:
        # A reopened study must need no download, and a few changed scores hardly move the fit.
        lacks_embedder = setup.reopened and setup.embedder_spec is None and not workspace.live
        if document["scores"] == head["scores"] or (lacks_embedder and document["expected"]):
            return Shading.from_json(blueprint.structure, document)
    shading = Shading(blueprint.structure)
    if not blueprint.recipe.hierarchy and not np.isnan(scores).all():
        texts = texts_of(cases, blueprint.phrases(cases)) if space is None else space.texts
        # Leaves of one annotation each cannot be divided, so they need no embedding.
        if len(set(texts)) > len(blueprint.structure.leaves) or blueprint.recipe.method == "paper":
            space = space or Space.of(texts, partial(_embed, workspace))
            shading = Shading.fit(blueprint, space, scores, _means(workspace))
    workspace.shelf.put(_KEY, head | shading.to_json())
    return shading


def _state(
    workspace: Workspace,
    cases: pd.DataFrame,
    blueprint: Blueprint,
    shading: Shading,
    drawn: Collection[str] | None,
) -> State:
    offline = workspace.offline()  # Looking at a result must never spend.

    def attempts() -> pd.DataFrame:
        sample = offline.sample()
        return sample if drawn is None else sample[sample["id"].isin(drawn)]

    @cache
    def placer() -> Placer:
        return Placer(blueprint, shading, cases, state.tally.scores, _means(workspace))

    def modes(compute: bool) -> Result | None:
        return (
            clustering.modes_of(offline)
            if compute
            else next(iter(clustering.stored(offline)), None)
        )

    def labels(compute: bool) -> Result | None:
        if compute:
            return attributing.attribution_of(offline)
        return next(iter(attributing.stored(offline)), None)

    def search(node: object, budget: int) -> Result:
        return searching.search_from(workspace, node, budget).tree

    sources = Sources(
        model=workspace.model,
        pass_mark=workspace.pass_mark,
        cases=cases,
        scores=partial(_scores, offline, drawn),
        attempts=attempts,
        verdict_log=workspace.log,
        name_log=workspace.shared_log,
        place=lambda new: placer()(_new_cases(new, blueprint.recipe)),
        modes=modes,
        labels=labels,
        search=search if workspace.live else None,
    )
    state = State(blueprint, shading, sources)
    return state


def _new_cases(source: Any, recipe: Recipe) -> pd.DataFrame:
    """A row per case to place, with `question` and `capability` as text."""
    if isinstance(source, list | tuple | pd.Series) and all(isinstance(q, str) for q in source):
        source = pd.DataFrame({"question": list(source)}, dtype="str")
    telling = ["question", "capability", *recipe.hierarchy[:1]]
    is_plain = isinstance(source, pd.DataFrame) and any(name in source for name in telling)
    if not is_plain or source.get("question", pd.Series()).map(pd.api.types.is_list_like).any():
        from probewidgets.readers import load

        source = load(source)
    missing = {name: None for name in ("question", "capability") if name not in source}
    new = source.assign(**missing).astype({"question": "str", "capability": "str"})
    if (blank := new.reindex(columns=list(set(telling))).isna().all(axis=1)).any():
        raise InputError(
            f"Row {blank.argmax():,} has neither a question nor a capability, so it cannot be "
            "placed. Fill one in, or drop the row."
        )
    return pd.DataFrame(new.reset_index(drop=True))
