"""Converts SmolLM2 and SmolVLM to llama.cpp's format, once. conda-forge ships no converter."""

import json
import tempfile
from pathlib import Path

import numpy as np

from probewidgets.models.conversion import read_weights, weight_files
from probewidgets.models.machine import cache_folder, required_file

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
_VISION_LAYER_TENSORS = {
    "ln1": "layer_norm1",
    "ln2": "layer_norm2",
    "attn_q": "self_attn.q_proj",
    "attn_k": "self_attn.k_proj",
    "attn_v": "self_attn.v_proj",
    "attn_out": "self_attn.out_proj",
    "ffn_up": "mlp.fc1",
    "ffn_down": "mlp.fc2",
}


def language_model(name):
    return _converted(name, f"{name}.gguf", _language_model)


def vision_encoder(name):
    return _converted(name, f"{name}-vision.gguf", _vision_encoder)


def _converted(name, file_name, describe):
    path = cache_folder() / "gguf" / file_name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            writer, tensors = describe(f"HuggingFaceTB/{name}", Path(scratch, file_name))
            for tensor_name, tensor in tensors:
                # A build for any CPU converts half floats one at a time, which is slower.
                writer.add_tensor(tensor_name, tensor.astype(np.float32))
            writer.write_header_to_file()
            writer.write_kv_data_to_file()
            writer.write_tensors_to_file()
            writer.close()
            Path(scratch, file_name).replace(path)
    return path


def _settings(source, name):
    return json.loads(required_file(source, f"{name}.json").read_bytes())


def _language_model(source, path):
    import gguf

    whole, tokenizer, settings = (
        _settings(source, name) for name in ("config", "tokenizer", "tokenizer_config")
    )
    config = whole.get("text_config", whole)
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
    vocabulary |= {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    kinds = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.CONTROL if t in special else kinds.NORMAL for t in tokens])
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(vocabulary[settings["eos_token"]])
    writer.add_add_bos_token(False)
    writer.add_chat_template(settings["chat_template"])

    prefix = "model.text_model" if "text_config" in whole else "model"
    tensors = _tensors(config, read_weights(weight_files(source)), prefix)
    return writer, ((f"{name}.weight", tensor) for name, tensor in tensors)


def _tensors(config, weights, prefix):
    yield "token_embd", weights(f"{prefix}.embed_tokens.weight")
    yield "output_norm", weights(f"{prefix}.norm.weight")
    if not config["tie_word_embeddings"]:
        yield "output", weights("lm_head.weight")
    half = config["hidden_size"] // config["num_attention_heads"] // 2
    for layer in range(config["num_hidden_layers"]):
        for name, original in _LAYER_TENSORS.items():
            tensor = weights(f"{prefix}.layers.{layer}.{original}.weight")
            if name in ("attn_q", "attn_k"):
                # llama.cpp rotates neighbouring rows, where the checkpoint rotates a head's halves.
                halves = tensor.reshape(-1, 2, half, tensor.shape[1])
                tensor = halves.swapaxes(1, 2).reshape(tensor.shape)
            yield f"blk.{layer}.{name}", tensor


def _vision_encoder(source, path):
    import gguf

    whole, images = _settings(source, "config"), _settings(source, "preprocessor_config")
    config = whole["vision_config"]
    writer = gguf.GGUFWriter(path, "clip")
    writer.add_clip_has_vision_encoder(True)
    writer.add_clip_projector_type("idefics3")
    writer.add_vision_projection_dim(whole["text_config"]["hidden_size"])
    writer.add_vision_projector_scale_factor(whole["scale_factor"])
    writer.add_vision_image_size(config["image_size"])
    # The model's own setting enlarges every picture to 16 tiles, which takes minutes on a CPU.
    writer.add_vision_preproc_image_size(config["image_size"])
    writer.add_vision_patch_size(config["patch_size"])
    writer.add_vision_embedding_length(config["hidden_size"])
    writer.add_vision_feed_forward_length(config["intermediate_size"])
    writer.add_vision_block_count(config["num_hidden_layers"])
    writer.add_vision_head_count(config["num_attention_heads"])
    writer.add_vision_attention_layernorm_eps(config["layer_norm_eps"])
    writer.add_vision_image_mean(images["image_mean"])
    writer.add_vision_image_std(images["image_std"])
    writer.add_vision_use_gelu(True)
    return writer, _vision_tensors(config, read_weights(weight_files(source)))


def _vision_tensors(config, weights):
    yield "mm.model.fc.weight", weights("model.connector.modality_projection.proj.weight")
    yield (
        "v.position_embd.weight",
        weights("model.vision_model.embeddings.position_embedding.weight"),
    )
    names = {"patch_embd": "embeddings.patch_embedding", "post_ln": "post_layernorm"} | {
        f"blk.{layer}.{name}": f"encoder.layers.{layer}.{original}"
        for layer in range(config["num_hidden_layers"])
        for name, original in _VISION_LAYER_TENSORS.items()
    }
    for name, original in names.items():
        for kind in ("weight", "bias"):
            yield f"v.{name}.{kind}", weights(f"model.vision_model.{original}.{kind}")
