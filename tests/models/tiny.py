"""Tiny random checkpoints, and a textbook forward pass to check the engine against."""

import json

import numpy as np
from safetensors.numpy import save_file

LETTERS = "abcdefghijklmnopqrstuvwxyz :<>/"
VOCABULARY = ["</s>", *LETTERS]
TEMPLATE = (
    "{% for m in messages %}{% if m.role == 'tool' %}{{ raise_exception('no tools') }}{% endif %}"
    "{{ m.role }}:{{ m.content }}{{ eos_token }}{% endfor %}bot:"
)
LLAMA3 = {
    "rope_type": "llama3",
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 32,
}


def write_checkpoint(folder, seed=0, **changes):
    config = {
        "model_type": "llama",
        "vocab_size": len(VOCABULARY),
        "hidden_size": 32,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "max_position_embeddings": 128,
        "rms_norm_eps": 1e-5,
        "rope_theta": 500.0,
        **changes,
    }
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    tokenizer = {
        "version": "1.0",
        "added_tokens": [{"id": 0, "content": "</s>", "special": True, **flags}],
        "decoder": {"type": "Fuse"},
        "model": {"type": "BPE", "vocab": {t: i for i, t in enumerate(VOCABULARY)}, "merges": []},
    }
    settings = {"eos_token": "</s>", "chat_template": TEMPLATE}
    folder.mkdir(exist_ok=True)
    for name, value in {
        "config": config,
        "tokenizer": tokenizer,
        "tokenizer_config": settings,
    }.items():
        (folder / f"{name}.json").write_text(json.dumps(value))
    random = np.random.default_rng(seed)
    weights = {
        name: (random.normal(size=shape) * 0.3 + ("norm" in name)).astype(np.float32)
        for name, shape in _shapes(config)
    }
    save_file(weights, folder / "model.safetensors")
    return config, weights


def _shapes(config):
    width = config.get("head_dim", 8)
    yield from {"model.embed_tokens.weight": (32, 32), "lm_head.weight": (32, 32)}.items()
    yield "model.norm.weight", 32
    for at in ("model.layers.0", "model.layers.1"):
        for name in ("input_layernorm", "post_attention_layernorm"):
            yield f"{at}.{name}.weight", 32
        for name, heads in (("q", 4), ("k", 2), ("v", 2)):
            yield f"{at}.self_attn.{name}_proj.weight", (heads * width, 32)
            if config["model_type"] == "qwen2":
                yield f"{at}.self_attn.{name}_proj.bias", heads * width
            if config["model_type"] == "qwen3" and name != "v":
                yield f"{at}.self_attn.{name}_norm.weight", width
        yield f"{at}.self_attn.o_proj.weight", (32, 4 * width)
        for name, shape in (("gate", (48, 32)), ("up", (48, 32)), ("down", (32, 48))):
            yield f"{at}.mlp.{name}_proj.weight", shape


def greedy(config, weights, question, count):
    """The reply to one user turn, one token at a time and with no cache."""
    ids = [VOCABULARY.index(token) for token in (*f"user:{question}", "</s>", *"bot:")]
    text = ""
    while len(text) < count and (token := _next_token(config, weights, ids)):
        ids.append(token)
        text += VOCABULARY[token]
    return text


def _next_token(config, weights, ids):
    def norm(x, name):
        return x / np.sqrt((x * x).mean(-1, keepdims=True) + 1e-5) * weights[f"{name}.weight"]

    def linear(x, name):
        return x @ weights[f"{name}.weight"].T + weights.get(f"{name}.bias", 0)

    def heads(x, name):
        x = (
            linear(x, f"{name}_proj")
            .reshape(len(ids), -1, config.get("head_dim", 8))
            .swapaxes(0, 1)
        )
        x = norm(x, f"{name}_norm") if f"{name}_norm.weight" in weights else x
        return np.repeat(x, 4 // len(x), axis=0)

    x = weights["model.embed_tokens.weight"][ids].astype(float)
    for at in ("model.layers.0", "model.layers.1"):
        q, k, v = (heads(norm(x, f"{at}.input_layernorm"), f"{at}.self_attn.{n}") for n in "qkv")
        scores = _rotated(q, config) @ _rotated(k, config).swapaxes(1, 2) / np.sqrt(q.shape[-1])
        shares = np.tril(np.exp(scores))
        mixed = (shares / shares.sum(-1, keepdims=True) @ v).swapaxes(0, 1).reshape(len(ids), -1)
        x = x + linear(mixed, f"{at}.self_attn.o_proj")
        y = norm(x, f"{at}.post_attention_layernorm")
        gate, up = linear(y, f"{at}.mlp.gate_proj"), linear(y, f"{at}.mlp.up_proj")
        x = x + linear(gate / (1 + np.exp(-gate)) * up, f"{at}.mlp.down_proj")
    return int(linear(norm(x[-1], "model.norm"), "lm_head").argmax())


def _rotated(x, config):
    speeds = config["rope_theta"] ** -(np.arange(0, x.shape[-1], 2) / x.shape[-1])
    if "rope_scaling" in config:
        kept = np.clip((32 * speeds / (2 * np.pi) - 1) / (4 - 1), 0, 1)
        speeds = speeds * (kept + (1 - kept) / 8)
    angles = np.arange(x.shape[1])[:, None] * speeds
    first, second = np.split(x, 2, axis=-1)
    cos, sin = np.cos(angles), np.sin(angles)
    return np.concatenate([first * cos - second * sin, second * cos + first * sin], axis=-1)
