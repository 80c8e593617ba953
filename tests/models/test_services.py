"""What hosted services really send, replayed by a scripted server."""

import json
import sys

import openai
import pandas as pd
import pytest
from genai_prices import Usage, calc_price
from pydantic import BaseModel, Field

import probewidgets as pw
from probewidgets.core.records import Reply, Request
from probewidgets.errors import CapReached, InputError, ModelError
from probewidgets.models import HelperModel, Runner, embedder, resolve
from tests.models.asking import ask, calls, cost, questions
from tests.models.scripted import CUT, TRICKLE, Response, completion, failure

KEY = "sk-made-up-for-tests-0123456789"
MODEL = "gpt-6-luna"


@pytest.fixture
def hosted(serve, monkeypatch):
    """A model by its provider's prefix, with a scripted server in the service's place."""

    def start(name, script, **settings):
        server, prefix = serve(script), name.partition("/")[0].upper()
        monkeypatch.setenv(
            "OLLAMA_HOST" if prefix == "OLLAMA" else f"{prefix}_BASE_URL", server.url
        )
        return server, resolve(pw.Endpoint(name, api_key=KEY, **settings))

    return start


class Count(BaseModel):
    number: int = Field(0, ge=0)


@pytest.mark.parametrize("takes_strict", [True, False])
def test_claude_can_be_the_helper(runner, hosted, takes_strict):
    def anthropic(call):
        asked = call.body.get("response_format")
        if asked and asked["type"] != "json_schema":
            return failure(400, "response_format.type: Input should be 'json_schema'")
        if asked and not (takes_strict and asked["json_schema"].get("strict")):
            return failure(400, "response_format.json_schema.strict: Field required")
        return '{"number": 3}'

    server, model = hosted("anthropic/claude-haiku-5-5", anthropic)
    assert HelperModel(runner, model).ask(questions(20), Count) == [Count(number=3)] * 20
    assert calls(runner.ledger) == 20 and cost(runner.ledger) > 0
    if takes_strict:
        schema = server.calls[-1].body["response_format"]["json_schema"]["schema"]
        assert (schema["required"], schema["additionalProperties"]) == (["number"], False)
        assert "minimum" not in json.dumps(schema)


def test_a_usage_limit_stops_the_run(runner, serve):
    said = "You have reached your specified API usage limits. You will regain access on 2027-01-01."
    server = serve(lambda call: failure(400, said) if call.number else "ok")
    with pytest.raises(ModelError, match="is spent"):
        ask(runner, server.endpoint(concurrency=1), questions(300))
    assert len(server.calls) == 2


def test_an_error_for_running_out_of_tokens_is_a_truncated_reply_that_is_paid_for(serve):
    said = "Could not finish the message because max_tokens or model output limit was reached."
    server = serve(lambda call: failure(400, said) if call.number % 2 else "ok")
    data = pd.DataFrame({"question": questions(30), "reference": "ok"})
    study = pw.Study(data, model=server.endpoint(max_tokens=100, price=(0, 1000)), max_calls=12)
    statuses = study.evaluate().to_frame()["status"].value_counts().to_dict()
    assert (statuses, len(server.calls)) == ({"correct": 6, "truncated": 6}, 12)
    assert study._workspace.spending()[0].cost == pytest.approx(6 * 0.1 + 6 * 0.005)


def test_the_priority_tier_and_cache_writes_are_booked_and_counted(ledger, hosted):
    body = completion(usage=(1000, 1000)).body | {"service_tier": "priority"}
    body["usage"]["prompt_tokens_details"] = {"cache_write_tokens": 1000}
    server, model = hosted(f"openai/{MODEL}", lambda call: Response(body), max_tokens=1000)
    with pytest.raises(CapReached):
        ask(Runner(ledger, max_cost=0.02), model, [q.ljust(1000) for q in questions(60)])
    used = Usage(input_tokens=1000, cache_write_tokens=1000, output_tokens=1000)
    each = float(calc_price(used, MODEL, price_context={"service_tier": "priority"}).total_price)
    assert 0.018 < cost(ledger) == pytest.approx(len(server.calls) * each)
    assert cost(ledger) <= 0.02


def test_a_tier_that_the_price_list_lacks_costs_the_usual_price(runner, hosted):
    body = completion().body | {"service_tier": "on_demand"}
    ask(runner, hosted(f"openai/{MODEL}", lambda call: Response(body))[1], ["a"])
    usual = calc_price(Usage(input_tokens=10, output_tokens=5), MODEL).total_price
    assert cost(runner.ledger) == pytest.approx(float(usual))


