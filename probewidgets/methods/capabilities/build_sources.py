"""What building a tree, and placing cases in it, needs of a study."""

from dataclasses import dataclass

from probewidgets.core.likeness import Likeness
from probewidgets.core.ports import Embed, Helper, ResultStore


@dataclass(frozen=True, kw_only=True)
class BuildSources:
    likeness: Likeness
    """Embeds the study's cases, and others like them."""
    embedder: str
    """The name of its embedder of texts."""
    embed_terms: Embed | None
    """For the candidate words of names, if that is free."""
    helper: Helper | None
    result_store: ResultStore
    """Shared by all models."""
    seed: int
