"""The default encoder of images: DINOv2-small, a vision transformer, in NumPy.

Oquab et al., "DINOv2: Learning Robust Visual Features without Supervision", TMLR 2024. The
weights are its authors' own, which come as safetensors and not as ONNX.
"""

import io
from collections.abc import Sequence
from functools import cache
from typing import Any, TypeAlias

import numpy as np

from probewidgets.core.ports import Vectors
from probewidgets.errors import ModelError
from probewidgets.models.machine import required_file

SOURCE = "facebook/dinov2-small"
WIDTH = 384
SIDE = 112
"""Pixels. Half of the usual size takes a quarter of the time, and still tells the subject."""
_PATCH, _LAYERS, _HEADS = 14, 12, 6
_GRID = SIDE // _PATCH
_BATCH = 8
_MEAN, _DEVIATION = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)

Weights: TypeAlias = dict[str, Vectors]


def embed(files: Sequence[bytes]) -> Vectors:
    """The class token of each image, given as its file's bytes."""
    batches = (files[start : start + _BATCH] for start in range(0, len(files), _BATCH))
    return np.concatenate([_encode(np.stack([*map(_pixels, batch)]), _load()) for batch in batches])


def opened(file: bytes) -> Any:
    """A Pillow image in RGB, upright, with white behind whatever is transparent."""
    import PIL.Image
    import PIL.ImageOps

    picture = PIL.Image.open(io.BytesIO(file), formats=("PNG", "JPEG", "GIF", "WEBP"))
    upright = PIL.ImageOps.exif_transpose(picture).convert("RGBA")
    return PIL.Image.alpha_composite(PIL.Image.new("RGBA", upright.size, "white"), upright).convert(
        "RGB"
    )


def _pixels(file: bytes) -> Vectors:
    """Squeezed to a square, since a crop would cut the axes off a chart."""
    pixels = np.asarray(opened(file).resize((SIDE, SIDE), reducing_gap=3), np.float32)
    return np.asarray((pixels / 255 - _MEAN) / _DEVIATION)


@cache
def _load() -> Weights:
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    file = required_file(SOURCE, "model.safetensors")
    try:
        weights: Weights = load_file(file)
    except SafetensorError as error:
        raise ModelError(
            f"{SOURCE} does not load ({error}). Delete {file.parents[2]} and run this again."
        ) from None
    # The positions were learned on a larger grid of patches, and are scaled down to ours.
    first, rest = np.split(weights["embeddings.position_embeddings"][0], [1])
    scale = _bicubic(side := round(len(rest) ** 0.5))
    scaled = np.einsum("ay,bx,yxc->abc", scale, scale, rest.reshape(side, side, -1), optimize=True)
    weights["positions"] = np.vstack([first, scaled.reshape(-1, WIDTH)])
    return weights


def _bicubic(side: int) -> Vectors:
    """A matrix that resamples `side` points to the grid's, as PyTorch did in training.

    It is Keys's kernel with a = -0.75. Pillow also smooths, which gives other vectors.
    """
    centres = (np.arange(_GRID) + 0.5) * side / _GRID - 0.5
    d = np.abs(centres[:, None] - np.arange(side))
    near, far = (1.25 * d - 2.25) * d * d + 1, -0.75 * (((d - 5) * d + 8) * d - 4)
    return np.asarray(np.select([d <= 1, d < 2], [near, far]), np.float32)


def _encode(pixels: Vectors, weights: Weights) -> Vectors:
    def linear(x: Vectors, name: str) -> Vectors:
        matrix = weights[f"{name}.weight"].reshape(len(bias := weights[f"{name}.bias"]), -1)
        return np.asarray(x.reshape(-1, x.shape[-1]) @ matrix.T + bias).reshape(*x.shape[:-1], -1)

    def normed(x: Vectors, name: str) -> Vectors:
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-6)
        return np.asarray(x * weights[f"{name}.weight"] + weights[f"{name}.bias"])

    def attended(x: Vectors, name: str) -> Vectors:
        query, key, value = (
            linear(x, f"{name}.attention.{part}").reshape(*x.shape[:2], _HEADS, -1).swapaxes(1, 2)
            for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(2, 3) / (WIDTH // _HEADS) ** 0.5
        shares = np.exp(scores - scores.max(-1, keepdims=True))
        mixed = shares / shares.sum(-1, keepdims=True) @ value
        return linear(mixed.swapaxes(1, 2).reshape(x.shape), f"{name}.output.dense")

    count = len(pixels)
    patches = pixels.reshape(count, _GRID, _PATCH, _GRID, _PATCH, 3).transpose(0, 1, 3, 5, 2, 4)
    x = linear(patches.reshape(count, _GRID**2, -1), "embeddings.patch_embeddings.projection")
    x = np.concatenate([weights["embeddings.cls_token"].repeat(count, 0), x], 1)
    x += weights["positions"]
    for layer in (f"encoder.layer.{number}" for number in range(_LAYERS)):
        mixed = attended(normed(x, f"{layer}.norm1"), f"{layer}.attention")
        x += weights[f"{layer}.layer_scale1.lambda1"] * mixed
        inner = _gelu(linear(normed(x, f"{layer}.norm2"), f"{layer}.mlp.fc1"))
        x += weights[f"{layer}.layer_scale2.lambda1"] * linear(inner, f"{layer}.mlp.fc2")
    return normed(x[:, 0], "layernorm")


def _gelu(x: Vectors) -> Vectors:
    """The approximation by tanh, which NumPy computes many times faster than SciPy does erf."""
    return np.asarray(0.5 * x * (1 + np.tanh(0.7978846 * x * (1 + 0.044715 * x * x))))
