from contextlib import ExitStack

import pytest

from probewidgets.models import Runner, rate_limiter
from probewidgets.models.endpoint import PROVIDERS
from probewidgets.store import Store
from tests.models.scripted import ScriptedServer


@pytest.fixture(autouse=True)
def quick_retries_and_no_real_keys(monkeypatch):
    monkeypatch.setattr(rate_limiter, "FIRST_WAIT", 0.002)
    for provider in PROVIDERS.values():
        for variable in (*provider.key_variables, provider.address_variable):
            monkeypatch.delenv(variable, raising=False)


@pytest.fixture
def ledger():
    return Store(None).ledger


@pytest.fixture
def runner(ledger):
    return Runner(ledger)


@pytest.fixture
def serve():
    """Starts a scripted server, which stops with the test."""
    with ExitStack() as servers:
        yield lambda script: servers.enter_context(ScriptedServer(script))
