import numpy as np
import pytest

from probewidgets.core.records import Spending
from probewidgets.errors import CapReached, InputError, ModelError, ProbeWarning
from probewidgets.models import Function, Runner, embedder, minilm
from tests.models.asking import questions
from tests.models.scripted import Response, failure


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PROBEWIDGETS_CACHE", str(tmp_path))


def lengths(call):
    rows = [{"index": i, "embedding": [len(text), 1]} for i, text in enumerate(call.body["input"])]
    return Response({"data": rows[::-1], "usage": {"prompt_tokens": 7}})


def test_minilm_puts_like_texts_together_whatever_they_are_batched_with(runner):
    texts = ["A cat sleeps.", "A kitten naps.", "Tax law", "", "long " * 100_000, "a\ud800"]
    vectors = embedder(None, runner)(texts)
    assert (vectors.shape, vectors.dtype) == ((6, 384), np.float32)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-6)
    assert vectors[0] @ vectors[1] > 0.6 > 0.2 > vectors[0] @ vectors[2]
    (alone,) = minilm.embed(texts[:1])
    np.testing.assert_allclose(vectors[0], alone / np.linalg.norm(alone), atol=1e-5)
    assert not runner.ledger.spending()


def test_a_cache_hit_in_another_study_loads_no_model(runner, monkeypatch):
    first = embedder(None, runner)(["one", "two"])
    monkeypatch.setattr(minilm, "_load", None)
    np.testing.assert_array_equal(embedder(None, runner)(["two", "one", "two"]), first[[1, 0, 1]])


def test_a_damaged_cache_costs_only_a_warning(runner, tmp_path):
    (tmp_path / "embeddings.sqlite").write_bytes(b"not a database" * 100)
    with pytest.warns(ProbeWarning, match="PROBEWIDGETS_CACHE"):
        assert embedder(None, runner)(["one"]).shape == (1, 384)


def test_a_function_sees_each_text_once_and_a_named_one_is_replayed(runner):
    seen = []

    def embed(texts):
        seen.extend(texts)
        return [[len(text), 0] for text in texts]

    plain = embedder(embed, runner)
    np.testing.assert_allclose(plain(["aa", "b", "aa"]), [[1, 0]] * 3)
    np.testing.assert_allclose(np.linalg.norm(plain(["b", ""]), axis=1), 1, atol=1e-6)
    assert (seen, len(plain([]))) == (["aa", "b", ""], 0)
    for _ in range(2):
        embedder(Function(embed, name="mine"), runner)(["c"])
    assert seen.count("c") == 1


@pytest.mark.parametrize("wrong", [[[1, 2]], [[1], [1, 2]], [[1], [np.nan]], [1, 2], None, "ab"])
def test_unusable_vectors_are_explained(runner, wrong):
    with pytest.raises(ModelError, match="one row of finite numbers"):
        embedder(lambda texts: wrong, runner)(["a", "b"])


@pytest.mark.parametrize("spec", [3, "minilm", "local/other/model"])
def test_an_unusable_embedder_is_refused_at_once(runner, spec):
    with pytest.raises(InputError):
        embedder(spec, runner)


def test_an_endpoint_is_paid_once_and_counted_as_the_embedder(runner, serve):
    server = serve(lengths)
    endpoint = server.endpoint(batch_size=2, price=(1e6, 0))
    vectors = embedder(endpoint, runner)(["a", "bbb", "cc", "a"])
    np.testing.assert_allclose(vectors[:, 0] / vectors[:, 1], [1, 3, 2, 1], rtol=1e-6)
    replay = embedder(endpoint, runner, offline=True)
    np.testing.assert_array_equal(replay(["cc"]), vectors[2:3])
    with pytest.raises(ModelError, match="not stored"):
        replay(["new"])
    assert [call.path for call in server.calls] == ["/v1/embeddings"] * 2
    assert runner.ledger.spending() == [Spending("embedder", "scripted", 2, 14, 0, 14.0)]


def test_a_cap_keeps_the_vectors_so_far(ledger, serve):
    server = serve(lengths)
    with pytest.raises(CapReached):
        embedder(server.endpoint(batch_size=2), Runner(ledger, max_calls=3))(questions(10))
    embedder(server.endpoint(batch_size=2), Runner(ledger))(questions(10))
    assert len(server.calls) == 5


def test_only_the_text_that_is_too_long_for_the_server_is_cut(runner, serve):
    def short_only(call):
        too_long = max(map(len, call.body["input"])) > 500
        return failure(400, "The input exceeds the context length.") if too_long else lengths(call)

    vectors = embedder(serve(short_only).endpoint(), runner)(["a" * 450, "b" * 1600, "c"])
    np.testing.assert_allclose(vectors[:, 0] / vectors[:, 1], [450, 400, 1], rtol=1e-5)


def test_a_server_without_embeddings_is_explained(runner, serve):
    server = serve(lambda call: failure(400, "This model makes no embeddings."))
    with pytest.raises(ModelError, match="leave embedder= out"):
        embedder(server.endpoint(), runner)(["a"])
