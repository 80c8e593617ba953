import time

import pytest

from probewidgets.errors import ProbeError
from probewidgets.tools.resolving import look_ups
from tests.models.scripted import Response, ScriptedServer, failure

PAGE = {"index": 1, "fullurl": "https://wiki.invalid/Cat", "extract": "Cats purr."}


def test_a_wiki_that_limits_requests_is_waited_for_and_told_whom_to_contact(monkeypatch):
    monkeypatch.setenv("PROBEWIDGETS_CONTACT", "team@example.org")
    times = []

    def limited(call):
        times.append(time.monotonic())
        busy = failure(429, headers={"Retry-After": "0.2"})
        return Response({"query": {"pages": [PAGE]}}) if call.number else busy

    with ScriptedServer(limited) as server:
        (wiki,) = look_ups([f"{server.url}/api.php"])
        assert wiki("cat") == [(PAGE["fullurl"], "Cats purr.")]
    assert times[1] - times[0] >= 0.2
    assert "(team@example.org)" in server.calls[0].headers["user-agent"]


@pytest.mark.parametrize(("wait", "tries"), [("3600", 1), ("0.01", 4)])
def test_a_limit_that_does_not_lift_is_explained(wait, tries):
    with ScriptedServer(lambda call: failure(429, headers={"Retry-After": wait})) as server:
        (wiki,) = look_ups([f"{server.url}/api.php"])
        with pytest.raises(ProbeError, match="PROBEWIDGETS_CONTACT"):
            wiki("cat")
    assert len(server.calls) == tries