def test_a_regional_host_has_a_price_and_it_is_higher():
    usual, regional = (
        resolve(pw.Endpoint(MODEL, base_url=f"https://{host}/v1")).highest_cost(Request(()))
        for host in ("api.openai.com", "eu.api.openai.com")
    )
    assert regional == pytest.approx(1.1 * usual)


@pytest.mark.parametrize(
    ("own_key", "fee", "each"), [(True, 0.0005, 0.0105), (None, 0, 0.01), (False, 0.01, 0.01)]
)
def test_a_gateways_whole_bill_counts_even_far_above_the_list_price(
    ledger, hosted, own_key, fee, each
):
    body = completion().body
    body["usage"] |= {
        "cost": fee,
        "is_byok": own_key,
        "cost_details": {"upstream_inference_cost": 0.01},
    }
    server, model = hosted("openrouter/openai/gpt-4o", lambda call: Response(body), max_tokens=5)
    with pytest.raises(CapReached):
        ask(Runner(ledger, max_cost=0.1), model, questions(200))
    assert 0.1 >= cost(ledger) == pytest.approx(len(server.calls) * each)


@pytest.mark.parametrize("finish", ["content_filter: PROHIBITED_CONTENT", "SAFETY", "refusal"])
def test_a_filtered_reply_with_no_message_is_a_refusal(runner, hosted, finish):
    body = {"choices": [{"index": 0, "finish_reason": finish}]}
    server, model = hosted("gemini/gemini-3.8-flash", lambda call: Response(body))
    assert ask(runner, model, ["a"]) == [Reply(refused=True)]
    assert len(server.calls) == 1 and cost(runner.ledger) > 0


@pytest.mark.parametrize("finish", ["insufficient_system_resource", "network_error", "new_reason"])
def test_an_unknown_finish_reason_is_not_the_models_fault(runner, serve, finish):
    server = serve(lambda call: completion("The answer is", finish=finish))
    assert finish in ask(runner, server.endpoint(retries=1), ["a"])[0].error


@pytest.mark.parametrize(
    ("provider", "words", "read", "dropped"),
    [
        ("ollama", 3500, 4096, True),
        ("ollama", 5000, 60, True),
        ("vllm", 9000, 4096, True),
        ("ollama", 3000, 3030, False),
        ("vllm", 3500, 4096, False),
        ("vllm", 9000, 10, False),
    ],
)
def test_a_prompt_that_the_server_shortened_is_an_error(
    runner, hosted, provider, words, read, dropped
):
    _, model = hosted(f"{provider}/m", lambda call: completion(usage=(read, 5)))
    (reply,) = ask(runner, model, ["word " * words])
    assert ("OLLAMA_CONTEXT_LENGTH" in (reply.error or "")) == dropped


@pytest.mark.parametrize(
    ("text", "finish", "answer", "thought"),
    [
        ("analysisIt is 3. No, 4.assistantfinal4", "stop", "4", "It is 3. No, 4."),
        ("analysisThe answer is 3", "length", "", "The answer is 3"),
        (
            "<|channel|>analysis<|message|>3?<|end|><|start|>assistant<|channel|>final<|message|>4",
            *("stop", "4", "3?"),
        ),
        ("analysis of variance", "length", "analysis of variance", None),
        ("Okay, so the answer is 3. Wait", "length", "", "Okay, so the answer is 3. Wait"),
        ("Okay, so the answer is 3.", "stop", "Okay, so the answer is 3.", None),
    ],
)
def test_thinking_without_its_tags_is_not_the_answer(runner, serve, text, finish, answer, thought):
    (reply,) = ask(runner, serve(lambda call: completion(text, finish=finish)).endpoint(), ["a"])
    assert (reply.text, reply.reasoning) == (answer, thought)


def test_a_model_that_closes_a_block_it_never_opened_is_known_to_think_first(runner, serve):
    script = [completion("3?</think>\n4"), completion("It is 3. But", finish="length")]
    _, cut = ask(runner, serve(lambda call: script[call.number]).endpoint(concurrency=1), "ab")
    assert (cut.text, cut.reasoning, cut.truncated) == ("", "It is 3. But", True)


def test_a_key_in_a_header_comes_with_no_second_one(runner, serve):
    server = serve(lambda call: "ok")
    ask(runner, server.endpoint(headers={"api-key": KEY}), ["a"])
    assert "authorization" not in server.calls[0].headers


