"""A real llama-server with SmolLM2-135M, and one with SmolVLM-256M."""

from typing import Literal

import pandas as pd
import PIL.Image
import PIL.ImageDraw
import pytest
from pydantic import BaseModel

import probewidgets as pw
from probewidgets.core.records import Case
from probewidgets.errors import ProbeWarning
from probewidgets.models import Endpoint, HelperModel, embedder, resolve
from tests.models.asking import ask, put
from tests.models.cases import picture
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


def test_a_picture_for_a_model_that_takes_only_text_is_an_error_of_one_case(runner, url):
    (reply,) = put(runner, Endpoint("smol", base_url=url), Case("1", "What?", images=(picture(),)))
    assert "does not take a part of this case" in reply.error


@pytest.mark.optin
@pytest.mark.timeout(1200)
def test_image_questions_on_a_vision_model(tmp_path):
    """The question is the same each time, so only the picture can give the answer."""
    colours = ["red", "green", "blue"]
    for colour in colours:
        canvas = PIL.Image.new("RGB", (256, 256), "white")
        PIL.ImageDraw.Draw(canvas).ellipse((40, 40, 216, 216), fill=colour)
        canvas.save(tmp_path / f"{colour}.png")
    data = pd.DataFrame(
        {
            "question": "What color is the circle? Answer with one word.",
            "images": [[str(tmp_path / f"{name}.png")] for name in (*colours, "missing")],
            "reference": [*colours, "black"],
        }
    )
    with llama_server("vision") as address, pytest.warns(ProbeWarning, match="image"):
        model = Endpoint("smol", base_url=address, temperature=0, max_tokens=6, concurrency=1)
        study = pw.Study(data, model=model, path=tmp_path / "s.study")
        study.evaluate()
    assert list(study.to_frame()["status"]) == ["correct"] * 3 + ["error"]
    # The server has stopped, so this is a replay.
    assert study.evaluate().to_frame()["score"].sum() == 3
