"""Settings, keys, prices and reply shapes, against a scripted server."""

import json
import threading
import traceback

import pytest
from hypothesis import given
from hypothesis import strategies as st

from probewidgets.core.messages import Message, ToolCall
from probewidgets.core.records import Reply, Spending
from probewidgets.errors import CapReached, InputError, ModelError
from probewidgets.models import Endpoint, Runner, resolve
from probewidgets.models.complaints import complaint_of
from probewidgets.models.completions import reply_of
from probewidgets.models.dialect import CEILING
from probewidgets.models.model import Setback
from tests.models.asking import ask, calls, cost, questions
from tests.models.scripted import Response, completion, failure

KEY = "sk-made-up-for-tests-0123456789"


def test_by_default_only_the_question_is_sent(runner, serve):
    server = serve(lambda call: "four")
    assert ask(runner, server.endpoint(), ["2+2 \ud800?"]) == [
        Reply("four", input_tokens=10, output_tokens=5)
    ]
    (call,) = server.calls
    assert call.path == "/v1/chat/completions"
    assert call.headers["content-type"] == "application/json"
    assert call.body == {
        "model": "scripted",
        "messages": [{"role": "user", "content": "2+2 ??"}],
    }
    assert runner.ledger.spending() == [Spending("model", "scripted", 1, 10, 5, None)]


def test_the_users_settings_are_sent_and_each_changes_the_identity(runner, serve):
    server = serve(lambda call: "ok")
    sampling = {"temperature": 0.5, "top_p": 0.9, "max_tokens": 7, "seed": 3, "stop": ["\n"]}
    settings = {
        "system": "Be brief.",
        "template": "Q: {question}",
        "extra": {"top_k": 2},
        **sampling,
    }
    ask(runner, server.endpoint(**settings), ["{a}"])
    turns = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Q: {a}"}]
    assert server.calls[0].body == {"model": "scripted", "messages": turns, "top_k": 2, **sampling}
    others = [server.endpoint(**{name: value}) for name, value in settings.items()]
    others += [server.endpoint(), server.endpoint("other"), serve(None).endpoint()]
    assert len({resolve(endpoint).identity for endpoint in others}) == len(others)


def test_keys_and_pace_do_not_change_the_identity(serve):
    server = serve(None)
    other = server.endpoint(api_key=KEY, concurrency=3, timeout=9, price=(1, 1), temperature=0)
    assert resolve(other).identity == resolve(server.endpoint(temperature=0.0)).identity


@pytest.mark.parametrize(
    ("provider", "address"),
    [
        ("openai", "OPENAI_BASE_URL"),
        ("openrouter", "OPENROUTER_BASE_URL"),
        ("anthropic", "ANTHROPIC_BASE_URL"),
        ("gemini", "GEMINI_BASE_URL"),
        ("vllm", "VLLM_BASE_URL"),
        ("ollama", "OLLAMA_HOST"),
    ],
)
def test_providers_use_their_usual_variables(runner, serve, monkeypatch, provider, address):
    server = serve(lambda call: "ok")
    host = f"127.0.0.1:{server.server_port}"
    monkeypatch.setenv(address, host if provider == "ollama" else server.url)
    model = resolve(f"{provider}/org/name:4b")
    monkeypatch.setenv(f"{provider.upper()}_API_KEY", f"{KEY}\n")
    ask(runner, model, ["a"])
    (call,) = server.calls
    assert (call.path, call.body["model"]) == ("/v1/chat/completions", "org/name:4b")
    assert call.headers["authorization"] == f"Bearer {KEY}"


def test_a_missing_key_is_an_error_that_names_its_variable():
    with pytest.raises(ModelError, match="OPENROUTER_API_KEY"):
        resolve("openrouter/some/model").prepare()


