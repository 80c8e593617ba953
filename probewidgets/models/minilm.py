"""The default embedder: all-MiniLM-L6-v2, through onnxruntime."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from probewidgets.core.ports import Vectors
from probewidgets.errors import ModelError
from probewidgets.models.machine import required_file, threads
from probewidgets.models.tokenizing import Tokenizer

SOURCE = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 256
"""The length at which the model's authors cut texts."""
_BATCH_TOKENS = 1024
"""Small batches stay in the processor's cache, and are faster than large ones."""


@cache
def _load() -> tuple[Tokenizer, Any]:
    import onnxruntime

    vocabulary, weights = (required_file(SOURCE, f) for f in ("tokenizer.json", "onnx/model.onnx"))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads()
    try:
        tokenizer = Tokenizer(vocabulary, MAX_TOKENS)
        session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no narrower base.
        raise ModelError(
            f"{SOURCE} does not load ({error}). Delete {vocabulary.parents[2]} and run this again."
        ) from None
    return tokenizer, session


def embed(texts: Sequence[str]) -> Vectors:
    """The mean of each text's token vectors."""
    tokenizer, session = _load()
    # Cutting first keeps a huge text from being tokenised only to be dropped.
    cut = [text[: 40 * MAX_TOKENS].encode(errors="replace").decode() for text in texts]
    tokens = tokenizer.encode_batch(cut)
    vectors = np.empty((len(texts), 384), np.float32)
    for rows in _batches([len(ids) for ids in tokens]):
        ids = np.zeros((len(rows), len(tokens[rows[0]])), np.int64)
        mask = np.zeros_like(ids)
        for at, row in enumerate(rows):
            ids[at, : len(tokens[row])] = tokens[row]
            mask[at, : len(tokens[row])] = 1
        feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        weights = (mask / mask.sum(axis=1, keepdims=True)).astype(np.float32)
        vectors[rows] = (weights[:, None, :] @ session.run(None, feed)[0])[:, 0]
    return vectors


def _batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Rows of like length, longest first, so that little is padded."""
    order = sorted(range(len(lengths)), key=lambda row: -lengths[row])
    start = 0
    while start < len(order):
        size = max(1, _BATCH_TOKENS // lengths[order[start]])
        yield order[start : start + size]
        start += size
