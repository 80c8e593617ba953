"""Batched generation on the CPU, with CTranslate2."""

import importlib
import json
import math
import os
import threading
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any
from weakref import WeakValueDictionary

from probewidgets.core.records import Json, Reply
from probewidgets.errors import ModelError
from probewidgets.models import conversion
from probewidgets.models.chat_format import ChatFormat
from probewidgets.models.grouping import batches
from probewidgets.models.machine import cache_folder, required_file, threads

_ATTENTION_BYTES = 1_000_000_000
"""The most that one batch's keys and values may take. Long prompts go in smaller batches."""
_SCORES_BYTES = 2_000_000_000
"""The most that reading one prompt may take: each head scores each pair of its tokens at once."""

_loading = threading.Lock()
_loaded: WeakValueDictionary[str, "Engine"] = WeakValueDictionary()


def load(source: str, version: str) -> "Engine":
    """The engine for a folder or hub id. Models that differ only in settings share one."""
    with _loading:
        if (engine := _loaded.get(source + version)) is None:
            try:
                engine = _loaded[source + version] = Engine(source)
            except ModelError:
                raise
            except ImportError as error:
                raise ModelError(
                    f"local/{source} needs the {error.name} package. Install the embedded engine, "
                    'in your clone of probewidgets, with: pip install ".[local]"'
                ) from None
            except Exception as error:  # Each library has its own errors for a damaged file.
                raise ModelError(
                    f"local/{source} does not load ({type(error).__name__}: {error}). Check that "
                    f"its files are whole, and that {cache_folder()} has room for a float32 copy."
                ) from error
        return engine


def _import_engine() -> Any:
    """CTranslate2, with two settings that it reads from the environment."""
    # Each step copies the keys and values. Without a cache of blocks to copy them into, a large
    # batch spends half its time in page faults.
    os.environ.setdefault("CT2_CPU_ALLOCATOR_CACHE_MB", "384")
    # OpenMP's threads wait for each other after every operation. By default they spin, and on a
    # busy machine that takes the processor from the very thread that they are waiting for.
    chosen = "OMP_WAIT_POLICY" in os.environ
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    try:
        return importlib.import_module("ctranslate2")
    finally:
        if not chosen:  # It is read on loading, and the user's other libraries keep their default.
            del os.environ["OMP_WAIT_POLICY"]


class Engine:
    """One loaded model."""

    def __init__(self, source: str) -> None:
        ctranslate2 = _import_engine()
        config = json.loads(required_file(source, "config.json").read_bytes())
        conversion.check_loadable(source, config)
        self.format = ChatFormat(source, config)
        self.context: int = config["max_position_embeddings"]
        folder = conversion.converted(source, config, self.format.vocabulary)
        self._generator = ctranslate2.Generator(
            str(folder), compute_type="float32", intra_threads=threads()
        )
        # CTranslate2 keeps keys and values for every head, also where the model shares them.
        heads, width = config["num_attention_heads"], conversion.head_width(config)
        self._room = _ATTENTION_BYTES // (2 * 4 * heads * width * config["num_hidden_layers"])
        self.longest_prompt = math.isqrt(_SCORES_BYTES // (4 * heads))

    def generate(self, prompts: Sequence[list[str]], settings: Mapping[str, Json]) -> list[Reply]:
        """A reply to each prompt, in order."""
        replies: dict[int, Reply] = {}
        for rows in batches(
            [len(prompt) for prompt in prompts], settings["max_tokens"], self._room
        ):
            answered = self._batch([prompts[row] for row in rows], settings)
            replies.update(zip(rows, answered, strict=True))
        return [replies[row] for row in range(len(prompts))]

    def _batch(self, prompts: Sequence[list[str]], settings: Mapping[str, Json]) -> list[Reply]:
        # What all prompts start with, such as the system turn, is computed once for the batch.
        columns = zip(*(prompt[:-2] for prompt in prompts), strict=False)
        shared = [column[0] for column in takewhile(lambda c: len(set(c)) == 1, columns)]
        results = self._generator.generate_batch(
            [prompt[len(shared) :] for prompt in prompts],
            static_prompt=shared or None,
            cache_static_prompt=False,
            include_prompt_in_result=False,
            end_token=self.format.ends,
            return_end_token=True,
            max_length=settings["max_tokens"],
            **_sampling(settings),
        )
        return [
            self._reply(len(prompt), result.sequences_ids[0], settings.get("stop", ()))
            for prompt, result in zip(prompts, results, strict=True)
        ]

    def _reply(self, prompt_length: int, ids: list[int], stops: Sequence[str]) -> Reply:
        ended = bool(ids) and ids[-1] in self.format.ends
        text = self.format.decode(ids[:-1] if ended else ids)
        for stop in stops:
            text, found, _ = text.partition(stop)
            ended |= bool(found)
        return Reply(text, truncated=not ended, input_tokens=prompt_length, output_tokens=len(ids))


def _sampling(settings: Mapping[str, Json]) -> dict[str, Any]:
    if not settings.get("temperature"):
        return {}
    return {
        "sampling_topk": 0,
        "sampling_topp": settings.get("top_p", 1.0),
        "sampling_temperature": settings["temperature"],
    }
