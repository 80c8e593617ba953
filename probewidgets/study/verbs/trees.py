"""The capability trees in a study's file: when one is reused, and when it is built again."""

from dataclasses import asdict
from functools import cache

import numpy as np
import pandas as pd

from probewidgets.core.frames import INPUT_COLUMNS, TEXT, values_of
from probewidgets.core.records import digest
from probewidgets.methods.capabilities import building, renames
from probewidgets.methods.capabilities.annotating import Annotated, Space
from probewidgets.methods.capabilities.build_sources import BuildSources
from probewidgets.methods.capabilities.building import TreeOptions, UnscoredTree
from probewidgets.methods.capabilities.shading import ScoredStructure, scores_key
from probewidgets.methods.capabilities.structure import Floats, Structure
from probewidgets.study.verbs.embedding import likeness_of, watched
from probewidgets.study.workspace import Workspace

_KEY = "capabilities"
"""Among a model's results: its last options and scores. Among shared ones: a prefix for trees."""


def tree_of(workspace: Workspace) -> Structure:
    """The tree that no score shaped, with names given by hand. It calls neither model nor helper.

    It is the one last asked for; if there is none, one is built from the embedder alone.
    """
    cases = workspace.cases()
    tree_options = _last_options(workspace) or TreeOptions()
    if any(level not in cases for level in tree_options.hierarchy):
        tree_options = TreeOptions()
    unscored_tree = (
        _stored_tree(workspace, cases, tree_options)
        or unscored_tree_of(workspace.offline(), cases, tree_options)[0]
    )
    return renames.renamed(
        unscored_tree.structure, workspace.shared_log.entries(), tree_options.key
    )[0]


def last(workspace: Workspace) -> tuple[pd.DataFrame, UnscoredTree, ScoredStructure] | None:
    """The cases, and the tree last built for them, if there is one. It builds nothing."""
    if (tree_options := _last_options(workspace)) is None:
        return None
    cases = workspace.cases()
    if (unscored_tree := _stored_tree(workspace, cases, tree_options)) is None:
        return None
    document = workspace.result_store.get(_KEY)
    if document and document["tree"] == unscored_tree.fingerprint:
        return cases, unscored_tree, ScoredStructure.from_json(unscored_tree.structure, document)
    return cases, unscored_tree, ScoredStructure(unscored_tree.structure)


def was_built(workspace: Workspace) -> bool:
    """Whether the study has had a tree, for these cases or for earlier ones."""
    return _last_options(workspace) is not None


def unscored_tree_of(
    workspace: Workspace, cases: pd.DataFrame, tree_options: TreeOptions
) -> tuple[UnscoredTree, Space | None]:
    """The stored tree if it still serves, or else a new one, with its embeddings if it has any."""
    kept = _stored_tree(workspace, cases, tree_options)
    if kept and (tree_options.hierarchy or not _should_rebuild(kept, workspace)):
        return kept, None
    if tree_options.hierarchy:
        unscored_tree, space = building.from_columns(cases, tree_options), None
    else:
        unscored_tree, space = building.learn(cases, tree_options, build_sources(workspace, cases))
    document = unscored_tree.to_json() | {"inputs": _inputs(cases)}
    workspace.shared_result_store.put(_key(workspace, cases, tree_options), document)
    return unscored_tree, space


def shading_of(
    workspace: Workspace,
    cases: pd.DataFrame,
    unscored_tree: UnscoredTree,
    space: Space | None,
    scores: Floats,
) -> ScoredStructure:
    """The tree fitted to these scores: the stored fit, or else a new one, which is stored."""
    head = {
        "version": 1,
        "recipe": asdict(unscored_tree.tree_options),
        "tree": unscored_tree.fingerprint,
    }
    head["scores"] = scores_key(scores)
    document, setup = workspace.result_store.get(_KEY), workspace.setup
    if document and document["tree"] == head["tree"]:
        # A reopened study must need no download, and a few changed scores hardly move the fit.
        lacks_embedder = setup.reopened and setup.embedder_spec is None and not workspace.live
        if document["scores"] == head["scores"] or (lacks_embedder and document["expected"]):
            return ScoredStructure.from_json(unscored_tree.structure, document)
    shading = ScoredStructure(unscored_tree.structure)
    if not unscored_tree.tree_options.hierarchy and not np.isnan(scores).all():
        sources = build_sources(workspace, cases)
        likeness = sources.likeness
        own = cache(lambda: Annotated.of(cases, unscored_tree.phrases(cases), likeness.own))
        # Leaves of one annotation each cannot be divided, so they need no embedding.
        if (
            len(set((space or own()).keys)) > len(unscored_tree.structure.leaves)
            or unscored_tree.tree_options.method == "paper"
        ):
            space = space or Space.of(own(), likeness)
            shading = ScoredStructure.fit(unscored_tree, space, scores, sources)
    workspace.result_store.put(_KEY, head | shading.to_json())
    return shading


def build_sources(workspace: Workspace, cases: pd.DataFrame) -> BuildSources:
    is_default = workspace.setup.embedder_spec is None
    return BuildSources(
        likeness=likeness_of(workspace, cases),
        embedder=workspace.embedder_name,
        # Better names are not worth a bill, and a user's function may know only their cases.
        embed_terms=watched(workspace, "Naming") if is_default else None,
        helper=None if workspace.is_offline else workspace.helper,
        result_store=workspace.shared_result_store,
        seed=workspace.seed,
    )


def _last_options(workspace: Workspace) -> TreeOptions | None:
    document = workspace.result_store.get(_KEY)
    if document is None and (keys := workspace.shared_result_store.keys(f"{_KEY}/")):
        document = workspace.shared_result_store.get(keys[-1])
    return document and TreeOptions(**document["recipe"])


def _key(workspace: Workspace, cases: pd.DataFrame, tree_options: TreeOptions) -> str:
    columns = cases.reindex(columns=["id", *(tree_options.hierarchy or ("question", "capability"))])
    texts = [columns.iloc[:, at].astype(TEXT).fillna("").tolist() for at in range(columns.shape[1])]
    return f"{_KEY}/{digest(tree_options.key, workspace.seed, texts)}"


def _inputs(cases: pd.DataFrame) -> str:
    """A digest of what the cases have beside their questions."""
    names = [name for name in INPUT_COLUMNS if name in cases]
    return digest([digest(*row) for row in zip(*(values_of(cases[n]) for n in names), strict=True)])


def _stored_tree(
    workspace: Workspace, cases: pd.DataFrame, tree_options: TreeOptions
) -> UnscoredTree | None:
    document = workspace.shared_result_store.get(_key(workspace, cases, tree_options))
    # A tree from format 1 has no such digest, and is kept.
    if document and "inputs" in document and document["inputs"] != _inputs(cases):
        return None
    return document and UnscoredTree.from_json(cases["id"].tolist(), document)


def _should_rebuild(kept: UnscoredTree, workspace: Workspace) -> bool:
    """Whether the user now brings a helper or an embedder that did not make the stored tree."""
    helper = workspace.helper
    if helper and (kept.helper != helper.name or kept.unfinished):
        return True
    if kept.helper and not helper:
        return False  # Building again would lose the helper's work.
    return workspace.setup.embedder_spec is not None and kept.embedder != workspace.embedder_name
