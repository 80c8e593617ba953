"""A real llama-server with SmolLM2-135M."""

from typing import Literal

import pytest
from pydantic import BaseModel

from probewidgets.models import Endpoint, HelperModel, embedder, resolve
from tests.models.asking import ask
from tests.models.llama import llama_server

BRIEF = "Answer the question directly in one short sentence."


@pytest.fixture(scope="module")
def url():
    with llama_server("135M", "--embeddings", "--pooling", "mean", context=256) as address:
        yield address


def test_chat(runner, url):
    model = Endpoint("smol", base_url=url, system=BRIEF, temperature=0, max_tokens=9)
    capital, story = ask(runner, model, ["What is the capital of France?", "Write a long story."])
    assert (capital.text, capital.truncated) == ("The capital of France is Paris.", False)
    assert (capital.input_tokens, story.output_tokens, story.truncated) == (30, 9, True)


def test_schema(runner, url):
    class Choice(BaseModel, extra="forbid"):
        pet: Literal["cat", "dog"]

    model = resolve(Endpoint("smol", base_url=url, system=BRIEF, temperature=0, max_tokens=30))
    (choice,) = HelperModel(runner, model).ask(["Which pet barks?"], Choice)
    assert isinstance(choice, Choice)
    assert "adapted" not in model.description


def test_embeddings(runner, url):
    texts = ["The cat sleeps.", "The cat is asleep.", "x = f(12) + 7"]
    vectors = embedder(Endpoint("smol", base_url=url), runner)(texts)
    assert vectors.shape == (3, 576)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2]


def test_context_overflow_is_an_error_of_one_case(runner, url):
    model = resolve(Endpoint("smol", base_url=url, system=BRIEF, max_tokens=1))
    overflow, fine = ask(runner, model, ["many words " * 300, "Hi"])
    assert "exceed_context_size_error" in overflow.error
    assert fine.error is None
    assert "adapted" not in model.description