def test_what_is_meant_for_openai_goes_to_no_other_server(runner, serve, monkeypatch):
    for name in ("API_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", KEY)
    monkeypatch.setenv("OPENAI_ADMIN_KEY", KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Gateway: {KEY}\nAuthorization: {KEY}")
    server = serve(lambda call: "ok")
    ask(runner, server.endpoint(), ["a"])
    assert KEY not in json.dumps(server.calls[0].headers)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    ask(runner, "openai/m", ["a"])
    assert server.calls[1].headers["openai-project"] == KEY


def test_a_header_that_cannot_be_sent_stops_the_run_and_costs_nothing(runner, serve):
    with pytest.raises(ModelError, match="Check headers="):
        ask(runner, serve(None).endpoint(headers={"two words": "x"}), ["a"])
    assert calls(runner.ledger) == 0


def test_a_redirect_is_not_followed(runner, serve):
    other = serve(lambda call: "ok")
    server = serve(lambda call: Response({}, 307, {"Location": f"{other.url}/chat/completions"}))
    with pytest.raises(ModelError, match="HTTP 307"):
        ask(runner, server.endpoint(), ["a"])
    assert not other.calls


@pytest.mark.parametrize("status", [200, 400, 401, 404, 500])
def test_no_secret_is_shown_even_if_the_server_quotes_it(runner, serve, status):
    server = serve(lambda call: failure(status, f"{KEY} sk-made-****6789 in-query in-header"))
    url = server.url + "?key=in-query"
    endpoint = Endpoint("m", base_url=url, api_key=KEY, headers={"X-Auth": "Token in-header"})
    model = resolve(endpoint)
    try:
        shown = ask(runner, model, ["a"])[0].error
    except ModelError as error:
        shown = "".join(traceback.format_exception_only(error))
        assert error.__context__ is None
    assert "[hidden]" in shown
    shown += f"{endpoint!r} {model!r} {model.identity} {json.dumps(model.description)}"
    assert not any(secret in shown for secret in ("sk-made", "6789", "in-query", "in-header"))
    assert server.calls[0].path == "/v1/chat/completions?key=in-query"
    assert server.calls[0].headers["x-auth"] == "Token in-header"


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"name": "gpt-5"}, "openai/"),
        ({"name": "openai/"}, "where the model is"),
        ({"base_url": "localhost:8000"}, "base_url"),
        ({"base_url": []}, "base_url"),
        ({"price": 2}, "price"),
        ({"timeout": None}, "timeout"),
        ({"api_key": b"bytes"}, "api_key"),
        ({"headers": {"X-Team": 7}}, "headers"),
        ({"extra": None}, "extra"),
        ({"temperature": "hot"}, "temperature"),
        ({"max_tokens": 0}, "max_tokens"),
        ({"extra": {"stream": True}}, "stream"),
        ({"extra": {"a": object()}}, "JSON"),
    ],
)
def test_unusable_settings_are_named(options, named):
    with pytest.raises(InputError, match=named):
        Endpoint(**{"name": "openai/m", **options})


CALL = {"id": "1", "function": {"name": "f", "arguments": "{}"}}
PARTS = [
    {"type": "thinking", "thinking": [{"type": "text", "text": "hm"}]},
    {"type": "text", "text": "4"},
]
SHAPES = {
    "no content": (completion(None), Reply()),
    "reasoning": (completion("4", reasoning="hm"), Reply("4", "hm")),
    "only reasoning": (completion(None, reasoning_content="hm"), Reply("", "hm")),
    "typed parts": (completion(PARTS), Reply("4", "hm")),
    "a number": (completion(4), Reply("4")),
    "refusal": (completion(None, refusal="No."), Reply("No.", refused=True)),
    "filtered": (completion("", finish="content_filter"), Reply(refused=True)),
    "empty at the limit": (completion("", finish="length"), Reply(truncated=True)),
    "thinking": (completion("<think>3?</think>\n\n4"), Reply("4", "3?")),
    "thinking opened by the template": (completion("3?\n</think>\n\n4"), Reply("4", "3?")),
    "unclosed thinking": (completion("<think>It is 4"), Reply("", "It is 4", truncated=True)),
    "a mention of the tag": (completion("Use </think> here"), Reply("Use </think> here")),
    "a call to a tool in extra": (
        completion(None, tool_calls=[CALL]),
        Reply(json.dumps([CALL]), trace=(Message("assistant", "", (ToolCall("f", "{}", "1"),)),)),
    ),
    "half a character": (completion("4\ud83d"), Reply("4?")),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_odd_reply_shapes_are_read_and_replayed(runner, serve, shape):
    response, expected = SHAPES[shape]
    server = serve(lambda call: Response({**response.body, "usage": None}))
    assert ask(runner, server.endpoint(), ["a"]) == [expected]
    assert ask(runner, server.endpoint(), ["a"], offline=True) == [expected]


NAMES = "choices message content text error usage prompt_tokens total_tokens refusal param detail"
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(NAMES.split()), inner)
    ),
    max_leaves=8,
)