def test_an_azure_client_signs_in_its_own_way_and_its_token_stays_hidden(runner, serve):
    server = serve(lambda call: failure(400, f"Bad {call.headers['authorization']}"))
    azure = openai.AzureOpenAI(
        azure_endpoint=server.url, azure_ad_token_provider=lambda: KEY, api_version="2024-10-21"
    )
    (reply,) = ask(runner, pw.Endpoint("mine", client=azure), ["a"])
    assert reply.error == "HTTP 400: Bad Bearer [hidden]"
    assert server.calls[0].path.endswith("/mine/chat/completions?api-version=2024-10-21")


def test_a_key_in_a_clients_own_header_stays_hidden(runner, serve):
    server = serve(lambda call: failure(400, f"Bad {call.headers['x-gateway-key']}"))
    client = openai.OpenAI(base_url=server.url, api_key="x", default_headers={"X-Gateway-Key": KEY})
    assert ask(runner, pw.Endpoint("m", client=client), ["a"])[0].error == "HTTP 400: Bad [hidden]"


def test_a_sign_in_that_fails_stops_the_run(runner, serve):
    client = openai.OpenAI(base_url=serve(None).url, api_key=lambda: {}["token"])
    with pytest.raises(ModelError, match=r"KeyError.*sign-in"):
        ask(runner, pw.Endpoint("m", client=client), questions(50))


@pytest.mark.parametrize("fault", [failure(500), CUT, TRICKLE], ids=["500", "cut", "trickling"])
def test_a_users_client_keeps_to_the_caps_and_still_serves_its_owner(ledger, serve, fault):
    server = serve(lambda call: fault)
    client = openai.OpenAI(base_url=server.url, api_key=KEY, default_headers={"X-Team": "a"})
    with pytest.raises(CapReached):
        ask(Runner(ledger, max_calls=2), pw.Endpoint("m", client=client, timeout=0.5), ["a"])
    assert [call.headers["x-team"] for call in server.calls] == ["a", "a"]
    server.script = lambda call: "ok"
    own = client.chat.completions.create(model="m", messages=[])
    assert (own.choices[0].message.content, client.max_retries) == ("ok", 2)


def test_a_tracing_wrapper_sees_the_request_and_the_parsed_reply(runner, serve, monkeypatch):
    resource, seen = openai.resources.chat.Completions, []

    def traced(self, *, create=resource.create, **arguments):
        result = create(self, **arguments)
        seen.append((arguments["messages"][0]["content"], result.choices[0].message.content))
        return result

    monkeypatch.setattr(resource, "create", traced)
    ask(runner, serve(lambda call: "ok").endpoint(), ["a"])
    assert seen == [("a", "ok")]


def test_a_refused_encoding_format_is_left_out(runner, serve):
    def fussy(call):
        if "encoding_format" in call.body:
            return failure(400, "encoding_format is not supported")
        return Response({"data": [{"embedding": [1, 0]}]})

    assert embedder(serve(fussy).endpoint(), runner)(["a"]).tolist() == [[1, 0]]


def test_an_unusable_client_is_named(serve):
    place = {"base_url": serve(None).url, "api_key": KEY}
    with pytest.raises(InputError, match="not their async forms"):
        pw.Endpoint("m", client=openai.AsyncOpenAI(**place))
    with pytest.raises(InputError, match="Leave out base_url"):
        pw.Endpoint("m", client=openai.OpenAI(**place), **place)


@pytest.fixture
def no_proxies(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


def test_a_proxy_gets_requests_for_other_machines_only(runner, serve, monkeypatch, no_proxies):
    proxy, local = serve(lambda call: "proxied"), serve(lambda call: "direct")
    monkeypatch.setenv("HTTP_PROXY", proxy.url.removesuffix("/v1"))
    monkeypatch.setenv("SSL_CERT_FILE", "missing.pem")
    assert ask(runner, local.endpoint(), ["a"])[0].text == "direct"
    remote = pw.Endpoint("m", base_url="http://model.invalid/v1")
    assert ask(runner, remote, ["a"])[0].text == "proxied"


@pytest.mark.parametrize(
    ("variable", "value", "advice"),
    [
        ("ALL_PROXY", "socks5://127.0.0.1:9", "pip install socksio"),
        ("ALL_PROXY", "socks://127.0.0.1:9", "socks5://"),
        ("SSL_CERT_FILE", "missing.pem", "SSL_CERT_FILE names missing.pem"),
        ("SSL_CERT_FILE", __file__, "must name a PEM file"),
    ],
)
def test_a_network_setting_that_cannot_work_is_named(
    monkeypatch, no_proxies, variable, value, advice
):
    monkeypatch.setitem(sys.modules, "socksio", None)
    monkeypatch.setenv(variable, value)
    with pytest.raises(ModelError, match=advice):
        resolve(pw.Endpoint("m", base_url="https://model.invalid/v1")).prepare()
