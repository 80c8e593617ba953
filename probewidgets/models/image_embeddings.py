"""Embeddings of cases' images, from DINOv2 or from the user's function, each computed once."""

from collections.abc import Sequence

import numpy as np

from probewidgets.core.likeness import EmbedImages
from probewidgets.core.messages import Image
from probewidgets.core.ports import Ledger, Vectors
from probewidgets.core.records import digest
from probewidgets.core.results import watch
from probewidgets.models import dinov2
from probewidgets.models.embeddings import computed, takes_images
from probewidgets.models.functions import Function, FunctionModel
from probewidgets.models.vectors import InMemory, UserCache

_MOST = 4
"""Images of one case that are looked at."""
_STEP = 32


def image_embedder(spec: object, ledger: Ledger) -> EmbedImages:
    """The `embedder` itself if it is a function with an `images` parameter, or else DINOv2."""
    if not takes_images(spec):
        return _by_dinov2
    function = FunctionModel(spec if isinstance(spec, Function) else Function(spec))  # type: ignore[arg-type]
    vector_store = InMemory() if function.anonymous else ledger

    def embed(texts: Sequence[str], images: Sequence[tuple[Image, ...]]) -> Vectors:
        pairs = [(text, _local(own)) for text, own in zip(texts, images, strict=True)]
        keys = [digest(text, [image.url for image in own]) for text, own in pairs]
        by_key = dict(zip(keys, pairs, strict=True))

        def compute(wanted: list[str]) -> object:
            pictures = [[dinov2.opened(i.data or b"") for i in by_key[key][1]] for key in wanted]
            return function.call([by_key[key][0] for key in wanted], {"images": pictures})

        return computed(f"{function.identity} images", vector_store, compute, _STEP)(keys)

    return embed


def _by_dinov2(_: Sequence[str], images: Sequence[tuple[Image, ...]]) -> Vectors:
    """The mean over each case's images."""
    local = [_local(own) for own in images]
    urls = list(dict.fromkeys(image.url for own in local for image in own))
    embed = computed(
        f"local/{dinov2.SOURCE} {dinov2.SIDE}",
        UserCache(),
        lambda wanted: dinov2.embed([Image(url).data or b"" for url in wanted]),
        _STEP,
    )
    found: dict[str, Vectors] = {}
    with watch("Embedding images", len(urls)) as progress:
        for start in range(0, len(urls), _STEP):
            found |= zip(
                urls[start : start + _STEP], embed(urls[start : start + _STEP]), strict=True
            )
            progress(len(found))
    vectors = np.zeros((len(local), dinov2.WIDTH), np.float32)
    for row, own in enumerate(local):
        if own:
            total = np.sum([found[image.url] for image in own], axis=0)
            vectors[row] = total / np.linalg.norm(total)
    return vectors


def _local(images: tuple[Image, ...]) -> list[Image]:
    """A web address is never fetched."""
    return [image for image in images if image.url.startswith("data:image/")][:_MOST]
