"""The default embedder: all-MiniLM-L6-v2, through onnxruntime."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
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
WEIGHTS = "onnx/model_quantized.onnx"
"""In 8 bits: a quarter of the download, and vectors with a cosine of 0.99 to the exact ones."""


@cache
def _load() -> tuple[Tokenizer, Any]:
    import onnxruntime

    vocabulary, weights = (required_file(SOURCE, f) for f in ("tokenizer.json", WEIGHTS))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Its own threads would spin while they wait.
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

    def mean(text: list[int]) -> Vectors:
        ids = np.array([text], np.int64)
        feed = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        return np.asarray(session.run(None, feed)[0][0].mean(axis=0))

    # One text at a time. The quantised model scales each layer's input as a whole, so in a batch
    # a text's vector would depend on its neighbours.
    with ThreadPoolExecutor(threads() or os.cpu_count()) as pool:
        return np.array(list(pool.map(mean, tokens)), np.float32)
