"""The capability trees in a study's file: when one is reused, and when it is built again."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial

import numpy as np
import pandas as pd

from probewidgets.methods.capabilities import building, renames
from probewidgets.methods.capabilities.annotating import Space, texts_of
from probewidgets.methods.capabilities.build_sources import BuildSources
from probewidgets.methods.capabilities.building import Blueprint, Recipe
from probewidgets.methods.capabilities.shading import Shading, scores_key
from probewidgets.methods.capabilities.structure import Floats, Structure
from probewidgets.core.ports import Vectors
from probewidgets.core.records import digest
from probewidgets.core.results import watch
from probewidgets.study.workspace import Workspace

_KEY = "capabilities"
"""On a model's shelf: its last recipe and shading. On the shared one: a prefix for blueprints."""


def tree_of(workspace: Workspace) -> Structure:
    """The tree that no score shaped, with names given by hand. It calls neither model nor helper.

    It is the one last asked for; if there is none, one is built from the embedder alone.
    """
    cases = workspace.cases()
    recipe = _last_recipe(workspace) or Recipe()
    if any(level not in cases for level in recipe.hierarchy):
        recipe = Recipe()
    blueprint = (
        _kept(workspace, cases, recipe) or blueprint_of(workspace.offline(), cases, recipe)[0]
    )
    return renames.renamed(blueprint.structure, workspace.shared_log.entries(), recipe.key)[0]


def last(workspace: Workspace) -> tuple[pd.DataFrame, Blueprint, Shading] | None:
    """The cases, and the tree last built for them, if there is one. It builds nothing."""
    if (recipe := _last_recipe(workspace)) is None:
        return None
    cases = workspace.cases()
    if (blueprint := _kept(workspace, cases, recipe)) is None:
        return None
    document = workspace.shelf.get(_KEY)
    if document and document["tree"] == blueprint.fingerprint:
        return cases, blueprint, Shading.from_json(blueprint.structure, document)
    return cases, blueprint, Shading(blueprint.structure)


def blueprint_of(
    workspace: Workspace, cases: pd.DataFrame, recipe: Recipe
) -> tuple[Blueprint, Space | None]:
    """The stored tree if it still serves, or else a new one, with its embeddings if it has any."""
    kept = _kept(workspace, cases, recipe)
    if kept and (recipe.hierarchy or not _is_outdone(kept, workspace)):
        return kept, None
    if recipe.hierarchy:
        blueprint, space = building.from_columns(cases, recipe), None
    else:
        blueprint, space = building.learn(cases, recipe, build_sources(workspace))
    workspace.shared_shelf.put(_key(workspace, cases, recipe), blueprint.to_json())
    return blueprint, space


def shading_of(
    workspace: Workspace,
    cases: pd.DataFrame,
    blueprint: Blueprint,
    space: Space | None,
    scores: Floats,
) -> Shading:
    """The stored shading if it was fitted to these scores, or else a new one, which is stored."""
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
            shading = Shading.fit(blueprint, space, scores, build_sources(workspace))
    workspace.shelf.put(_KEY, head | shading.to_json())
    return shading


def build_sources(workspace: Workspace) -> BuildSources:
    return BuildSources(
        embed=partial(_embed, workspace),
        embedder=workspace.embedder_name,
        # Better names are not worth a bill, and a user's function may know only their cases.
        embed_terms=workspace.embed if workspace.setup.embedder_spec is None else None,
        helper=None if workspace.is_offline else workspace.helper,
        shelf=workspace.shared_shelf,
        seed=workspace.seed,
    )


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


def _is_outdone(kept: Blueprint, workspace: Workspace) -> bool:
    """Whether the user now brings a helper or an embedder that did not make the stored tree."""
    helper = workspace.helper
    if helper and (kept.helper != helper.name or kept.unfinished):
        return True
    if kept.helper and not helper:
        return False  # Building again would lose the helper's work.
    return workspace.setup.embedder_spec is not None and kept.embedder != workspace.embedder_name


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
