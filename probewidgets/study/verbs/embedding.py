"""Embedding a study's cases, with a bar, since it is the slow step of a first run."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from probewidgets.core.likeness import Likeness
from probewidgets.core.ports import Embed, Vectors
from probewidgets.core.results import watch
from probewidgets.models.image_embeddings import image_embedder
from probewidgets.study.workspace import Workspace


def likeness_of(workspace: Workspace, cases: pd.DataFrame) -> Likeness:
    """Embeds these cases, and others like them, by their questions, context and images."""
    setup = workspace.setup
    images = image_embedder(setup.embedder_spec, setup.runner.ledger)
    return Likeness(cases, watched(workspace, "Embedding"), images)


def watched(workspace: Workspace, label: str) -> Embed:
    """The study's embedder in steps, each of which is cached as it ends."""
    # An endpoint or a graphics card is slow with small steps.
    step = 128 if workspace.setup.embedder_spec is None else 2_048

    def embed(texts: Sequence[str]) -> Vectors:
        if len(texts) <= step:
            return workspace.embed(texts)
        parts = []
        with watch(label, len(texts)) as progress:
            for start in range(0, len(texts), step):
                parts.append(workspace.embed(texts[start : start + step]))
                progress(start + len(parts[-1]))
        return np.concatenate(parts)

    return embed
