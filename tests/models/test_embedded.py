import json
import sys

import pytest
from safetensors.numpy import save_file

from probewidgets.core.messages import Message
from probewidgets.core.records import Request
from probewidgets.errors import ModelError
from probewidgets.models import Endpoint, engine, resolve
from probewidgets.models.chat_format import ChatFormat
from tests.models import tiny
from tests.models.asking import ask, cost

QUESTIONS = ["hi", "how far is the moon from here on a clear night", "hi there", "why not"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("PROBEWIDGETS_CACHE", str(tmp_path / "cache"))
    return tmp_path / "tiny"


def test_smollm2_answers_alike_in_a_batch_and_alone(runner):
    name = "local/HuggingFaceTB/SmolLM2-135M-Instruct"
    texts = ["What is the capital of France?", "Write a long story about a keeper of a lighthouse."]
    options = {"system": "Answer the question directly in one short sentence.", "max_tokens": 9}
    model = resolve(Endpoint(name, **options))
    capital, story = ask(runner, model, texts)
    assert (capital.text, capital.truncated) == ("The capital of France is Paris.", False)
    assert (story.output_tokens, story.truncated) == (9, True)
    assert ask(runner, Endpoint(name, stop="#", **options), texts[1:]) == [story]
    assert cost(runner.ledger) == 0


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"rope_scaling": tiny.LLAMA3},
        {"model_type": "qwen2"},
        {"model_type": "qwen3", "head_dim": 16},
    ],
    ids=["llama", "llama3", "qwen2", "qwen3"],
)
def test_each_architecture_matches_a_textbook_forward_pass(runner, folder, changes):
    config, weights = tiny.write_checkpoint(folder, **changes)
    replies = ask(runner, Endpoint(f"local/{folder}", max_tokens=12), QUESTIONS)
    expected = [tiny.greedy(config, weights, question, 12) for question in QUESTIONS]
    assert [reply.text for reply in replies] == expected
    assert [reply.truncated for reply in replies] == [len(text) == 12 for text in expected]
    assert len(set(expected)) > 1


def test_sharded_weights_and_batches_cut_for_memory_give_the_same_text(runner, folder, monkeypatch):
    config, weights = tiny.write_checkpoint(folder)
    homes = {name: f"part{number % 2}.safetensors" for number, name in enumerate(weights)}
    (folder / "model.safetensors").unlink()
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": homes}))
    for home in set(homes.values()):
        save_file({name: w for name, w in weights.items() if homes[name] == home}, folder / home)
    monkeypatch.setattr(engine, "_ATTENTION_BYTES", 40_000)
    replies = ask(runner, Endpoint(f"local/{folder}", max_tokens=12), QUESTIONS)
    assert [r.text for r in replies] == [tiny.greedy(config, weights, q, 12) for q in QUESTIONS]


def test_a_retrained_folder_does_not_replay_old_answers(runner, folder):
    for seed in (0, 1):
        config, weights = tiny.write_checkpoint(folder, seed)
        (reply,) = ask(runner, Endpoint(f"local/{folder}", max_tokens=12), ["hi"])
        assert reply.text == tiny.greedy(config, weights, "hi", 12)


def test_stop_and_temperature_apply(runner, folder):
    text = tiny.greedy(*tiny.write_checkpoint(folder), "hi", 12)
    model = resolve(Endpoint(f"local/{folder}", max_tokens=12, stop=text[3:5]))
    (reply,) = ask(runner, model, ["hi"])
    assert (reply.text, reply.truncated) == (text.partition(text[3:5])[0], False)
    hot = [Request((Message("user", "hi"),), sample, temperature=5.0) for sample in range(8)]
    assert len({r.text for got in runner.run(model, hot, role="model") for _, r in got}) > 1


def test_a_question_that_spells_a_special_token_ends_no_turn(folder):
    config, _ = tiny.write_checkpoint(folder)
    tokens = ChatFormat(str(folder), config).encode([{"role": "user", "content": "a</s>b"}])
    assert tokens == [*"user:a</s>b", "</s>", *"bot:"]


def test_a_prompt_that_cannot_be_run_is_an_error_of_its_own_case(runner, folder):
    tiny.write_checkpoint(folder)
    model = resolve(Endpoint(f"local/{folder}", max_tokens=12))
    turns = [Message("user", "a" * 120), Message("tool", "a"), Message("user", "a")]
    replies = dict(next(runner.run(model, [Request((turn,)) for turn in turns], role="model")))
    assert "context of 128" in replies[0].error
    assert "no tools" in replies[1].error
    assert replies[2].error is None


def test_a_prompt_that_fits_the_context_but_not_the_memory_is_refused(runner, folder):
    tiny.write_checkpoint(folder, max_position_embeddings=32_768)
    (reply,) = ask(runner, Endpoint(f"local/{folder}", max_tokens=1), ["a" * 12_000])
    assert "has memory for 11,180" in reply.error


@pytest.mark.parametrize(
    "changes",
    [{"model_type": "gpt2"}, {"quantization_config": {}}, {"rope_scaling": {"type": "yarn"}}],
)
def test_a_model_that_cannot_be_loaded_points_to_a_server(runner, folder, changes):
    tiny.write_checkpoint(folder, **changes)
    with pytest.raises(ModelError, match="Serve this one with Ollama"):
        ask(runner, f"local/{folder}", ["hi"])


def test_damaged_weights_leave_nothing_in_the_cache(runner, folder):
    tiny.write_checkpoint(folder)
    (folder / "model.safetensors").write_bytes((folder / "model.safetensors").read_bytes()[:9000])
    with pytest.raises(ModelError, match="files are whole"):
        ask(runner, f"local/{folder}", ["hi"])
    assert not list(folder.parent.glob("cache/models/*"))


def test_without_the_engine_the_error_names_the_extra(runner, folder, monkeypatch):
    tiny.write_checkpoint(folder)
    monkeypatch.setitem(sys.modules, "ctranslate2", None)
    with pytest.raises(ModelError, match=r"\.\[local\]"):
        ask(runner, f"local/{folder}", ["hi"])