@given(ANY_JSON, ANY_JSON)
def test_no_body_crashes_the_readers(message, usage):
    assert "\n" not in complaint_of(message)
    for inner in (message, {"content": message, "refusal": usage}):
        try:
            reply = reply_of(
                {"choices": [{"message": inner, "finish_reason": "stop"}], "usage": usage}
            )
        except Setback:
            assert not isinstance(inner, dict)
        else:
            assert isinstance(reply.text, str)
            assert reply.output_tokens >= 0


def test_concurrency_is_reached_and_never_passed(runner, serve):
    together = threading.Barrier(6, timeout=60)
    server = serve(lambda call: str(together.wait()))
    assert not any(r.error for r in ask(runner, server.endpoint(concurrency=6), questions(24)))
    assert server.most_at_once == 6


def test_max_cost_holds_under_concurrency_and_is_nearly_used_up(ledger, serve):
    server, got = serve(lambda call: completion(usage=(10, 50))), {}
    endpoint = server.endpoint(price=(0, 1000), max_tokens=100, concurrency=16)
    with pytest.raises(CapReached, match="max_cost=2 is reached"):
        ask(Runner(ledger, max_cost=2), endpoint, questions(100), into=got)
    # A call costs 0.05, and needs room for 0.10 before it leaves.
    assert len(server.calls) == len(got) == 39
    assert cost(ledger) == pytest.approx(1.95)


def test_tools_in_extra_are_booked_as_input(ledger, serve):
    endpoint = serve(None).endpoint(price=(1000, 0), extra={"tools": ["x" * 2000]})
    with pytest.raises(CapReached):
        ask(Runner(ledger, max_cost=1), endpoint, ["a"])


def test_a_cost_cap_limits_replies_and_does_not_blame_the_model_for_it(ledger, serve):
    server = serve(lambda call: completion(finish="length"))
    (reply,) = ask(Runner(ledger, max_cost=1), server.endpoint(price=(1, 1)), ["a"])
    assert server.calls[0].body["max_tokens"] == CEILING
    assert "max_tokens=" in reply.error
    assert cost(ledger) == pytest.approx(15e-6)


def test_list_prices_apply_with_cached_tokens_and_hidden_reasoning(runner, serve, monkeypatch):
    from genai_prices import Usage, calc_price

    usage = {"prompt_tokens": 1000, "completion_tokens": 10, "total_tokens": 1100}
    usage["prompt_tokens_details"] = {"cached_tokens": 600}
    server = serve(lambda call: Response({**completion().body, "usage": usage}))
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    ask(runner, "openai/gpt-6-luna", ["a"])
    used = Usage(input_tokens=1000, cache_read_tokens=600, output_tokens=100)
    assert cost(runner.ledger) == pytest.approx(float(calc_price(used, "gpt-6-luna").total_price))


def test_the_cost_that_a_server_reports_is_used(runner, serve):
    server = serve(lambda call: Response({**completion().body, "usage": {"cost": 0.25}}))
    ask(runner, server.endpoint(), ["a"])
    assert cost(runner.ledger) == 0.25


def test_a_server_that_reports_no_usage_does_not_slip_under_the_cap(ledger, serve):
    server = serve(lambda call: completion("x" * 84, usage=None))
    endpoint = server.endpoint(price=(0, 1000), max_tokens=100)
    with pytest.raises(CapReached):
        ask(Runner(ledger, max_cost=1), endpoint, questions(30))
    assert 0 < calls(ledger) <= 10


@pytest.mark.parametrize("name", ["ollama/qwen3:4b", "vllm/m", "local/org/m", "openai/gpt-6-luna"])
def test_own_servers_and_listed_models_pass_the_price_check(ledger, name):
    Runner(ledger, max_cost=1).check(resolve(name))


@pytest.mark.parametrize("name", ["openai/not-a-listed-model", "ollama/made-up:cloud"])
def test_a_cost_cap_asks_for_an_unknown_price(ledger, name):
    with pytest.raises(InputError, match=r"price=\(input, output\)"):
        Runner(ledger, max_cost=1).check(resolve(name))
