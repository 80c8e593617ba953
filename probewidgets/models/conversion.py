"""From a Hugging Face checkpoint to a CTranslate2 model, without torch."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

from probewidgets.core.records import Json, digest
from probewidgets.errors import ModelError
from probewidgets.models.machine import cache_folder, model_file, required_file

ARCHITECTURES = ("llama", "qwen2", "qwen3")
_VERSION = 1
"""Part of the cache key, so that a change here converts again."""

Weights = Callable[[str], NDArray[np.float32] | None]


def check_loadable(source: str, config: Json) -> None:
    """Refuse, before its weights are downloaded, a model that would be run wrongly."""
    kind = config.get("model_type")
    if kind not in ARCHITECTURES:
        obstacle = f"its architecture is {kind!r}"
    elif "quantization_config" in config:
        obstacle = "its weights are quantised"
    elif _scaling(config) not in ("default", "llama3"):
        obstacle = f"it scales its rotary positions by {_scaling(config)!r}"
    elif config.get("use_sliding_window"):
        obstacle = "it uses sliding-window attention"
    elif config.get("hidden_act", "silu") != "silu":
        obstacle = f"its activation is {config['hidden_act']!r}"
    else:
        return
    raise ModelError(
        f"local/{source} cannot run in the embedded engine, because {obstacle}. That engine loads "
        f"unquantised {', '.join(ARCHITECTURES)} models. Serve this one with Ollama, vLLM or "
        'llama-server, and pass "ollama/<name>", "vllm/<name>" or pw.Endpoint(name, base_url=...).'
    )


def converted(source: str, config: Json, vocabulary: Sequence[str]) -> Path:
    """The folder of the converted model, which is made on first use."""
    files = weight_files(source)
    folder = cache_folder() / "models" / digest(_VERSION, config, fingerprint(files))
    if (folder / "model.bin").exists():
        return folder
    spec = _spec(config, read_weights(files))
    spec.register_vocabulary(list(vocabulary))
    spec.config.layer_norm_epsilon = config["rms_norm_eps"]
    spec.config.bos_token = spec.config.eos_token = spec.config.unk_token = vocabulary[0]
    spec.validate()
    spec.optimize(quantization="float32")  # int8 changes most of a small model's answers.
    folder.parent.mkdir(parents=True, exist_ok=True)
    # Written aside and then renamed, so that an interrupt leaves no half of a model.
    with TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, "model")
        draft.mkdir()
        spec.save(str(draft))
        if not folder.exists():
            draft.rename(folder)
    return folder


def weight_files(source: str) -> list[Path]:
    """The model's safetensors files, downloaded if need be."""
    if whole := model_file(source, "model.safetensors"):
        return [whole]
    if not (index := model_file(source, "model.safetensors.index.json")):
        raise ModelError(f"{source} has no model.safetensors. Other weight formats are not read.")
    shards = set(json.loads(index.read_bytes())["weight_map"].values())
    return [required_file(source, shard) for shard in sorted(shards)]


def fingerprint(files: Sequence[Path]) -> list[Json]:
    """Changes when any of the files does, and costs no reading."""
    return [[file.name, file.stat().st_size, file.stat().st_mtime_ns] for file in files]


def read_weights(files: Sequence[Path]) -> Weights:
    """Gives a tensor by name, in float32, or None if the checkpoint has none of that name."""
    import ml_dtypes  # noqa: F401 - teaches numpy the bfloat16 that most checkpoints use
    from safetensors import safe_open

    opened: list[Any] = [safe_open(file, "numpy") for file in files]
    homes = {name: file for file in opened for name in file.keys()}  # noqa: SIM118 - not a dict
    return lambda name: homes[name].get_tensor(name).astype(np.float32) if name in homes else None


def _rotary(config: Json) -> Json:
    return config.get("rope_parameters") or config.get("rope_scaling") or {}


def _scaling(config: Json) -> Json:
    return _rotary(config).get("rope_type") or _rotary(config).get("type", "default")


def head_width(config: Json) -> int:
    """The length of one attention head's vectors."""
    return int(config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"])


def _spec(config: Json, weights: Weights) -> Any:
    from ctranslate2.specs import Activation, RotaryScalingType, TransformerDecoderModelSpec

    heads = config["num_attention_heads"]
    shared_heads, width = config.get("num_key_value_heads") or heads, head_width(config)
    rotary, scaled = _rotary(config), _scaling(config) == "llama3"
    spec = TransformerDecoderModelSpec.from_config(
        config["num_hidden_layers"],
        heads,
        activation=Activation.SWISH,
        ffn_glu=True,
        rms_norm=True,
        rotary_dim=width,
        rotary_interleave=False,
        rotary_base=rotary.get("rope_theta") or config.get("rope_theta", 10_000),
        rotary_scaling_type=RotaryScalingType.Llama3 if scaled else None,
        rotary_scaling_factor=rotary.get("factor", 1),
        original_max_position_embeddings=rotary.get("original_max_position_embeddings", 0),
        num_heads_kv=None if shared_heads == heads else shared_heads,
        head_dim=width,
        qk_norm=config["model_type"] == "qwen3",
    )
    decoder = spec.decoder
    decoder.scale_embeddings = False
    decoder.embeddings.weight = weights("model.embed_tokens.weight")
    decoder.layer_norm.gamma = weights("model.norm.weight")
    tied = config.get("tie_word_embeddings", False)
    decoder.projection.weight = decoder.embeddings.weight if tied else weights("lm_head.weight")
    for number, layer in enumerate(decoder.layer):
        _fill_layer(layer, weights, f"model.layers.{number}")
        if scaled:
            layer.self_attention.rotary_low_freq_factor = np.float32(rotary["low_freq_factor"])
            layer.self_attention.rotary_high_freq_factor = np.float32(rotary["high_freq_factor"])
    return spec


def _fill_layer(layer: Any, weights: Weights, at: str) -> None:
    attention, feed_forward = layer.self_attention, layer.ffn
    attention.layer_norm.gamma = weights(f"{at}.input_layernorm.weight")
    feed_forward.layer_norm.gamma = weights(f"{at}.post_attention_layernorm.weight")
    for norm in ("q_norm", "k_norm"):
        if hasattr(attention, norm):
            getattr(attention, norm).gamma = weights(f"{at}.self_attn.{norm}.weight")
    for linear, parts in (
        (attention.linear[0], ["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"]),
        (attention.linear[1], ["self_attn.o_proj"]),
        (feed_forward.linear_0, ["mlp.gate_proj"]),
        (feed_forward.linear_0_noact, ["mlp.up_proj"]),
        (feed_forward.linear_1, ["mlp.down_proj"]),
    ):
        for kind in ("weight", "bias"):
            found = [w for part in parts if (w := weights(f"{at}.{part}.{kind}")) is not None]
            if len(found) == len(parts):
                setattr(linear, kind, np.concatenate(found))
