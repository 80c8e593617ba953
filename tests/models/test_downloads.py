"""Downloads, from a scripted stand-in for the hub."""

import hashlib

import pytest
from huggingface_hub import constants

from probewidgets.errors import ModelError
from probewidgets.models import Endpoint, engine
from tests.models import tiny
from tests.models.asking import ask, calls
from tests.models.scripted import Response

MODEL = Endpoint("local/someone/tiny", max_tokens=5)


@pytest.fixture
def hub(serve, tmp_path, monkeypatch):
    def script(call):
        file = tmp_path / "tiny" / call.path.rpartition("/")[2]
        commit = {"X-Repo-Commit": "a" * 40}
        if file.name in server.broken:
            return Response(b"", 403)
        if not file.exists():
            return Response(b"", 404, {"X-Error-Code": "EntryNotFound", **commit})
        tag = hashlib.sha256(file.read_bytes()).hexdigest()
        return Response(file.read_bytes(), 200, {"ETag": f'"{tag}"', **commit})

    server = serve(script)
    server.broken = set()
    server.expected = tiny.greedy(*tiny.write_checkpoint(tmp_path / "tiny"), "hi", 5)
    address = server.url.removesuffix("/v1")
    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "ENDPOINT", address)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setenv("PROBEWIDGETS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(engine, "_loaded", {})
    return server


def test_a_failed_download_explains_itself_and_the_next_try_carries_on(runner, hub):
    hub.broken = {"model.safetensors"}
    with pytest.raises(ModelError, match=r"model\.safetensors could not be downloaded"):
        ask(runner, MODEL, ["hi"])
    assert calls(runner.ledger) == 0
    hub.broken, hub.calls = set(), []
    assert ask(runner, MODEL, ["hi"])[0].text == hub.expected
    assert {call.path.rpartition("/")[2] for call in hub.calls} == {"model.safetensors"}


def test_a_cached_model_asks_the_hub_nothing(runner, hub):
    ask(runner, MODEL, ["hi"])
    hub.calls.clear()
    engine._loaded.clear()
    assert ask(runner, MODEL, ["ho"])[0].error is None
    assert not hub.calls
