"""Models, embedders and the runner that calls them."""

from probewidgets.models.embeddings import Embedder, embedder
from probewidgets.models.endpoint import Endpoint
from probewidgets.models.functions import Function
from probewidgets.models.helper import HelperModel
from probewidgets.models.model import Model
from probewidgets.models.resolving import resolve
from probewidgets.models.runner import Runner

__all__ = [
    "Embedder",
    "Endpoint",
    "Function",
    "HelperModel",
    "Model",
    "Runner",
    "embedder",
    "resolve",
]
