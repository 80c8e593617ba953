"""Embeddings from MiniLM, an endpoint or the user's function, each computed once."""

import inspect
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from probewidgets.core.ports import Vectors
from probewidgets.core.records import digest
from probewidgets.errors import InputError, ModelError
from probewidgets.models import minilm
from probewidgets.models.arguments import further_parameters
from probewidgets.models.endpoint import Endpoint
from probewidgets.models.functions import Function, FunctionModel
from probewidgets.models.runner import Runner
from probewidgets.models.served_embeddings import ServedEmbeddings
from probewidgets.models.vectors import InMemory, UserCache, VectorStore, packed

_CHUNK = 128
"""Texts embedded between two writes to the cache, and so the most that an interrupt can lose."""


class Embedder:
    """Implements `ports.Embed`."""

    def __init__(
        self, name: str, vector_store: VectorStore, fill: Callable[[Mapping[str, str]], None]
    ) -> None:
        self.name = name
        """Tells one embedding space from another."""
        self._vector_store, self._fill = vector_store, fill
        self._lock = threading.Lock()

    def __call__(self, texts: Sequence[str]) -> Vectors:
        """A row of unit length for each text."""
        keys = [digest(text) for text in texts]
        if not keys:
            return np.zeros((0, 0), np.float32)
        wanted = dict(zip(keys, texts, strict=True))
        with self._lock:
            kept = self._vector_store.vectors(self.name, list(wanted))
            if missing := {key: text for key, text in wanted.items() if key not in kept}:
                self._fill(missing)
                kept |= self._vector_store.vectors(self.name, list(missing))
        if len(widths := {len(vector) // 4 for vector in kept.values()}) > 1:
            raise ModelError(
                f"The embedder {self.name} gave vectors of the lengths {sorted(widths)}. "
                "It must give the same length for every text, on every call."
            )
        rows = bytearray().join(kept[key] for key in keys)
        return np.frombuffer(rows, "<f4").reshape(len(keys), -1)


def embedder(spec: object, runner: Runner, *, offline: bool = False) -> Embedder:
    """The embedder for None (MiniLM), an endpoint or its name, or a function of a list of texts.

    With `offline`, an endpoint only replays, and raises `ModelError` for a new text.
    """
    if spec is None or (isinstance(spec, str) and spec == f"local/{minilm.SOURCE}"):
        return computed(f"local/{minilm.SOURCE}", UserCache(minilm.WEIGHTS), minilm.embed, _CHUNK)
    if isinstance(spec, str | Endpoint):
        model = ServedEmbeddings(Endpoint(spec) if isinstance(spec, str) else spec, runner.ledger)
        runner.check(model)
        return Embedder(model.identity, runner.ledger, partial(model.fill, runner, offline=offline))
    if isinstance(spec, Function) or callable(spec):
        spec = spec if isinstance(spec, Function) else Function(spec)
        function = FunctionModel(spec)
        vector_store = InMemory() if function.anonymous else runner.ledger
        needs_images = any(p.name == "images" for p in further_parameters(spec.function))

        def compute(texts: list[str]) -> object:
            return function.call(texts, {"images": [[] for _ in texts]} if needs_images else {})

        return computed(function.identity, vector_store, compute, spec.batch_size)
    raise InputError(
        f"embedder is a {type(spec).__name__}. Pass a function from a list of texts to vectors, "
        'an Endpoint, or a name such as "openai/text-embedding-3-small".'
    )


def takes_images(spec: object) -> bool:
    """Whether an `embedder` is a function with a parameter `images`."""
    function = spec.function if isinstance(spec, Function) else spec
    try:
        return "images" in inspect.signature(function).parameters  # type: ignore[arg-type]
    except (TypeError, ValueError):  # It is no function, or a built-in one with no signature.
        return False


def computed(
    name: str, vector_store: VectorStore, compute: Callable[[list[str]], object], size: int | None
) -> Embedder:
    """An embedder that computes `size` texts at a time, or all at once if that is None."""

    def fill(texts: Mapping[str, str]) -> None:
        for keys in _chunks(texts, size):
            vector_store.add_vectors(
                name, packed(name, keys, compute([texts[key] for key in keys]))
            )

    return Embedder(name, vector_store, fill)


def _chunks(texts: Mapping[str, str], size: int | None) -> Iterator[list[str]]:
    """Keys in groups of texts of like length, or all at once in their order."""
    if size is None:
        yield list(texts)
        return
    keys = sorted(texts, key=lambda key: len(texts[key]))
    for start in range(0, len(keys), size):
        yield keys[start : start + size]
