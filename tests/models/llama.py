"""Starts a real llama-server on loopback, with a SmolLM2 that is converted once and cached."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import numpy as np
import pytest

from probewidgets.models.conversion import read_weights, weight_files
from probewidgets.models.machine import cache_folder, required_file, threads

_LAYER_TENSORS = {
    "attn_norm": "input_layernorm",
    "ffn_norm": "post_attention_layernorm",
    "attn_q": "self_attn.q_proj",
    "attn_k": "self_attn.k_proj",
    "attn_v": "self_attn.v_proj",
    "attn_output": "self_attn.o_proj",
    "ffn_gate": "mlp.gate_proj",
    "ffn_up": "mlp.up_proj",
    "ffn_down": "mlp.down_proj",
}


@contextmanager
def llama_server(size="135M", *options, context=2048, slots=1):
    """Yields the base URL. `size` is 135M, 360M or 1.7B, and the slots share the context."""
    command = [_program(), "--model", gguf_file(size), "--host", "127.0.0.1", "--no-warmup"]
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command += ["--port", port, "--ctx-size", context, "--parallel", slots, *options]
    command += ["--threads", threads() or -1]
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen([str(part) for part in command], stdout=log, stderr=log)
        try:
            while not _healthy(port):
                if process.poll() is not None:
                    log.seek(0)
                    pytest.fail(f"llama-server ended at once:\n{log.read()[-3000:]}")
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()
            process.wait()


def _program():
    program = shutil.which(os.environ.get("PROBEWIDGETS_LLAMA_SERVER") or "llama-server")
    if program is None:
        absent = pytest.fail if os.environ.get("CI") else pytest.skip
        absent("llama-server is not on PATH, and PROBEWIDGETS_LLAMA_SERVER does not name it.")
    return program


def _healthy(port):
    address = f"http://127.0.0.1:{port}/health"
    with suppress(OSError), build_opener(ProxyHandler({})).open(address, timeout=5):
        return True
    return False


def gguf_file(size):
    path = cache_folder() / "gguf" / f"SmolLM2-{size}-Instruct.gguf"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            _write_gguf(f"HuggingFaceTB/{path.stem}", Path(scratch, path.name))
            Path(scratch, path.name).replace(path)
    return path


def _write_gguf(source, path):
    import gguf

    config, tokenizer, settings = (
        json.loads(required_file(source, f"{name}.json").read_bytes())
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])

    vocabulary, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    kinds = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.CONTROL if t in special else kinds.NORMAL for t in tokens])
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(settings["chat_template"])

    for name, tensor in _tensors(config, read_weights(weight_files(source))):
        # A build for any CPU converts half floats one at a time, which is slower than reading more.
        writer.add_tensor(f"{name}.weight", tensor.astype(np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _tensors(config, weights):
    yield "token_embd", weights("model.embed_tokens.weight")
    yield "output_norm", weights("model.norm.weight")
    half = config["hidden_size"] // config["num_attention_heads"] // 2
    for layer in range(config["num_hidden_layers"]):
        for name, original in _LAYER_TENSORS.items():
            tensor = weights(f"model.layers.{layer}.{original}.weight")
            if name in ("attn_q", "attn_k"):
                # llama.cpp rotates neighbouring rows, where the checkpoint rotates a head's halves.
                halves = tensor.reshape(-1, 2, half, tensor.shape[1])
                tensor = halves.swapaxes(1, 2).reshape(tensor.shape)
            yield f"blk.{layer}.{name}", tensor
