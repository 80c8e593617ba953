"""Local embedding with an empty cache, beside the unquantised model in a bare onnxruntime loop."""

import argparse
import os
import random
import tempfile
import time
from collections.abc import Callable
from unittest import mock

import numpy as np
import onnxruntime
from tokenizers import Padding, Tokenizer, Truncation

from probewidgets.models import Runner, embedder, minilm
from probewidgets.models.machine import required_file, threads
from probewidgets.store import Store

WORDS = "a farmer sells twelve eggs each day and buys flour for the price of three how many remain"


def bare_loop() -> Callable[[list[str]], np.ndarray]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads()
    session = onnxruntime.InferenceSession(required_file(minilm.SOURCE, "onnx/model.onnx"), options)
    tokenizer = Tokenizer.from_file(required_file(minilm.SOURCE, "tokenizer.json")).compile()
    shape = {"padding": Padding(), "truncation": Truncation(max_length=minilm.MAX_TOKENS)}

    def embed(texts: list[str]) -> np.ndarray:
        vectors = np.empty((len(texts), 384), np.float32)
        order = np.argsort([len(text) for text in texts])
        for rows in np.split(order, range(32, len(texts), 32)):
            encoded = tokenizer.encode_batch([texts[row] for row in rows], **shape)
            ids = np.array([one.ids for one in encoded])
            mask = np.array([one.attention_mask for one in encoded])
            feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
            vectors[rows] = (session.run(None, feed)[0] * mask[..., None].astype("f4")).sum(axis=1)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    return embed


def timed(embed: Callable[[list[str]], np.ndarray], texts: list[str]) -> tuple[float, np.ndarray]:
    began = time.process_time()
    vectors = embed(texts)
    return time.process_time() - began, vectors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="300 texts in place of 3,000")
    count, dice = 300 if parser.parse_args().quick else 3000, random.Random(0)
    lengths = (5 + int(dice.lognormvariate(3.4, 0.6)) for _ in range(count))
    texts = [" ".join(dice.choices(WORDS.split(), k=length)) for length in lengths]
    with tempfile.TemporaryDirectory() as os.environ["PROBEWIDGETS_CACHE"]:
        bare, runner = bare_loop(), Runner(Store(None).ledger)
        for embed in (bare, embedder(None, runner)):
            embed(["Loading is not timed."])
        baseline, expected = timed(bare, texts)
        first, vectors = timed(embedder(None, runner), texts)
        with mock.patch.object(minilm, "embed", wraps=minilm.embed) as model:
            second, _ = timed(embedder(None, runner), texts)
    print(f"bare loop: {baseline:.2f} s of CPU for {count:,} texts")
    print(f"probewidgets: {first:.2f} s, {first / baseline:.2f} times that")
    print(f"least cosine between their vectors: {(vectors * expected).sum(axis=1).min():.3f}")
    print(f"again: {second:.3f} s, and the model ran {model.call_count} times")


if __name__ == "__main__":
    main()
